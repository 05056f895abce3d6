import { prefixHashes, type PromptBlock, type ReadPrompt } from "./api.ts";

const BYTES_A_TOKEN = 4;
const IMAGE_TOKENS = 1000;
const LEAST_CACHED_TOKENS = 1024;
const CACHE_UNIT = 128;
/** How far before a mark Claude looks for an earlier request's. */
const LOOK_BACK = 20;

function tokensIn({ kind, text, signature = "" }: PromptBlock): number {
  return kind === "image" ? IMAGE_TOKENS : Math.ceil((text + signature).length / BYTES_A_TOKEN);
}

/** The tokens of the prompt before each block, and last of all of it. */
export function prefixTokens({ system, tools, blocks }: ReadPrompt): number[] {
  const sums = [Math.ceil((system + JSON.stringify(tools)).length / BYTES_A_TOKEN)];
  for (const block of blocks) sums.push((sums.at(-1) ?? 0) + tokensIn(block));
  return sums;
}

/** The least generous of what the providers describe. Nothing in it expires. */
export class PromptCache {
  readonly #kept = new Set<string>();

  /** How many of the prompt's tokens it already held. */
  pass(prompt: ReadPrompt, needsMarks: boolean): number {
    // A change of the tool choice spoils all but the system text and the tools.
    const keys = prefixHashes(prompt).map((hash, at) =>
      at === 0 ? hash : hash + prompt.toolChoice,
    );
    const marks = [prompt.hasSystemMark, ...prompt.blocks.map(({ hasCacheMark }) => hasCacheMark)];
    const isInReach = (at: number): boolean =>
      !needsMarks || marks.slice(at, at + LOOK_BACK).includes(true);
    const found = keys.findLastIndex((key, at) => this.#kept.has(key) && isInReach(at));
    for (const [at, key] of keys.entries()) if (!needsMarks || marks[at]) this.#kept.add(key);
    const tokens = prefixTokens(prompt)[found] ?? 0;
    return tokens < LEAST_CACHED_TOKENS ? 0 : tokens - (tokens % CACHE_UNIT);
  }
}
