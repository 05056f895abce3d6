// Making a skill's changes to the caller's own files: all of them, or none.

import { randomBytes } from "node:crypto";
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { errnoOf, isDiskFull } from "@skapi/host/files";
import { isWithin } from "@skapi/host/paths";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import pLimit from "p-limit";
import type { Blobs } from "./blobs.ts";
import type { FileChange } from "./changes.ts";
import { STAGING_PREFIX } from "./choose.ts";
import { isExecutable, pour, readChunks, stampOf } from "./content.ts";
import { type Journal, removeIfEmpty, rollBack, type Step, writeJournal } from "./journal.ts";
import { type Entry, isSame } from "./manifest.ts";
import { pace } from "./pace.ts";
import { foldersOf, foldPath, pathProblem } from "./paths.ts";
import { locate, type Whereabouts, rootOf } from "./whereabouts.ts";

const NAMED_CONFLICTS = 10;
const SYNCS_AT_ONCE = 8;

export interface Applying {
  place: Whereabouts;
  blobs: Blobs;
  /** The real path of skapi's own folder, which no change may enter. */
  home: string;
  /** The file to keep the journal in. After a crash, give it to `rollBack`. */
  journal: string;
}

interface Planned extends FileChange {
  root: string;
  target: string;
  /** What is there now, if it is a file. */
  found: Stats | undefined;
}

function look(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errnoOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

async function entryAt(path: string, stats: Stats): Promise<Entry> {
  return { ...(await pour(readChunks(path, stats))), executable: isExecutable(stats) };
}

/** Undefined unless a plain file is there. */
async function entryIn(place: Whereabouts, path: string): Promise<Entry | undefined> {
  const target = locate(place, path);
  const found = look(target);
  return found?.isFile() ? entryAt(target, found) : undefined;
}

function isEarlier({ earlier = [] }: FileChange, now: Entry | undefined): boolean {
  return earlier.some((version) => isSame(version, now));
}

/** A file that a session made is not sent back unless it is named, so each turn adds it anew. */
async function overEarlier(changes: FileChange[], place: Whereabouts): Promise<FileChange[]> {
  const left: FileChange[] = [];
  for (const change of changes) {
    const { path, before, after, earlier } = change;
    const now = earlier && before === undefined ? await entryIn(place, path) : undefined;
    if (!isEarlier(change, now)) left.push(change);
    else if (!isSame(now, after)) left.push({ path, before: now, after });
  }
  return left;
}

/** Says what stands in the way of a change, on the disk as it is. */
class Obstacles {
  readonly #deleted: Set<string>;
  readonly #names = new Map<string, Map<string, string[]>>();

  constructor(plan: Planned[]) {
    this.#deleted = new Set(plan.filter(({ after }) => !after).map(({ target }) => target));
  }

  async to({ path, root, target, before, after, found }: Planned): Promise<string | undefined> {
    for (const folder of foldersOf(path)) {
      const full = join(root, folder);
      const stats = look(full);
      if (stats?.isSymbolicLink()) return `is behind the link ${folder}`;
      if (!stats?.isDirectory() && this.#isTaken(full)) return `needs a folder where ${folder} is`;
    }
    if (look(target)?.isSymbolicLink()) return "is a link";
    const now = found && (await entryAt(target, found));
    if (before === undefined ? !this.#isTaken(target) : isSame(now, before)) return undefined;
    if (isSame(now, after)) return "has this change already";
    return before === undefined ? "exists, and was not sent" : "has changed since it was sent";
  }

  /** Whether something has this name, in any letter case, and will still be there. */
  #isTaken(path: string): boolean {
    const dir = dirname(path);
    let names = this.#names.get(dir);
    if (names === undefined) {
      names = Map.groupBy(look(dir)?.isDirectory() ? readdirSync(dir) : [], foldPath);
      this.#names.set(dir, names);
    }
    const twins = names.get(foldPath(basename(path))) ?? [];
    return twins.some((name) => !this.#willGo(join(dir, name)));
  }

  #willGo(path: string): boolean {
    if (!look(path)?.isDirectory()) return this.#deleted.has(path);
    const names = readdirSync(path);
    return names.length > 0 && names.every((name) => this.#willGo(join(path, name)));
  }
}

function conflict(problems: string[]): SkapiError {
  const more = problems.length - NAMED_CONFLICTS;
  const named = [...problems.slice(0, NAMED_CONFLICTS), ...(more > 0 ? [`and ${more} more`] : [])];
  return new SkapiError("CONFLICT", `Nothing was changed, because:\n  ${named.join("\n  ")}`);
}

async function planOf(changes: FileChange[], { place, home }: Applying): Promise<Planned[]> {
  const all = changes.map((change) => {
    const target = locate(place, change.path);
    const stats = pathProblem(change.path) === undefined ? look(target) : undefined;
    const found = stats?.isFile() ? stats : undefined;
    return { ...change, root: rootOf(place, change.path), target, found };
  });
  // A link was sent as a copy of its file. If both have the same change, the file's is enough.
  const byTarget = new Map(all.map((one) => [one.target, one]));
  const plan = all.filter(({ target, before, after, found }) => {
    if (found || !before || !after || !existsSync(target)) return true;
    const real = realpathSync(target);
    return real === target || !isSame(byTarget.get(real)?.after, after);
  });

  const obstacles = new Obstacles(plan);
  const problems: string[] = [];
  for (const one of plan) {
    const unsafe = pathProblem(one.path);
    const closed =
      isWithin(foldPath(home), foldPath(one.target)) || one.path.includes(STAGING_PREFIX);
    let problem = unsafe && `is not allowed, since ${unsafe}`;
    problem ??= closed ? "is in a folder of skapi's own" : await obstacles.to(one);
    if (problem !== undefined) problems.push(`${one.path} ${problem}`);
    await pace();
  }
  if (problems.length > 0) throw conflict(problems);
  return plan;
}

/** A file keeps its owner and its permissions, but for the right to execute it. */
function inherit(path: string, { mode, uid, gid }: Stats, executable: boolean): void {
  const same = executable === ((mode & 0o100) !== 0);
  const changed = executable ? mode | 0o100 | ((mode & 0o044) >> 2) : mode & ~0o111;
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
  chmodSync(path, (same ? mode : changed) & 0o777);
}

/** What a new folder gets, going by the one around it: a daemon's own umask hides all from others. */
function modeWithin(folder: string): number {
  const mode = look(folder)?.mode;
  if (mode === undefined) return modeWithin(dirname(folder));
  return mode & (mode & 0o002 ? 0o755 : 0o775);
}

function makeFolder(path: string): void {
  if (existsSync(path)) return;
  makeFolder(dirname(path));
  mkdirSync(path);
  chmodSync(path, modeWithin(dirname(path)) | 0o700);
}

async function stage(plan: Planned[], staging: string, blobs: Blobs): Promise<Step[]> {
  const steps: Step[] = [];
  for (const [index, { root, target, after, found }] of plan.entries()) {
    const [path, backup] = [join(root, staging, `${index}`), join(root, staging, `${index}.old`)];
    steps.push({
      target,
      ...(after && { staged: { path, digest: after.digest } }),
      ...(found && { backup }),
    });
    if (after === undefined) continue;
    await blobs.copyOut(after, { path, mode: 0o600 });
    if (found === undefined) {
      chmodSync(path, modeWithin(root) & (after.executable ? 0o777 : 0o666));
      continue;
    }
    inherit(path, found, after.executable);
    await pour(readChunks(target, found), { path: backup, mode: 0o600 });
    inherit(backup, found, isExecutable(found));
  }
  // Or a power cut could leave an empty file in the place of the caller's.
  const replacing = steps.flatMap(({ staged, backup }) =>
    staged && backup ? [staged.path, backup] : [],
  );
  await pLimit(SYNCS_AT_ONCE).map(replacing, async (path) => {
    await using file = await open(path);
    await file.datasync();
  });
  return steps;
}

function newFoldersOf(plan: Planned[]): string[] {
  const needed = plan.flatMap(({ root, path, after }) =>
    after ? [...foldersOf(path)].map((folder) => join(root, folder)) : [],
  );
  return [...new Set(needed)].filter((folder) => !look(folder)?.isDirectory()).sort();
}

async function commit(plan: Planned[], { steps, newFolders }: Journal): Promise<void> {
  const checkUnchanged = ({ path, target, found }: Planned): void => {
    const now = look(target);
    if ((now && stampOf(now)) !== (found && stampOf(found)))
      throw conflict([`${path} changed a moment ago`]);
  };
  for (const [index, one] of plan.entries()) {
    if (one.after !== undefined) continue;
    checkUnchanged(one);
    renameSync(one.target, steps[index]?.backup ?? "");
    for (const folder of foldersOf(one.path)) if (!removeIfEmpty(join(one.root, folder))) break;
    await pace();
  }
  for (const folder of newFolders) makeFolder(folder);
  for (const [index, one] of plan.entries()) {
    if (one.after === undefined) continue;
    checkUnchanged(one);
    // A deletion may have taken the folder with it.
    if (one.found === undefined) makeFolder(dirname(one.target));
    renameSync(steps[index]?.staged?.path ?? "", one.target);
    await pace();
  }
}

function explain(error: unknown, { root }: Whereabouts): SkapiError {
  if (error instanceof SkapiError) return error;
  const cause = isDiskFull(error) ? `The disk that holds ${root} is full` : messageOf(error);
  return new SkapiError("STORAGE", `${cause}. Nothing was changed.`, { cause: error });
}

/** Refuses with `CONFLICT` if a file is not as it was sent. After any failure all is as it was. */
export async function applyChanges(changes: FileChange[], applying: Applying): Promise<void> {
  await rollBack(applying.journal);
  try {
    const plan = await planOf(await overEarlier(changes, applying.place), applying);
    const name = STAGING_PREFIX + randomBytes(4).toString("hex");
    const staging = [...new Set(plan.map(({ root }) => join(root, name)))];
    const idle: Journal = { staging, steps: [], newFolders: [] };
    writeJournal(applying.journal, idle);
    for (const folder of staging) {
      mkdirSync(folder, { mode: 0o700 });
      writeFileSync(join(folder, ".gitignore"), "*\n");
    }
    const steps = await stage(plan, name, applying.blobs);
    const journal = { staging, steps, newFolders: newFoldersOf(plan) };
    writeJournal(applying.journal, journal);
    await commit(plan, journal);
    writeJournal(applying.journal, idle);
  } catch (error) {
    throw explain(error, applying.place);
  } finally {
    await rollBack(applying.journal);
  }
}

/**
 * Writes the added and modified files into a folder. The owner chose their names, so a file that
 * is there already is replaced only if it is the one that was sent, or an earlier turn's.
 */
export async function writeChanges(
  changes: FileChange[],
  out: string,
  applying: Omit<Applying, "place">,
): Promise<void> {
  const place = { root: out, outside: [] };
  try {
    makeFolder(out);
    place.root = realpathSync(out);
  } catch (error) {
    throw explain(error, place);
  }
  const writes: FileChange[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const now = await entryIn(place, path);
    if (after === undefined || isSame(now, after)) continue;
    const mayGo = isSame(now, before) || isEarlier(change, now);
    writes.push({ path, after, before: mayGo ? now : undefined });
  }
  await applyChanges(writes, { ...applying, place });
}
