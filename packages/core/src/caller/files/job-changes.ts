// A finished job's changes, with both versions of each file. They last as long as the job.

import { existsSync, globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { writePrivateFile } from "@skapi/host/files";
import type { Applied, ApplyRequest, Change, FileDiff } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Unsent } from "@skapi/protocol/wire/files";
import { applyChanges } from "@skapi/workspace/apply";
import { type Blobs, BlobStore } from "@skapi/workspace/blobs";
import { asListed, changesAt, type FileChange, following } from "@skapi/workspace/changes";
import type { CommitSpan } from "@skapi/workspace/commits";
import { readChunks } from "@skapi/workspace/content";
import { diffChanges, patchesOf } from "@skapi/workspace/diff";
import { removeFolder } from "@skapi/workspace/folder";
import { rollBack } from "@skapi/workspace/journal";
import { describeChanges, outFolder } from "@skapi/workspace/landing";
import type { Whereabouts } from "@skapi/workspace/whereabouts";
import pLimit from "p-limit";
import type { Stores } from "../../shared/files/stores.ts";

const USUAL_UMASK = 0o022;

export interface JobRef {
  id: string;
  peer: string;
}

/** Stored as JSON. */
export interface KeptChanges {
  place: Whereabouts | undefined;
  /** The digests of the lists that were read from the caller's disk. */
  origin: string | undefined;
  base: string | undefined;
  span?: CommitSpan | undefined;
  unsent?: Unsent | undefined;
  changes: FileChange[];
  /** For a turn with none, such as a question: those of the last turn that had any. */
  lastChanges?: FileChange[] | undefined;
}

type Selection = Pick<ApplyRequest, "paths" | "from" | "out">;

function listedPaths(
  kept: KeptChanges | undefined,
  { paths, from }: Selection,
): string[] | undefined {
  return paths?.map((path) => asListed(path, kept?.changes ?? [], kept?.place?.root, from));
}

function selected(kept: KeptChanges | undefined, selection: Selection): FileChange[] {
  const [changes, paths] = [kept?.changes ?? [], listedPaths(kept, selection)];
  return paths ? changesAt(changes, paths) : changes;
}

export class JobChanges {
  readonly #stores: Stores;
  readonly #journal: string;
  /** One apply at a time, so that one journal serves. */
  readonly #lock = pLimit(1);
  /** The last patches that were made, since a long diff is asked for again for each of its parts. */
  #shown: { of: string; patches: string[] } | undefined;

  /** An apply that a crash cut short is undone. */
  constructor(stores: Stores) {
    this.#stores = stores;
    this.#journal = join(stores.dir, "applying.json");
    void this.#lock(() => rollBack(this.#journal)).catch(console.error);
  }

  async copyIn(job: JobRef, kept: KeptChanges, from: Blobs): Promise<void> {
    using blobs = await this.blobsOf(job);
    for (const entry of kept.changes.flatMap(({ before, after }) => [before, after]))
      if (entry && !blobs.has(entry)) await blobs.add(readChunks(from.pathOf(entry.digest)));
  }

  /** After `copyIn`. They follow those of its last command, or else of `lastJob`, the turn before it. */
  record(job: JobRef, kept: KeptChanges, lastJob: string | undefined): void {
    const last = this.read(job) ?? (lastJob ? this.read({ ...job, id: lastJob }) : undefined);
    const before = last?.lastChanges ?? last?.changes;
    const changes = following(before ?? [], kept.changes);
    const lastChanges = changes.length === 0 ? before : undefined;
    writePrivateFile(this.#recordOf(job), JSON.stringify({ ...kept, changes, lastChanges }));
  }

  read(job: JobRef): KeptChanges | undefined {
    const record = this.#recordOf(job);
    return existsSync(record)
      ? (JSON.parse(readFileSync(record, "utf8")) as KeptChanges)
      : undefined;
  }

  /** Undefined for a job that sent no files and got none. */
  async list(job: JobRef, selection: Selection = {}): Promise<Change[] | undefined> {
    const kept = this.read(job);
    const [changes, { out }] = [kept && selected(kept, selection), selection];
    if (!changes?.length) return changes && [];
    const place = out === undefined ? kept?.place : outFolder(out);
    return describeChanges(changes, place, await this.blobsOf(job));
  }

  /** Less its extension. */
  commandFile(job: JobRef, run: number): string {
    return join(this.#folderOf(job), "commands", String(run));
  }

  async blobsOf(job: JobRef): Promise<Blobs> {
    return (await BlobStore.open(join(this.#folderOf(job), "files"))).lease();
  }

  async diff(job: JobRef, path: string | undefined): Promise<FileDiff[]> {
    const kept = this.read(job);
    const changes = selected(kept, { paths: path === undefined ? undefined : [path] });
    if (changes.length === 0) return [];
    const [of, blobs] = [JSON.stringify(changes), await this.blobsOf(job)];
    if (this.#shown?.of !== of) this.#shown = { of, patches: await patchesOf(changes, blobs) };
    return diffChanges(changes, kept?.place, blobs, this.#shown.patches);
  }

  async apply(job: JobRef, request: Omit<ApplyRequest, "job">): Promise<Applied> {
    const { out, yes, umask = USUAL_UMASK } = request;
    const kept = this.read(job);
    const paths = listedPaths(kept, request);
    const { changes = [] } = kept ?? {};
    if (changes.length === 0 && paths === undefined) return { changes: [], skipped: [] };
    const place = out === undefined ? kept?.place : outFolder(out);
    if (place === undefined)
      throw new SkapiError(
        "USAGE",
        "That call named no folder. Say where its files go, with --out.",
      );
    const applying = { place, paths, yes, umask, blobs: await this.blobsOf(job) };
    return this.#lock(() =>
      applyChanges(changes, { ...applying, home: this.#stores.home, journal: this.#journal }),
    );
  }

  async prune(exists: (job: string) => boolean): Promise<void> {
    this.#shown = undefined;
    const { dir } = this.#stores;
    for (const folder of globSync("*/jobs/*", { cwd: dir }))
      if (!exists(basename(folder))) await removeFolder(join(dir, folder));
  }

  #folderOf({ peer, id }: JobRef): string {
    return join(this.#stores.folderOf(peer), "jobs", id);
  }

  #recordOf(job: JobRef): string {
    return join(this.#folderOf(job), "changes.json");
  }
}
