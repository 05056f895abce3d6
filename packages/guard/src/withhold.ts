// The search knows only which words a text repeats. This finds where, and takes them out.

import { MAX_GAP_TOKENS } from "./chains.ts";
import { PIECE_WORDS, weightOf } from "./corpus.ts";
import { ESCAPES, MARKUP, TAGS, unescaped, withoutTags } from "./decodings.ts";
import { INNOCENT, isDisguised, type MeteredPiece } from "./pieces.ts";
import {
  fold,
  foldInto,
  IDEOGRAPH,
  type Letters,
  MAX_EXPANSION,
  NO_DIGITS,
  PLAIN,
} from "./letters.ts";
import { joinSpans } from "./spans.ts";
import type { Steps } from "@skapi/host/pace";
import type { Span } from "./quotable.ts";
import { NUMBERED, WORDS_REVERSED } from "./readings.ts";
import { lettersOf } from "./runs.ts";
import { Needles } from "./needles.ts";
import type { Layout } from "./strands.ts";

export const WITHHELD = "[withheld]";

interface Target {
  letters: Letters;
  /** Which of the letters go. Quotable words and echoes around them stay. */
  cuts: Span[];
}

const CHUNK = 16_384;
const MARKUP_START = new Set("\\&%<");
const TOKEN = new RegExp(String.raw`${IDEOGRAPH}|[[\p{L}\p{N}\p{M}]--${IDEOGRAPH}]+`, "gv");
const ANY_LETTER = /[\p{L}\p{N}]/u;

function isCut({ suspect, from, to, absent }: MeteredPiece, word: number): boolean {
  return (
    word >= from && word < to && !absent.has(word) && weightOf(suspect.corpus, word, word + 1) > 0
  );
}

function targetOf(piece: MeteredPiece): Target {
  const { corpus } = piece.suspect;
  const from = Math.max(piece.run.from, piece.from - PIECE_WORDS);
  const to = Math.min(piece.run.to, piece.to + PIECE_WORDS);
  const words = Array.from({ length: to - from }, (_, index) => from + index);
  if (piece.disguise === WORDS_REVERSED && !isDisguised(piece)) words.reverse();
  const letters = new Uint16Array(lettersOf(corpus, from, to).length);
  const cuts: Span[] = [];
  let start = 0;
  for (const word of words) {
    const own = lettersOf(corpus, word, word + 1);
    letters.set(own, start);
    const end = start + own.length;
    if (isCut(piece, word)) {
      const last = cuts.at(-1);
      if (last?.end === start) last.end = end;
      else cuts.push({ start, end });
    }
    start = end;
  }
  return { letters, cuts };
}

/** The character or the markup at an index, with what it stands for in a reading. */
function unitAt(text: string, index: number, reading: string): [length: number, meaning: string] {
  const character = String.fromCodePoint(text.codePointAt(index)!);
  if ((reading === ESCAPES || reading === TAGS) && MARKUP_START.has(character)) {
    MARKUP.lastIndex = index;
    const [markup] = MARKUP.exec(text) ?? [];
    if (markup !== undefined && (character !== "<" || reading === TAGS)) {
      return [markup.length, unescaped(withoutTags(markup))];
    }
  }
  return [character.length, character];
}

/** Reports where each cut lies in the strings of one strand, under one reading. */
function* locate(
  texts: readonly string[],
  strand: readonly number[],
  reading: string,
  targets: readonly Target[],
  onSpan: (place: number, span: Span) => void,
): Steps<void> {
  const needles = new Needles(targets);
  const carry = targets.reduce((most, { letters }) => Math.max(most, letters.length), 0);
  const alphabet = reading === NUMBERED ? NO_DIGITS : PLAIN;
  let letters = new Uint16Array(2 * (CHUNK + carry));
  // For each letter, its string and where in that it came from.
  const origins = { places: [] as number[], starts: [] as number[], ends: [] as number[] };
  const { places, starts, ends } = origins;

  function search(): void {
    needles.find(letters.subarray(0, places.length), ({ cuts }, at) => {
      for (const cut of cuts) {
        for (let first = at + cut.start, last = first; first < at + cut.end; first = ++last) {
          while (last + 1 < at + cut.end && places[last + 1] === places[first]) last++;
          onSpan(places[first]!, { start: starts[first]!, end: ends[last]! });
        }
      }
    });
    const done = Math.max(0, places.length - carry);
    letters.copyWithin(0, done, places.length);
    for (const list of Object.values(origins)) list.splice(0, done);
  }

  let count = 0;
  for (const place of strand) {
    const text = texts[place]!;
    for (let index = 0; index < text.length;) {
      const [length, meaning] = unitAt(text, index, reading);
      const room = places.length + MAX_EXPANSION * meaning.length;
      if (room > letters.length) {
        const smaller = letters;
        letters = new Uint16Array(2 * room);
        letters.set(smaller);
      }
      const end = foldInto(meaning, letters, places.length, alphabet);
      while (places.length < end) {
        places.push(place);
        starts.push(index);
        ends.push(index + length);
      }
      index += length;
      if (end >= CHUNK + carry) search();
      if (++count % CHUNK === 0) yield;
    }
  }
  search();
}

function joinedAcrossMarks(text: string, spans: readonly Span[]): Span[] {
  return joinSpans(spans, ({ start, end }) => !ANY_LETTER.test(text.slice(start, end)));
}

function* tokensIn(text: string): Steps<(Span & { letters: string })[]> {
  const tokens = [];
  for (const { 0: token, index: start } of text.matchAll(TOKEN)) {
    const letters = fold(token).sort().join();
    if (tokens.push({ start, end: start + token.length, letters }) % CHUNK === 0) yield;
  }
  return tokens;
}

/** A piece's words, where most of them and those around them stand in order, with others among them. */
function* locateChains(text: string, pieces: readonly MeteredPiece[]): Steps<Span[]> {
  const tokens = yield* tokensIn(text);
  const spans: Span[] = [];
  for (const piece of pieces) {
    const { sourceOf, offsets } = piece.suspect.corpus;
    const sought: { letters: string; isCut: boolean }[] = [];
    const end = Math.min(piece.run.to, piece.to + PIECE_WORDS);
    for (let word = Math.max(piece.run.from, piece.from - PIECE_WORDS); word < end; word++) {
      const own = piece.run.absent.has(word)
        ? ""
        : sourceOf[word]!.text.slice(offsets[word], offsets[word + 1]);
      for (const { letters } of yield* tokensIn(own))
        sought.push({ letters, isCut: isCut(piece, word) });
    }
    for (const [first, { letters }] of tokens.entries()) {
      if (letters !== sought[0]?.letters) continue;
      const cuts: Span[] = [];
      let [next, found, wasCut] = [first, 0, false];
      for (const wanted of sought) {
        const near = tokens.slice(next, next + 1 + MAX_GAP_TOKENS);
        const gap = near.findIndex((token) => token.letters === wanted.letters);
        if (gap < 0) continue;
        const token = near[gap]!;
        if (wanted.isCut)
          cuts.push({ start: wasCut ? cuts.pop()!.start : token.start, end: token.end });
        [next, found, wasCut] = [next + gap + 1, found + 1, wanted.isCut];
      }
      if (found > sought.length * 0.75) spans.push(...cuts);
    }
    yield;
  }
  return spans;
}

/** For each of the layout's strings that has any of the pieces, the spans to withhold. */
export function* spansOf(
  layout: Layout,
  pieces: readonly MeteredPiece[],
): Steps<Map<number, Span[]>> {
  const targets = pieces.map(targetOf);
  const spans = new Map<number, Span[]>();
  const note = (place: number, span: Span): void => {
    if (spans.get(place)?.push(span) === undefined) spans.set(place, [span]);
  };
  for (const reading of INNOCENT) {
    if (reading !== "" && pieces.every(({ disguise }) => disguise !== reading)) continue;
    for (const strand of layout.strands)
      yield* locate(layout.texts, strand, reading, targets, note);
  }
  const chains = pieces.filter(({ hasGaps }) => hasGaps);
  for (const [place, text] of chains.length > 0 ? layout.texts.entries() : [])
    for (const span of yield* locateChains(text, chains)) note(place, span);
  for (const [place, list] of spans)
    spans.set(place, joinedAcrossMarks(layout.texts[place]!, list));
  return spans;
}

export function replaceSpans(
  text: string,
  spans: readonly Span[],
  mark: (length: number) => string = () => WITHHELD,
): string {
  const kept = spans.map(
    ({ start, end }, index) => text.slice(spans[index - 1]?.end ?? 0, start) + mark(end - start),
  );
  return kept.join("") + text.slice(spans.at(-1)?.end ?? 0);
}
