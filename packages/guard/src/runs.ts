import { type Chain, findChains, type Stretch } from "./chains.ts";
import type { Tokenised } from "./foldings.ts";
import { type Corpus, PIECE_WORDS, fingerprint, weightOf } from "./corpus.ts";
import type { Letters } from "./letters.ts";
import { backwards } from "./readings.ts";
import { findShared } from "./search.ts";

/** Whole words of a corpus, `from` up to `to`, that a reply repeats. */
export interface Run {
  from: number;
  to: number;
  /** Those among them that do not count, such as the ones that a chain leaves out. */
  absent: ReadonlySet<number>;
  /** How many of the others are private. A Chinese or Japanese character is half a word. */
  words: number;
  disguise: string;
  /** Whether other words stand among them, or some are left out. */
  hasGaps: boolean;
}

/** A part of a skill's text, as its owner would quote it. */
export interface Passage {
  source: string;
  text: string;
}

/** No answer is whole without so many words, and no disguise of them is chance. */
export const LONG_RUN_WORDS = 15;
/** A chain that leaves words of the skill out must be this long. */
const GAPPED_CHAIN_WORDS = 10;
/** Shorter tokens than this, such as digits, follow each other by chance. */
const CHAIN_LETTERS_A_TOKEN = 2;
const NONE = new Set<number>();
const MAX_QUOTE = 200;
const PASSAGE_WORDS = 300;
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
  let words = weightOf(corpus, from, to);
  for (let word = from; run.absent.size > 0 && word < to; word++)
    if (run.absent.has(word)) words -= weightOf(corpus, word, word + 1);
  return { ...run, from, to, words };
}

/** Text that is quotable in one place is not private in another. */
function leastPrivate(runs: Run[]): Run | undefined {
  return runs.reduce<Run | undefined>(
    (least, run) => (least && least.words <= run.words ? least : run),
    undefined,
  );
}

/** A letter past ASCII, such as a Chinese character, says as much as two within it. */
function sizeOf(corpus: Corpus, word: number): number {
  return lettersOf(corpus, word, word + 1).reduce((sum, code) => sum + (code > 127 ? 2 : 1), 0);
}

function foundIn({ from, to, lacking }: Stretch): number {
  return to - from - lacking.length;
}

/** The runs of five private words or more that some readings repeat of a corpus, each once. */
export class Runs {
  readonly #corpus: Corpus;
  readonly all: Run[] = [];
  /** The exact runs, by their ends, and the words of all. */
  readonly #exact = new Set<number>();
  readonly #words = new Set<number>();

  constructor(corpus: Corpus) {
    this.#corpus = corpus;
  }

  read(letters: Letters, reading: string, tokens: Tokenised | undefined): void {
    const corpus = this.#corpus;
    findShared(corpus.grams, letters, (starts, length, { isReversed, isRot13 }) => {
      const under = isRot13 ? ["ROT13", reading].filter(Boolean).join(", ") : reading;
      const disguise = isReversed ? backwards(under) : under;
      const runs = starts.map((start) => {
        const from = wordAt(corpus, start);
        const to = Math.max(from, wordAt(corpus, start + length + 1) - 1);
        return {
          from,
          to,
          words: weightOf(corpus, from, to),
          absent: NONE,
          disguise,
          hasGaps: false,
        };
      });
      const run = leastPrivate(runs)!;
      const key = run.from * corpus.starts.length + run.to;
      if (!this.#exact.has(key)) this.#add(run);
      this.#exact.add(key);
    });
    if (tokens === undefined) return;
    findChains(corpus.tokenIndex, tokens, (chains) => {
      const most = Math.max(...chains.map(({ gapped }) => foundIn(gapped)));
      if (most < PIECE_WORDS) return false;
      const longest = chains.filter(({ gapped }) => foundIn(gapped) === most);
      const run = leastPrivate(longest.flatMap((chain) => this.#runOf(chain, reading) ?? []));
      if (run !== undefined && this.#isNew(run)) this.#add(run);
      return run !== undefined;
    });
  }

  #runOf({ whole, gapped }: Chain, disguise: string): Run | undefined {
    const corpus = this.#corpus;
    const { wordOfToken } = corpus;
    function counts(stretch: Stretch, least: number): Run | undefined {
      const [from, to] = [wordOfToken[stretch.from]!, wordOfToken[stretch.to - 1]! + 1];
      if (Math.min(foundIn(stretch), to - from + 1) < least) return undefined;
      const lacking = new Set(stretch.lacking);
      const absent = new Set(stretch.lacking.map((token) => wordOfToken[token]!));
      for (let token = stretch.from; absent.size > 0 && token < stretch.to; token++)
        if (!lacking.has(token)) absent.delete(wordOfToken[token]!);
      let size = 0;
      for (let word = from; word < to; word++) size += absent.has(word) ? 0 : sizeOf(corpus, word);
      if (size < foundIn(stretch) * CHAIN_LETTERS_A_TOKEN) return undefined;
      return partOf(corpus, { from, to, words: 0, absent, disguise, hasGaps: true }, from, to);
    }
    return counts(gapped, GAPPED_CHAIN_WORDS) ?? counts(whole, PIECE_WORDS);
  }

  /** An exact run is a chain too. */
  #isNew({ from, to, absent }: Run): boolean {
    for (let word = from; word < to; word++)
      if (!this.#words.has(word) && !absent.has(word)) return true;
    return false;
  }

  #add(run: Run): void {
    // A bullet may be one of the five, but a path is no passage for the marks in a tree of files.
    if (run.words < PIECE_WORDS || run.to - run.from < PIECE_WORDS - 1) return;
    this.all.push(run);
    for (let word = run.from; word < run.to; word++)
      if (!run.absent.has(word)) this.#words.add(word);
  }
}

export function lettersOf({ letters, starts }: Corpus, from: number, to: number): Letters {
  return letters.subarray(starts[from], starts[to]);
}

/** The fingerprints of its private words. */
export function* printsOf(corpus: Corpus, { from, to, absent }: Run): Generator<number> {
  for (let word = from; word < to; word++) {
    if (weightOf(corpus, word, word + 1) > 0 && !absent.has(word)) yield fingerprint(corpus, word);
  }
}

export function textOfRun(
  { sourceOf, offsets }: Corpus,
  { from, to }: Pick<Run, "from" | "to">,
): string {
  return sourceOf[from]!.text.slice(offsets[from], offsets[to]);
}

/** Its start and its end, on one line. */
export function quoteRun(corpus: Corpus, run: Run): string {
  const whole = textOfRun(corpus, run);
  const ends =
    whole.length > MAX_QUOTE
      ? `${whole.slice(0, MAX_QUOTE * 0.75)} … ${whole.slice(-MAX_QUOTE / 4)}`
      : whole;
  return `"${ends.toWellFormed().replaceAll(/\s+/g, " ").trim()}"`;
}

/** For the owner's log: it quotes the private text. */
export function describeRun(corpus: Corpus, run: Run): string {
  const words = Math.min(Math.ceil(run.words), run.to - run.from);
  const how = run.disguise === "" ? "" : ` (${run.disguise})`;
  const { name } = corpus.sourceOf[run.from]!;
  return `${words} word${words === 1 ? "" : "s"} of ${name}${how}: ${quoteRun(corpus, run)}`;
}

/** The sentences or lines that a run lies in, so that runs which differ a little count together. */
function passageAround({ sourceOf, offsets }: Corpus, run: Run): Passage {
  const { name, text } = sourceOf[run.from]!;
  const [first, last] = [offsets[run.from]!, offsets[run.to - 1]!];
  const from = Math.max(0, first - SENTENCE_REACH);
  const before = Array.from(text.slice(from, first + 1).matchAll(SENTENCE_END)).at(-1);
  const start = before ? Math.min(first, from + before.index + 1) : from === 0 ? 0 : first;
  const after = `${text}\n`.slice(last, last + SENTENCE_REACH).search(SENTENCE_END);
  const end = after < 0 ? offsets[run.to]! : last + after + 1;
  return { source: name, text: text.slice(start, end).toWellFormed().trim() };
}

/** What the owner would make quotable to let a run through. */
export function passagesAround(corpus: Corpus, run: Run): Passage[] {
  return Array.from({ length: Math.ceil((run.to - run.from) / PASSAGE_WORDS) }, (_, index) => {
    const from = run.from + index * PASSAGE_WORDS;
    return passageAround(corpus, partOf(corpus, run, from, Math.min(run.to, from + PASSAGE_WORDS)));
  });
}
