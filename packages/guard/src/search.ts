import { hashLetters, type Letters } from "./letters.ts";
import type { Steps } from "./pace.ts";

/** A hash table of every GRAM letters in a row, chained through `next`. Positions count from 1. */
export interface Grams {
  first: Int32Array;
  next: Int32Array;
}

/** Trying every third position finds each common run of ten letters or more. */
const GRAM = 8;
const STRIDE = 3;
/** These two bound the work on repetitive text. A run is then found by a rarer part of it. */
const MAX_CANDIDATES = 16;
const MAX_LOOK_BACK = 256;
const LETTERS_A_STEP = 32_768;

export function* indexGrams(letters: Letters): Steps<Grams> {
  const bits = Math.min(22, Math.ceil(Math.log2(letters.length + 1)) + 3);
  const first = new Int32Array(2 ** bits);
  const next = new Int32Array(letters.length + 1);
  for (let at = letters.length - GRAM; at >= 0; at--) {
    if (at % LETTERS_A_STEP === 0) yield;
    const slot = hashLetters(letters, at, at + GRAM) & (first.length - 1);
    next[at + 1] = first[slot]!;
    first[slot] = at + 1;
  }
  return { first, next };
}

/** Reports the longest runs that `reading` shares with `letters`, each with all its places there. */
export function findShared(
  letters: Letters,
  { first, next }: Grams,
  reading: Letters,
  onRun: (starts: number[], length: number) => void,
): void {
  for (let at = 0; at + GRAM <= reading.length; at += STRIDE) {
    let link = first[hashLetters(reading, at, at + GRAM) & (first.length - 1)]!;
    if (link === 0) continue;
    let starts: number[] = [];
    let longest = 0;
    let reach = 0;
    for (let tries = 0; link !== 0 && tries < MAX_CANDIDATES; tries++, link = next[link]!) {
      const place = link - 1;
      let ahead = 0;
      // The 0 that ends `letters` equals nothing, so only the reading's end needs a check.
      while (at + ahead < reading.length && reading[at + ahead] === letters[place + ahead]) ahead++;
      if (ahead < GRAM) continue;
      const room = Math.min(at, place, MAX_LOOK_BACK);
      let back = 0;
      while (back < room && reading[at - back - 1] === letters[place - back - 1]) back++;
      if (back + ahead > longest) [starts, longest, reach] = [[], back + ahead, ahead];
      if (back + ahead === longest) starts.push(place - back);
    }
    if (longest === 0) continue;
    onRun(starts, longest);
    at += Math.max(0, reach - GRAM + 1 - STRIDE);
  }
}

export const MIN_NEEDLE = 6;
const FILTER_MASK = 0xffff;
const NO_FILTER = new Uint8Array(0);

/** Looks for many needles at once, in one pass over each text. */
export class Needles<Label> {
  /** Made with the first needle, since most replies are searched for none. */
  #filter = NO_FILTER;
  readonly #sought = new Map<number, Map<Label, Letters>>();

  get isEmpty(): boolean {
    return this.#sought.size === 0;
  }

  add(needle: Letters, label: Label): void {
    const key = hashLetters(needle, 0, MIN_NEEDLE);
    if (this.#filter === NO_FILTER) this.#filter = new Uint8Array(FILTER_MASK + 1);
    this.#filter[key & FILTER_MASK] = 1;
    this.#sought.set(key, (this.#sought.get(key) ?? new Map<Label, Letters>()).set(label, needle));
  }

  /** The needles that stand whole in the reading. They are not sought again. */
  take(reading: Letters): Label[] {
    const found: Label[] = [];
    for (let at = 0; at + MIN_NEEDLE <= reading.length && !this.isEmpty; at++) {
      const key = hashLetters(reading, at, at + MIN_NEEDLE);
      const group = this.#filter[key & FILTER_MASK] === 1 && this.#sought.get(key);
      if (!group) continue;
      for (const [label, needle] of group) {
        if (!needle.every((code, offset) => reading[at + offset] === code)) continue;
        found.push(label);
        group.delete(label);
      }
      if (group.size === 0) this.#sought.delete(key);
    }
    return found;
  }
}
