// Finds how a folder has changed since its last checkpoint. It follows no link.

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { chmodSync, lstatSync, readdirSync, readlinkSync, type Stats } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { pace } from "@skapi/host/pace";
import type { Beginning } from "./beginning.ts";
import type { AddBlock, Delta, FileItem, PathItem, FileSlice } from "./checkpoint-log.ts";
import {
  isAtRest,
  isZeros,
  modeOf,
  pour,
  readChunks,
  stampOf,
  stampsShowEveryWrite,
  timeOf,
} from "./content.ts";
import { OWNER_MAY } from "./folder.ts";
import { foldersOf, parentOf } from "./paths.ts";

/** In a name that is not UTF-8, each byte past ASCII stands as a lone surrogate, counted from here. */
const ESCAPE = 0xdc00;
const TO_READ = { file: 0o400, folder: 0o500 };

/** What is known of a folder as it was at its last checkpoint. */
export interface KnownFolder {
  dir: string;
  beginning: Beginning;
  items: Map<string, PathItem>;
  /** Of the files among the items. An empty one matches nothing. */
  stamps: Map<string, string>;
  /** By the number of each file with several names. */
  inodes: Map<number, string>;
  /** The sizes and digests of the beginning's files, once a search has needed them. */
  originals?: Set<number | string>;
}

export function fullPathOf(dir: string, path: string): string | Buffer {
  const full = path === "" ? dir : `${dir}/${path}`;
  if (path.isWellFormed()) return full;
  const bytesOf = (char: string): Buffer =>
    char.isWellFormed() ? Buffer.from(char) : Buffer.of(char.charCodeAt(0) - ESCAPE);
  return Buffer.concat(Array.from(full, bytesOf));
}

function namesIn(folder: string | Buffer): string[] {
  const names = readdirSync(folder);
  if (!names.some((name) => name.includes("\ufffd"))) return names;
  return readdirSync(folder, "buffer").map((name) =>
    isUtf8(name)
      ? name.toString()
      : String.fromCharCode(...Array.from(name, (byte) => (byte < 0x80 ? byte : ESCAPE + byte))),
  );
}

export function sureStampOf(stats: Stats): string {
  return isAtRest(stats) ? stampOf(stats) : "";
}

async function withRights<Value>(
  path: string | Buffer,
  stats: Stats,
  rights: number,
  work: (stats: Stats) => Promise<Value>,
): Promise<Value> {
  if ((stats.mode & rights) === rights) return work(stats);
  chmodSync(path, modeOf(stats) | rights);
  try {
    return await work(lstatSync(path));
  } finally {
    chmodSync(path, modeOf(stats));
  }
}

/** One search. It leaves the items and stamps that are known as they were. */
export class ChangeSearch {
  readonly delta: Delta = new Map();
  readonly stamps = new Map<string, string>();
  readonly #known: KnownFolder;
  readonly #addBlock: AddBlock;
  /** The paths to look at in each folder. Undefined for all. */
  #wanted: Map<string, Set<string>> | undefined;
  #trustsStamps = true;
  readonly #visited = new Set<string>();
  /** Folders that are gone, or in which whatever was not visited is. */
  readonly #swept = new Set<string>();
  /** So that a file with many names is read once. */
  readonly #read = new Map<string, FileItem["content"]>();

  constructor(known: KnownFolder, addBlock: AddBlock) {
    this.#known = known;
    this.#addBlock = addBlock;
  }

  /** Looks at these relative paths and the folders above them, or else at everything. */
  async run(paths: string[] | undefined): Promise<void> {
    const { dir, beginning, items } = this.#known;
    if (paths === undefined || paths.some((path) => this.#wasFolder(path))) {
      this.#trustsStamps = stampsShowEveryWrite(dir);
      this.#swept.add("");
    } else {
      const wanted = (this.#wanted = new Map([["", new Set<string>()]]));
      // A new folder that is named is read whole.
      const named = new Set(paths);
      const topmost = paths.filter((path) => !foldersOf(path).some((one) => named.has(one)));
      for (const path of topmost.flatMap((one) => [one, ...foldersOf(one)]))
        wanted.set(parentOf(path), (wanted.get(parentOf(path)) ?? new Set<string>()).add(path));
    }
    await this.#visit("");
    if (this.#swept.size === 0) return;
    for (const known of [beginning.files.keys(), beginning.folders, items.keys()]) {
      for (const path of known) {
        if (this.#visited.has(path)) continue;
        if (this.#swept.has("") || foldersOf(path).some((one) => this.#swept.has(one)))
          this.#enterAbsent(path);
        await pace();
      }
    }
  }

  #wasFolder(path: string): boolean {
    const item = this.#known.items.get(path);
    return item ? item.kind === "folder" : path === "" || this.#known.beginning.folders.has(path);
  }

  #enter(path: string, item: PathItem | null): void {
    if (!isDeepStrictEqual(this.#known.items.get(path) ?? null, item)) this.delta.set(path, item);
  }

  #enterAbsent(path: string): void {
    const { files, folders } = this.#known.beginning;
    this.#enter(path, files.has(path) || folders.has(path) ? { kind: "gone" } : null);
  }

  /** Gives a promise only if there is something to read, since most files have not changed. */
  #visit(path: string): Promise<void> | undefined {
    const full = fullPathOf(this.#known.dir, path);
    const stats = lstatSync(full, { throwIfNoEntry: path === "" });
    this.#visited.add(path);
    if (stats?.isDirectory()) return this.#visitFolder(path, full, stats);
    if (this.#wanted && this.#wasFolder(path)) this.#swept.add(path);
    if (stats?.isFile()) return this.#visitFile(path, full, stats);
    if (stats?.isSymbolicLink()) {
      const target = readlinkSync(full, "latin1");
      this.#enter(path, { kind: "link", time: timeOf(stats), target });
    } else this.#enterAbsent(path);
    return undefined;
  }

  async #visitFolder(path: string, full: string | Buffer, stats: Stats): Promise<void> {
    const { beginning, items } = this.#known;
    const [mode, time] = [modeOf(stats), timeOf(stats)];
    const isAsBegun =
      beginning.folders.has(path) && time === beginning.time && mode === OWNER_MAY.folder;
    if (!isAsBegun || items.has(path)) this.#enter(path, { kind: "folder", mode, time });
    const prefix = path && `${path}/`;
    await withRights(full, stats, TO_READ.folder, async () => {
      for (const inner of this.#wanted?.get(path) ?? namesIn(full).map((name) => prefix + name)) {
        const busy = this.#visit(inner) ?? pace();
        if (busy) await busy;
      }
    });
  }

  #visitFile(path: string, full: string | Buffer, stats: Stats): Promise<void> | undefined {
    const { beginning, items, stamps } = this.#known;
    const stamp = stampOf(stats);
    const item = items.get(path);
    const laid = beginning.stamps.get(path);
    const original = laid?.stamp === stamp ? laid.entry.digest : undefined;
    const isAsBegun = !item && original !== undefined && laid?.laidAt === beginning.time;
    const isAsLast = isAsBegun || (item?.kind === "file" && stamps.get(path) === stamp);
    if (isAsLast && this.#trustsStamps) return undefined;

    const known = this.#trustsStamps ? (original ?? this.#read.get(stamp)) : undefined;
    const reading = known
      ? Promise.resolve(known)
      : withRights(full, stats, TO_READ.file, (now) => this.#contentOf(path, full, now));
    return reading.then((content) => {
      if (isAsBegun && content === original) return undefined;
      const file = { mode: modeOf(stats), time: timeOf(stats), size: stats.size, content };
      if (stats.nlink > 1) this.#read.set(stamp, content);
      this.#enter(path, { kind: "file", ...file, ...this.#inodeOf(stats) });
      this.stamps.set(path, sureStampOf(stats));
      return pace();
    });
  }

  #inodeOf({ ino, nlink }: Stats): Pick<FileItem, "inode"> {
    if (nlink === 1) return {};
    const inode = this.#known.inodes.get(ino) ?? randomUUID();
    this.#known.inodes.set(ino, inode);
    return { inode };
  }

  /** A file that was only touched, moved or copied is in the cache already. */
  async #contentOf(
    path: string,
    full: string | Buffer,
    stats: Stats,
  ): Promise<FileItem["content"]> {
    const { files } = this.#known.beginning;
    const own = files.get(path);
    const originals = this.#wanted
      ? new Set([own?.size, own?.digest])
      : (this.#known.originals ??= new Set(
          files.values().flatMap((one) => [one.size, one.digest]),
        ));
    if (originals.has(stats.size)) {
      const { digest } = await pour(readChunks(full, stats));
      if (originals.has(digest)) return digest;
    }
    const parts: FileSlice[] = [];
    for (const chunk of readChunks(full, stats)) {
      const last = parts.at(-1);
      if (!isZeros(chunk)) parts.push(await this.#addBlock(chunk));
      else if (typeof last === "number") parts[parts.length - 1] = last + chunk.length;
      else parts.push(chunk.length);
      await pace();
    }
    return parts;
  }
}
