// The owner's side: a caller's files come in, become a folder, and their changes go back.

import { mkdirSync, rmSync } from "node:fs";
import type { Config } from "@skapi/host/home/config-schema";
import { MINUTE } from "@skapi/protocol/units";
import type { Listed, WorkspaceOffer } from "@skapi/protocol/wire/files";
import type { CallersFiles } from "@skapi/tools/binding";
import { type Blobs, DamagedCopy, FILE_COST } from "@skapi/workspace/blobs";
import { type CarriedOver, carryOver, sinceApplied } from "@skapi/workspace/carry-over";
import { changesFrom } from "@skapi/workspace/changes";
import { type Checkpoints, checkpointsOf } from "@skapi/workspace/checkpoints";
import { writeDiff } from "@skapi/workspace/diff";
import { fetchFiles, fetchList, type PieceSource } from "@skapi/workspace/fetch";
import { changesOf, scratchFinder } from "@skapi/workspace/folder";
import {
  BadFiles,
  checkPaths,
  type Difference,
  entriesOf,
  type Manifest,
  NO_FILES,
} from "@skapi/workspace/manifest";
import { Offer } from "@skapi/workspace/offer";
import { receiveHistory } from "@skapi/workspace/received-history";
import { DiskRoom } from "./room.ts";
import { StoredChanges } from "./stored-changes.ts";
import { roomFor, type Stores } from "../../shared/files/stores.ts";
import type { Transfers } from "../../shared/files/transfers.ts";
import { type Tree, WorkFolder, WorkFolders } from "./work-folders.ts";

/** Of one peer, waiting or running, unless it may run more than that. */
const MAX_CALLS_WITH_FILES = 64;
const OFFER_IDLE_MS = MINUTE;
const NO_TREE: Tree = { digest: "", files: NO_FILES, bytes: 0 };

export interface HostingParts {
  config: Pick<Config, "limits" | "retention">;
  stores: Stores;
  transfers: Transfers;
  /** The changes that a stored result names, with the peer and the identity whose cache has them. */
  storedChanges(
    sender: string,
    id: string,
  ): { peer: string; changes: Listed; changesOf: string } | undefined;
}

/** An admitted call. */
export interface HostedCall {
  peer: string;
  sender: string;
  id: string;
  skill: string;
  offer: WorkspaceOffer;
  signal: AbortSignal;
}

/** The digests of two lists in the sender's cache: what its last turn sent, and the changes to that. */
export interface SessionFiles {
  sent: string | undefined;
  changes: string | undefined;
  /** The changes of the turns before it that sent the same. The caller may have applied one of them. */
  superseded?: string[] | undefined;
}

export class SessionFilesLost extends Error {
  override readonly message = "its changes so far were dropped from the cache, to make room";
}

/** One call's workspace, laid out. */
export interface Hosted extends Disposable {
  folders: CallersFiles;
  /** In a later turn of a session. */
  carried?: CarriedOver | undefined;
  /** The untouched copies of all that the caller has: what it sent, and what earlier turns gave it. */
  callersFiles: string[];
  /** Of `folders.dir`, from how it was laid out. They end with the workspace. Ask once. */
  checkpoints(store: string): Checkpoints;
  /** Undefined if the caller sent no files, and the skill made none. */
  storeChanges(): Promise<StoredChanges | undefined>;
  /** While the skill still works. A restart would make them again, so they do not wait for the disk. */
  changesSoFar(): Promise<StoredChanges>;
  /** After `storeChanges`: the scratch that is no part of them, but for mere caches. */
  leftOut(): string[];
}

function isManifest(list: Difference): list is Manifest {
  return list.values().every((entry) => entry !== null);
}

/** Takes hold of a session's files, before new ones can push them out of the cache. */
async function recall(
  blobs: Blobs,
  earlier: SessionFiles,
): Promise<((now: Manifest) => CarriedOver) | undefined> {
  const read = async (digest: string | undefined): Promise<Difference | undefined> =>
    digest === undefined ? NO_FILES : blobs.readList(digest);
  const [before, changes] = [await read(earlier.sent), await read(earlier.changes)];
  if (
    before &&
    isManifest(before) &&
    changes &&
    entriesOf(changes).every((one) => blobs.has(one))
  ) {
    const canUndo = (list: Difference | undefined): list is Difference =>
      list
        ?.keys()
        .every((path) => changes.has(path) || !before.has(path) || blobs.has(before.get(path)!)) ===
      true;
    const superseded = (await Promise.all((earlier.superseded ?? []).map(read))).filter(canUndo);
    return (now) => carryOver(...sinceApplied(before, changes, superseded, now), now);
  }
  if (earlier.changes === undefined) return undefined;
  throw new SessionFilesLost();
}

export class Hosting {
  readonly #parts: HostingParts;
  readonly #folders: WorkFolders;
  readonly #room: DiskRoom;
  readonly #offers = new Map<
    string,
    { blobs: Promise<Blobs>; offer: Promise<Offer>; usedAt: number }
  >();

  constructor(parts: HostingParts) {
    this.#parts = parts;
    this.#folders = new WorkFolders(parts.stores.dir);
    this.#room = new DiskRoom(parts.config.limits.workspace_cache);
    parts.transfers.serve((sender, id) => this.#offerOf(sender, id));
  }

  isFull(peer: string): boolean {
    const most = Math.max(MAX_CALLS_WITH_FILES, this.#parts.config.limits.running_per_peer);
    return this.#room.callsOf(peer) >= most;
  }

  /** Fetches what the sender's cache lacks or holds damaged, and lays it out. */
  async receive(call: HostedCall, earlier?: SessionFiles): Promise<Hosted> {
    try {
      return await this.#receive(call, earlier);
    } catch (error) {
      if (!(error instanceof DamagedCopy)) throw error;
      using blobs = await this.#parts.stores.receivedFrom(call.peer, call.sender);
      await blobs.dropDamaged();
      return await this.#receive(call, earlier);
    }
  }

  async #receive(call: HostedCall, earlier?: SessionFiles): Promise<Hosted> {
    const { peer, sender, id, skill, offer, signal } = call;
    const { stores, transfers } = this.#parts;
    const parent = stores.folderOf(peer);
    using held = new DisposableStack();
    const room = roomFor(offer.sent) + roomFor(offer.base) + roomFor(offer.history);
    const claim = this.#room.claim(peer, room, signal);
    held.defer(() => claim.letGo());
    await claim.granted;
    signal.throwIfAborted();
    const blobs = held.use(await stores.receivedFrom(peer, sender));
    const source = transfers.from(sender, id, signal);
    const carry = earlier && (await recall(blobs, earlier));
    let carried: CarriedOver | undefined;

    const lay = async (
      listed: Listed | undefined,
      role: string,
      other?: Tree,
    ): Promise<WorkFolder> => {
      const key = `${sender} ${role} ${skill}`;
      const folder = this.#folders.take(parent, key);
      let reusable = false;
      held.defer(() =>
        reusable && !signal.aborted
          ? this.#folders.keep(parent, key, folder)
          : this.#folders.discard(folder),
      );
      const known = [folder.tree, other ?? NO_TREE];
      const tree = listed ? await this.#fetch(peer, blobs, source, listed, known, folder) : NO_TREE;
      const files = role === "sent" ? (carried = carry?.(tree.files))?.files : undefined;
      await folder.bringTo(tree, blobs, files);
      reusable = true;
      return folder;
    };
    const work = await lay(offer.sent, "sent");
    // The folder has a session's versions in place of these, but the guard and diffs read them.
    for (const path of carried?.pending ?? []) {
      const original = work.tree.files.get(path);
      if (original) await blobs.copyOut(original);
    }
    const beginning = await work.begin(blobs, carried?.files);
    const base = offer.base && (await lay(offer.base, "base", work.tree));
    const sent = Array.from(work.tree.files.values(), ({ digest }) => blobs.pathOf(digest));
    const folders: Hosted["folders"] = {
      dir: work.dir,
      sent,
      unsent: offer.unsent,
      leftOutOf: scratchFinder(work.dir, work.tree.files),
      onWrite: (path) => work.noteWrite(path),
    };
    if (base !== undefined) {
      const baseDiff = `${base.dir}.diff`;
      held.defer(() => rmSync(baseDiff, { force: true }));
      const changed = await writeDiff(baseDiff, base.tree.files, work.tree.files, blobs);
      Object.assign(folders, { base: base.dir, baseDiff, changed });
    }
    const history =
      base && offer.history && (await this.#fetch(peer, blobs, source, offer.history, []));
    if (base && history) {
      const around = { sent: work.tree.files, base: base.tree.files, branches: offer.branches };
      const { dir } = held.adopt(new WorkFolder(parent), (one) => this.#folders.discard(one));
      folders.history = { ...(await receiveHistory(history.files, around, blobs)), dir };
    }
    const owned = held.move();
    return {
      folders,
      carried,
      callersFiles: [work.tree.files, base?.tree.files, history?.files, carried?.files].flatMap(
        (files = NO_FILES) => Array.from(files.values(), ({ digest }) => blobs.pathOf(digest)),
      ),
      checkpoints: (store) => owned.use(checkpointsOf(work.dir, store, beginning)),
      storeChanges: () => this.#storeChanges(call, work, blobs),
      changesSoFar: () => this.#changesSoFar(call, work, blobs),
      leftOut: () => work.leftOut,
      [Symbol.dispose]: () => owned.dispose(),
    };
  }

  /** For a call that sends no files, and whose caller can take some. */
  empty(call: HostedCall): Hosted {
    const work = new WorkFolder(this.#parts.stores.folderOf(call.peer));
    mkdirSync(work.dir, { recursive: true, mode: 0o700 });
    const owned = new DisposableStack();
    owned.defer(() => this.#folders.discard(work));
    return {
      folders: {
        dir: work.dir,
        leftOutOf: scratchFinder(work.dir, work.tree.files),
        onWrite: (path) => work.noteWrite(path),
      },
      callersFiles: [],
      checkpoints: (store) => owned.use(checkpointsOf(work.dir, store)),
      storeChanges: () => this.#storeChanges(call, work, undefined),
      changesSoFar: () => this.#changesSoFar(call, work, undefined),
      leftOut: () => work.leftOut,
      [Symbol.dispose]: () => owned.dispose(),
    };
  }

  prune(now: number): void {
    this.#folders.prune(now, this.#parts.config.retention.payloads);
    for (const [key, { usedAt }] of this.#offers)
      if (now - usedAt > OFFER_IDLE_MS) this.#withdraw(key);
  }

  /** The peer's folder is about to be removed. */
  forget(peer: string): void {
    this.#folders.forget(this.#parts.stores.folderOf(peer));
    for (const key of this.#offers.keys()) this.#withdraw(key);
  }

  async #fetch(
    peer: string,
    blobs: Blobs,
    source: PieceSource,
    listed: Listed,
    known: Tree[],
    folder?: WorkFolder,
  ): Promise<Tree> {
    const { stores } = this.#parts;
    const files = await fetchList(
      blobs,
      source,
      listed,
      new Map(known.map((tree) => [tree.digest, tree.files])),
    );
    if (!isManifest(files)) throw new BadFiles("a list of files that deletes one");
    const checked = known.some((tree) => files.keys().every((path) => tree.files.has(path)));
    if (!checked) await checkPaths(files);

    const lacking = entriesOf(files).filter((entry) => !blobs.has(entry));
    await stores.makeRoom(
      peer,
      lacking.reduce((sum, { size }) => sum + size + FILE_COST, 0),
    );
    if (lacking.length > 0) {
      const onFile = await folder?.awaiting(files, lacking.length);
      await fetchFiles(blobs, { ...source, onFile }, listed, files);
    }
    return { digest: listed.list.digest, files, bytes: listed.bytes };
  }

  async #storeChanges(
    call: HostedCall,
    work: WorkFolder,
    cached: Blobs | undefined,
  ): Promise<StoredChanges | undefined> {
    const sent = work.tree.files;
    const found = await changesOf(await work.survey(), sent);
    if (found.size === 0 && cached === undefined) return undefined;
    // A session's next turn needs the list that the changes were made to.
    if (found.size > 0 && sent.size > 0) await cached?.sync([work.tree]);
    const changes = changesFrom(sent, found);
    return StoredChanges.copyFrom(this.#parts.stores, call.peer, work.dir, changes, cached);
  }

  async #changesSoFar(
    call: HostedCall,
    work: WorkFolder,
    cached: Blobs | undefined,
  ): Promise<StoredChanges> {
    const sent = work.tree.files;
    const changes = changesFrom(sent, await changesOf(await work.look(), sent));
    return StoredChanges.copyFrom(this.#parts.stores, call.peer, work.dir, changes, cached, false);
  }

  /** Changes are the newest files of a cache, and so the last to be dropped from it. */
  #offerOf(sender: string, id: string): Promise<Offer> | undefined {
    const stored = this.#parts.storedChanges(sender, id);
    if (stored === undefined) return undefined;
    const key = `${sender} ${id}`;
    let open = this.#offers.get(key);
    if (open === undefined) {
      const blobs = this.#parts.stores.receivedFrom(stored.peer, stored.changesOf);
      open = { blobs, offer: blobs.then((held) => new Offer(held, [stored.changes])), usedAt: 0 };
      this.#offers.set(key, open);
    }
    open.usedAt = Date.now();
    return open.offer;
  }

  #withdraw(key: string): void {
    void this.#offers.get(key)?.blobs.then(
      (blobs) => blobs.close(),
      () => {},
    );
    this.#offers.delete(key);
  }
}
