// The caller's side, before a job starts: its files are copied, listed and compared with the last.

import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { planCallersRuns } from "@skapi/at-caller/run-plan";
import { storageError } from "@skapi/host/home/database";
import type { LogEntry } from "@skapi/protocol/control/records";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { MINUTE } from "@skapi/protocol/units";
import { isPastLimits, type Listed } from "@skapi/protocol/wire/files";
import type { Blobs } from "@skapi/workspace/blobs";
import { withChanges } from "@skapi/workspace/changes";
import { madeAlready } from "@skapi/workspace/plan";
import { checkLimits } from "@skapi/workspace/limits";
import { readChunks } from "@skapi/workspace/content";
import type { Readings } from "@skapi/workspace/keeper";
import {
  type Difference,
  differenceOf,
  type Manifest,
  NO_FILES,
  totalsOf,
} from "@skapi/workspace/manifest";
import { whereaboutsOf } from "@skapi/workspace/whereabouts";
import { type Copying, type Gathered, takeSnapshot } from "@skapi/workspace/snapshot";
import type { JobChanges, JobRef } from "./job-changes.ts";
import { type FilesPlan, Parcel } from "./parcel.ts";
import type { Stores } from "../../shared/files/stores.ts";

const REMEMBERED_MS = 30 * MINUTE;
const REMEMBERED_FOLDERS = 2;
/** Past this many files, the log names only those that differ from the call before. */
const LOGGED_IN_FULL = 1000;

interface Earlier {
  digest: string;
  files: Manifest;
}

type Packable = Omit<Gathered, "readings"> & { readings?: Readings; origin?: Earlier };

function logged(
  sent: Manifest,
  base: Manifest | undefined,
  last: Earlier | undefined,
): LogEntry["workspace"] {
  const named = (list: Difference): { path: string; bytes: number; sha256: string }[] =>
    [...list].flatMap(([path, entry]) =>
      entry ? { path, bytes: entry.size, sha256: entry.digest } : [],
    );
  const fresh = last && sent.size > LOGGED_IN_FULL ? differenceOf(last.files, sent) : sent;
  const files = named(fresh);
  return {
    files,
    unchanged: sent.size - files.length,
    ...(base && { base: named(differenceOf(sent, base)) }),
  };
}

async function listed(blobs: Blobs, files: Manifest, from: Earlier | undefined): Promise<Listed> {
  const whole: Listed = { list: await blobs.addList(files), ...totalsOf(files) };
  if (isPastLimits(whole))
    throw new SkapiError(
      "TOO_LARGE",
      "The workspace's paths are too long to list. Leave some out in .skapiignore.",
    );
  if (from === undefined || from.digest === whole.list.digest) return whole;
  const list = await blobs.addList(differenceOf(from.files, files));
  return list.size < whole.list.size
    ? { ...whole, difference: { from: from.digest, list } }
    : whole;
}

function filesGone({ id }: JobRef): SkapiError {
  return new SkapiError(
    "NOT_FOUND",
    `The files of job ${id} are no longer kept. Send the folder again.`,
  );
}

export class Packer {
  readonly #stores: Stores;
  readonly #changes: JobChanges;
  readonly #onMany: Copying["onMany"];
  /** By peer and folder. Without it, a call reads every file again. */
  readonly #remembered = new Map<
    string,
    Earlier & { folder: string; readings: Readings; at: number }
  >();

  constructor(stores: Stores, changes: JobChanges, onMany?: Copying["onMany"]) {
    this.#stores = stores;
    this.#changes = changes;
    this.#onMany = onMany;
  }

  /** `earlier` is the finished job that the request names, if it names one. */
  async pack(
    peer: string,
    request: WorkspaceRequest,
    earlier: JobRef | undefined,
  ): Promise<Parcel> {
    const { dir, files = [], base } = request;
    if ((dir ?? base ?? earlier) === undefined && files.length === 0 && !request.run)
      return this.reopen(peer, { offer: {}, place: whereaboutsOf(request)?.place });

    let blobs: Blobs | undefined;
    try {
      blobs = await this.#stores.sentTo(peer);
      return await this.#pack(peer, request, earlier, blobs);
    } catch (error) {
      blobs?.close();
      throw storageError(this.#stores.dir, error);
    }
  }

  reopen(peer: string, plan: FilesPlan): Parcel {
    const {
      offer: { sent, base, history },
      origin,
    } = plan;
    const lists = [
      sent?.list,
      sent?.difference?.list,
      base?.list,
      base?.difference?.list,
      history?.list,
    ];
    const digests = [origin, ...lists.map((list) => list?.digest)].filter(
      (one) => one !== undefined,
    );
    return new Parcel(plan, () => this.#stores.sentTo(peer, digests));
  }

  /** The same offer again. What the caller has applied of the job `soFar` will not be a change again. */
  async repack(peer: string, plan: FilesPlan, soFar: string | undefined): Promise<Parcel> {
    const job = { peer, id: soFar ?? "" };
    const kept = soFar === undefined ? undefined : this.#changes.read(job);
    if (kept?.place === undefined) return this.reopen(peer, plan);
    using changed = await this.#changes.blobsOf(job);
    const made = await madeAlready(kept.changes, kept.place, changed);
    if (made.length === 0) return this.reopen(peer, plan);

    using blobs = await this.#stores.sentTo(peer, kept.origin ? [kept.origin] : []);
    const before = kept.origin ? await blobs.readList(kept.origin) : NO_FILES;
    if (before === undefined) throw filesGone(job);
    for (const { after } of made)
      if (after && !blobs.has(after)) await blobs.add(readChunks(changed.pathOf(after.digest)));
    const { digest } = await blobs.addList(withChanges(before as Manifest, made));
    const parcel = this.reopen(peer, { ...plan, origin: digest });
    await parcel.blobs;
    return parcel;
  }

  prune(now: number): void {
    for (const [key, { at }] of this.#remembered)
      if (now - at > REMEMBERED_MS) this.#remembered.delete(key);
  }

  async #pack(
    peer: string,
    request: WorkspaceRequest,
    earlier: JobRef | undefined,
    blobs: Blobs,
  ): Promise<Parcel> {
    const { dir, root, files } = request;
    const key = `last-${hash("sha256", JSON.stringify([peer, dir ?? [root, files]]))}`;
    const [remembered, folder] = [this.#remembered.get(key), JSON.stringify(dir ?? [root, files])];
    // What a file held is the same whoever it went to, and a review may have many peers.
    const latest = [...this.#remembered.values()].findLast((one) => one.folder === folder);
    const source: Packable = earlier
      ? await this.#carryOn(earlier, blobs)
      : await takeSnapshot(request, {
          home: this.#stores.home,
          scratch: this.#stores.scratch,
          blobs,
          readings: latest?.readings,
          onMany: this.#onMany,
        });
    const { place, sent, base, span, leftOut, unsent, readings, origin } = source;
    const run = request.run
      ? await planCallersRuns(request.run, source, this.#stores.home)
      : undefined;
    const last = origin ?? remembered ?? (await this.#lastSent(blobs, key));

    const offer: FilesPlan["offer"] = { sent: await listed(blobs, sent, last), unsent };
    const now = { digest: offer.sent?.list.digest ?? "", files: sent };
    if (base !== undefined) offer.base = await listed(blobs, base, now);
    if (readings !== undefined) {
      await blobs.add([Buffer.from(now.digest)], key);
      this.#remembered.delete(key);
      this.#remembered.set(key, { ...now, folder, readings, at: Date.now() });
      for (const old of [...this.#remembered.keys()].slice(0, -REMEMBERED_FOLDERS))
        this.#remembered.delete(old);
    }
    await this.#stores.trimSent(peer);
    const lists = new Map([[now.digest, sent]]);
    if (origin !== undefined) lists.set(origin.digest, origin.files);
    const packed = { lists, leftOut, logged: logged(sent, base, origin ? undefined : last) };
    return new Parcel(
      { offer, place, span, run, origin: origin?.digest },
      async () => blobs,
      packed,
    );
  }

  async #lastSent(blobs: Blobs, key: string): Promise<Earlier | undefined> {
    if (blobs.sizeOf(key) === undefined) return undefined;
    const digest = readFileSync(blobs.pathOf(key), "utf8");
    const files = await blobs.readList(digest).catch(() => undefined);
    return files && { digest, files: files as Manifest };
  }

  /** An earlier job's workspace with its changes made, copied from where that job's files are. */
  async #carryOn(job: JobRef, blobs: Blobs): Promise<Packable> {
    const kept = this.#changes.read(job);
    const lists = [kept?.origin, kept?.base].filter((digest) => digest !== undefined);
    using theirs = await this.#stores.sentTo(job.peer, lists);
    using changed = await this.#changes.blobsOf(job);
    const gone = filesGone(job);
    const read = async (digest: string | undefined): Promise<Manifest | undefined> => {
      const list = digest === undefined ? undefined : await theirs.readList(digest);
      if (digest !== undefined && list === undefined) throw gone;
      return list as Manifest | undefined;
    };
    const [origin = NO_FILES, base] = [await read(kept?.origin), await read(kept?.base)];
    const sent = withChanges(origin, kept?.changes ?? []);
    checkLimits("The workspace", sent);
    for (const entry of [origin, sent, base ?? NO_FILES].flatMap((files) => [...files.values()])) {
      if (blobs.has(entry)) continue;
      const holder = [changed, theirs].find((one) => one.has(entry));
      if (holder === undefined) throw gone;
      await blobs.add(readChunks(holder.pathOf(entry.digest)));
    }
    const { digest } = await blobs.addList(origin);
    return {
      place: kept?.place,
      sent,
      base,
      span: kept?.span,
      leftOut: [],
      unsent: kept?.unsent,
      origin: { digest, files: origin },
    };
  }
}
