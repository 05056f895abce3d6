// Reading, writing and naming the bytes of one file.

import { createHash } from "node:crypto";
import {
  closeSync,
  constants,
  fstatSync,
  lutimesSync,
  openSync,
  readSync,
  statfsSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { SkapiError } from "@skapi/protocol/errors";
import { KIB, SECOND } from "@skapi/protocol/units";
import type { Content } from "@skapi/protocol/wire/files";
import type { Entry } from "./manifest.ts";
import { CLOCK_TICK_MS } from "@skapi/host/file-clock";
import { pace } from "@skapi/host/pace";

const CHUNK_BYTES = 256 * KIB;

/** Never through a link, and never waiting on a pipe that took a file's place. */
const READ_PLAINLY = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const scratch = Buffer.allocUnsafeSlow(CHUNK_BYTES);
const ZEROS = Buffer.alloc(CHUNK_BYTES);
/** Linux's numbers for tmpfs and ramfs. */
const IN_MEMORY = new Set([0x01021994, 0x858458f6]);

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** What a file held when it was last read, by path. It spares reading one that has not changed. */
export type Stamps = Map<
  string,
  {
    stamp: string;
    entry: Entry;
    /** Its modification time, if nothing has touched it since it was laid out. */
    laidAt?: number;
  }
>;

/** A file to be made. */
export interface NewFile {
  path: string | Buffer;
  mode: number;
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return [ino, size, mtimeMs, ctimeMs].join();
}

export function inodeIn(stamp: string): number {
  return Number.parseInt(stamp);
}

/** Whether a further write would change the stamp. Some file systems count in steps of 2 s. */
export function isAtRest({ ctimeMs }: Stats): boolean {
  return Date.now() - ctimeMs >= (ctimeMs % SECOND === 0 ? 2 * SECOND : CLOCK_TICK_MS);
}

/** A file system in memory does not stamp a write through mmap to a page that was read first. */
export function stampsShowEveryWrite(dir: string): boolean {
  return process.platform !== "linux" || !IN_MEMORY.has(statfsSync(dir).type);
}

/** A modification time is in microseconds, which is as fine as Node can set one. */
export function timeOf({ mtimeMs }: Stats): number {
  return Math.floor(mtimeMs * 1000 + 0.25);
}

export function timeNow(): number {
  return Date.now() * 1000;
}

/** It follows no link. */
export function setTime(path: string | Buffer, time: number): void {
  // With this quarter and that of `timeOf`, a time comes back as it was set, however it is rounded.
  // It goes as text, since Node takes a negative number to mean now.
  const seconds = String((time + 0.25) / 1e6);
  lutimesSync(path, seconds, seconds);
}

export function modeOf({ mode }: Stats): number {
  return mode & 0o7777;
}

/** For a chunk, or less. */
export function isZeros(bytes: Buffer): boolean {
  return bytes.equals(ZEROS.subarray(0, bytes.length));
}

/** Makes a file's bytes, or a folder's names, safe against a power cut. */
export async function syncToDisk(path: string): Promise<void> {
  await using file = await open(path, "r");
  await file.sync();
}

export function isExecutable({ mode }: Stats): boolean {
  return (mode & constants.S_IXUSR) !== 0;
}

/** Each chunk is good only until the next pause. Throws if the file is not as `seen` throughout. */
export function* readChunks(path: string | Buffer, seen?: Stats): Generator<Buffer> {
  const changed = (): SkapiError =>
    new SkapiError(
      "BAD_FILE",
      `${String(path)} changed while it was read. Try again when it is at rest.`,
    );
  const file = openSync(path, READ_PLAINLY);
  try {
    const before = seen ?? fstatSync(file);
    for (let left = before.size; left > 0;) {
      const read = readSync(file, scratch, 0, Math.min(left, CHUNK_BYTES), null);
      if (read === 0) throw changed();
      left -= read;
      yield scratch.subarray(0, read);
    }
    if (stampOf(fstatSync(file)) !== stampOf(before)) throw changed();
  } finally {
    closeSync(file);
  }
}

/** Names the bytes, and writes them to a new file if one is given. */
export async function pour(chunks: Chunks, to?: NewFile): Promise<Content> {
  const hash = createHash("sha256");
  const file = to && openSync(to.path, "wx", to.mode);
  let size = 0;
  function take(chunk: Uint8Array): Promise<void> | undefined {
    hash.update(chunk);
    size += chunk.length;
    if (file !== undefined) writeFileSync(file, chunk);
    return pace();
  }
  try {
    // `for await` would pause between reading a chunk and taking it.
    if (Symbol.iterator in chunks) for (const chunk of chunks) await take(chunk);
    else for await (const chunk of chunks) await take(chunk);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return { digest: hash.digest("hex"), size };
}
