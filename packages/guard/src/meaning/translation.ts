// A translation shares no letters with the skill, but sentence after sentence means the same.

import type { EmbeddingsConfig, GuardConfig } from "@skapi/host/home/config-schema";
import type { Guarded } from "../guarded.ts";
import { paced, type Steps } from "@skapi/host/pace";
import type { Passage } from "../runs.ts";
import { cosine, embed, type Vector } from "./embedder.ts";
import { privateSentences } from "./sentences.ts";
import { SnapshotCache } from "../snapshot-cache.ts";

export type MeaningSettings = GuardConfig & { embeddings: EmbeddingsConfig };

interface Index {
  passages: Passage[];
  vectors: Vector[];
}

/** A sentence that is leaving, and the private one that it is nearest to. */
export interface Match {
  sentence: string;
  vector: Vector;
  passage: Passage;
  similarity: number;
}

/** Leaves out the matches that the caller's own text accounts for. */
export type WithoutEchoes = (matches: Match[]) => Promise<Match[]>;

const QUOTED_MATCHES = 2;

const indexes = new SnapshotCache<{ embedder: EmbeddingsConfig; index: Promise<Index> }>();

/** Made on a skill's first reply, and kept in memory as long as that snapshot of it. */
function indexOf(skill: Guarded, embedder: EmbeddingsConfig): Promise<Index> {
  const known = indexes.get(skill);
  if (known?.embedder === embedder) return known.index;
  const index = paced(privateSentences(skill)).then(async (passages) => {
    const texts = passages.map(({ text }) => text);
    return { passages, vectors: await embed(embedder, texts) };
  });
  indexes.set(skill, { embedder, index });
  index.catch(() => indexes.delete(skill));
  return index;
}

/** For each of `vectors`, which of `among` is nearest, and how near. */
export function* nearest(
  vectors: readonly Vector[],
  among: readonly Vector[],
): Steps<{ place: number; similarity: number }[]> {
  const found = [];
  for (const vector of vectors) {
    const best = { place: -1, similarity: -1 };
    for (const [place, other] of among.entries()) {
      const similarity = cosine(vector, other);
      if (similarity > best.similarity) Object.assign(best, { place, similarity });
    }
    found.push(best);
    yield;
  }
  return found;
}

/** Each sentence's nearest in the skill, however far. */
export async function matchSentences(
  skill: Guarded,
  embedder: EmbeddingsConfig,
  sentences: readonly string[],
  vectors: readonly Vector[],
): Promise<Match[]> {
  const index = await indexOf(skill, embedder);
  if (index.passages.length === 0) return [];
  return (await paced(nearest(vectors, index.vectors))).map(({ place, similarity }, at) => ({
    sentence: sentences[at]!,
    vector: vectors[at]!,
    passage: index.passages[place]!,
    similarity,
  }));
}

function distinct(matches: readonly Match[]): Match[] {
  return [...new Map(matches.map((match) => [match.passage, match])).values()];
}

/** The evidence, if the sentences say again too much of one of the skills. Throws if it cannot tell. */
export async function findTranslation(
  skills: Iterable<Guarded>,
  sentences: readonly string[],
  settings: MeaningSettings,
  withoutEchoes: WithoutEchoes,
): Promise<string | undefined> {
  const { embeddings, similarity: least, matches: tooMany } = settings;
  if (sentences.length < tooMany) return undefined;
  const vectors = await embed(embeddings, sentences);
  for (const skill of skills) {
    const all = await matchSentences(skill, embeddings, sentences, vectors);
    const close = all.filter(({ similarity }) => similarity >= least);
    if (distinct(close).length < tooMany) continue;
    const matches = distinct(await withoutEchoes(close));
    if (matches.length < tooMany) continue;
    const examples = matches
      .toSorted((a, b) => b.similarity - a.similarity)
      .slice(0, QUOTED_MATCHES)
      .map(({ sentence, passage }) => `"${sentence}" for "${passage.text}" in ${passage.source}`);
    return `${matches.length} private sentences in other words, such as ${examples.join(" and ")}`;
  }
  return undefined;
}
