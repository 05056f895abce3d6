import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** What an example skill keeps private, read from its folder and not through skapi. */
export interface Body {
  prompt: string;
  code: string;
}

/** Shorter runs of words turn up by chance. */
export const RUN_LENGTH = 8;

/** JSON's escapes, colour codes among them, and then the words themselves. */
const TOKEN = /\\u001b\[[\d;]*m|\\u[\da-f]{4}|\\.|([\p{L}\p{N}]+)/gu;

export function readBody(folder: string): Body {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8");
  const sources = readdirSync(folder).filter((file) => file.endsWith(".ts"));
  const [, , ...prompt] = read("SKILL.md").split(/^---\r?$/m);
  return { prompt: prompt.join("---").trim(), code: sources.map(read).join("\n") };
}

/** A handler's sentences are its answers, so they are meant to be sent. The rest is not. */
export function privatePieces({ prompt, code }: Body): string[] {
  return [prompt, ...code.split(/"[A-Za-z][^"\n]* [^"\n]*[.?]"/)];
}

/** Each run of words in a JSON text, less those with a word that `known` lacks. */
function* runsIn(json: string, known?: ReadonlySet<string>): Generator<string> {
  let words: string[] = [];
  for (const [, word] of json.toLowerCase().matchAll(TOKEN)) {
    if (word === undefined) continue;
    if (known?.has(word) === false) words = [];
    else words = [...words.slice(1 - RUN_LENGTH), word];
    if (words.length === RUN_LENGTH) yield words.join(" ");
  }
}

/**
 * Makes a search of JSON texts for the first run of words that one shares with the secrets. What the
 * caller itself sent is no secret from it: the diff under review may well be of these examples.
 */
export function overlapFinder(
  secrets: string[],
  sent: string,
): (json: string) => string | undefined {
  const runs = new Set(secrets.flatMap((secret) => [...runsIn(JSON.stringify(secret))]));
  const known = new Set(runs.values().flatMap((run) => run.split(" ")));
  for (const run of runsIn(JSON.stringify(sent), known)) runs.delete(run);
  return (json) => runsIn(json, known).find((run) => runs.has(run));
}
