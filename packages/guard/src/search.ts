// Finds the runs that a text shares with a skill. A gram is ten letters in a row. The grams that
// start the skill's words are in a table, and a hash that slides over the text looks each up.

import { type Letters, MAX_EXPANSION } from "./letters.ts";
import type { Steps } from "@skapi/host/pace";
import { MAX_WINDOW } from "./strands.ts";

/** A place where a run may start, and the fewest letters that such a run must have. */
export type Anchor = [place: number, shortest: number];

export interface Grams {
  /** The text, then the text backwards. Each ends in a 0. */
  both: Letters;
  /** Each anchor's two numbers. */
  places: Int32Array;
  shortest: Int32Array;
  /** The most that any anchor asks for. */
  longestShortest: number;
  /** Two bits of one entry for each gram, which turn nearly all others away. */
  filter: Int32Array;
  /** Chains of anchors, counting from 1. */
  first: Int32Array;
  next: Int32Array;
}

/** A shorter secret would be found in innocent text. */
export const MIN_NEEDLE = 6;
const GRAM = 10;
/** Each letter shifts the earlier ones up, and the tenth letter back is the last to fit in 32 bits. */
const GRAM_SHIFT = 3;
const GRAM_SPREAD = 0x9e3779b1 << 2;
const STIR = 0x2c1b3c6d;
/** These two bound the work on repetitive text. A run is then found by a rarer part of it. */
const MAX_CANDIDATES = 16;
const MAX_LOOK_BACK = 256;
const ANCHORS_A_STEP = 8192;

function stirredHash(letters: Letters, start: number): number {
  let hash = 0;
  for (let at = start; at < start + GRAM; at++) {
    hash = ((hash << GRAM_SHIFT) + Math.imul(letters[at] ?? 0, GRAM_SPREAD)) | 0;
  }
  return Math.imul(hash, STIR);
}

/** `anchors` are in order, and places past the text's end are in its reversal. */
export function* indexGrams(
  letters: Letters,
  anchors: Iterable<Anchor>,
  count: number,
): Steps<Grams> {
  const both = new Uint16Array(2 * letters.length + 1);
  both.set(letters);
  both.set(letters.toReversed(), letters.length);
  const size = 2 ** Math.min(20, Math.ceil(Math.log2(count + 2)));
  const [places, shortest] = [new Int32Array(count), new Int32Array(count)];
  const [filter, first] = [new Int32Array(size), new Int32Array(size)];
  const next = new Int32Array(count + 1);
  let longestShortest = GRAM;
  let made = 0;
  for (const [place, fewest] of anchors) {
    places[made] = place;
    shortest[made] = Math.max(GRAM, fewest);
    longestShortest = Math.max(longestShortest, fewest);
    if (++made % ANCHORS_A_STEP === 0) yield;
  }
  for (let link = made; link > 0; link--) {
    const stirred = stirredHash(both, places[link - 1]!);
    const slot = stirred >>> (Math.clz32(size) + 1);
    filter[slot]! |= (1 << (stirred >>> 2)) | (1 << (stirred >>> 7));
    next[link] = first[slot]!;
    first[slot] = link;
    if (link % ANCHORS_A_STEP === 0) yield;
  }
  return { both, places, shortest, longestShortest, filter, first, next };
}

const candidates = new Int32Array(MAX_WINDOW * MAX_EXPANSION);

/** Lists in `candidates` where each gram that may be in the table starts, and returns how many. */
function listCandidates(filter: Int32Array, reading: Letters): number {
  const { length } = reading;
  const shift = Math.clz32(filter.length) + 1;
  let count = 0;
  for (let at = 0, hash = 0; at < length; at++) {
    hash = ((hash << GRAM_SHIFT) + Math.imul(reading[at]!, GRAM_SPREAD)) | 0;
    const stirred = Math.imul(hash, STIR);
    const entry = filter[stirred >>> shift]!;
    if ((entry >> (stirred >> 2)) & (entry >> (stirred >> 7)) & 1)
      candidates[count++] = at - GRAM + 1;
  }
  return count;
}

/**
 * Reports the longest runs that `reading` shares with the indexed text, forwards or backwards,
 * each with all its places there.
 */
export function findShared(
  { both, places, shortest, longestShortest, filter, first, next }: Grams,
  reading: Letters,
  onRun: (starts: number[], length: number, isReversed: boolean) => void,
): void {
  const half = both.length >> 1;
  const starts: number[] = [];
  /** Where the last run ended. One that ends no later lies inside it. */
  let covered = 0;
  for (const at of candidates.subarray(0, listCandidates(filter, reading))) {
    if (at < 0 || at < covered - longestShortest) continue;
    let longest = 0;
    let reach = 0;
    let isReversed = false;
    let counts = false;
    let link = first[stirredHash(reading, at) >>> (Math.clz32(first.length) + 1)]!;
    for (let tries = 0; link !== 0 && tries < MAX_CANDIDATES; tries++, link = next[link]!) {
      const place = places[link - 1]!;
      let ahead = 0;
      // The 0 that ends `both` equals nothing, so only the reading's end needs a check.
      while (at + ahead < reading.length && reading[at + ahead] === both[place + ahead]) ahead++;
      if (ahead < GRAM || at + ahead <= covered) continue;
      counts ||= ahead >= shortest[link - 1]!;
      const room = Math.min(at, place, MAX_LOOK_BACK);
      let back = 0;
      while (back < room && reading[at - back - 1] === both[place - back - 1]) back++;
      if (back + ahead > longest) {
        starts.length = 0;
        longest = back + ahead;
        reach = ahead;
        isReversed = place >= half;
      }
      if (back + ahead === longest)
        starts.push(place < half ? place - back : 2 * half - place - ahead);
    }
    if (counts) {
      onRun(starts, longest, isReversed);
      covered = at + reach;
    }
  }
}
