// A work folder's state after each step, kept so that another process can go on from there.

import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { pace } from "@skapi/host/pace";
import { isWithin } from "@skapi/host/paths";
import pLimit from "p-limit";
import { type Beginning, emptyBeginning } from "./beginning.ts";
import { applyDelta, CheckpointLog, type PathItem } from "./checkpoint-log.ts";
import { restoreItems } from "./checkpoint-restore.ts";
import { type KnownFolder, ChangeSearch } from "./checkpoint-search.ts";

export interface Checkpoints {
  /**
   * Stores how the folder now differs from its beginning. On disk, and safe against a power cut,
   * when it resolves. `written` are the only real paths that can have changed since the last one;
   * undefined after a program has run, when anything can have. Nothing writes meanwhile.
   * Gives a short id, which is the last one's if nothing has changed.
   */
  take(written?: readonly string[]): Promise<string>;
  /**
   * The folder is at its beginning, in a new process and at a new path. Brings it to that
   * checkpoint; `take` goes on from there. Rejects with a clear sentence if the store is damaged.
   */
  restore(id: string): Promise<void>;
  /** The journal has this one on disk, so earlier ones will never be restored, and their room can be freed. */
  settle(id: string): Promise<void>;
}

/** False if it leads through a link, or the disk spells it in another way. */
function isOwnName(path: string): boolean {
  try {
    return realpathSync.native(path) === path;
  } catch (error) {
    return errnoOf(error) === "ENOENT";
  }
}

class FolderCheckpoints implements Checkpoints, Disposable {
  readonly #folder: string;
  readonly #beginning: Beginning;
  readonly #log: CheckpointLog;
  readonly #inTurn = pLimit(1);
  #known: KnownFolder | undefined;
  /** The names of each file that has several. A write to one changes all. */
  readonly #names = new Map<string, Set<string>>();
  /** After a failure, what was written before it is not known. */
  #hasFailed = false;
  #whyClosed: string | undefined;

  constructor(folder: string, store: string, beginning: Beginning) {
    this.#folder = folder;
    this.#beginning = beginning;
    this.#log = new CheckpointLog(resolve(store), beginning);
  }

  take(written?: readonly string[]): Promise<string> {
    return this.#inTurn(async () => {
      if (this.#whyClosed) throw new Error(`No checkpoint can be taken: ${this.#whyClosed}.`);
      const known = (this.#known ??= this.#knownOf(this.#beginning, new Map()));
      const paths = written && !this.#hasFailed ? this.#pathsOf(known, written) : undefined;
      this.#hasFailed = true;
      let search: ChangeSearch | undefined;
      const id = await this.#log.append(async (addBlock) => {
        await (search = new ChangeSearch(known, addBlock)).run(paths);
        return search.delta;
      });
      for (const [path, item] of search?.delta ?? []) {
        this.#namesOf(known.items.get(path))?.delete(path);
        this.#namesOf(item)?.add(path);
        applyDelta(known.items, path, item);
        known.stamps.delete(path);
        await pace();
      }
      for (const [path, stamp] of search?.stamps ?? []) known.stamps.set(path, stamp);
      this.#hasFailed = false;
      return id;
    });
  }

  restore(id: string): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#known || this.#whyClosed) throw new Error("Only a new folder can be restored.");
      try {
        await this.#log.load(id, (items, time, blockOf) => {
          for (const [path, item] of items) this.#namesOf(item)?.add(path);
          this.#known = this.#knownOf({ ...this.#beginning, time }, items);
          return restoreItems(this.#known, blockOf);
        });
      } catch (error) {
        this.#whyClosed = "the folder could not be restored";
        throw error;
      }
    });
  }

  settle(id: string): Promise<void> {
    return this.#inTurn(() => (this.#whyClosed ? undefined : this.#log.settle(id)));
  }

  [Symbol.dispose](): void {
    this.#whyClosed = "the call has ended";
  }

  #knownOf(beginning: Beginning, items: Map<string, PathItem>): KnownFolder {
    const dir = realpathSync.native(this.#folder);
    return { dir, beginning, items, stamps: new Map(), inodes: new Map() };
  }

  #namesOf(item: PathItem | null | undefined): Set<string> | undefined {
    if (item?.kind !== "file" || item.inode === undefined) return undefined;
    const names = this.#names.get(item.inode) ?? new Set();
    this.#names.set(item.inode, names);
    return names;
  }

  /** Undefined if only a search of everything is sure. What lies outside the folder is left out. */
  #pathsOf(
    { dir, beginning, items }: KnownFolder,
    written: readonly string[],
  ): string[] | undefined {
    if (!written.every((path) => path.isWellFormed() && isOwnName(path))) return undefined;
    const paths = written.filter((path) => isWithin(dir, path)).map((path) => relative(dir, path));
    const twins = paths.flatMap((path) => [...(this.#namesOf(items.get(path)) ?? [])]);
    return [...paths, ...twins, ...(this.#log.isEmpty ? beginning.odd : [])];
  }
}

/** `store` is made at the first `take`, and is for these checkpoints alone. Without a beginning, the folder begins empty. */
export function checkpointsOf(
  folder: string,
  store: string,
  beginning: Beginning = emptyBeginning(),
): Checkpoints & Disposable {
  return new FolderCheckpoints(folder, store, beginning);
}
