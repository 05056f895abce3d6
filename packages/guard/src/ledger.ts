import type { Corpus, Source } from "./corpus.ts";
import { printsOf, type Run } from "./runs.ts";

/**
 * A ledger is a version byte, then one little-endian 32-bit fingerprint for each private word
 * that was shown. A change to how letters are folded or hashed needs a new version.
 */
const FORMAT = 1;
const MAX_PRINTS = 16_384;

const SHARE = 0.15;
/** Of a short text a few stock phrases are already 15%, and of a long one 15% is a book. */
const FEWEST_WORDS = 50;
const MOST_WORDS = 2000;

/** How many of a source's fingerprints one peer may be shown. */
function allowance({ prints, words }: Source): number {
  const floor = Math.min(FEWEST_WORDS, words / 2);
  return (Math.min(MOST_WORDS, Math.max(floor, SHARE * words)) * prints) / words;
}

function decode(ledger: Uint8Array | undefined): Set<number> | undefined {
  if (ledger === undefined) return new Set();
  if (ledger[0] !== FORMAT || ledger.length % 4 !== 1) return undefined;
  const view = new DataView(ledger.buffer, ledger.byteOffset, ledger.length);
  const prints = new Set<number>();
  for (let at = 1; at < ledger.length; at += 4) prints.add(view.getUint32(at, true));
  return prints;
}

function encode(prints: readonly number[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(1 + 4 * prints.length));
  view.setUint8(0, FORMAT);
  for (const [index, print] of prints.entries()) view.setUint32(1 + 4 * index, print, true);
  return new Uint8Array(view.buffer);
}

function countBySource({ owners }: Corpus, prints: Iterable<number>): Map<Source, number> {
  const counts = new Map<Source, number>();
  for (const print of prints) {
    const source = owners.get(print);
    if (source !== undefined) counts.set(source, (counts.get(source) ?? 0) + 1);
  }
  return counts;
}

/** What one peer has been shown of one skill, and so what it may still be shown. */
export class Ledger {
  /** The fingerprints that were entered since it was opened. */
  readonly fresh: number[] = [];
  readonly #corpus: Corpus;
  readonly #seen: Set<number>;
  readonly #counts: Map<Source, number>;

  /** Undefined if the bytes are damaged, or of a newer format. */
  static open(corpus: Corpus, stored: Uint8Array | undefined): Ledger | undefined {
    const seen = decode(stored);
    return seen && new Ledger(corpus, seen);
  }

  private constructor(corpus: Corpus, seen: Set<number>) {
    this.#corpus = corpus;
    this.#seen = seen;
    this.#counts = countBySource(corpus, seen);
  }

  /** Enters all of a run's words, or none if they would pass the allowance. */
  enter(run: Run): boolean {
    const prints = [...new Set(printsOf(this.#corpus, run))].filter((one) => !this.#seen.has(one));
    const totals = Array.from(countBySource(this.#corpus, prints), ([source, count]) => ({
      source,
      count: count + (this.#counts.get(source) ?? 0),
    }));
    if (totals.some(({ source, count }) => count > allowance(source))) return false;
    if (this.#seen.size + prints.length > MAX_PRINTS) {
      // Words that an edit removed stay while there is room, since the edit may be undone.
      for (const print of this.#seen) if (!this.#corpus.owners.has(print)) this.#seen.delete(print);
      if (this.#seen.size + prints.length > MAX_PRINTS) return false;
    }
    for (const { source, count } of totals) this.#counts.set(source, count);
    for (const print of prints) this.#seen.add(print);
    this.fresh.push(...prints);
    return true;
  }

  get bytes(): Uint8Array {
    return encode([...this.#seen]);
  }
}

/** A stored ledger with what its owner has released, which no allowance limits. */
export function withReleased(stored: Uint8Array | undefined, prints: number[]): Uint8Array {
  return encode([...new Set([...(decode(stored) ?? []), ...prints])]);
}

/** The ledger across peers. It alerts each time they pass one more peer's allowance together. */
export function pool(
  corpus: Corpus,
  shown: readonly number[],
  stored: Uint8Array | undefined,
): { ledger: Uint8Array; alert: string | undefined } {
  const seen = decode(stored) ?? new Set();
  const before = countBySource(corpus, seen);
  for (const print of shown) seen.add(print);
  let alert: string | undefined;
  for (const [source, count] of countBySource(corpus, seen)) {
    const step = allowance(source);
    const was = before.get(source) ?? 0;
    if (count <= step || Math.ceil(count / step) === Math.ceil(was / step)) continue;
    const share = `${Math.round((100 * count) / source.prints)}% of ${source.name}`;
    alert ??= `peers have together been shown ${share}, more than any one of them may`;
  }
  // When it is full the oldest go, so that a fresh effort is still noticed.
  return { ledger: encode([...seen].slice(-MAX_PRINTS)), alert };
}
