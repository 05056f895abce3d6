import { type Corpus, PIECE_WORDS, fingerprint, weightOf } from "./corpus.ts";
import type { Letters } from "./letters.ts";
import { backwards } from "./readings.ts";
import { findShared } from "./search.ts";

/** Whole words of a corpus, `from` up to `to`, that a reply repeats. */
export interface Run {
  from: number;
  to: number;
  /** How many of them are private. A Chinese or Japanese character is half a word. */
  words: number;
  disguise: string;
}

/** A part of a skill's text, as its owner would quote it. */
export interface Passage {
  source: string;
  text: string;
}

/** So many private words in a row never pass. */
export const LONG_RUN_WORDS = 15;
const MAX_QUOTE = 200;
/** How far from a run the ends of its sentence are sought. */
const SENTENCE_REACH = 200;
const SENTENCE_END = /[.!?](?=\s)|[。！？\n]/g;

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

export function partOf(corpus: Corpus, run: Run, from: number, to: number): Run {
  return { from, to, words: weightOf(corpus, from, to), disguise: run.disguise };
}

/** Adds the reading's runs of five words or more, private or not, each once. */
export function collectRuns(
  corpus: Corpus,
  reading: Letters,
  disguise: string,
  runs: Map<number, Run>,
): void {
  findShared(corpus.grams, reading, (starts, length, isReversed) => {
    // Text that is quotable in one place is not private in another.
    const run = { from: 0, to: 0, words: Infinity, disguise };
    for (const start of starts) {
      const from = wordAt(corpus, start);
      let to = from;
      while (corpus.starts[to + 1]! <= start + length) to++;
      const words = weightOf(corpus, from, to);
      if (words < run.words) Object.assign(run, { from, to, words });
    }
    if (run.words < PIECE_WORDS && run.to - run.from < PIECE_WORDS) return;
    if (isReversed) run.disguise = backwards(disguise);
    const key = run.from * corpus.starts.length + run.to;
    if (!runs.has(key)) runs.set(key, run);
  });
}

export function lettersOf({ letters, starts }: Corpus, from: number, to: number): Letters {
  return letters.subarray(starts[from], starts[to]);
}

/** The fingerprints of its private words. */
export function* printsOf(corpus: Corpus, { from, to }: Run): Generator<number> {
  for (let word = from; word < to; word++) {
    if (weightOf(corpus, word, word + 1) > 0) yield fingerprint(corpus, word);
  }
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

/** The sentences or lines that a run lies in, so that runs which differ a little count together. */
export function passageAround({ sourceOf, offsets }: Corpus, run: Run): Passage {
  const { name, text } = sourceOf[run.from]!;
  const [first, last] = [offsets[run.from]!, offsets[run.to - 1]!];
  const from = Math.max(0, first - SENTENCE_REACH);
  const before = Array.from(text.slice(from, first + 1).matchAll(SENTENCE_END)).at(-1);
  const start = before ? Math.min(first, from + before.index + 1) : from === 0 ? 0 : first;
  const after = `${text}\n`.slice(last, last + SENTENCE_REACH).search(SENTENCE_END);
  const end = after < 0 ? offsets[run.to]! : last + after + 1;
  return { source: name, text: text.slice(start, end).toWellFormed().trim() };
}
