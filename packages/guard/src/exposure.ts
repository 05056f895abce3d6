import { corpusOf } from "./corpus.ts";
import type { Guarded } from "./guarded.ts";
import { allowance } from "./ledger.ts";

/** How many of a file's words are private, and how many of those one peer and all peers may get. */
export interface Exposure {
  source: string;
  privateWords: number;
  onePeer: number;
  allPeers: number;
}

export async function exposureOf(skill: Guarded): Promise<Exposure[]> {
  const { sources } = await corpusOf(skill);
  return sources
    .filter(({ words }) => words > 0)
    .map(({ name, words }) => ({
      source: name,
      privateWords: Math.floor(words),
      onePeer: allowance("peer", words),
      allPeers: allowance("all", words),
    }));
}
