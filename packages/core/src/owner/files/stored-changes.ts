// A call's changed files, copied where no skill can write and no peer can fetch. The guard judges
// these copies, and they are what leaves.

import { randomUUID } from "node:crypto";
import { globSync, mkdirSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DOCUMENT_FAULTS } from "@skapi/documents/fault";
import { documentKindOf } from "@skapi/documents/kind";
import { wholeTextOf } from "@skapi/documents/whole-text";
import type { ChangedFile } from "@skapi/guard/files/file-text";
import { pace } from "@skapi/host/pace";
import type { HeldInFull } from "@skapi/protocol/control/held";
import type { FileDiff } from "@skapi/protocol/control/workspaces";
import { MIB } from "@skapi/protocol/units";
import type { Listed } from "@skapi/protocol/wire/files";
import { type Blobs, BlobStore, FILE_COST } from "@skapi/workspace/blobs";
import { type FileChange, kindOf } from "@skapi/workspace/changes";
import { readChunks } from "@skapi/workspace/content";
import { patchesOf } from "@skapi/workspace/diff";
import { enclose } from "@skapi/workspace/enclosed";
import { removeFolder } from "@skapi/workspace/folder";
import { type Difference, entriesOf, type Entry, totalsOf } from "@skapi/workspace/manifest";
import { Offer } from "@skapi/workspace/offer";
import type { Stores } from "../../shared/files/stores.ts";

const SHOWN_DOCUMENTS = 20;
const SHOWN_OF_DOCUMENT = MIB;

/** A crash may leave it behind, and the next start removes all that is named so. */
export function scratchFolder(peersFolder: string): string {
  return join(peersFolder, `run-${randomUUID()}`);
}

function heldFolder(stores: Stores, peer: string, pause: string): string {
  return join(stores.folderOf(peer), "held", pause);
}

async function copyIn(blobs: Blobs, file: string, entry: Entry): Promise<void> {
  const { digest } = await blobs.add(readChunks(file));
  if (digest !== entry.digest) throw new Error(`${file} changed after the skill had ended`);
}

/** It is out of the way at once, and deleted in the background. */
export function discardFolder(peersFolder: string, folder: string): void {
  const doomed = scratchFolder(peersFolder);
  renameSync(folder, doomed);
  void removeFolder(doomed).catch(console.error);
}

export function removeHeldFiles(stores: Stores, isGone: (pause: string) => boolean): void {
  for (const found of globSync("*/held/*", { cwd: stores.dir })) {
    if (isGone(basename(found)))
      discardFolder(join(stores.dir, dirname(dirname(found))), join(stores.dir, found));
  }
}

export class StoredChanges implements Disposable {
  readonly changes: FileChange[];
  readonly #stores: Stores;
  readonly #store: BlobStore;
  readonly #blobs: Blobs;
  /** Has the caller's own version of each file. */
  readonly #originals: Blobs | undefined;
  #isKept = false;

  private constructor(stores: Stores, store: BlobStore, changes: FileChange[], originals?: Blobs) {
    this.changes = changes;
    this.#stores = stores;
    this.#store = store;
    this.#blobs = store.lease();
    this.#originals = originals;
  }

  /** `dir` is the folder that a skill has worked in. */
  static async copyFrom(
    stores: Stores,
    peer: string,
    dir: string,
    changes: FileChange[],
    originals: Blobs | undefined,
    waitsForDisk = true,
  ): Promise<StoredChanges> {
    const store = await BlobStore.open(scratchFolder(stores.folderOf(peer)));
    using unfinished = new DisposableStack();
    const stored = unfinished.use(new StoredChanges(stores, store, changes, originals));
    for (const { path, after } of changes)
      if (after && !stored.#blobs.has(after)) await copyIn(stored.#blobs, join(dir, path), after);
    if (waitsForDisk) await stored.#blobs.sync(changes.flatMap(({ after }) => after ?? []));
    unfinished.move();
    return stored;
  }

  static async keptFor(
    stores: Stores,
    peer: string,
    pause: string,
    changes: FileChange[],
  ): Promise<StoredChanges> {
    const store = await BlobStore.open(heldFolder(stores, peer, pause));
    const stored = new StoredChanges(stores, store, changes);
    stored.#isKept = true;
    return stored;
  }

  get #list(): Difference {
    return new Map(this.changes.map(({ path, after }) => [path, after ?? null]));
  }

  /** Bytes on the disk. */
  get cost(): number {
    return this.#store.cost;
  }

  /** The added and modified files, for the guard. */
  get files(): ChangedFile[] {
    return this.changes.flatMap(({ path, before, after }) => {
      if (after === undefined) return [];
      const file = this.#blobs.pathOf(after.digest);
      return { path, file, before: before && this.#originals?.pathOf(before.digest) };
    });
  }

  /** So that a diff can be shown after the cache has dropped the caller's files. */
  async addOriginals(): Promise<void> {
    if (this.#originals === undefined) return;
    const originals = this.changes.flatMap(({ before }) => before ?? []);
    for (const before of originals)
      if (!this.#blobs.has(before))
        await copyIn(this.#blobs, this.#originals.pathOf(before.digest), before);
    await this.#blobs.sync(originals);
  }

  /** They stay, outside every cache, for as long as the pause does. */
  keepFor(peer: string, pause: string): void {
    const folder = heldFolder(this.#stores, peer, pause);
    mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
    renameSync(this.#store.dir, folder);
    this.#isKept = true;
  }

  /** Puts them where the sender can fetch them, and name them in a later call. */
  async publish(peer: string, sender: string): Promise<Listed> {
    const list = this.#list;
    const totals = totalsOf(list);
    using cache = await this.#stores.receivedFrom(peer, sender);
    await this.#stores.makeRoom(peer, totals.bytes + FILE_COST * totals.files);
    // They replace any copy in the cache, which may never have reached the disk whole.
    const contents = [...new Map(entriesOf(list).map((one) => [one.digest, one])).values()];
    for (const content of contents) {
      if (this.#isKept) await copyIn(cache, this.#blobs.pathOf(content.digest), content);
      else cache.moveIn(this.#blobs, content);
      await pace();
    }
    const listed = await cache.addList(list);
    if (list.size > 0) await cache.sync([listed, ...(this.#isKept ? contents : [])]);
    return { list: listed, ...totals };
  }

  /** Offers them from here, for as long as they are here. `known` are digests that the caller has. */
  async lend(
    known: ReadonlySet<string>,
  ): Promise<{ changes: Listed; offer: Offer; enclosure: ReturnType<typeof enclose> }> {
    const list = this.#list;
    const changes = { list: await this.#blobs.addList(list), ...totalsOf(list) };
    const fresh = entriesOf(list).filter(({ digest }) => !known.has(digest));
    const enclosure = enclose(this.#blobs, [changes.list, ...fresh]);
    return { changes, offer: new Offer(this.#blobs, [changes]), enclosure };
  }

  async diff(): Promise<FileDiff[]> {
    const patches = await patchesOf(this.changes, this.#blobs);
    return this.changes.map((change, at) => ({
      path: change.path,
      change: kindOf(change),
      patch: patches[at] ?? "",
    }));
  }

  async documents(): Promise<HeldInFull["documents"]> {
    const documents: HeldInFull["documents"] = [];
    for (const { path, file } of this.files) {
      if (documents.length === SHOWN_DOCUMENTS) break;
      if ((await documentKindOf(file)) === "no document") continue;
      const read = await wholeTextOf(file);
      const text = read.ok ? read.value : `[It cannot be shown: ${DOCUMENT_FAULTS[read.error]}.]`;
      const isWhole = text.length <= SHOWN_OF_DOCUMENT;
      documents.push({
        path,
        text: isWhole ? text : `${text.slice(0, SHOWN_OF_DOCUMENT)}\n[It goes on.]`,
      });
    }
    return documents;
  }

  /** None is executable, and none replaces a file. Gives their paths. */
  async writeTo(dir: string): Promise<string[]> {
    for (const { path, after } of this.changes) {
      if (after === undefined) continue;
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      await this.#blobs.copyOut(after, { path: join(dir, path), mode: 0o600 });
    }
    return this.files.map(({ path }) => path);
  }

  [Symbol.dispose](): void {
    if (!this.#isKept) void removeFolder(this.#store.dir).catch(console.error);
  }
}
