import { hash, randomUUID } from "node:crypto";
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { HOUR, KIB } from "@skapi/protocol/units";
import { type Content, DIGEST } from "@skapi/protocol/wire/files";
import pLimit from "p-limit";
import { type Chunks, type NewFile, pour, readChunks, syncToDisk } from "./content.ts";
import { type Difference, formatList, parseList } from "./manifest.ts";
import { pace } from "@skapi/host/pace";

/** Charged for each file, since the disk gives none less than a block. */
export const FILE_COST = 4 * KIB;
const DRAFT = "draft-";
const SYNCS_AT_ONCE = 4;
const small = Buffer.allocUnsafeSlow(128 * KIB);

/** A file is stored without waiting for the disk, so a power cut can leave it with other bytes. */
export class DamagedCopy extends SkapiError {
  constructor(path: string) {
    super("STORAGE", `The stored copy ${path} is lost or damaged. Call again.`);
  }
}

/** The bytes of a small file, good until the next pause, or else all the chunks of a larger one. */
function gather(iterator: IteratorObject<Uint8Array>): Buffer | Iterable<Uint8Array> {
  let size = 0;
  let next = iterator.next();
  for (; !next.done && size + next.value.length <= small.length; next = iterator.next()) {
    small.set(next.value, size);
    size += next.value.length;
  }
  if (next.done) return small.subarray(0, size);
  const taken = Buffer.concat([small.subarray(0, size), next.value]);
  return [[taken], iterator].values().flatMap((chunks) => chunks);
}

interface Blob {
  size: number;
  usedAt: number;
}

/** A folder of files that are named by their digests. Those used longest ago make room. */
export class BlobStore {
  readonly dir: string;
  readonly #blobs = new Map<string, Blob>();
  readonly #leases = new Set<ReadonlySet<string>>();
  #cost = 0;

  private constructor(dir: string) {
    this.dir = dir;
  }

  static async open(dir: string): Promise<BlobStore> {
    const store = new BlobStore(dir);
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(dir)) {
      const { size, mtimeMs } = lstatSync(`${dir}/${name}`);
      if (name.startsWith(DRAFT)) rmSync(`${dir}/${name}`);
      else store.enter(name, { size, usedAt: mtimeMs });
      await pace();
    }
    return store;
  }

  /** Bytes on the disk. */
  get cost(): number {
    return this.#cost;
  }

  get oldestUse(): number {
    return this.#blobs.values().reduce((oldest, { usedAt }) => Math.min(oldest, usedAt), Infinity);
  }

  get names(): string[] {
    return [...this.#blobs.keys()];
  }

  lease(onEnd: () => void = () => {}): Blobs {
    const held = new Set<string>();
    this.#leases.add(held);
    return new Blobs(this, held, () => this.#leases.delete(held) && onEnd());
  }

  /** Its size, if it is here. The time of use is kept to the hour, which spares most writes. */
  use(name: string): number | undefined {
    const blob = this.#blobs.get(name);
    const now = Date.now();
    if (blob === undefined || now - blob.usedAt < HOUR) return blob?.size;
    blob.usedAt = now;
    try {
      utimesSync(`${this.dir}/${name}`, new Date(now), new Date(now));
    } catch {
      this.remove(name);
    }
    return this.#blobs.get(name)?.size;
  }

  enter(name: string, blob: Blob): void {
    this.#cost += blob.size - (this.#blobs.get(name)?.size ?? -FILE_COST);
    this.#blobs.set(name, blob);
  }

  remove(name: string): void {
    this.#cost -= (this.#blobs.get(name)?.size ?? -FILE_COST) + FILE_COST;
    this.#blobs.delete(name);
    rmSync(`${this.dir}/${name}`, { force: true });
  }

  /** Removes what was last used before a time, and then more until it costs no more than `cost`. */
  async trim(cost: number, usedBefore: number): Promise<void> {
    if (this.#cost <= cost && this.oldestUse >= usedBefore) return;
    for (const [name, blob] of [...this.#blobs].sort(([, a], [, b]) => a.usedAt - b.usedAt)) {
      const unwanted = this.#cost > cost || blob.usedAt < usedBefore;
      if (unwanted && !this.#leases.values().some((held) => held.has(name))) this.remove(name);
      await pace();
    }
  }
}

/** One job's or call's use of a store. Whatever it has found or added stays until it is closed. */
export class Blobs implements Disposable {
  readonly #store: BlobStore;
  readonly #held: Set<string>;
  readonly close: () => void;

  constructor(store: BlobStore, held: Set<string>, close: () => void) {
    this.#store = store;
    this.#held = held;
    this.close = close;
  }

  pathOf(digest: string): string {
    return `${this.#store.dir}/${digest}`;
  }

  sizeOf(digest: string): number | undefined {
    const size = this.#store.use(digest);
    if (size !== undefined) this.#held.add(digest);
    return size;
  }

  has({ digest, size }: Content): boolean {
    return this.sizeOf(digest) === size;
  }

  /** `name` is for a part of a file, which has no digest of its own to go by. */
  async add(chunks: Chunks, name?: string): Promise<Content> {
    if (!(Symbol.iterator in chunks)) return this.#addByDraft(chunks, name);
    using iterator = Iterator.from(chunks);
    const gathered = gather(iterator);
    if (!Buffer.isBuffer(gathered)) return await this.#addByDraft(gathered, name);
    const content = { digest: hash("sha256", gathered), size: gathered.length };
    const key = name ?? content.digest;
    const [path, size] = [this.pathOf(key), this.#store.use(key)];
    // Replacing a file costs many times as much as reading it.
    const isThere =
      size === content.size && unlessThrown(() => readFileSync(path).equals(gathered));
    if (size !== undefined && !isThere) return this.#addByDraft([Buffer.from(gathered)], name);
    // A rename would cost as much as the write. What a crash cuts short has the wrong size.
    try {
      if (isThere) utimesSync(path, new Date(), new Date());
      else writeFileSync(path, gathered, { mode: 0o600 });
    } catch (error) {
      rmSync(path, { force: true });
      throw error;
    }
    this.#enter(key, content.size);
    await pace();
    return content;
  }

  #enter(name: string, size: number): void {
    this.#store.enter(name, { size, usedAt: Date.now() });
    this.#held.add(name);
  }

  async #addByDraft(chunks: Chunks, name?: string): Promise<Content> {
    const draft = this.pathOf(DRAFT + randomUUID());
    try {
      const content = await pour(chunks, { path: draft, mode: 0o600 });
      const key = name ?? content.digest;
      renameSync(draft, this.pathOf(key));
      this.#enter(key, content.size);
      return content;
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  }

  /** Takes a file out of another store on the same disk. */
  moveIn(from: Blobs, { digest, size }: Content): void {
    renameSync(from.pathOf(digest), this.pathOf(digest));
    from.remove(digest);
    this.#enter(digest, size);
  }

  remove(name: string): void {
    this.#store.remove(name);
  }

  /** A copy, never a link. A damaged one is dropped, to be fetched again. Without `to`, it only checks. */
  async copyOut({ digest }: Content, to?: NewFile): Promise<void> {
    if (!(await this.#isWhole(digest, to))) throw new DamagedCopy(this.pathOf(digest));
  }

  /** Reads the whole store, since what has damaged one copy has likely damaged more. */
  async dropDamaged(): Promise<void> {
    for (const name of this.#store.names) if (DIGEST.test(name)) await this.#isWhole(name);
  }

  /** For what nobody could send again. */
  async sync(contents: Pick<Content, "digest">[]): Promise<void> {
    if (contents.length === 0) return;
    const paths = new Set(contents.map(({ digest }) => this.pathOf(digest)));
    await pLimit(SYNCS_AT_ONCE).map([...paths, this.#store.dir], syncToDisk);
  }

  addList(list: Difference): Promise<Content> {
    return this.add(formatList(list));
  }

  /** Undefined if it is not here, or was damaged. */
  async readList(digest: string): Promise<Difference | undefined> {
    if (this.sizeOf(digest) === undefined) return undefined;
    const text = readFileSync(this.pathOf(digest));
    if (hash("sha256", text) === digest) return parseList(text);
    this.remove(digest);
    return undefined;
  }

  /** Drops it if it is not. */
  async #isWhole(digest: string, to?: NewFile): Promise<boolean> {
    const source = this.pathOf(digest);
    const found = lstatSync(source, { throwIfNoEntry: false });
    if (found && (await pour(readChunks(source, found), to)).digest === digest) return true;
    this.remove(digest);
    return false;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
