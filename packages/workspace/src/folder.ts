// A workspace as real files, on the owner's side.

import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { rm } from "node:fs/promises";
import { nextFileTime } from "@skapi/host/file-clock";
import { SkapiError } from "@skapi/protocol/errors";
import { type Content, WORKSPACE_LIMITS } from "@skapi/protocol/wire/files";
import type { Blobs } from "./blobs.ts";
import {
  inodeIn,
  isExecutable,
  isAtRest,
  pour,
  readChunks,
  setTime,
  stampOf,
  type Stamps,
  stampsShowEveryWrite,
  timeNow,
} from "./content.ts";
import {
  type Difference,
  differenceOf,
  type Entry,
  excessOf,
  type Manifest,
  totalsOf,
} from "./manifest.ts";
import { pace } from "@skapi/host/pace";
import { foldersOf, parentOf, PathSet } from "./paths.ts";
import { scratchAmong, scratchKind } from "./scratch.ts";

/** All that was sent, and as much again. */
const MAX_SURVEYED = { names: 4 * WORKSPACE_LIMITS.files, bytes: 2 * WORKSPACE_LIMITS.bytes };
export const OWNER_MAY = { file: 0o600, folder: 0o700 };

/** What a folder holds. */
export interface Survey {
  files: Manifest;
  /** All else: links, pipes, scratch, empty folders and names that no caller could take. */
  strays: (string | Buffer)[];
  /** Those of them that a caller might have wanted. */
  leftOut?: string[];
  /** The time of a lay-out that has begun, which the rest of its files get too. */
  laidAt?: number;
}

function tooMuch(what: string): SkapiError {
  return new SkapiError("TOO_LARGE", `the changes are ${what}`);
}

export function foldersIn(manifest: Manifest): Set<string> {
  const folders = new Set([""]);
  for (const path of manifest.keys()) {
    for (const folder of foldersOf(path)) {
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return folders;
}

/** Says which parts of some paths in a folder `survey` would leave out, but for caches. */
export function scratchFinder(dir: string, sent: Manifest): (paths: readonly string[]) => string[] {
  let folders: Set<string> | undefined;
  const wasSent = (path: string): boolean =>
    sent.has(path) || (folders ??= foldersIn(sent)).has(path);
  return (paths) => scratchAmong(dir, paths, wasSent);
}

/** Removes a folder and all in it, even where a program has taken its permissions away. */
export async function removeFolder(dir: string | Buffer): Promise<void> {
  try {
    await rm(dir, { recursive: true, force: true });
  } catch {
    chmodSync(dir, OWNER_MAY.folder);
    for (const name of readdirSync(dir, "buffer"))
      await removeFolder(Buffer.concat([Buffer.from(dir), Buffer.from("/"), name]));
    rmdirSync(dir);
  }
}

function modeFor({ executable }: Entry): number {
  return executable ? 0o755 : 0o644;
}

export function layFile(path: string, entry: Entry, blobs: Pick<Blobs, "copyOut">): Promise<void> {
  return blobs.copyOut(entry, { path, mode: modeFor(entry) });
}

/** Files that are laid out together get one time, so that one number says how all of them stood. */
export function stampLaid(
  dir: string,
  path: string,
  entry: Entry,
  laidAt: number,
  stamps: Stamps,
): void {
  setTime(`${dir}/${path}`, laidAt);
  const stats = lstatSync(`${dir}/${path}`);
  if (Number.isInteger(stats.ctimeMs / 1000)) stamps.delete(path);
  else stamps.set(path, { stamp: stampOf(stats), entry, laidAt });
}

/**
 * Begins a new folder with those of `to` whose checked bytes are given to `take`, which spares
 * reading them back from the store. `layOut` goes on from `holds`.
 */
export function layAsTheyCome(
  dir: string,
  to: Manifest,
  stamps: Stamps,
): { holds: Survey; take: (file: Content, bytes: Buffer) => void } {
  mkdirSync(dir, { recursive: true, mode: OWNER_MAY.folder });
  const paths = new Map<Content, string>(to.entries().map(([path, entry]) => [entry, path]));
  const [files, made, laidAt] = [new Map<string, Entry>(), new Set([""]), timeNow()];
  function take(file: Content, bytes: Buffer): void {
    const path = paths.get(file);
    if (path === undefined || files.has(path)) return;
    const [entry, folder] = [to.get(path)!, parentOf(path)];
    if (!made.has(folder)) mkdirSync(`${dir}/${folder}`, { recursive: true });
    made.add(folder);
    writeFileSync(`${dir}/${path}`, bytes, { flag: "wx", mode: modeFor(entry) });
    stampLaid(dir, path, entry, laidAt, stamps);
    files.set(path, entry);
  }
  return { holds: { files, strays: [], laidAt }, take };
}

/**
 * Brings a folder from what it holds to `to`, and touches only the paths that differ. `from` is
 * from `survey`, or holds nothing for a new folder.
 */
export async function layOut(
  dir: string,
  from: Survey,
  to: Manifest,
  blobs: Blobs,
  stamps: Stamps = new Map(),
): Promise<void> {
  mkdirSync(dir, { recursive: true, mode: OWNER_MAY.folder });
  for (const stray of from.strays) await removeFolder(stray);
  const difference = differenceOf(from.files, to);
  if (difference.size === 0 && from.laidAt === undefined) return;

  for (const path of difference.keys()) {
    if (from.files.has(path)) rmSync(`${dir}/${path}`);
    stamps.delete(path);
    await pace();
  }
  const [had, needed] = [foldersIn(from.files), foldersIn(to)];
  for (const folder of [...had.difference(needed)].sort().reverse()) rmdirSync(`${dir}/${folder}`);
  const [made, now] = [had.intersection(needed), from.laidAt ?? timeNow()];
  for (const [path, entry] of difference) {
    if (entry === null) continue;
    const folder = parentOf(path);
    if (!made.has(folder)) mkdirSync(`${dir}/${folder}`, { recursive: true });
    made.add(folder);
    await layFile(`${dir}/${path}`, entry, blobs);
    stampLaid(dir, path, entry, now, stamps);
    await pace();
  }
  // So that no write of the skill's can fall in the tick that a stamp was taken in.
  await nextFileTime(dir);
}

/**
 * Reads a folder that a skill has worked in. It follows no link. `sent` is what it was given.
 * `written` has the inodes of the only files that can have changed since their stamps were taken.
 */
export async function survey(
  dir: string,
  sent: Manifest,
  stamps: Stamps = new Map(),
  written?: ReadonlySet<number | undefined>,
): Promise<Survey> {
  const files = new Map<string, Entry>();
  const strays: Survey["strays"] = [];
  const leftOut: string[] = [];
  const sentFolders = foldersIn(sent);
  const seen = { names: 0, bytes: 0 };
  const trustsStamps = stampsShowEveryWrite(dir);

  /** Gives a promise only if there is something to read, since most files have not changed. */
  function visitFile(path: string, full: string): Promise<void> | undefined {
    const known = stamps.get(path);
    if (known && written?.has(inodeIn(known.stamp)) === false)
      return void files.set(path, known.entry);
    const stats = lstatSync(full);
    const entry = known?.stamp === stampOf(stats) ? known.entry : undefined;
    return entry && trustsStamps ? void files.set(path, entry) : readFile(path, full, stats, entry);
  }

  async function readFile(path: string, full: string, stats: Stats, last?: Entry): Promise<void> {
    if (last && (await pour(readChunks(full, stats))).digest === last.digest)
      return void files.set(path, last);
    stamps.delete(path);
    if ((seen.bytes += stats.size) > MAX_SURVEYED.bytes)
      throw tooMuch(excessOf({ files: 0, bytes: seen.bytes }) ?? "");
    if ((stats.mode & OWNER_MAY.file) !== OWNER_MAY.file) {
      chmodSync(full, stats.mode | OWNER_MAY.file);
      stats = lstatSync(full);
    }
    const atRest = isAtRest(stats);
    const entry = { ...(await pour(readChunks(full, stats))), executable: isExecutable(stats) };
    files.set(path, entry);
    if (atRest) stamps.set(path, { stamp: stampOf(stats), entry });
  }

  async function visitFolder(prefix: string): Promise<void> {
    const here = `${dir}/${prefix}`;
    const { mode } = lstatSync(here);
    if ((mode & OWNER_MAY.folder) !== OWNER_MAY.folder) chmodSync(here, mode | OWNER_MAY.folder);
    const before = files.size;
    const named = readdirSync(here, { withFileTypes: true });
    const found = named.some(({ name }) => name.includes("\ufffd"))
      ? readdirSync(here, { withFileTypes: true, encoding: "buffer" })
      : named;
    if ((seen.names += found.length) > MAX_SURVEYED.names)
      throw tooMuch(excessOf({ files: seen.names, bytes: 0 }) ?? "");
    const beside = new Set(found.map(({ name }) => name.toString()));
    for (const item of found) {
      const name = item.name.toString();
      const path = prefix + name;
      const wasSent = sent.has(path) || sentFolders.has(path);
      const scratch = wasSent ? undefined : scratchKind(path, beside);
      const usable = scratch === undefined;
      if (scratch === "other") leftOut.push(path);
      let busy: Promise<void> | undefined;
      if (usable && item.isDirectory()) busy = visitFolder(`${path}/`);
      else if (usable && item.isFile()) busy = visitFile(path, here + name);
      else strays.push(Buffer.concat([Buffer.from(here), Buffer.from(item.name)]));
      if ((busy ??= pace())) await busy;
    }
    if (files.size === before && prefix !== "") strays.push(here);
  }

  await visitFolder("");
  for (const path of stamps.keys()) if (!files.has(path)) stamps.delete(path);
  return { files, strays, leftOut };
}

/** The changes of a surveyed folder against what was sent. Throws if a caller could not take them. */
export async function changesOf({ files }: Survey, sent: Manifest): Promise<Difference> {
  const changes = differenceOf(sent, files);
  const excess = excessOf(totalsOf(changes));
  if (excess !== undefined) throw tooMuch(excess);
  if (changes.keys().every((path) => sent.has(path))) return changes;

  const paths = new PathSet();
  for (const path of files.keys()) {
    const problem = paths.add(path);
    if (problem !== undefined)
      throw new SkapiError("BAD_FILE", `it made ${path}, which cannot be sent: ${problem}`);
    await pace();
  }
  return changes;
}
