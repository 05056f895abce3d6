// What a home keeps of workspaces. All of one peer's is in `workspaces/<peer>/`:
//   sent/            copies of what this home sent to it, and the changes that came back
//   from-<inbox>/    what that inbox sent here. The members of a team share nothing
//   held/<pause>/    the changes of a result that is held, which it can neither fetch nor name
//   tmp/<session>/   a session's /tmp, between its turns
//   jobs/<job>/      a finished job's changes

import { randomUUID } from "node:crypto";
import { existsSync, globSync, realpathSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import { MINUTE } from "@skapi/protocol/units";
import type { Listed } from "@skapi/protocol/wire/files";
import { type Blobs, BlobStore, FILE_COST } from "@skapi/workspace/blobs";
import { removeFolder } from "@skapi/workspace/folder";
import { entriesOf } from "@skapi/workspace/manifest";
import { pace } from "@skapi/host/pace";
import pLimit, { type LimitFunction } from "p-limit";

/** How long a store's index stays in memory after its last use. */
const OPEN_MS = 10 * MINUTE;
const SENT = "sent";
/** How the name of a passing folder begins, beside the peers' folders. A start removes them. */
export const SCRATCH = ".scratch-";

interface Shelf {
  dir: string;
  /** The stores that share one quota. */
  group: string;
  /** Opening and trimming take turns. */
  lock: LimitFunction;
  store: BlobStore | undefined;
  /** What was true when the store was last open. */
  summary: { cost: number; oldestUse: number } | undefined;
  leases: number;
  usedAt: number;
}

/** The most that a list and its files take on the disk. */
export function roomFor(listed: Listed | undefined): number {
  return listed ? listed.bytes + 2 * listed.list.size + FILE_COST * listed.files : 0;
}

function costOn(shelf: Shelf): number {
  return (shelf.store ?? shelf.summary)?.cost ?? 0;
}

export class Stores {
  /** The home's real path. */
  readonly home: string;
  readonly dir: string;
  readonly scratch: string;
  readonly #config: Pick<Config, "limits" | "retention">;
  readonly #shelves = new Map<string, Shelf>();

  constructor(home: string, config: Pick<Config, "limits" | "retention">) {
    this.home = realpathSync(home);
    this.dir = join(this.home, "workspaces");
    this.scratch = join(this.dir, SCRATCH);
    this.#config = config;
    for (const found of globSync([`*/${SENT}`, "*/from-*"], { cwd: this.dir }))
      this.#shelf(join(this.dir, found));
  }

  folderOf(peer: string): string {
    return join(this.dir, encodeURIComponent(peer));
  }

  /** The files that the lists in `keeping` name are held from the start. */
  sentTo(peer: string, keeping: string[] = []): Promise<Blobs> {
    return this.#lease(join(this.folderOf(peer), SENT), keeping);
  }

  receivedFrom(peer: string, sender: string): Promise<Blobs> {
    return this.#lease(join(this.folderOf(peer), `from-${sender}`), []);
  }

  /** Drops what was used longest ago, so that `bytes` more from a peer stay within the quotas. */
  makeRoom(peer: string, bytes: number): Promise<void> {
    return this.#makeRoomIn(this.folderOf(peer), bytes);
  }

  /** Likewise, once more has been copied for sending to a peer. */
  trimSent(peer: string): Promise<void> {
    return this.#makeRoomIn(join(this.folderOf(peer), SENT), 0);
  }

  /** Applies the retention and the quotas, and closes idle stores. */
  async prune(now: number, settled: number = now): Promise<void> {
    const { limits, retention } = this.#config;
    const usedBefore = settled - retention.payloads;
    for (const shelf of this.#shelves.values()) {
      const oldestUse = (shelf.store ?? shelf.summary)?.oldestUse ?? 0;
      if (oldestUse < usedBefore) await this.#trim(shelf, Infinity, usedBefore);
    }
    const all = [...this.#shelves.values()];
    for (const shelves of Map.groupBy(all, ({ group }) => group).values())
      await this.#fit(shelves, limits.workspace_cache);
    await this.#fit(all, limits.workspace_caches);
    for (const shelf of all) await shelf.lock(() => this.#closeIfIdle(shelf, now));
  }

  async purge(peer: string): Promise<void> {
    const folder = this.folderOf(peer);
    for (const dir of this.#shelves.keys()) if (dirname(dir) === folder) this.#shelves.delete(dir);
    if (!existsSync(folder)) return;
    // First out of the reach of a transfer that is still writing.
    const doomed = join(this.dir, `.purged-${randomUUID()}`);
    renameSync(folder, doomed);
    await removeFolder(doomed);
  }

  async #makeRoomIn(group: string, bytes: number): Promise<void> {
    const { workspace_cache: quota, workspace_caches: total } = this.#config.limits;
    const all = [...this.#shelves.values()];
    const own = all.filter((shelf) => shelf.group === group);
    await this.#fit(own, quota - bytes);
    await this.#fit(all, total - bytes);
  }

  #shelf(dir: string): Shelf {
    const shelf = this.#shelves.get(dir) ?? {
      dir,
      group: basename(dir) === SENT ? dir : dirname(dir),
      lock: pLimit(1),
      store: undefined,
      summary: undefined,
      leases: 0,
      usedAt: 0,
    };
    this.#shelves.set(dir, shelf);
    return shelf;
  }

  async #lease(dir: string, keeping: string[]): Promise<Blobs> {
    const shelf = this.#shelf(dir);
    const letGo = (): void => void (shelf.leases--, (shelf.usedAt = Date.now()));
    shelf.leases++;
    shelf.usedAt = Date.now();
    let blobs: Blobs | undefined;
    try {
      return await shelf.lock(async () => {
        blobs = (shelf.store ??= await BlobStore.open(dir)).lease(letGo);
        for (const digest of keeping) {
          for (const entry of entriesOf((await blobs.readList(digest)) ?? new Map())) {
            blobs.has(entry);
            await pace();
          }
        }
        return blobs;
      });
    } catch (error) {
      (blobs?.close ?? letGo)();
      throw error;
    }
  }

  #trim(shelf: Shelf, cost: number, usedBefore: number): Promise<void> {
    return shelf.lock(async () => {
      if (this.#shelves.get(shelf.dir) !== shelf) return;
      await (shelf.store ??= await BlobStore.open(shelf.dir)).trim(cost, usedBefore);
      await this.#closeIfIdle(shelf, Date.now());
    });
  }

  async #fit(shelves: Shelf[], budget: number): Promise<void> {
    for (const shelf of shelves.toSorted((a, b) => a.usedAt - b.usedAt)) {
      const excess = shelves.reduce((sum, one) => sum + costOn(one), 0) - budget;
      if (excess <= 0) return;
      await this.#trim(shelf, costOn(shelf) - excess, 0);
    }
  }

  async #closeIfIdle(shelf: Shelf, now: number): Promise<void> {
    const { store, leases, usedAt, dir } = shelf;
    if (store === undefined || leases > 0 || (store.cost > 0 && now - usedAt < OPEN_MS)) return;
    shelf.summary = { cost: store.cost, oldestUse: store.oldestUse };
    shelf.store = undefined;
    if (store.cost > 0) return;
    await removeFolder(dir);
    if (shelf.leases === 0 && this.#shelves.get(dir) === shelf) this.#shelves.delete(dir);
  }
}
