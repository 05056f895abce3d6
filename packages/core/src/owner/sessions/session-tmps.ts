// Each session's /tmp between its turns: the log of checkpoints of the last turn that wrote there and
// was delivered. A turn works on a copy, so one that fails or is held changes nothing here.

import { constants, existsSync, globSync, linkSync, mkdirSync, statSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Config } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import { CHECKPOINT_FILE } from "@skapi/workspace/checkpoint-log";
import type { Stores } from "../../shared/files/stores.ts";
import { discardFolder } from "../files/stored-changes.ts";

interface TmpsSession {
  id: string;
  peer: string;
}

export class SessionTmps {
  readonly #stores: Pick<Stores, "dir" | "folderOf">;
  readonly #config: Pick<Config, "limits">;

  constructor(stores: Pick<Stores, "dir" | "folderOf">, config: Pick<Config, "limits">) {
    this.#stores = stores;
    this.#config = config;
  }

  /** `store` has a job's checkpoints. If this fails, the next turn is told that /tmp is gone. */
  keep(session: TmpsSession, store: string): void {
    const folder = this.#folderOf(session);
    try {
      this.discard(session);
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      // With no wait, since the reply is being built. A job that goes on only adds to its log.
      linkSync(join(store, CHECKPOINT_FILE), join(folder, CHECKPOINT_FILE));
      this.prune(() => true);
    } catch (error) {
      console.error(`Cannot keep a session's /tmp: ${messageOf(error)}`);
    }
  }

  async copyTo(session: TmpsSession, store: string): Promise<void> {
    mkdirSync(store, { recursive: true, mode: 0o700 });
    const kept = join(this.#folderOf(session), CHECKPOINT_FILE);
    await copyFile(kept, join(store, CHECKPOINT_FILE), constants.COPYFILE_FICLONE);
  }

  discard(session: TmpsSession): void {
    const folder = this.#folderOf(session);
    if (existsSync(folder)) discardFolder(this.#stores.folderOf(session.peer), folder);
  }

  /** They get as much room as the caches of files do, and the oldest give way. */
  prune(isOpen: (session: string) => boolean): void {
    const { workspace_cache: ofPeer, workspace_caches: ofAll } = this.#config.limits;
    const kept = globSync("*/tmp/*", { cwd: this.#stores.dir }).map((found) => {
      const folder = join(this.#stores.dir, found);
      const log = statSync(join(folder, CHECKPOINT_FILE), { throwIfNoEntry: false });
      return { folder, size: log?.size ?? Infinity, time: log?.mtimeMs ?? 0 };
    });
    const used = new Map<string, number>();
    let total = 0;
    for (const { folder, size } of kept.toSorted((a, b) => b.time - a.time)) {
      const peers = dirname(dirname(folder));
      const own = (used.get(peers) ?? 0) + size;
      if (isOpen(basename(folder)) && own <= ofPeer && total + size <= ofAll) {
        used.set(peers, own);
        total += size;
      } else discardFolder(peers, folder);
    }
  }

  #folderOf({ id, peer }: TmpsSession): string {
    return join(this.#stores.folderOf(peer), "tmp", id);
  }
}
