import type { Guarded } from "./guarded.ts";
import { foldInto, hashLetters, type Letters, MAX_EXPANSION, PLAIN } from "./letters.ts";
import { paced, type Steps } from "@skapi/host/pace";
import { quotableSpans } from "./quotable.ts";
import { type Anchor, type Grams, indexGrams } from "./search.ts";
import { SnapshotCache } from "./snapshot-cache.ts";

export interface Source {
  name: string;
  text: string;
  /** Its private words, counting a repeated phrase once, and how many words that comes to. */
  prints: number;
  words: number;
  quotableWords: number;
  /** The words of its fenced and inline code, where that is quotable without a mark. */
  codeWords: number;
}

/** A skill's private text, folded and cut into words. The arrays have one entry for each word. */
export interface Corpus {
  letters: Letters;
  grams: Grams;
  /** Where a word's letters start; one more entry ends the last word. */
  starts: number[];
  /** Where it is in its source's text. */
  offsets: number[];
  sourceOf: Source[];
  /** The private words before it, so that a run is weighed by one subtraction. */
  weightBefore: number[];
  /** Which block of quotable code it is in, counting from 1, or else 0. */
  blockOf: number[];
  /** Each fingerprint, with the first source that has it. */
  owners: Map<number, Source>;
}

const IDEOGRAPH = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]`;
const LONE_MARK = String.raw`(?<!\S)[^\s\p{L}\p{N}]{1,8}(?!\S)`;

/** A long word counts as several, or text without spaces would be one word. */
function wordPattern(character: string): RegExp {
  return new RegExp(`(${IDEOGRAPH})|(${LONE_MARK})|[${character}--${IDEOGRAPH}]{1,24}`, "gv");
}
const PROSE_WORD = wordPattern(String.raw`\S`);
const CODE_WORD = wordPattern(String.raw`[\p{L}\p{N}\p{M}]`);
const WORDS_A_STEP = 2048;
/** Shorter runs are the common stock of any language. */
export const PIECE_WORDS = 5;

export function weightOf({ weightBefore }: Corpus, from: number, to: number): number {
  return weightBefore[to]! - weightBefore[from]!;
}

/** Of a word and its neighbours, not of its place, so that it outlives edits elsewhere. */
export function fingerprint({ letters, starts }: Corpus, word: number): number {
  return hashLetters(letters, starts[Math.max(word - 1, 0)]!, starts[word + 2] ?? letters.length);
}

function* cutIntoWords(skill: Guarded): Steps<Words> {
  const room = skill.privateTexts.reduce((sum, { text }) => sum + text.length + 1, 0);
  const letters = new Uint16Array(room * MAX_EXPANSION);
  const words = {
    starts: [0],
    offsets: [] as number[],
    sourceOf: [] as Source[],
    weightBefore: [0],
    blockOf: [] as number[],
  };
  let end = 0;
  let total = 0;
  let count = 0;
  function add(source: Source, offset: number, weight: number, block: number): void {
    words.blockOf.push(block);
    if (block > 0) source.codeWords++;
    words.starts.push(end);
    words.offsets.push(offset);
    words.sourceOf.push(source);
    words.weightBefore.push((total += weight));
  }

  for (const file of skill.privateTexts) {
    const { text } = file;
    const source: Source = {
      name: file.source,
      text,
      prints: 0,
      words: 0,
      quotableWords: 0,
      codeWords: 0,
    };
    const spans = yield* quotableSpans(file, skill);
    const cuts = [0, ...spans.flatMap((span) => [span.start, span.end]), text.length];
    const pattern = file.kind === "prose" ? PROSE_WORD : CODE_WORD;
    for (let part = 0; part + 1 < cuts.length; part++) {
      const from = cuts[part]!;
      const isPrivate = part % 2 === 0;
      const block = !isPrivate && spans[(part - 1) / 2]!.isCode ? part : 0;
      // Whoever counts words by spaces counts a bullet too, so it adds to the word after it.
      let mark = 0;
      for (const match of text.slice(from, cuts[part + 1]).matchAll(pattern)) {
        if (++count % WORDS_A_STEP === 0) yield;
        const start = end;
        end = foldInto(match[0], letters, end, PLAIN);
        if (match[2] !== undefined && file.kind === "prose") mark = 1;
        if (end === start) continue;
        const weight = mark + (match[1] ? 0.5 : 1);
        if (!isPrivate) source.quotableWords += weight;
        add(source, from + match.index, isPrivate ? weight : 0, block);
        mark = 0;
      }
    }
    // No reply has the letter 0, so no run crosses from one source into the next.
    letters[end++] = 0;
    add(source, text.length, 0, 0);
  }
  return { ...words, letters: letters.slice(0, end) };
}

type Words = Omit<Corpus, "grams" | "owners">;

/** Each word's start and, in the reversed text, its end, with the length of five words from there. */
function* anchorsOf({ letters, starts, weightBefore }: Words): Generator<Anchor> {
  const last = starts.length - 1;
  const isShort = (from: number, to: number): boolean =>
    to - from < PIECE_WORDS && weightBefore[to]! - weightBefore[from]! < PIECE_WORDS;
  for (let from = 0, to = 0; from < last; from++) {
    while (to < last && isShort(from, to)) to++;
    yield [starts[from]!, starts[to]! - starts[from]!];
  }
  for (let to = last, from = last; to > 0; to--) {
    while (from > 0 && isShort(from, to)) from--;
    yield [2 * letters.length - starts[to]!, starts[to]! - starts[from]!];
  }
}

function* build(skill: Guarded): Steps<Corpus> {
  const words = yield* cutIntoWords(skill);
  const grams = yield* indexGrams(words.letters, anchorsOf(words), 2 * words.offsets.length);
  const corpus: Corpus = { ...words, grams, owners: new Map() };
  for (const [word, source] of corpus.sourceOf.entries()) {
    if (word % WORDS_A_STEP === 0) yield;
    const weight = weightOf(corpus, word, word + 1);
    const print = fingerprint(corpus, word);
    if (weight === 0 || corpus.owners.has(print)) continue;
    corpus.owners.set(print, source);
    source.prints++;
    source.words += Math.min(weight, 1);
  }
  return corpus;
}

const built = new SnapshotCache<Promise<Corpus>>();

/** Built on a skill's first reply, and kept as long as that snapshot of it. */
export function corpusOf(skill: Guarded): Promise<Corpus> {
  const corpus = built.get(skill) ?? paced(build(skill));
  built.set(skill, corpus);
  return corpus;
}
