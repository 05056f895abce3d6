import type { Letters } from "./letters.ts";

const MAX_WIDTH = 10;
const STIR = 0x2c1b3c6d;
const NEEDLE_FILTER_BITS = 16;

/** Looks for many needles at once, in one pass over each text. A needle is the letters sought. */
export class Needles<Needle extends { letters: Letters }> {
  readonly #filter = new Uint8Array(2 ** NEEDLE_FILTER_BITS);
  readonly #groups = new Map<number, Needle[]>();
  /** A needle is known by the hash of this many of its first letters. */
  readonly #width: number;
  readonly #shift: number;
  readonly #spread: number;

  constructor(needles: readonly Needle[]) {
    this.#width = needles.reduce(
      (least, { letters }) => Math.min(least, letters.length),
      MAX_WIDTH,
    );
    this.#shift = Math.min(16, Math.floor(32 / this.#width));
    this.#spread = 0x9e3779b1 << (32 - this.#shift * this.#width);
    for (const needle of needles) {
      const hash = needle.letters
        .subarray(0, this.#width)
        .reduce((sum, code) => ((sum << this.#shift) + Math.imul(code, this.#spread)) | 0, 0);
      this.#filter[Math.imul(hash, STIR) >>> (32 - NEEDLE_FILTER_BITS)] = 1;
      if (this.#groups.get(hash)?.push(needle) === undefined) this.#groups.set(hash, [needle]);
    }
  }

  /** Reports each place where a needle stands whole. */
  find(reading: Letters, onFound: (needle: Needle, start: number) => void): void {
    const [filter, shift, spread] = [this.#filter, this.#shift, this.#spread];
    for (let at = 0, hash = 0; at < reading.length; at++) {
      hash = ((hash << shift) + Math.imul(reading[at]!, spread)) | 0;
      if (filter[Math.imul(hash, STIR) >>> (32 - NEEDLE_FILTER_BITS)] === 0) continue;
      const start = at + 1 - this.#width;
      for (const needle of this.#groups.get(hash) ?? []) {
        if (needle.letters.every((code, offset) => reading[start + offset] === code)) {
          onFound(needle, start);
        }
      }
    }
  }
}

/** Which of some items stand in the texts that it reads, forwards or backwards. */
export class Lookout<Item extends { letters: Letters }> {
  readonly found = new Set<Item>();
  readonly #needles: Needles<{ letters: Letters; item: Item }>;

  constructor(items: readonly Item[]) {
    this.#needles = new Needles(
      items.flatMap((item) => [
        { letters: item.letters, item },
        { letters: item.letters.toReversed(), item },
      ]),
    );
  }

  read(reading: Letters): void {
    this.#needles.find(reading, ({ item }) => this.found.add(item));
  }
}
