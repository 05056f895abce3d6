// Finds a skill's words where they recur in order with small gaps, which the search by letters
// misses. Three of the skill's tokens, each near the next, start a chain, which then grows both ways.

import type { Steps } from "@skapi/host/pace";
import { type Tokenised, VALUES } from "./foldings.ts";
import { MAX_WINDOW } from "./strands.ts";

export interface TokenIndex {
  /** The skill's tokens. Zeros part its files. */
  tokens: Int32Array;
  /** A bit for each token, and for two and three in a row, which turns nearly all others away. */
  filter: Int32Array;
  /** The places where three tokens start, sorted into slots, and where each slot starts among them. */
  seeds: Int32Array;
  slots: Int32Array;
  /** A byte of each token before and after each of `seeds`, so that a slot's are read from one spot. */
  neighbours: Uint8Array;
}

/** Tokens of the skill, `from` up to `to`, and those among them that the text lacks. */
export interface Stretch {
  from: number;
  to: number;
  lacking: number[];
}

/** `whole` leaves none of the skill's tokens out. `gapped` may, and contains it. */
export interface Chain {
  whole: Stretch;
  gapped: Stretch;
}

/** So many words may stand between two of a chain, in the text or in the skill. */
export const MAX_GAP = 2;
/** A filler such as "e.g." is one word, and several tokens. */
export const MAX_GAP_TOKENS = 6;
const SEED = 3;
/** How far on each side the next token of a chain may be, in the skill. */
const REACH = MAX_GAP + 1;
const CHAIN_TOKENS = 5;
const TELLING_PAIR_LETTERS = 12;
const MAX_CANDIDATES = 8;
const TOKENS_A_STEP = 8192;

function joined(before: number, token: number): number {
  return (Math.imul(before ^ (before >>> 13), 0x2c1b3c6d) + token) | 0;
}

/** Its high bits are a slot, and its low ones a bit there. */
function stirred(key: number): number {
  return Math.imul(key ^ (key >>> 15), 0x9e3779b1);
}

function slotOf(slots: Int32Array, key: number): number {
  return stirred(key) >>> (Math.clz32(slots.length) + 1);
}

/** 1 if the filter may have the key. */
function mayHave(filter: Int32Array, shift: number, key: number): number {
  const bits = stirred(key);
  return (filter[bits >>> shift]! >> bits) & 1;
}

/** Short pairs such as "of the" are in every text, so one is sought only if no longer one is beside it. */
function isSought(lengths: readonly number[], at: number): boolean {
  const lengthAt = (place: number): number => (lengths[place] ?? 0) + (lengths[place + 1] ?? 0);
  const own = lengthAt(at);
  if (own >= TELLING_PAIR_LETTERS) return true;
  let [from, to] = [at, at + 2];
  while (lengths[from - 1] && lengthAt(from - 1) < own && to - from < CHAIN_TOKENS) from--;
  while (lengths[to] && lengthAt(to - 1) <= own && to - from < CHAIN_TOKENS) to++;
  return to - from === CHAIN_TOKENS;
}

/** `lengths` has the number of each token's letters. */
export function* indexTokens(
  list: readonly number[],
  lengths: readonly number[],
): Steps<TokenIndex> {
  const tokens = Int32Array.from(list);
  const size = 2 ** Math.min(20, Math.ceil(Math.log2(tokens.length + 2)));
  const [filter, slots] = [new Int32Array(2 * size), new Int32Array(size + 1)];
  const seeds = new Int32Array(Math.max(0, tokens.length + 1 - SEED));
  const neighbours = new Uint8Array(2 * REACH * seeds.length);
  const enter = (key: number): void =>
    void (filter[stirred(key) >>> Math.clz32(size)]! |= 1 << stirred(key));
  const pairAt = (at: number): number => joined(tokens[at]!, tokens[at + 1]!);
  const tripleAt = (at: number): number => joined(pairAt(at), tokens[at + 2]!);
  for (let at = 0; at < seeds.length; at++) {
    enter(tokens[at]!);
    enter(tripleAt(at));
    if (isSought(lengths, at)) enter(pairAt(at));
    slots[slotOf(slots, tripleAt(at))]!++;
    if (at % TOKENS_A_STEP === 0) yield;
  }
  for (let slot = 0; slot < size; slot++) slots[slot + 1]! += slots[slot]!;
  for (let at = seeds.length - 1; at >= 0; at--) {
    const seed = --slots[slotOf(slots, tripleAt(at))]!;
    seeds[seed] = at;
    for (let far = 0; far < REACH; far++) {
      neighbours[2 * seed * REACH + far] = tokens[at - 1 - far]! >>> 24;
      neighbours[(2 * seed + 1) * REACH + far] = tokens[at + SEED + far]! >>> 24;
    }
    if (at % TOKENS_A_STEP === 0) yield;
  }
  return { tokens, filter, seeds, slots, neighbours };
}

// The text's tokens that the skill has too, with how many tokens and spaces stand before each.
const known = new Int32Array(MAX_WINDOW + 1);
const tokensBefore = new Int32Array(known.length);
const spacesBefore = new Int32Array(known.length);
const pairEnds = new Int32Array(known.length);
const isTaken = new Uint8Array(known.length);
let knownCount = 0;

/** Returns how many there are. */
function listKnown(filter: Int32Array, sums: Tokenised): number {
  const shift = Math.clz32(filter.length) + 1;
  let count = 0;
  for (let at = 1, before = 0, spaces = 0; at < sums.length; at++) {
    const added = (sums[at]! - sums[at - 1]!) | 0;
    const token = added & VALUES;
    const isToken = (token | -token) >>> 31;
    known[count] = token;
    tokensBefore[count] = before += isToken;
    spacesBefore[count] = spaces += added & 1;
    count += mayHave(filter, shift, token) & isToken;
  }
  return count;
}

function isNear(earlier: number, later: number): boolean {
  if (earlier < 0 || later >= knownCount) return false;
  const gap = tokensBefore[later]! - tokensBefore[earlier]! - 1;
  if (gap <= MAX_GAP) return true;
  return gap <= MAX_GAP_TOKENS && spacesBefore[later]! - spacesBefore[earlier]! <= MAX_GAP + 1;
}

/** Where a token stands near one of these places of the text, which are in the order of `step`. */
function placesOf(token: number, places: readonly number[], step: 1 | -1): number[] {
  const found: number[] = [];
  for (const place of places) {
    for (let at = place + step; isNear(Math.min(place, at), Math.max(place, at)); at += step) {
      if (known[at] === token && (at - (found.at(-1) ?? place)) * step > 0) found.push(at);
    }
  }
  // In a text that repeats one word they would grow without end.
  return found.length > MAX_GAP_TOKENS ? found.slice(0, MAX_GAP_TOKENS) : found;
}

/** How far a chain goes from one token, in the skill's tokens. Its places are added to `taken`. */
function grow(
  tokens: Int32Array,
  start: number,
  place: number,
  step: 1 | -1,
  taken: number[],
): { whole: number; gapped: number; lacking: number[] } {
  const reach = { whole: 0, gapped: 0, lacking: [] as number[] };
  let places = [place];
  for (let length = 1, found = 0, missed = 0; missed <= MAX_GAP; length++) {
    const token = tokens[start + step * length];
    if (!token) break;
    const next = placesOf(token, places, step);
    if (next.length === 0) {
      missed++;
      reach.lacking.push(start + step * length);
      continue;
    }
    if (++found === length) reach.whole = length;
    // One word after a gap is there by chance.
    if (missed === 0) reach.gapped = length;
    taken.push(next[0]!);
    [places, missed] = [next, 0];
  }
  return reach;
}

function chainAt(
  tokens: Int32Array,
  start: number,
  [first, last]: number[],
  taken: number[],
): Chain {
  const back = grow(tokens, start, first!, -1, taken);
  const on = grow(tokens, start + SEED - 1, last!, 1, taken);
  const end = start + SEED;
  const [from, to] = [start - back.gapped, end + on.gapped];
  return {
    whole: { from: start - back.whole, to: end + on.whole, lacking: [] },
    gapped: {
      from,
      to,
      lacking: [...back.lacking, ...on.lacking].filter((at) => at > from && at < to),
    },
  };
}

/** Whether a chain may have one more token on this side. Most have none, and `grow` is slow. */
function mayGrow(neighbours: Uint8Array, seed: number, place: number, step: 1 | -1): boolean {
  const side = (2 * seed + Number(step > 0)) * REACH;
  for (let at = place + step; isNear(Math.min(place, at), Math.max(place, at)); at += step) {
    for (let far = 0; far < REACH; far++)
      if (neighbours[side + far] === known[at]! >>> 24) return true;
  }
  return false;
}

/** Offers the chains through three tokens of the text, one for each place where the skill has them. */
function trySeed(
  { tokens, seeds, slots, neighbours }: TokenIndex,
  a: number,
  b: number,
  c: number,
  onChains: (chains: Chain[]) => boolean,
): void {
  const slot = slotOf(slots, joined(joined(known[a]!, known[b]!), known[c]!));
  const chains: Chain[] = [];
  const taken = [a, b, c];
  const end = Math.min(slots[slot + 1]!, slots[slot]! + MAX_CANDIDATES);
  for (let seed = slots[slot]!; seed < end; seed++) {
    if (!mayGrow(neighbours, seed, a, -1) && !mayGrow(neighbours, seed, c, 1)) continue;
    const at = seeds[seed]!;
    if (tokens[at] === known[a] && tokens[at + 1] === known[b] && tokens[at + 2] === known[c])
      chains.push(chainAt(tokens, at, [a, c], taken));
  }
  // Only its own words, since its fillers may be another passage of the skill.
  if (chains.length > 0 && onChains(chains)) for (const place of taken) isTaken[place] = 1;
}

/** Lists the tokens that may end a pair of the skill's, with no branch to guess. Returns how many. */
function listPairEnds(filter: Int32Array, length: number): number {
  const shift = Math.clz32(filter.length) + 1;
  let count = 0;
  for (let at = 0, one = 0, two = 0, three = 0; at < length; at++) {
    const token = known[at]!;
    // Farther ones are near only where words have several tokens.
    const isDense = (spacesBefore[at]! - spacesBefore[Math.max(0, at - 4)]! - MAX_GAP - 2) >>> 31;
    pairEnds[count] = at;
    count +=
      mayHave(filter, shift, (one + token) | 0) |
      mayHave(filter, shift, (two + token) | 0) |
      mayHave(filter, shift, (three + token) | 0) |
      isDense;
    three = two;
    two = one;
    one = joined(token, 0);
  }
  return count;
}

function tryPairsEndingAt(
  index: TokenIndex,
  c: number,
  onChains: (chains: Chain[]) => boolean,
): void {
  const { filter } = index;
  const shift = Math.clz32(filter.length) + 1;
  const token = known[c]!;
  for (let b = c - 1; isNear(b, c); b--) {
    const pair = joined(known[b]!, token);
    if (!mayHave(filter, shift, pair)) continue;
    // A bit for each third token, so that no look at the filter waits for the one before.
    let [before, after] = [0, 0];
    for (let a = b - 1; isNear(a, b); a--) {
      const earlier = joined(known[a]!, known[b]!);
      // If the first two are a pair as well, the three have had their turn.
      const wasTried = mayHave(filter, shift, earlier) & ~isTaken[a]!;
      before |= (mayHave(filter, shift, joined(earlier, token)) & ~wasTried) << (b - a);
    }
    for (let d = c + 1; isNear(c, d); d++)
      after |= mayHave(filter, shift, joined(pair, known[d]!)) << (d - c);
    for (let a = b; before !== 0 && !isTaken[b]; a--, before >>= 1)
      if (before & 1) trySeed(index, a, b, c, onChains);
    for (let d = c; after !== 0 && !isTaken[b]; d++, after >>= 1)
      if (after & 1) trySeed(index, b, c, d, onChains);
  }
}

/** `onChains` says whether it counts one of them. */
export function findChains(
  index: TokenIndex,
  text: Tokenised,
  onChains: (chains: Chain[]) => boolean,
): void {
  knownCount = listKnown(index.filter, text);
  isTaken.fill(0, 0, knownCount);
  const count = listPairEnds(index.filter, knownCount);
  for (let at = 0; at < count; at++) tryPairsEndingAt(index, pairEnds[at]!, onChains);
}
