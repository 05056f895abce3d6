// Making a skill's changes to the caller's own files: all of them, or none.

import { randomBytes } from "node:crypto";
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  renameSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { isDiskFull } from "@skapi/host/files";
import type { Applied } from "@skapi/protocol/control/workspaces";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import pLimit from "p-limit";
import type { FileChange } from "./changes.ts";
import { STAGING_PREFIX } from "./choose.ts";
import { isExecutable, pour, readChunks, stampOf } from "./content.ts";
import { type Journal, removeIfEmpty, rollBack, type FileStep, writeJournal } from "./journal.ts";
import { look } from "./landing.ts";
import { pace } from "@skapi/host/pace";
import { foldersOf } from "./paths.ts";
import { conflict, type ApplyPlan, type Planned, planOf, type Wanted } from "./plan.ts";

const SYNCS_AT_ONCE = 8;
const SET_GROUP = 0o2000;

export interface Applying extends Wanted {
  /** The file to keep the journal in. After a crash, give it to `rollBack`. */
  journal: string;
  /** That of whoever asked. A daemon's own hides all from others. */
  umask: number;
}

function giveTo(path: string, uid: number, gid: number): void {
  try {
    chownSync(path, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Only a member of a group may give it a file.
  }
}

/** A file keeps its owner and its permissions, but for the right to execute it. */
function inherit(path: string, { mode, uid, gid }: Stats, executable: boolean): void {
  const same = executable === ((mode & 0o100) !== 0);
  const changed = executable ? mode | 0o100 | ((mode & 0o044) >> 2) : mode & ~0o111;
  giveTo(path, uid, gid);
  chmodSync(path, (same ? mode : changed) & 0o777);
}

function makeFolder(path: string, umask: number): void {
  if (existsSync(path)) return;
  makeFolder(dirname(path), umask);
  mkdirSync(path);
  chmodSync(path, (statSync(path).mode & SET_GROUP) | (0o777 & ~umask) | 0o700);
}

/** A file that is made in a shared folder gets its group. One that is moved there does not. */
function groupWithin(folder: string): number | undefined {
  const stats = look(folder);
  if (stats === undefined) return groupWithin(dirname(folder));
  return stats.mode & SET_GROUP ? stats.gid : undefined;
}

async function stage(
  plan: Planned[],
  staging: string,
  { blobs, umask }: Applying,
): Promise<FileStep[]> {
  const steps: FileStep[] = [];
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
      giveTo(path, -1, groupWithin(dirname(target)) ?? -1);
      chmodSync(path, (after.executable ? 0o777 : 0o666) & ~umask);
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
  const needed = plan.flatMap(({ root, target, after }) =>
    after ? [...foldersOf(relative(root, target))].map((folder) => join(root, folder)) : [],
  );
  return [...new Set(needed)].filter((folder) => !look(folder)?.isDirectory()).sort();
}

async function commit(
  { steps: plan }: ApplyPlan,
  { steps, newFolders }: Journal,
  umask: number,
): Promise<void> {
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
  for (const folder of newFolders) makeFolder(folder, umask);
  for (const [index, one] of plan.entries()) {
    if (one.after === undefined) continue;
    checkUnchanged(one);
    // A deletion may have taken the folder with it.
    if (one.found === undefined) makeFolder(dirname(one.target), umask);
    renameSync(steps[index]?.staged?.path ?? "", one.target);
    await pace();
  }
}

function explain(error: unknown, root: string): SkapiError {
  if (error instanceof SkapiError) return error;
  const cause = isDiskFull(error) ? `The disk that holds ${root} is full` : messageOf(error);
  return new SkapiError("STORAGE", `${cause}. Nothing was changed.`, { cause: error });
}

/** Refuses with `CONFLICT`, as `planOf` does. After any failure all is as it was. */
export async function applyChanges(changes: FileChange[], applying: Applying): Promise<Applied> {
  await rollBack(applying.journal);
  try {
    const plan = await planOf(changes, applying);
    const name = STAGING_PREFIX + randomBytes(4).toString("hex");
    const staging = [...new Set(plan.steps.map(({ root }) => join(root, name)))];
    const idle: Journal = { staging, steps: [], newFolders: [] };
    writeJournal(applying.journal, idle);
    if (applying.place.isOut) makeFolder(applying.place.root, applying.umask);
    for (const folder of staging) {
      mkdirSync(folder, { mode: 0o700 });
      writeFileSync(join(folder, ".gitignore"), "*\n");
    }
    const steps = await stage(plan.steps, name, applying);
    const journal = { staging, steps, newFolders: newFoldersOf(plan.steps) };
    writeJournal(applying.journal, journal);
    await commit(plan, journal, applying.umask);
    writeJournal(applying.journal, idle);
    return plan.applied;
  } catch (error) {
    throw explain(error, applying.place.root);
  } finally {
    await rollBack(applying.journal);
  }
}
