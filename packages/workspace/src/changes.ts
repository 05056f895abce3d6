import { normalize, relative, resolve } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { Change } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { type Difference, type Entry, isSame, type Manifest, withDifference } from "./manifest.ts";
import { foldersOf } from "./paths.ts";

/** One path, as it was sent and as it came back. Stored as JSON. */
export interface FileChange {
  path: string;
  before: Entry | undefined;
  after: Entry | undefined;
  /** The versions that the earlier turns of its session gave, which the caller may have taken. */
  earlier?: Entry[];
}

export function changesFrom(sent: Manifest, difference: Difference): FileChange[] {
  return [...difference].map(([path, after]) => ({
    path,
    before: sent.get(path),
    after: after ?? undefined,
  }));
}

export function withChanges(files: Manifest, changes: FileChange[]): Manifest {
  return withDifference(files, new Map(changes.map(({ path, after }) => [path, after ?? null])));
}

/** A turn's changes, each with the versions that its path has had in the turns before. */
export function following(lastTurn: FileChange[], changes: FileChange[]): FileChange[] {
  const byPath = new Map(lastTurn.map((change) => [change.path, change]));
  return changes.map((change) => {
    const { after, earlier = [] } = byPath.get(change.path) ?? {};
    if (after === undefined) return change;
    return { ...change, earlier: [...earlier.filter((one) => !isSame(one, after)), after] };
  });
}

/**
 * A path as it is typed, in the form that a change has. It may be as the diff shows it, or from the
 * folder `from`, where it was typed.
 */
export function asListed(typed: string, changes: FileChange[], root = "/", from = root): string {
  const tidy = (path: string): string => normalize(path).replace(/\/$/, "").normalize();
  const [listed, here] = [tidy(typed), tidy(relative(root, resolve(from, typed)))];
  const isChanged = (named: string): boolean =>
    named === "." || changes.some(({ path }) => isWithin(named, path.normalize()));
  if (!isChanged(here) || listed === here) return listed;
  if (!isChanged(listed) || /^\.\.?(\/|$)/.test(typed)) return here;
  throw new SkapiError(
    "USAGE",
    `${typed} could mean ${here} or ${listed}. Write ./${typed} for the first, or run this in ${root}.`,
  );
}

/** The changes to these files and folders. One that has none is an error. */
export function changesAt(changes: FileChange[], paths: string[]): FileChange[] {
  const unused = new Set(paths);
  const named = new Set(paths);
  const found = changes.filter((change) => {
    const path = change.path.normalize();
    const names = [path, ...foldersOf(path), "."].filter((one) => named.has(one));
    for (const name of names) unused.delete(name);
    return names.length > 0;
  });
  if (unused.size === 0) return found;
  throw new SkapiError(
    "NOT_FOUND",
    `The job did not change ${[...unused].join(", ")}. Give each path as skapi jobs diff shows it.`,
  );
}

export function kindOf({ before, after }: FileChange): Change["change"] {
  return before === undefined ? "added" : after === undefined ? "deleted" : "modified";
}
