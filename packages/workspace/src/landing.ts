// The real file that each change lands on, and whether the caller must be asked about it.

import { lstatSync, type Stats } from "node:fs";
import { dirname, join, relative } from "node:path";
import { unlessErrno } from "@skapi/host/files";
import { isWithin, realPath } from "@skapi/host/paths";
import type { Change } from "@skapi/protocol/control/workspaces";
import { messageOf } from "@skapi/protocol/errors";
import type { Blobs } from "./blobs.ts";
import { type FileChange, kindOf } from "./changes.ts";
import { isExecutable } from "./content.ts";
import { ignoredByGit, repositoryOf } from "./git.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { cautionOfPath, UNKNOWN_KIND } from "./ordinary.ts";
import { pace } from "@skapi/host/pace";
import { foldersOf, pathProblem } from "./paths.ts";
import { Project } from "./project.ts";
import { cautionOfContent } from "./readable.ts";
import { repositoriesAfter } from "./repositories.ts";
import { rootOf, type Whereabouts } from "./whereabouts.ts";

export interface Landing extends FileChange {
  /** The real folder that `path` starts in. */
  root: string;
  /** For a link that was sent as a copy, this is the file that it leads to. */
  target: string;
  caution: string | undefined;
  /** The repository whose own file it would be. No consent allows that. */
  repository: string | undefined;
  /** A new file of a kind that the caller does not keep, or would not have sent. */
  ignored: boolean;
}

/** Where changes go: to the files that were sent, or into a folder of their own. */
export type Destination = Whereabouts & { isOut?: true };

/** A folder that takes the added and modified files, and in which nothing is deleted. */
export function outFolder(root: string): Destination {
  return { root, outside: [], isOut: true };
}

export function look(path: string): Stats | undefined {
  const unreachable = ["ENOTDIR", "ELOOP", "ENAMETOOLONG", "EACCES"];
  return unlessErrno(unreachable, () => lstatSync(path, { throwIfNoEntry: false }));
}

/** The first link on the way to a path, above the file itself. */
export function linkAbove(root: string, path: string): string | undefined {
  return [...foldersOf(path)].findLast((folder) => look(join(root, folder))?.isSymbolicLink());
}

function targetOf({ path, before, after }: FileChange, root: string): string {
  const named = join(root, path);
  if (!before || !after || pathProblem(path) || !look(named)?.isSymbolicLink()) return named;
  const real = realPath(named);
  return isWithin(root, real) && look(real)?.isFile() ? real : named;
}

/** By `.gitignore`, with or without a repository. */
async function ignoredAmong(root: string, paths: string[]): Promise<Set<string>> {
  // Git answers for a link, and not for what is behind one.
  const asked = paths.map((path) => ({ path, full: join(root, linkAbove(root, path) ?? path) }));
  const ignored = new Set<string>();
  for (const [top, group] of Map.groupBy(asked, ({ full }) => repositoryOf(dirname(full)))) {
    if (top === undefined) {
      const rules = IgnoreRules.ofGit(root);
      for (const { path, full } of group) if (rules.verdict(full) === "ignored") ignored.add(path);
      continue;
    }
    const own = isWithin(top, root) && top !== root ? [relative(top, root)] : [];
    const found = await ignoredByGit(top, [
      ...own,
      ...group.map(({ full }) => relative(top, full)),
    ]);
    // The caller works in a folder that git ignores, so that says nothing of one file in it.
    if (own.some((folder) => found.has(folder))) continue;
    for (const { path, full } of group) if (found.has(relative(top, full))) ignored.add(path);
  }
  return ignored;
}

async function ignoredOf(
  changes: FileChange[],
  place: Destination,
  root: string,
): Promise<Set<string>> {
  const added = changes
    .filter(
      ({ path, before }) => !before && !pathProblem(path) && rootOf(place, path) === place.root,
    )
    .map(({ path }) => path);
  if (place.isOut || added.length === 0) return new Set();
  const heldBack = new Set(place.heldBack);
  try {
    const rules = IgnoreRules.ofSkapi(root);
    const unsent = added.filter(
      (path) => heldBack.has(path) || rules.verdict(join(root, path)) === "ignored",
    );
    return new Set([...unsent, ...(await ignoredAmong(root, added))]);
  } catch {
    // Rules that cannot be read excuse nothing, and must not cost the caller its result.
    return new Set();
  }
}

/** The reason that says most. */
function cautionOf(
  change: FileChange,
  byPath: string | undefined,
  blobs: Blobs,
): string | undefined {
  if (byPath !== undefined && byPath !== UNKNOWN_KIND) return byPath;
  return cautionOfContent(change, blobs) ?? byPath;
}

export async function landingsOf(
  changes: FileChange[],
  place: Destination,
  blobs: Blobs,
): Promise<Landing[]> {
  const roots = new Map(
    [place.root, ...place.outside.map(dirname)].map((root) => [root, realPath(root)]),
  );
  const placed = changes.map((change) => {
    const root = roots.get(rootOf(place, change.path)) ?? "";
    return { ...change, root, target: targetOf(change, root) };
  });
  const project = await Project.around(
    placed.map(({ target }) => target),
    place.links ?? [],
  );
  const repositoryAt = repositoriesAfter(
    placed.flatMap(({ after, target }) => (after ? target : [])),
  );
  const ignored = await ignoredOf(changes, place, roots.get(place.root) ?? "");

  const landings: Landing[] = [];
  for (const one of placed) {
    const { path, root, target } = one;
    const [repository, found] = [repositoryAt(target), look(target)];
    const byPath = project.cautionOf(join(root, path), path) ?? project.cautionOf(target, path);
    const caution =
      (repository && "part of a repository, which skapi never writes") ??
      cautionOf(one, byPath, blobs) ??
      (found?.isFile() && isExecutable(found) ? "an executable" : undefined);
    landings.push({ ...one, caution, repository, ignored: ignored.has(path) });
    await pace();
  }
  return landings;
}

export function describe(landing: FileChange & Partial<Landing>): Change {
  const { path, caution, ignored } = landing;
  return {
    path,
    change: kindOf(landing),
    ...(caution && { caution }),
    ...(ignored && { ignored }),
  };
}

/** With no place, each is judged by its path in the workspace. */
export async function describeChanges(
  changes: FileChange[],
  place: Destination | undefined,
  blobs: Blobs,
): Promise<Change[]> {
  if (place !== undefined) {
    // A folder that has become unreadable must not cost the caller its result.
    const unjudged = (error: unknown): (FileChange & Partial<Landing>)[] =>
      changes.map((one) => ({ ...one, caution: `not judged: ${messageOf(error)}` }));
    return (await landingsOf(changes, place, blobs).catch(unjudged)).map(describe);
  }
  const described: Change[] = [];
  for (const one of changes) {
    described.push(describe({ ...one, caution: cautionOf(one, cautionOfPath(one.path), blobs) }));
    await pace();
  }
  return described;
}
