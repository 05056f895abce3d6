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
const SHORT_SHARE = 8;
const LETTERS_A_STEP = 65_536;

function blockAt(letters: Letters, at: number): number {
  const low = letters[at]! | (letters[at + 1]! << 16);
  const high = letters[at + 2]! | (letters[at + 3]! << 16);
  return Math.imul(low ^ (high << 8) ^ (high >>> 24), 0x2c1b3c6d);
}

function chained(key: number, block: number): number {
  return Math.imul((key ^ (key >>> 15)) + block, 0x9e3779b1);
}

function bitsOf(key: number): number {
  return (1 << key) | (1 << (key >>> 5)) | (1 << (key >>> 10));
}

function enter(filter: Int32Array, key: number): void {
  filter[key >>> (Math.clz32(filter.length) + 1)]! |= bitsOf(key);
}

export function* sieveOf(letters: Letters): Steps<Sieve> {
  const size = 2 ** Math.min(MOST_BITS, Math.ceil(Math.log2(letters.length + 2 * SHORT_SHARE)));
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

/** The places where a run may start, in order. They are good until the next text is sifted. */
export function sift({ short, long }: Sieve, text: Letters): Int32Array {
  const [shortShift, longShift] = [Math.clz32(short.length) + 1, Math.clz32(long.length) + 1];
  const last = text.length - BLOCK;
  let count = 0;
  if (last < BLOCK) return places.subarray(0, 0);
  for (
    let at = 0, first = blockAt(text, 0), second = blockAt(text, BLOCK);
    at + BLOCK <= last;
    at += BLOCK
  ) {
    const third = blockAt(text, Math.min(last, at + 2 * BLOCK));
    const two = chained(first, second);
    const three = chained(two, third);
    if (
      (~short[two >>> shortShift]! & bitsOf(two)) === 0 ||
      (~long[three >>> longShift]! & bitsOf(three)) === 0
    )
      for (let place = Math.max(0, at - BLOCK + 1); place <= at; place++) places[count++] = place;
    first = second;
    second = third;
  }
  return places.subarray(0, count);
}
