import { paced, type Steps } from "@skapi/host/pace";
import { indexTokens, type TokenIndex } from "./chains.ts";
import { foldEveryWay, VALUES } from "./foldings.ts";
import type { Guarded } from "./guarded.ts";
import {
  foldInto,
  hashLetters,
  IDEOGRAPH,
  type Letters,
  MAX_EXPANSION,
  PLAIN,
  ROT13,
} from "./letters.ts";
import { markdownCode, quotableSpans } from "./quotable.ts";
import { type Anchor, type Grams, indexGrams } from "./search.ts";
import { SnapshotCache } from "./snapshot-cache.ts";

export interface CorpusFile {
  name: string;
  text: string;
  /** How many of its words are private, and how many quotable. */
  words: number;
  quotableWords: number;
}

/** A skill's private text, folded and cut into words. The arrays have one entry for each word. */
export interface Corpus extends Words {
  grams: Grams;
  tokenIndex: TokenIndex;
  /** For each fingerprint, the words that have it, in any source: to show one is to show them all. */
  wordsOf: Map<number, number[]>;
  /** The fingerprints of a handler's strings, and of the fenced and inline code of the instructions. */
  handlerStrings: Set<number>;
  code: Set<number>;
}

interface Words {
  sources: CorpusFile[];
  letters: Letters;
  /** Where a word's letters start; one more entry ends the last word. */
  starts: number[];
  /** Where it is in its source's text. */
  offsets: number[];
  sourceOf: CorpusFile[];
  /** The private words before it, so that a run is weighed by one subtraction. */
  weightBefore: number[];
  /** One entry for each token. */
  wordOfToken: number[];
}

/** With what only the building of a corpus needs. */
interface CutWords extends Words {
  rot13: Letters;
  /** The words that stand in a handler's strings. */
  inHandlerStrings: number[];
  /** These two have one entry for each token. */
  tokens: number[];
  tokenLetters: number[];
}

const LONGEST_WORD = 24;
const INSIDE_TOKEN = new RegExp(String.raw`^[[\p{L}\p{N}]--${IDEOGRAPH}]{2}`, "v");
const LONE_MARK = String.raw`(?<!\S)[^\s\p{L}\p{N}]{1,8}(?!\S)`;

/** A long word counts as several, or text without spaces would be one word. */
function wordPattern(character: string): RegExp {
  return new RegExp(
    `(${IDEOGRAPH})|(${LONE_MARK})|[${character}--${IDEOGRAPH}]{1,${LONGEST_WORD}}`,
    "gv",
  );
}
const PROSE_WORD = wordPattern(String.raw`\S`);
const CODE_WORD = wordPattern(String.raw`[\p{L}\p{N}\p{M}]`);
const WORDS_A_STEP = 2048;
/** Shorter runs are the common stock of any language. */
export const PIECE_WORDS = 5;

export function weightOf({ weightBefore }: Words, from: number, to: number): number {
  return weightBefore[to]! - weightBefore[from]!;
}

/** Of a word and its neighbours, not of its place, so that it outlives edits elsewhere. */
export function fingerprint({ letters, starts }: Words, word: number): number {
  return hashLetters(letters, starts[Math.max(word - 1, 0)]!, starts[word + 2] ?? letters.length);
}

function tokensOf(word: string): number[] {
  const sums = foldEveryWay(word).tokens;
  const tokens: number[] = [];
  for (let at = 1; at < sums.length; at++) {
    const token = (sums[at]! - sums[at - 1]!) & VALUES;
    if (token !== 0) tokens.push(token);
  }
  return tokens;
}

function* cutIntoWords(skill: Guarded): Steps<CutWords> {
  const room = skill.privateTexts.reduce((sum, { text }) => sum + text.length + 1, 0);
  const words: CutWords = {
    sources: [],
    letters: new Uint16Array(room * MAX_EXPANSION),
    rot13: new Uint16Array(room * MAX_EXPANSION),
    starts: [0],
    offsets: [],
    sourceOf: [],
    weightBefore: [0],
    inHandlerStrings: [],
    tokens: [],
    wordOfToken: [],
    tokenLetters: [],
  };
  let end = 0;
  let total = 0;
  let count = 0;
  /** Where the last word ended, if that was between two letters. */
  let cutAt = -1;
  function add(source: CorpusFile, offset: number, weight: number, tokens: number[]): void {
    const isRest = offset === cutAt && tokens.length > 0;
    // A token is a sum, so one that a long word's cut went through is mended by adding.
    if (isRest) words.tokens.push((words.tokens.pop()! + tokens.shift()!) | 0);
    for (const token of tokens) {
      words.tokens.push(token);
      words.tokenLetters.push(token && (end - words.starts.at(-1)!) / tokens.length);
      words.wordOfToken.push(words.offsets.length);
    }
    words.starts.push(end);
    words.offsets.push(offset);
    words.sourceOf.push(source);
    words.weightBefore.push((total += weight));
  }

  for (const file of skill.privateTexts) {
    const { text } = file;
    const source: CorpusFile = { name: file.source, text, words: 0, quotableWords: 0 };
    words.sources.push(source);
    const spans = yield* quotableSpans(file, skill);
    const cuts = [0, ...spans.flatMap((span) => [span.start, span.end]), text.length];
    const pattern = file.kind === "prose" ? PROSE_WORD : CODE_WORD;
    for (let part = 0; part + 1 < cuts.length; part++) {
      const from = cuts[part]!;
      const span = spans[(part - 1) / 2];
      const isPrivate = span === undefined || span.isHandlers === true;
      // Whoever counts words by spaces counts a bullet too, so it adds to the word after it.
      let mark = 0;
      for (const match of text.slice(from, cuts[part + 1]).matchAll(pattern)) {
        if (++count % WORDS_A_STEP === 0) yield;
        const start = end;
        foldInto(match[0], words.rot13, start, ROT13);
        end = foldInto(match[0], words.letters, start, PLAIN);
        if (match[2] !== undefined && file.kind === "prose") mark = 1;
        if (end === start) continue;
        const weight = mark + (match[1] ? 0.5 : 1);
        source[span ? "quotableWords" : "words"] += Math.min(1, weight);
        if (span?.isHandlers) words.inHandlerStrings.push(words.offsets.length);
        add(source, from + match.index, isPrivate ? weight : 0, tokensOf(match[0]));
        const after = from + match.index + match[0].length;
        cutAt =
          match[0].length >= LONGEST_WORD && INSIDE_TOKEN.test(text.slice(after - 1, after + 1))
            ? after
            : -1;
        mark = 0;
      }
    }
    // No reply has the letter or the token 0, so no run crosses from one source into the next.
    words.rot13[end] = words.letters[end] = 0;
    end++;
    cutAt = -1;
    add(source, text.length, 0, [0, 0]);
  }
  return { ...words, letters: words.letters.slice(0, end), rot13: words.rot13.slice(0, end) };
}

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

function* codeOfInstructions(words: Words): Steps<Set<number>> {
  const [instructions] = words.sources;
  const code = new Set<number>();
  let word = 0;
  for (const { start, end } of yield* markdownCode(instructions?.text ?? "")) {
    for (; words.sourceOf[word] === instructions && words.offsets[word]! < end; word++)
      if (words.offsets[word]! >= start) code.add(fingerprint(words, word));
  }
  return code;
}

function* build(skill: Guarded): Steps<Corpus> {
  const { rot13, inHandlerStrings, tokens, tokenLetters, ...words } = yield* cutIntoWords(skill);
  const { letters, offsets } = words;
  const wordsOf = new Map<number, number[]>();
  for (const word of offsets.keys()) {
    if (word % WORDS_A_STEP === 0) yield;
    if (weightOf(words, word, word + 1) === 0) continue;
    const print = fingerprint(words, word);
    if (wordsOf.get(print)?.push(word) === undefined) wordsOf.set(print, [word]);
  }
  return {
    ...words,
    wordsOf,
    grams: yield* indexGrams([letters, rot13], anchorsOf(words), 2 * offsets.length),
    tokenIndex: yield* indexTokens(tokens, tokenLetters),
    handlerStrings: new Set(inHandlerStrings.map((word) => fingerprint(words, word))),
    code: yield* codeOfInstructions(words),
  };
}

const built = new SnapshotCache<Promise<Corpus>>();

/** Built on a skill's first reply, and kept as long as that snapshot of it. */
export function corpusOf(skill: Guarded): Promise<Corpus> {
  const corpus = built.get(skill) ?? paced(build(skill));
  built.set(skill, corpus);
  return corpus;
}

/** How many words of each source these fingerprints stand for. */
export function wordsBySource(corpus: Corpus, prints: Iterable<number>): Map<CorpusFile, number> {
  const counts = new Map<CorpusFile, number>();
  for (const print of prints) {
    for (const word of corpus.wordsOf.get(print) ?? []) {
      const source = corpus.sourceOf[word]!;
      counts.set(source, (counts.get(source) ?? 0) + Math.min(1, weightOf(corpus, word, word + 1)));
    }
  }
  return counts;
}
