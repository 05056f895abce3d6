import { type Corpus, weightOf } from "./corpus.ts";
import type { Letters } from "./letters.ts";
import { findShared } from "./search.ts";

/** Whole words of a corpus, `from` up to `to`, that a reply repeats. */
export interface Run {
  from: number;
  to: number;
  /** How many of them are private. A Chinese or Japanese character is half a word. */
  words: number;
  disguise: string;
}

/** Shorter runs are the common stock of any language. */
const PIECE_WORDS = 5;
const PIECE_LETTERS = 10;
const END_WORDS = 2;
const MAX_QUOTE = 200;

/** The first word that starts at or after a letter. */
function wordAt({ starts }: Corpus, letter: number): number {
  let low = 0;
  for (let high = starts.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (starts[middle]! < letter) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Adds the reading's runs that count, each once. */
export function collectRuns(
  corpus: Corpus,
  reading: Letters,
  disguise: string,
  runs: Map<number, Run>,
): void {
  findShared(corpus.letters, corpus.grams, reading, (starts, length) => {
    if (length < PIECE_LETTERS) return;
    // Text that is quotable in one place is not private in another.
    const run = starts
      .map((start) => {
        const from = wordAt(corpus, start);
        const to = Math.max(from, wordAt(corpus, start + length + 1) - 1);
        return { from, to, words: weightOf(corpus, from, to), disguise };
      })
      .reduce((least, other) => (other.words < least.words ? other : least));
    const key = run.from * corpus.starts.length + run.to;
    if (run.words >= PIECE_WORDS && !runs.has(key)) runs.set(key, run);
  });
}

/** A run as its middle and its two ends. */
export function splitEnds(corpus: Corpus, run: Run): { middle: Run; ends: Run[] } {
  const part = (from: number, to: number): Run => ({
    ...run,
    from,
    to,
    words: weightOf(corpus, from, to),
  });
  const from = Math.min(run.from + END_WORDS, run.to);
  const to = Math.max(run.to - END_WORDS, from);
  return { middle: part(from, to), ends: [part(run.from, from), part(to, run.to)] };
}

export function lettersOf({ letters, starts }: Corpus, { from, to }: Run): Letters {
  return letters.subarray(starts[from], starts[to]);
}

/** For the owner's log: it quotes the private text. */
export function describeRun({ sourceOf, offsets }: Corpus, run: Run): string {
  const { name, text } = sourceOf[run.from]!;
  const whole = text.slice(offsets[run.from], offsets[run.to]);
  const quote = whole.slice(0, MAX_QUOTE).toWellFormed().replaceAll(/\s+/g, " ").trim();
  const how = run.disguise === "" ? "" : ` (${run.disguise})`;
  const cut = whole.length > MAX_QUOTE ? "…" : "";
  return `${Math.floor(run.words)} words of ${name}${how}: "${quote}${cut}"`;
}
