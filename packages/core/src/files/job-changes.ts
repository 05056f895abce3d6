// A finished job's changes, with both versions of each file. They last as long as the job.

import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writePrivateFile } from "@skapi/host/files";
import type { Change, FileDiff } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { applyChanges, writeChanges } from "@skapi/workspace/apply";
import { type Blobs, BlobStore } from "@skapi/workspace/blobs";
import { describeChange, type FileChange, following } from "@skapi/workspace/changes";
import { readChunks } from "@skapi/workspace/content";
import { diffChanges } from "@skapi/workspace/diff";
import { removeFolder } from "@skapi/workspace/folder";
import { rollBack } from "@skapi/workspace/journal";
import type { Whereabouts } from "@skapi/workspace/whereabouts";
import pLimit from "p-limit";
import type { Stores } from "./stores.ts";

export interface JobKey {
  id: string;
  peer: string;
}

/** Stored as JSON. */
export interface KeptChanges {
  place: Whereabouts | undefined;
  /** The digests of the lists that were read from the caller's disk. */
  origin: string | undefined;
  base: string | undefined;
  changes: FileChange[];
}

export class JobChanges {
  readonly #stores: Stores;
  readonly #journal: string;
  /** One apply at a time, so that one journal serves. */
  readonly #inTurn = pLimit(1);

  /** An apply that a crash cut short is undone. */
  constructor(stores: Stores) {
    this.#stores = stores;
    this.#journal = join(stores.dir, "applying.json");
    void this.#inTurn(() => rollBack(this.#journal)).catch(console.error);
  }

  /** `lastJob` is the turn before it in its session. */
  async keep(
    job: JobKey,
    kept: KeptChanges,
    from: Blobs,
    lastJob: string | undefined,
  ): Promise<void> {
    using blobs = await this.blobsOf(job);
    for (const entry of kept.changes.flatMap(({ before, after }) => [before, after]))
      if (entry && !blobs.has(entry)) await blobs.add(readChunks(from.pathOf(entry.digest)));
    const last = lastJob === undefined ? undefined : this.read({ id: lastJob, peer: job.peer });
    const changes = following(last?.changes ?? [], kept.changes);
    writePrivateFile(this.#recordOf(job), JSON.stringify({ ...kept, changes }));
  }

  read(job: JobKey): KeptChanges | undefined {
    const record = this.#recordOf(job);
    return existsSync(record)
      ? (JSON.parse(readFileSync(record, "utf8")) as KeptChanges)
      : undefined;
  }

  /** Undefined for a job that sent no files and got none. */
  list(job: JobKey): Change[] | undefined {
    return this.read(job)?.changes.map(describeChange);
  }

  async blobsOf(job: JobKey): Promise<Blobs> {
    return (await BlobStore.open(join(this.#folderOf(job), "files"))).lease();
  }

  async diff(job: JobKey, path: string | undefined): Promise<FileDiff[]> {
    const changes = this.read(job)?.changes.filter((one) => (path ?? one.path) === one.path) ?? [];
    if (changes.length === 0 && path !== undefined)
      throw new SkapiError("NOT_FOUND", `Job ${job.id} did not change ${path}.`);
    return changes.length === 0 ? [] : diffChanges(changes, await this.blobsOf(job));
  }

  async apply(job: JobKey, out: string | undefined): Promise<Change[]> {
    const { place, changes = [] } = this.read(job) ?? {};
    if (changes.length === 0) return [];
    const applying = {
      blobs: await this.blobsOf(job),
      home: this.#stores.home,
      journal: this.#journal,
    };
    if (out !== undefined) await this.#inTurn(() => writeChanges(changes, out, applying));
    else if (place !== undefined)
      await this.#inTurn(() => applyChanges(changes, { ...applying, place }));
    else
      throw new SkapiError(
        "USAGE",
        "That call named no folder. Say where its files go, with --out.",
      );
    return changes.map(describeChange);
  }

  async prune(exists: (job: string) => boolean): Promise<void> {
    const { dir } = this.#stores;
    for (const folder of globSync("*/jobs/*", { cwd: dir }))
      if (!exists(basename(folder))) await removeFolder(join(dir, folder));
  }

  #folderOf({ peer, id }: JobKey): string {
    return join(this.#stores.folderOf(peer), "jobs", id);
  }

  #recordOf(job: JobKey): string {
    return join(this.#folderOf(job), "changes.json");
  }
}
