// The one way for a caller's file to become a copy that can be sent.

import { lstatSync } from "node:fs";
import { errnoOf } from "@skapi/host/files";
import { pace } from "@skapi/host/pace";
import { SkapiError } from "@skapi/protocol/errors";
import { KIB, MIB } from "@skapi/protocol/units";
import type { Content } from "@skapi/protocol/wire/files";
import type { Chosen } from "./choose.ts";
import { isAtRest, readChunks, stampOf } from "./content.ts";
import { SecretScreen } from "./secrets/screen.ts";
import { ScreenThread } from "./secrets/screen-thread.ts";
import { unreadable } from "./whereabouts.ts";

export type Kept =
  | { content: Content; secret?: undefined }
  | { content?: undefined; secret: string };

interface Reading {
  stamp: string | undefined;
  /** Undefined if it was held back. */
  content: Content | undefined;
  secret: string | undefined;
}

/** What each file held when it was last read. The next snapshot reads only what has changed. */
export type Readings = Map<string, Reading>;

/** The bytes of one file, at one time. */
export interface Version {
  key: string;
  /** Undefined if nothing would show that it has changed. */
  stamp: string | undefined;
  /** A `!` rule in `.skapiignore` asks for it, whatever it holds. */
  wanted: boolean;
}

export interface CopyStore {
  has(content: Content): boolean;
  add(chunks: Iterable<Buffer>): Promise<Content>;
}

/** Fewer are not worth the start of a thread. */
const MANY = { files: 1000, bytes: 16 * MIB };
const SMALL_FILE_BYTES = 256 * KIB;
const BATCH_BYTES = MIB;

class SecretFound extends Error {}

export function areMany(files: Chosen[]): boolean {
  return files.length >= MANY.files || files.reduce((sum, { size }) => sum + size, 0) >= MANY.bytes;
}

function* batchesOf(files: Chosen[]): Generator<Chosen[]> {
  let [start, bytes] = [0, 0];
  for (const [at, { size }] of files.entries()) {
    if ((bytes += size) <= BATCH_BYTES) continue;
    yield files.slice(start, at);
    [start, bytes] = [at, size];
  }
  yield files.slice(start);
}

/** False unless it is at rest as it was chosen. `Keeper.read` then deals with it, or says why not. */
function readInto(room: Buffer, { source, stamp }: Chosen): boolean {
  try {
    const stats = lstatSync(source);
    if (!isAtRest(stats) || stampOf(stats) !== stamp) return false;
    let at = 0;
    for (const chunk of readChunks(source, stats)) at += chunk.copy(room, at);
    return true;
  } catch {
    return false;
  }
}

async function readBatch(batch: Chosen[], room: Buffer): Promise<[Chosen, Buffer][]> {
  const read: [Chosen, Buffer][] = [];
  let at = 0;
  for (const file of batch) {
    const bytes = room.subarray(at, (at += file.size));
    if (readInto(bytes, file)) read.push([file, bytes]);
    await pace();
  }
  return read;
}

export class Keeper {
  readonly readings: Readings = new Map();
  readonly #blobs: CopyStore;
  readonly #earlier: Readings | undefined;

  constructor(blobs: CopyStore, earlier: Readings | undefined) {
    this.#blobs = blobs;
    this.#earlier = earlier;
  }

  /** Undefined if it has to be read. */
  recall({ key, stamp, wanted }: Version): Kept | undefined {
    const known = this.#earlier?.get(key);
    if (stamp === undefined || known?.stamp !== stamp) return undefined;
    const { content, secret } = known;
    this.readings.set(key, known);
    if (secret !== undefined && !wanted) return { secret };
    return content && this.#blobs.has(content) ? { content } : undefined;
  }

  /**
   * Reads the small ones of many new files. A second thread searches one batch while the batch
   * before it is stored. A copy is of the very bytes that were searched.
   */
  async readAhead(chosen: IteratorObject<Chosen>): Promise<Map<Chosen, Kept>> {
    const kept = new Map<Chosen, Kept>();
    const isNew = ({ source, stamp }: Chosen): boolean =>
      this.#earlier?.get(source)?.stamp !== stamp;
    const files = chosen.filter((file) => file.size <= SMALL_FILE_BYTES && isNew(file)).toArray();
    await using thread = areMany(files) ? ScreenThread.start() : undefined;
    if (thread === undefined) return kept;

    const rooms = [Buffer.allocUnsafeSlow(BATCH_BYTES), Buffer.allocUnsafeSlow(BATCH_BYTES)];
    let storeEarlier: (() => Promise<void>) | undefined;
    for (const batch of batchesOf(files)) {
      const read = await readBatch(batch, rooms.reverse()[0]!);
      const findings = thread.search(read.map(([, bytes]) => bytes));
      await storeEarlier?.();
      storeEarlier = async () => {
        for (const [at, secret] of (await findings()).entries()) {
          const [file, bytes] = read[at]!;
          kept.set(file, await this.#store(file, bytes, secret));
        }
      };
    }
    await storeEarlier?.();
    return kept;
  }

  async #store(
    { source, stamp, wanted }: Chosen,
    bytes: Buffer,
    secret: string | undefined,
  ): Promise<Kept> {
    const kept: Kept =
      secret === undefined || wanted ? { content: await this.#blobs.add([bytes]) } : { secret };
    this.readings.set(source, { stamp, content: kept.content, secret });
    return kept;
  }

  /** `convert` gives what to keep in place of the file's own bytes. */
  async read(
    { key, stamp, wanted }: Version,
    source: string,
    convert = (chunks: Iterable<Buffer>): Iterable<Buffer> => chunks,
  ): Promise<Kept> {
    let screen: SecretScreen | undefined;
    function* screened(chunks: Iterable<Buffer>, size: number): Generator<Buffer> {
      for (const chunk of (screen = new SecretScreen(size)).watch(chunks)) {
        if (screen.finding !== undefined && !wanted) throw new SecretFound();
        yield chunk;
      }
    }
    try {
      const stats = lstatSync(source);
      if (!stats.isFile())
        throw new SkapiError("BAD_FILE", `${source} changed while it was read. Try again.`);
      if (key === source && !(isAtRest(stats) && stampOf(stats) === stamp)) stamp = undefined;
      const content = await this.#blobs.add(
        convert(screened(readChunks(source, stats), stats.size)),
      );
      this.readings.set(key, { stamp, content, secret: screen?.finding });
      return { content };
    } catch (error) {
      const secret = screen?.finding;
      if (error instanceof SecretFound && secret !== undefined) {
        this.readings.set(key, { stamp, content: undefined, secret });
        return { secret };
      }
      const ofSource = errnoOf(error) !== undefined && (error as { path?: string }).path === source;
      throw ofSource ? unreadable(source, error) : error;
    }
  }
}
