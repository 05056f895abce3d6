// Finds the runs that a text shares with a skill. A sieve looks at every fourth place of the text.
// Where it finds something, the ten letters from there are looked up among those that start words.

import type { Letters } from "./letters.ts";
import type { Steps } from "@skapi/host/pace";
import { blockAt, chained, SHORTEST_RUN, type Sieve, sieveOf, sift } from "./sieve.ts";

/** A place where a run may start, and the fewest letters that such a run must have. */
export type Anchor = [place: number, shortest: number];

export interface Grams {
  /** The text, the text backwards, and both of those in ROT13. Each ends in a 0. */
  forms: Letters;
  /** Each anchor's two numbers. The second half are those in ROT13. */
  places: Int32Array;
  shortest: Int32Array;
  /** The most that any anchor asks for. */
  longestShortest: number;
  sieve: Sieve;
  /** Chains of anchors, counting from 1. */
  first: Int32Array;
  next: Int32Array;
}

interface TextForm {
  isReversed: boolean;
  isRot13: boolean;
}

/** A shorter secret would be found in innocent text. */
export const MIN_NEEDLE = 6;
const GRAM = 10;
/** These two bound the work on repetitive text. A run is then found by a rarer part of it. */
const MAX_CANDIDATES = 16;
const MAX_LOOK_BACK = 256;
const ANCHORS_A_STEP = 8192;

function stirredHash(letters: Letters, start: number): number {
  const end = (letters[start + 8]! << 16) | letters[start + 9]!;
  return chained(chained(blockAt(letters, start), blockAt(letters, start + 4)), end);
}

/** `anchors` are in order, and places past the text's end are in its reversal. */
export function* indexGrams(
  [plain, rot13]: [Letters, Letters],
  anchors: Iterable<Anchor>,
  count: number,
): Steps<Grams> {
  const forms = new Uint16Array(4 * plain.length + GRAM);
  for (const [at, form] of [plain, plain.toReversed(), rot13, rot13.toReversed()].entries())
    forms.set(form, at * plain.length);
  const size = 2 ** Math.min(20, Math.ceil(Math.log2(2 * count + 2)));
  const [places, shortest] = [new Int32Array(2 * count), new Int32Array(2 * count)];
  const first = new Int32Array(size);
  const next = new Int32Array(2 * count + 1);
  let longestShortest = GRAM;
  let made = 0;
  for (const [place, fewest] of anchors) {
    places[made] = place;
    places[count + made] = 2 * plain.length + place;
    shortest[made] = shortest[count + made] = Math.max(SHORTEST_RUN, fewest);
    longestShortest = Math.max(longestShortest, fewest);
    if (++made % ANCHORS_A_STEP === 0) yield;
  }
  for (let link = 2 * count; link > 0; link--) {
    const slot = stirredHash(forms, places[link - 1]!) >>> (Math.clz32(size) + 1);
    next[link] = first[slot]!;
    first[slot] = link;
    if (link % ANCHORS_A_STEP === 0) yield;
  }
  const sieve = yield* sieveOf(forms, places, shortest);
  return { forms, places, shortest, longestShortest, sieve, first, next };
}

/**
 * Reports the longest runs that `reading` shares with the indexed text, in any of its forms,
 * each with all its places there.
 */
export function findShared(
  { forms, places, shortest, longestShortest, sieve, first, next }: Grams,
  reading: Letters,
  onRun: (starts: number[], length: number, form: TextForm) => void,
): void {
  const formLength = (forms.length - GRAM) >> 2;
  const starts: number[] = [];
  /** Where the last run ended. One that ends no later lies inside it. */
  let covered = 0;
  const candidates = sift(sieve, reading);
  for (let index = 0; index < candidates.length; index++) {
    const at = candidates[index]!;
    if (at < covered - longestShortest) continue;
    let longest = 0;
    let reach = 0;
    let form = 0;
    let counts = false;
    let link = first[stirredHash(reading, at) >>> (Math.clz32(first.length) + 1)]!;
    for (let tries = 0; link !== 0 && tries < MAX_CANDIDATES; tries++, link = next[link]!) {
      const place = places[link - 1]!;
      let ahead = 0;
      // The 0 that ends `forms` equals nothing, so only the reading's end needs a check.
      while (at + ahead < reading.length && reading[at + ahead] === forms[place + ahead]) ahead++;
      if (ahead < GRAM || at + ahead <= covered) continue;
      counts ||= ahead >= shortest[link - 1]!;
      const room = Math.min(at, place, MAX_LOOK_BACK);
      let back = 0;
      while (back < room && reading[at - back - 1] === forms[place - back - 1]) back++;
      if (back + ahead > longest) {
        starts.length = 0;
        longest = back + ahead;
        reach = ahead;
        form = Math.floor(place / formLength);
      }
      const inner = place % (2 * formLength);
      if (back + ahead === longest)
        starts.push(inner < formLength ? inner - back : 2 * formLength - inner - ahead);
    }
    if (counts) {
      onRun(starts, longest, { isReversed: form % 2 === 1, isRot13: form > 1 });
      covered = at + reach;
    }
  }
}
