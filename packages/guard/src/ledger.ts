import { hash } from "node:crypto";
import { type Corpus, type CorpusFile, wordsBySource } from "./corpus.ts";

/**
 * A ledger is a version byte, then one little-endian 32-bit fingerprint for each private word
 * that was shown. A change to how letters are folded or hashed needs a new version.
 */
const FORMAT = 1;
/** Words that an edit removed stay up to this number, since the edit may be undone. */
const MAX_REMOVED_PRINTS = 16_384;
/** Of a short text a few stock phrases are already a quarter. */
const FEWEST_WORDS = 50;

/** A fingerprint with this bit stands for no word, but for so many bytes that left with no review. */
const UNREVIEWED = { bit: 2 ** 31, bytes: 10, most: 10 };

/** The calling peer's ledger for a skill, or the one that all peers share. */
export type Whose = "peer" | "all";

/** How many of a file's private words one peer, or all of them together, may be given. */
export function allowance(whose: Whose, words: number): number {
  const share =
    whose === "all" ? words / 2 : Math.max(words / 4, Math.min(FEWEST_WORDS, words / 2));
  return Math.floor(share);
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

/** A stored ledger with what its owner has released, which no allowance limits. */
export function withReleased(stored: Uint8Array | undefined, prints: number[]): Uint8Array {
  const seen = decode(stored);
  return seen ? encode([...seen.union(new Set(prints))]) : stored!;
}

/**
 * The ledger with a short text that is to leave unreviewed, or undefined once a peer has had its
 * share of those: many short answers would carry a whole skill. The same text costs nothing again.
 */
export function withUnreviewed(
  stored: Uint8Array | undefined,
  text: string,
): Uint8Array | undefined {
  const seen = decode(stored);
  if (seen === undefined) return undefined;
  const mark = UNREVIEWED.bit + (hash("sha256", text, "buffer").readUInt32LE() >>> 2);
  if (seen.has(mark)) return stored;
  for (let at = 0; at * UNREVIEWED.bytes < Buffer.byteLength(text); at++) seen.add(mark + at);
  const prints = [...seen];
  return prints.filter((print) => print >= UNREVIEWED.bit).length > UNREVIEWED.most
    ? undefined
    : encode(prints);
}

/** What has been shown of one skill, and so what may still be. */
export class Ledger {
  /** Whether anything was entered since it was opened. */
  hasChanged = false;
  readonly whose: Whose;
  readonly #corpus: Corpus;
  readonly #seen: Set<number>;
  #counted: Map<CorpusFile, number> | undefined;

  /** Undefined if the bytes are damaged, or of a newer format. What `kin` have of this text counts too. */
  static open(
    corpus: Corpus,
    whose: Whose,
    stored: Uint8Array | undefined,
    kin: readonly Uint8Array[] = [],
  ): Ledger | undefined {
    const seen = decode(stored);
    for (const other of kin.map(decode)) {
      if (other === undefined) return undefined;
      for (const print of other) if (corpus.wordsOf.has(print)) seen?.add(print);
    }
    return seen && new Ledger(corpus, whose, seen);
  }

  private constructor(corpus: Corpus, whose: Whose, seen: Set<number>) {
    this.#corpus = corpus;
    this.whose = whose;
    this.#seen = seen;
  }

  unseen(prints: ReadonlySet<number>): Set<number> {
    return prints.difference(this.#seen);
  }

  /** A source whose allowance these words would pass. */
  overdrawn(prints: ReadonlySet<number>): CorpusFile | undefined {
    for (const [source, words] of wordsBySource(this.#corpus, this.unseen(prints))) {
      const total = words + (this.#counts.get(source) ?? 0);
      if (total > allowance(this.whose, source.words)) return source;
    }
    return undefined;
  }

  enter(prints: ReadonlySet<number>): void {
    const fresh = this.unseen(prints);
    for (const [source, words] of wordsBySource(this.#corpus, fresh))
      this.#counts.set(source, words + (this.#counts.get(source) ?? 0));
    for (const print of fresh) this.#seen.add(print);
    this.hasChanged ||= fresh.size > 0;
  }

  get bytes(): Uint8Array {
    const { wordsOf } = this.#corpus;
    const prints = [...this.#seen];
    const counts = (print: number): boolean => wordsOf.has(print) || print >= UNREVIEWED.bit;
    const removed = prints.filter((print) => !counts(print)).slice(-MAX_REMOVED_PRINTS);
    return encode([...removed, ...prints.filter(counts)]);
  }

  get #counts(): Map<CorpusFile, number> {
    return (this.#counted ??= wordsBySource(this.#corpus, this.#seen));
  }
}
