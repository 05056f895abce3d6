// The renames of one apply, written down first, so that any part of them can be undone.

import { existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { writePrivateFile } from "@skapi/host/files";
import { pour, readChunks } from "./content.ts";
import { removeFolder } from "./folder.ts";
import { look } from "./landing.ts";
import { pace } from "@skapi/host/pace";

export interface FileStep {
  target: string;
  /** The new content, until it is moved to the target. A deletion has none. */
  staged?: { path: string; digest: string };
  /** A copy of the old content. An added file has none. */
  backup?: string;
}

export interface Journal {
  /** Folders beside the targets, since a rename cannot leave its file system. */
  staging: string[];
  /** Empty while files are staged, and again once all are in place: then there is nothing to undo. */
  steps: FileStep[];
  /** Folders that the steps need, outermost first. */
  newFolders: string[];
}

export function writeJournal(file: string, journal: Journal): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writePrivateFile(file, JSON.stringify(journal));
}

export function removeIfEmpty(folder: string): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch {
    return false;
  }
}

async function holds(path: string, digest: string): Promise<boolean> {
  const stats = look(path);
  return stats?.isFile() === true && (await pour(readChunks(path, stats))).digest === digest;
}

/** Undoes the steps that were taken, and clears up. A file that was edited since is left alone. */
export async function rollBack(file: string): Promise<void> {
  if (!existsSync(file)) return;
  const { staging, steps, newFolders } = JSON.parse(readFileSync(file, "utf8")) as Journal;
  for (const { target, staged, backup } of steps) {
    if (!staged || existsSync(staged.path) || !(await holds(target, staged.digest))) continue;
    if (backup === undefined) rmSync(target);
    else if (existsSync(backup)) renameSync(backup, target);
    await pace();
  }
  for (const folder of newFolders.toReversed()) removeIfEmpty(folder);
  for (const { target, staged, backup } of steps) {
    if (staged || backup === undefined || !look(backup) || look(target)) continue;
    mkdirSync(dirname(target), { recursive: true });
    renameSync(backup, target);
    await pace();
  }
  if (steps.length > 0) writeJournal(file, { staging, steps: [], newFolders: [] });
  for (const folder of staging) await removeFolder(folder);
  rmSync(file);
}
