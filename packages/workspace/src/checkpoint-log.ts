// Checkpoints on the disk: one file, so that a checkpoint of any size waits for the disk once.
// Each adds the blocks that are new, the paths that changed, and its id.

import { createHash, randomBytes } from "node:crypto";
import { constants, mkdirSync, readSync, statfsSync } from "node:fs";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { crc32, zstdCompressSync, zstdDecompressSync } from "node:zlib";
import { errnoOf, isDiskFull } from "@skapi/host/files";
import { pace } from "@skapi/host/pace";
import { SkapiError } from "@skapi/protocol/errors";
import { KIB, MIB } from "@skapi/protocol/units";
import type { Beginning } from "./beginning.ts";
import { syncToDisk } from "./content.ts";

/** A block's digest, or a number of zeros. */
export type FileSlice = string | number;

export interface FileItem {
  kind: "file";
  mode: number;
  time: number;
  size: number;
  /** Its parts, or the digest of a file that the folder began with. */
  content: FileSlice[] | string;
  /** Shared by the names of a file that has several. */
  inode?: string | undefined;
}

/** What is at a path, where that is not as at the beginning. */
export type PathItem =
  | FileItem
  | { kind: "folder"; mode: number; time: number }
  | { kind: "link"; time: number; target: string }
  | { kind: "gone" };

/** A path with `null` was not there at the beginning, and is not now. */
export type Delta = Map<string, PathItem | null>;
export type AddBlock = (bytes: Buffer) => Promise<string>;

type Origin = Pick<Beginning, "name" | "time">;
type Note = { origin: Origin } | { path: string; item: PathItem | null } | { id: string };
interface Span {
  at: number;
  length: number;
}

/** All that a store of checkpoints holds. */
export const CHECKPOINT_FILE = "log";

/** A frame is a checksum of all that follows, its length, its kind and its body. */
const HEAD_BYTES = 9;
const [BLOCK, NOTE] = [1, 2];
const DIGEST_BYTES = 32;
const BATCH_BYTES = MIB;
/** The log is written anew when it is twice what it need be, and this much more. */
const SLACK_BYTES = 256 * KIB;
/** The agent's databases share the disk, and a failed write ends the core. */
const RESERVE_BYTES = 32 * MIB;

export function applyDelta(
  items: Map<string, PathItem>,
  path: string,
  item: PathItem | null,
): void {
  if (item === null) items.delete(path);
  else items.set(path, item);
}

function frameOf(kind: number, ...body: Buffer[]): Buffer {
  const frame = Buffer.concat([Buffer.alloc(HEAD_BYTES), ...body]);
  frame.writeUInt32LE(frame.length, 4);
  frame[8] = kind;
  frame.writeUInt32LE(crc32(frame.subarray(4)), 0);
  return frame;
}

function blocksIn(item: PathItem | null): string[] {
  if (item?.kind !== "file" || typeof item.content === "string") return [];
  return item.content.filter((part) => typeof part === "string");
}

/** Adds frames to a file, from a place in it. */
class Appender {
  readonly blocks = new Map<string, Span>();
  size: number;
  readonly #file: FileHandle;
  readonly #dir: string;
  #written: number;
  #waiting: Buffer[] = [];

  constructor(file: FileHandle, dir: string, at: number) {
    this.#file = file;
    this.#dir = dir;
    this.size = this.#written = at;
  }

  block(digest: string, frame: Buffer): Promise<void> | undefined {
    this.blocks.set(digest, { at: this.size, length: frame.length });
    return this.#add(frame);
  }

  note(note: Note): Promise<void> | undefined {
    return this.#add(frameOf(NOTE, Buffer.from(JSON.stringify(note))));
  }

  async finish(): Promise<void> {
    await this.#flush();
    await this.#file.datasync();
  }

  #add(frame: Buffer): Promise<void> | undefined {
    this.#waiting.push(frame);
    this.size += frame.length;
    if (this.size - this.#written < BATCH_BYTES) return pace();
    const { bavail, bsize } = statfsSync(this.#dir);
    if (bavail * bsize >= RESERVE_BYTES) return this.#flush();
    throw Object.assign(new Error("The disk has no room for a checkpoint."), { code: "ENOSPC" });
  }

  async #flush(): Promise<void> {
    let bytes = Buffer.concat(this.#waiting.splice(0));
    while (bytes.length > 0) {
      const { bytesWritten } = await this.#file.write(bytes, 0, bytes.length, this.#written);
      this.#written += bytesWritten;
      bytes = bytes.subarray(bytesWritten);
    }
  }
}

/** One operation at a time. */
export class CheckpointLog {
  readonly #dir: string;
  readonly #path: string;
  #origin: Origin;
  /** Up to the end of the newest checkpoint. What the file holds beyond that is passed over. */
  #size = 0;
  #blocks = new Map<string, Span>();
  /** Whether the file's name is safe against a power cut. */
  #isNamed = false;
  #settled = { id: "", items: new Map<string, PathItem>(), weight: 0 };
  readonly #later: { id: string; delta: Delta; weight: number }[] = [];

  constructor(dir: string, { name, time }: Origin) {
    this.#dir = dir;
    this.#path = join(dir, CHECKPOINT_FILE);
    this.#origin = { name, time };
  }

  get isEmpty(): boolean {
    return this.#size === 0;
  }

  /** Gives the id of a checkpoint with what `find` found. If that is nothing, it is the last one. */
  async append(find: (addBlock: AddBlock) => Promise<Delta>): Promise<string> {
    const made = this.isEmpty ? mkdirSync(this.#dir, { recursive: true, mode: 0o700 }) : undefined;
    const flags = constants.O_WRONLY | (this.isEmpty ? constants.O_CREAT : 0);
    await using file = await open(this.#path, flags, 0o600);
    const { size } = await file.stat();
    if (size < this.#size) throw this.#damaged("its end is lost");
    if (size > this.#size) await file.truncate(this.#size);
    const log = new Appender(file, this.#dir, this.#size);
    try {
      if (this.isEmpty) await log.note({ origin: this.#origin });
      const delta = await find(async (bytes) => {
        const hash = createHash("sha256").update(bytes).digest();
        const digest = hash.toString("base64");
        if (this.#blocks.has(digest) || log.blocks.has(digest)) await pace();
        else await log.block(digest, frameOf(BLOCK, hash, zstdCompressSync(bytes)));
        return digest;
      });
      if (delta.size === 0 && !this.isEmpty) return (this.#later.at(-1) ?? this.#settled).id;
      const id = randomBytes(6).toString("hex");
      for (const [path, item] of delta) await log.note({ path, item });
      await log.note({ id });
      await log.finish();
      await this.#syncName(made);
      this.#size = log.size;
      for (const [digest, span] of log.blocks) this.#blocks.set(digest, span);
      let weight = 0;
      for (const [path, item] of delta) weight += this.#weightOf(path, item);
      this.#later.push({ id, delta, weight });
      return id;
    } catch (error) {
      await file.truncate(this.#size).catch(() => {});
      throw error;
    }
  }

  /** Reads the log up to a checkpoint, and hands it to `use`. It changes nothing in the file. */
  async load(
    id: string,
    use: (
      items: Map<string, PathItem>,
      time: number,
      block: (digest: string) => Buffer,
    ) => Promise<void>,
  ): Promise<void> {
    await using file = await open(this.#path, "r").catch((error: unknown) => {
      throw errnoOf(error) === "ENOENT" ? this.#damaged("it is not there") : error;
    });
    await rm(`${this.#path}.new`, { force: true });
    const { size } = await file.stat();
    const { name } = this.#origin;
    const items = new Map<string, PathItem>();
    let delta: Delta = new Map();
    for (let last = ""; last !== id; await pace()) {
      if (this.#size + HEAD_BYTES > size) throw this.#damaged(`it ends before checkpoint ${id}`);
      const head = Buffer.alloc(HEAD_BYTES);
      readSync(file.fd, head, 0, HEAD_BYTES, this.#size);
      const span = { at: this.#size, length: Math.min(head.readUInt32LE(4), size - this.#size) };
      const body = this.#frameAt(file, span).subarray(HEAD_BYTES);
      this.#size += span.length;
      if (head[8] === BLOCK) {
        this.#blocks.set(body.toString("base64", 0, DIGEST_BYTES), span);
        continue;
      }
      const note = JSON.parse(body.toString()) as Note;
      if ("origin" in note) this.#origin = note.origin;
      else if ("path" in note) {
        delta.set(note.path, note.item);
        applyDelta(items, note.path, note.item);
      } else {
        this.#later.push({ id: (last = note.id), delta, weight: 0 });
        delta = new Map();
      }
    }
    if (this.#origin.name !== name)
      throw new SkapiError("STORAGE", `The checkpoints in ${this.#dir} are of other files.`);
    // A process that was killed may have left it written, and not yet on the disk.
    await syncToDisk(this.#path);
    await this.#syncName();
    await use(items, this.#origin.time, (digest) =>
      zstdDecompressSync(this.#blockAt(file, digest).subarray(HEAD_BYTES + DIGEST_BYTES)),
    );
  }

  async settle(id: string): Promise<void> {
    const settled = this.#settled;
    const count = this.#later.findIndex((one) => one.id === id) + 1;
    for (const { delta } of this.#later.splice(0, count)) {
      for (const [path, item] of delta) {
        const before = settled.items.get(path);
        if (before) settled.weight -= this.#weightOf(path, before);
        if (item) settled.weight += this.#weightOf(path, item);
        applyDelta(settled.items, path, item);
        await pace();
      }
      settled.id = id;
    }
    const needed = this.#later.reduce((sum, { weight }) => sum + weight, settled.weight);
    if (count === 0 || this.#size <= 2 * needed + SLACK_BYTES) return;
    try {
      await this.#rewrite();
    } catch (error) {
      await rm(`${this.#path}.new`, { force: true });
      // The old log is whole, and the next checkpoint will say that there is no room.
      if (!isDiskFull(error)) throw error;
    }
  }

  async #rewrite(): Promise<void> {
    await using old = await open(this.#path, "r");
    await using file = await open(`${this.#path}.new`, "w", 0o600);
    const log = new Appender(file, this.#dir, 0);
    await log.note({ origin: this.#origin });
    const first = { id: this.#settled.id, delta: this.#settled.items };
    for (const { id, delta } of [first, ...this.#later]) {
      for (const [path, item] of delta) {
        for (const digest of blocksIn(item))
          if (!log.blocks.has(digest)) await log.block(digest, this.#blockAt(old, digest));
        await log.note({ path, item });
      }
      await log.note({ id });
    }
    await log.finish();
    await rename(`${this.#path}.new`, this.#path);
    [this.#size, this.#blocks, this.#isNamed] = [log.size, log.blocks, false];
    await this.#syncName();
  }

  /** `made` is the topmost of the folders that were made for it. */
  async #syncName(made = this.#dir): Promise<void> {
    if (this.#isNamed) return;
    for (let dir = this.#dir; dir.length >= made.length; dir = dirname(dir)) await syncToDisk(dir);
    await syncToDisk(dirname(made));
    this.#isNamed = true;
  }

  /** At least what it takes in the log. */
  #weightOf(path: string, item: PathItem | null): number {
    const note = 2 * HEAD_BYTES + Buffer.byteLength(JSON.stringify({ path, item }));
    const blocks = [...new Set(blocksIn(item))];
    return blocks.reduce((sum, digest) => sum + (this.#blocks.get(digest)?.length ?? 0), note);
  }

  #blockAt(file: FileHandle, digest: string): Buffer {
    const span = this.#blocks.get(digest);
    if (span === undefined) throw this.#damaged("a part of a file is missing");
    return this.#frameAt(file, span);
  }

  #frameAt(file: FileHandle, { at, length }: Span): Buffer {
    // No true frame is nearly so long.
    const frame = Buffer.alloc(Math.max(HEAD_BYTES, Math.min(length, 64 * MIB)));
    readSync(file.fd, frame, 0, frame.length, at);
    if (frame.readUInt32LE(0) === crc32(frame.subarray(4))) return frame;
    throw this.#damaged(`it is not as it was written, from byte ${at}`);
  }

  #damaged(how: string): SkapiError {
    return new SkapiError("STORAGE", `The log of checkpoints ${this.#path} is damaged: ${how}.`);
  }
}
