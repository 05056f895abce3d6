// Turns nearly all of a text away, four letters at a time. Wherever a run of the skill's starts, it
// covers three such blocks in a row, or two if it is short.

import type { Steps } from "@skapi/host/pace";
import { type Letters, MAX_EXPANSION } from "./letters.ts";
import { MAX_WINDOW } from "./strands.ts";

/** Two filters. Each has keys for the first letters of its runs, and for the blocks that they may cover. */
export interface Sieve {
  short: Int32Array;
  long: Int32Array;
}

const BLOCK = 4;
export const SHORTEST_RUN = 3 * BLOCK - 1;
const SHORTEST_LONG_RUN = 4 * BLOCK - 1;
const KEYS_AN_ENTRY = 4;
const MOST_BITS = 22;
const RUNS_A_STEP = 8192;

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

/** Of the blocks from a place on. The last may overlap the one before. */
function keyAt(letters: Letters, place: number, length: number): number {
  let key = blockAt(letters, place);
  for (let at = BLOCK; at < length; at += BLOCK)
    key = chained(key, blockAt(letters, place + Math.min(at, length - BLOCK)));
  return key;
}

/** The bits that stand for a key, by its low ones. Looking them up is faster than shifting. */
const BITS = Int32Array.from({ length: 1024 }, (_, low) => {
  const more = Math.imul(low, 0x9e3779b1);
  return (1 << low) | (1 << (low >>> 5)) | (1 << (more >>> 27)) | (1 << (more >>> 22));
});

function shiftOf(filter: Int32Array): number {
  return Math.clz32(filter.length) + 1;
}

/** 1 if the filter may have the key. */
function mayHold(filter: Int32Array, shift: number, key: number): number {
  return Math.clz32(~filter[key >>> shift]! & BITS[key & 1023]!) >>> 5;
}

function filterFor(runs: number): Int32Array {
  const entries = (runs * (BLOCK + 1)) / KEYS_AN_ENTRY + 2;
  return new Int32Array(2 ** Math.min(MOST_BITS, Math.ceil(Math.log2(entries))));
}

function enter(filter: Int32Array, key: number): void {
  filter[key >>> shiftOf(filter)]! |= BITS[key & 1023]!;
}

/** For runs that start at `starts`, and have at least so many letters. */
export function* sieveOf(letters: Letters, starts: Int32Array, shortest: Int32Array): Steps<Sieve> {
  let shortRuns = 0;
  for (let run = 0; run < starts.length; run++) if (shortest[run]! < SHORTEST_LONG_RUN) shortRuns++;
  const [short, long] = [filterFor(shortRuns), filterFor(starts.length - shortRuns)];
  for (let run = 0; run < starts.length; run++) {
    const isShort = shortest[run]! < SHORTEST_LONG_RUN;
    const filter = isShort ? short : long;
    const length = isShort ? SHORTEST_RUN : SHORTEST_LONG_RUN;
    const start = starts[run]!;
    enter(filter, keyAt(letters, start, length));
    for (let at = start; at < start + BLOCK; at++)
      enter(filter, keyAt(letters, at, length + 1 - BLOCK));
    if (run % RUNS_A_STEP === 0) yield;
  }
  return { short, long };
}

/** Each is a place where a block starts, plus whether a short or a long run may start there. */
const blocks = new Int32Array((MAX_WINDOW * MAX_EXPANSION) / BLOCK + 1);
const [SHORT, LONG] = [1, 2];
const places = new Int32Array(MAX_WINDOW * MAX_EXPANSION);

/** Returns how many it has listed. `pairs` is the text, two letters at a time. */
function listBlocks({ short, long }: Sieve, pairs: Int32Array): number {
  const [shortShift, longShift] = [shiftOf(short), shiftOf(long)];
  const end = pairs.length & ~1;
  let count = 0;
  for (let at = 0, two = 0, before = 0; at < end; at += 2) {
    const block = blockOf(pairs[at]!, pairs[at | 1]!);
    const isShort = mayHold(short, shortShift, two);
    const isLong = mayHold(long, longShift, chained(two, block));
    blocks[count] = ((at - BLOCK) << 1) | (isShort * SHORT) | (isLong * LONG);
    count += isShort | isLong;
    two = chained(before, block);
    before = block;
  }
  // No third follows the last two.
  blocks[count] = ((end - BLOCK) << 1) | SHORT;
  return count + 1;
}

function mayStart(filter: Int32Array, text: Letters, place: number, length: number): number {
  if (place + length > text.length) return 0;
  return mayHold(filter, shiftOf(filter), keyAt(text, place, length));
}

/**
 * The places where a run may start, in order. They are good until the next text is sifted.
 * No branch waits for a filter, which for a large skill is not in the processor's cache.
 */
export function sift(sieve: Sieve, text: Letters): Int32Array {
  const end = listBlocks(sieve, new Int32Array(text.buffer, text.byteOffset, text.length >> 1));
  let count = 0;
  for (let at = 0; at < end; at++) {
    const block = blocks[at]!;
    const last = block & -BLOCK;
    // A run's first block starts at most three letters into it.
    for (let place = Math.max(0, last + 1 - BLOCK); place <= last; place++) {
      places[count] = place;
      count +=
        (block & SHORT && mayStart(sieve.short, text, place, SHORTEST_RUN)) |
        (block & LONG && mayStart(sieve.long, text, place, SHORTEST_LONG_RUN));
    }
  }
  return places.subarray(0, count);
}
