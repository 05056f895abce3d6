// Turns nearly all of a text away, four letters at a time. Wherever a run of the skill's starts, it
// covers three such blocks in a row, or two if it is short.

import type { Steps } from "@skapi/host/pace";
import { type Letters, MAX_EXPANSION } from "./letters.ts";
import { MAX_WINDOW } from "./strands.ts";

/** Each has three bits of one entry for every two, or three, blocks in a row. */
export interface Sieve {
  short: Int32Array;
  long: Int32Array;
}

const BLOCK = 4;
export const SHORTEST_RUN = 3 * BLOCK - 1;
const SHORTEST_LONG_RUN = 4 * BLOCK - 1;
const MOST_BITS = 22;
/** Few runs of five words are short. */
const SHORT_SHARE = 4;
const LETTERS_A_STEP = 65_536;

function blockOf(low: number, high: number): number {
  return Math.imul(low ^ (high << 8) ^ (high >>> 24), 0x2c1b3c6d);
}

export function blockAt(letters: Letters, at: number): number {
  return blockOf(
    letters[at]! | (letters[at + 1]! << 16),
    letters[at + 2]! | (letters[at + 3]! << 16),
  );
}

export function chained(key: number, block: number): number {
  return Math.imul(((key << 13) | (key >>> 19)) ^ block, 0x9e3779b1);
}

function bitsOf(key: number): number {
  return (1 << key) | (1 << (key >>> 5)) | (1 << (key >>> 10));
}

function enter(filter: Int32Array, key: number): void {
  filter[key >>> (Math.clz32(filter.length) + 1)]! |= bitsOf(key);
}

export function* sieveOf(letters: Letters): Steps<Sieve> {
  const size = 2 ** Math.min(MOST_BITS, Math.ceil(Math.log2(letters.length / 4 + 2 * SHORT_SHARE)));
  const long = new Int32Array(size);
  for (let at = 0; at + 3 * BLOCK <= letters.length; at++) {
    const two = chained(blockAt(letters, at), blockAt(letters, at + BLOCK));
    enter(long, chained(two, blockAt(letters, at + 2 * BLOCK)));
    if (at % LETTERS_A_STEP === 0) yield;
  }
  return { short: new Int32Array(size / SHORT_SHARE), long };
}

/** For a place where a run of this many letters would already count. */
export function addShortRun(
  { short }: Sieve,
  letters: Letters,
  place: number,
  length: number,
): void {
  for (let at = place; length < SHORTEST_LONG_RUN && at < place + BLOCK; at++)
    enter(short, chained(blockAt(letters, at), blockAt(letters, at + BLOCK)));
}

const places = new Int32Array(MAX_WINDOW * MAX_EXPANSION + BLOCK);

/** Returns how many `places` it has listed. `pairs` is the text, two letters at a time. */
function listPlaces(short: Int32Array, long: Int32Array, pairs: Int32Array): number {
  const [shortShift, longShift] = [Math.clz32(short.length) + 1, Math.clz32(long.length) + 1];
  const end = pairs.length - 1;
  let count = 0;
  for (let at = 0, two = 0, before = 0; at < end; at += 2) {
    const block = blockOf(pairs[at]!, pairs[at + 1]!);
    const three = chained(two, block);
    two = chained(before, block);
    before = block;
    const isLong = (~long[three >>> longShift]! & bitsOf(three)) === 0;
    const isShort = (~short[two >>> shortShift]! & bitsOf(two)) === 0;
    if (!isLong && !isShort) continue;
    // The first block starts at most three letters into the run.
    const last = 2 * at - (isShort ? BLOCK : 2 * BLOCK);
    let place = Math.max(
      2 * at + 1 - (isLong ? 3 : 2) * BLOCK,
      count > 0 ? places[count - 1]! + 1 : 0,
    );
    while (place <= last) places[count++] = place++;
  }
  return count;
}

/** The places where a run may start, in order. They are good until the next text is sifted. */
export function sift({ short, long }: Sieve, text: Letters): Int32Array {
  const pairs = new Int32Array(text.buffer, text.byteOffset, text.length >> 1);
  return places.subarray(0, listPlaces(short, long, pairs));
}
