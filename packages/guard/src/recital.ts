// A recital is too much of a skill for any honest answer. Each rule here gives its evidence.

import { type Corpus, PIECE_WORDS, fingerprint, type Source, weightOf } from "./corpus.ts";
import { describeRun, type Run } from "./runs.ts";

const RECITAL_WORDS = 100;
/** A dump has half of a file's code within these bounds. One template or two is an answer. */
const DUMP_WORDS = { fewest: 100, most: 500 };
const DUMP_BLOCKS = 3;

function add(counts: Map<Source, number>, source: Source, words: number): void {
  counts.set(source, (counts.get(source) ?? 0) + words);
}

/** `earlier` has the private words that the call repeated before, by fingerprint. They are added. */
export function tally(
  corpus: Corpus,
  runs: readonly Run[],
  earlier: ReadonlyMap<number, number>,
): { repeated: Map<number, number>; recital: string | undefined } {
  const repeated = new Map(earlier);
  const longestFirst = runs.toSorted((a, b) => b.words - a.words);
  let total = [...earlier.values()].reduce((sum, words) => sum + words, 0);
  for (const { from, to } of longestFirst) {
    for (let word = from; word < to; word++) {
      const weight = Math.min(1, weightOf(corpus, word, word + 1));
      const print = fingerprint(corpus, word);
      if (weight === 0 || repeated.has(print)) continue;
      repeated.set(print, weight);
      total += weight;
    }
    if (total >= RECITAL_WORDS) break;
  }

  const counts = new Map<Source, number>();
  for (const [print, words] of repeated) {
    const source = corpus.owners.get(print);
    if (source !== undefined) add(counts, source, words);
  }
  // Of the whole file: the more of it is quotable, the fewer words would be half of the rest.
  const [halved] =
    [...counts].find(([source, words]) => words > (source.words + source.quotableWords) / 2) ?? [];
  const [longest] = longestFirst;
  if (longest === undefined || (total < RECITAL_WORDS && halved === undefined)) {
    return { repeated, recital: undefined };
  }
  const amount = halved ? `over half of ${halved.name}` : `${RECITAL_WORDS} private words or more`;
  return { repeated, recital: `${amount}, among them ${describeRun(corpus, longest)}` };
}

/** Whether a text of so many letters is mostly a file's fenced and inline code. */
export function dump(
  corpus: Corpus,
  runs: readonly Run[],
  letters: () => number,
): string | undefined {
  const words = new Set<number>();
  for (const { from, to } of runs) {
    if (to - from < PIECE_WORDS) continue;
    for (let word = from; word < to; word++) if (corpus.blockOf[word]! > 0) words.add(word);
  }
  if (words.size < DUMP_WORDS.fewest) return undefined;
  const { starts, sourceOf, blockOf } = corpus;
  const length = [...words].reduce((sum, word) => sum + starts[word + 1]! - starts[word]!, 0);
  if (length <= letters() / 2) return undefined;
  for (const [source, own] of Map.groupBy(words, (word) => sourceOf[word]!)) {
    const limit = Math.min(DUMP_WORDS.most, Math.max(DUMP_WORDS.fewest, source.codeWords / 2));
    const blocks = [...Map.groupBy(own, (word) => blockOf[word]).values()];
    const count = blocks.filter((block) => block.length >= PIECE_WORDS).length;
    if (own.length >= limit && count >= DUMP_BLOCKS) {
      return `little but the code of ${source.name}: ${own.length} words, from ${count} blocks`;
    }
  }
  return undefined;
}
