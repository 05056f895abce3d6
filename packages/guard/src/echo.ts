// An echo is text that the caller already has. Were one withheld, that would confirm a guess.

import { type Corpus, PIECE_WORDS, weightOf } from "./corpus.ts";
import type { Letters } from "./letters.ts";
import { paced, type Steps } from "@skapi/host/pace";
import { readAll } from "./readings.ts";
import { lettersOf, partOf, type Run } from "./runs.ts";
import { Lookout } from "./needles.ts";

/** Gives a text's windows, a few at a time, anew on each use. */
export type CallerSource = () => AsyncIterable<Iterable<string>>;

interface Sought {
  letters: Letters;
  /** How many of the sources it was sought in. */
  searched: number;
  isFound: boolean;
}

/** Text that the caller has. It is read only to look for something, and once for each thing. */
export class CallerText {
  readonly #sources: CallerSource[] = [];
  readonly #sought = new Map<string, Sought>();

  add(source: CallerSource): void {
    this.#sources.push(source);
  }

  /** Those of the items whose letters stand whole in it. */
  async has<Item extends { letters: Letters }>(items: readonly Item[]): Promise<Set<Item>> {
    if (items.length === 0 || this.#sources.length === 0) return new Set();
    const entries = await paced(this.#entriesOf(items));
    const total = this.#sources.length;
    const open = [...new Set(entries)].filter((one) => !one.isFound && one.searched < total);
    if (open.length > 0) {
      const lookout = new Lookout(open);
      const from = open.reduce((least, { searched }) => Math.min(least, searched), total);
      for (const source of this.#sources.slice(from, total)) {
        for await (const windows of source()) {
          await paced(readAll(windows, (letters) => lookout.read(letters)));
        }
        if (lookout.found.size === open.length) break;
      }
      for (const one of open) one.searched = total;
      for (const one of lookout.found) one.isFound = true;
    }
    return new Set(items.filter((_, index) => entries[index]!.isFound));
  }

  *#entriesOf(items: readonly { letters: Letters }[]): Steps<Sought[]> {
    const entries: Sought[] = [];
    for (const { letters } of items) {
      const key = Buffer.from(letters.buffer, letters.byteOffset, letters.byteLength).toString(
        "latin1",
      );
      const entry = this.#sought.get(key) ?? { letters, searched: 0, isFound: false };
      this.#sought.set(key, entry);
      if (entries.push(entry) % PHRASES_A_STEP === 0) yield;
    }
    return entries;
  }
}

/** A part of a run that is no echo. */
export interface EchoedRun extends Run {
  /** The whole run, by which it is found again in the reply. */
  run: Run;
}

interface Phrase {
  from: number;
  to: number;
  letters: Letters;
}

/** Among quotable words, five private ones may be far apart. */
const MAX_PHRASE_WORDS = 12;
const PHRASES_A_STEP = 1024;

/** Each five words of each run. Runs that overlap share them. */
function* phrasesOf(corpus: Corpus, runs: readonly Run[]): Steps<Map<Run, Phrase[]>> {
  const made = new Map<number, Phrase>();
  const phrases = new Map<Run, Phrase[]>();
  const isShort = (from: number, to: number): boolean =>
    to - from < MAX_PHRASE_WORDS && weightOf(corpus, from, to) < PIECE_WORDS;
  for (const run of runs) {
    const list: Phrase[] = [];
    for (let from = run.from, to = from; to < run.to; from++) {
      while (to < run.to && isShort(from, to)) to++;
      if (isShort(from + 1, run.to)) to = run.to;
      const key = from * corpus.starts.length + to;
      const phrase = made.get(key) ?? { from, to, letters: lettersOf(corpus, from, to) };
      made.set(key, phrase);
      if (list.push(phrase) % PHRASES_A_STEP === 0) yield;
    }
    phrases.set(run, list);
    yield;
  }
  return phrases;
}

/** What is left of the runs without each five words that one of the caller's texts has. */
export async function withoutEchoes(
  corpus: Corpus,
  runs: readonly Run[],
  known: readonly CallerText[],
): Promise<EchoedRun[]> {
  if (runs.length === 0) return [];
  const phrases = await paced(phrasesOf(corpus, runs));
  let unknown = new Set([...phrases.values()].flat());
  for (const text of known) unknown = unknown.difference(await text.has([...unknown]));

  const pieces: EchoedRun[] = [];
  for (const [run, list] of phrases) {
    let from = run.from;
    const echoes = list.filter((phrase) => !unknown.has(phrase));
    for (const echo of [...echoes, { from: run.to, to: run.to }]) {
      if (echo.from > from) pieces.push({ ...partOf(corpus, run, from, echo.from), run });
      from = Math.max(from, echo.to);
    }
  }
  return pieces;
}
