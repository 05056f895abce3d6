import { closeSync, openSync, readSync } from "node:fs";
import { promisify } from "node:util";
import { constants, zstdCompress } from "node:zlib";
import { KIB, MIB, MINUTE } from "@skapi/protocol/units";
import type { Content, Listed, Piece, Want } from "@skapi/protocol/wire/files";
import pLimit from "p-limit";
import type { Blobs } from "./blobs.ts";
import {
  type Block,
  BLOCK_BYTES,
  blocksOf,
  bytesIn,
  firstBlocks,
  PIECE_BYTES,
  PIECE_RAW_BYTES,
} from "./blocks.ts";
import { type Difference, entriesOf } from "./manifest.ts";
import { pace } from "@skapi/host/pace";

const compress = promisify(zstdCompress);
/** A want is a few bytes and its answer is large, so one that asks again and again is slowed. */
const REPEATED_BYTES_PER_MINUTE = 32 * MIB;
/** A receiver guesses how much will fit. A near miss still makes one message, in base64 too. */
const MOST_PIECE_BYTES = 704 * KIB;
/** A window that spans a whole piece is quicker than the default, and packs tighter. */
const OPTIONS = {
  chunkSize: MOST_PIECE_BYTES,
  params: { [constants.ZSTD_c_windowLog]: Math.log2(PIECE_RAW_BYTES) },
};

/** One piece is packed at a time, in the whole process, so that all can share this. */
let room: Buffer | undefined;
const packing = pLimit(1);

/** The sending side of a transfer. It hands over what its lists name, and nothing else. */
export class Offer {
  readonly #blobs: Blobs;
  readonly #listed: readonly Listed[];
  readonly #blocks = new Map<string, Block[]>();
  readonly #known: ReadonlyMap<string, Difference>;
  readonly #began = Date.now();
  #allowance: number;

  /** `known` spares reading a list, by its digest, that is in memory anyway. */
  constructor(blobs: Blobs, listed: readonly Listed[], known = new Map<string, Difference>()) {
    this.#blobs = blobs;
    this.#listed = listed;
    this.#known = known;
    this.#allowance = listed.reduce((sum, { bytes, list }) => sum + bytes + 2 * list.size, 0);
  }

  /** Undefined when it has asked for too much, and must wait. */
  answer(want: Want): Promise<Piece | undefined> {
    const piece = packing(() => this.#pack(want));
    return piece.catch(() => ({ list: want.list, of: want.of, blocks: want.blocks }));
  }

  async #pack({ list, of, blocks: numbers }: Want): Promise<Piece | undefined> {
    const minutes = 1 + (Date.now() - this.#began) / MINUTE;
    if (this.#allowance + minutes * REPEATED_BYTES_PER_MINUTE < 0) return undefined;
    const all = await this.#blocksOf(list, of);
    const wanted = numbers.map((number) => all[number]);
    if (!wanted.every((block) => block !== undefined)) throw new Error("no such block");

    let blocks = firstBlocks(wanted, PIECE_RAW_BYTES);
    const raw = await this.#read(blocks);
    for (;;) {
      const bytes = bytesIn(blocks);
      const data = await compress(raw.subarray(0, bytes), OPTIONS);
      if (data.length <= MOST_PIECE_BYTES) {
        this.#allowance -= Math.max(bytes, BLOCK_BYTES);
        const given = numbers.slice(0, blocks.length);
        return { list, of, blocks: given, data: data.toString("base64") };
      }
      blocks = firstBlocks(blocks, (0.98 * bytes * PIECE_BYTES) / data.length);
    }
  }

  async #read(blocks: Block[]): Promise<Buffer> {
    room ??= Buffer.allocUnsafeSlow(PIECE_RAW_BYTES);
    let at = 0;
    for (const { file, index, size } of blocks) {
      const source = openSync(this.#blobs.pathOf(file.digest), "r");
      try {
        if (readSync(source, room, at, size, index * BLOCK_BYTES) < size) throw new Error("cut");
      } finally {
        closeSync(source);
      }
      at += size;
      await pace();
    }
    return room;
  }

  async #blocksOf(digest: string, of: Want["of"]): Promise<Block[]> {
    const key = `${of} ${digest}`;
    const blocks = this.#blocks.get(key) ?? blocksOf(await this.#contentsOf(digest, of));
    if (blocks.length > 0) this.#blocks.set(key, blocks);
    return blocks;
  }

  async #contentsOf(digest: string, of: Want["of"]): Promise<Content[]> {
    if (of === "list") {
      const lists = this.#listed.flatMap(({ list, difference }) => [
        list,
        difference?.list ?? list,
      ]);
      return lists.filter((list) => list.digest === digest).slice(0, 1);
    }
    if (!this.#listed.some(({ list }) => list.digest === digest)) return [];
    const list = this.#known.get(digest) ?? (await this.#blobs.readList(digest));
    return list === undefined ? [] : entriesOf(list);
  }
}
