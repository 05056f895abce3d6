// Brings a folder from its beginning to a checkpoint.

import {
  chmodSync,
  closeSync,
  ftruncateSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  rmSync,
  symlinkSync,
  writeSync,
} from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { CLOCK_TICK_MS } from "@skapi/host/file-clock";
import { pace } from "@skapi/host/pace";
import { SkapiError } from "@skapi/protocol/errors";
import { KIB } from "@skapi/protocol/units";
import type { FileItem } from "./checkpoint-log.ts";
import { type KnownFolder, fullPathOf, sureStampOf } from "./checkpoint-search.ts";
import { isZeros, setTime } from "./content.ts";
import { layFile, OWNER_MAY, removeFolder, stampLaid } from "./folder.ts";

const PAGE_BYTES = 4 * KIB;

type BlockOf = (digest: string) => Buffer;

/** Leaves a hole for each page of zeros. */
function writeSparsely(file: number, bytes: Buffer, at: number): void {
  let from = 0;
  for (let page = 0; from < bytes.length; page += PAGE_BYTES) {
    if (!isZeros(bytes.subarray(page, page + PAGE_BYTES))) continue;
    const end = Math.min(page, bytes.length);
    while (from < end) from += writeSync(file, bytes, from, end - from, at + from);
    from = page + PAGE_BYTES;
  }
}

async function writeFile(
  { beginning }: KnownFolder,
  path: string | Buffer,
  { content, size }: FileItem,
  blockOf: BlockOf,
): Promise<void> {
  if (typeof content === "string") {
    if (beginning.blobs === undefined)
      throw new SkapiError("STORAGE", "A checkpoint names a file that the folder did not have.");
    return beginning.blobs.copyOut({ digest: content, size }, { path, mode: OWNER_MAY.file });
  }
  const file = openSync(path, "wx", OWNER_MAY.file);
  try {
    let at = 0;
    for (const part of content) {
      const bytes = typeof part === "string" ? blockOf(part) : undefined;
      if (bytes) writeSparsely(file, bytes, at);
      at += bytes?.length ?? Number(part);
      await pace();
    }
    ftruncateSync(file, size);
  } finally {
    closeSync(file);
  }
}

/** What the checkpoint does not name gets the time that it had, so that it is no newer than what was made from it. */
async function renewUntouched({ dir, beginning, items }: KnownFolder): Promise<void> {
  const { files, stamps, blobs, time } = beginning;
  for (const [path, entry] of files) {
    const full = `${dir}/${path}`;
    if (items.has(path)) stamps.delete(path);
    else {
      // An earlier call may have changed its mode, or given it a second name.
      if (blobs && stamps.get(path)?.laidAt === undefined) {
        rmSync(full);
        await layFile(full, entry, blobs);
      }
      stampLaid(dir, path, entry, time, stamps);
    }
    await pace();
  }
}

/** `known` has the checkpoint's items and its beginning's time, and gets their stamps. */
export async function restoreItems(known: KnownFolder, blockOf: BlockOf): Promise<void> {
  const { dir, beginning, items } = known;
  // A folder comes before all that it holds.
  const paths = [...items.keys()].sort();
  await renewUntouched(known);
  // No link is made until all is removed, so none can be followed.
  for (const path of paths.toReversed()) {
    if (beginning.files.has(path)) rmSync(`${dir}/${path}`);
    else if (beginning.folders.has(path) && items.get(path)?.kind !== "folder")
      await removeFolder(`${dir}/${path}`);
    await pace();
  }

  const firstNames = new Map<string, string | Buffer>();
  for (const path of paths) {
    const [item, full] = [items.get(path), fullPathOf(dir, path)];
    if (item?.kind === "folder") mkdirSync(full, { recursive: true, mode: OWNER_MAY.folder });
    else if (item?.kind === "link") {
      symlinkSync(Buffer.from(item.target, "latin1"), full);
      setTime(full, item.time);
    } else if (item?.kind === "file") {
      const twin = item.inode && firstNames.get(JSON.stringify(item));
      if (twin) linkSync(twin, full);
      else {
        await writeFile(known, full, item, blockOf);
        chmodSync(full, item.mode);
        setTime(full, item.time);
        if (item.inode) firstNames.set(JSON.stringify(item), full);
      }
    }
    await pace();
  }

  // So that no later write can fall in the tick that a stamp was taken in.
  await sleep(CLOCK_TICK_MS);
  for (const folder of beginning.folders) {
    if (!items.has(folder)) setTime(`${dir}/${folder}`, beginning.time);
    await pace();
  }
  // A folder is closed only after all that it holds.
  for (const path of paths.toReversed()) {
    const [item, full] = [items.get(path), fullPathOf(dir, path)];
    if (item?.kind === "file") {
      const stats = lstatSync(full);
      known.stamps.set(path, sureStampOf(stats));
      if (item.inode) known.inodes.set(stats.ino, item.inode);
    } else if (item?.kind === "folder") {
      setTime(full, item.time);
      chmodSync(full, item.mode);
    }
    await pace();
  }
}
