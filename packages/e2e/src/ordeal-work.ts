// The work of the ordeal's job. A step that is lost or done twice shows in its files.

import { prose, secretWords, seeded } from "@skapi/testkit/prose";
import type { ToolCall } from "@skapi/testkit/stub-model";
import { bash, edit, read, write } from "./play.ts";
import type { Files } from "./trees.ts";

/** Any so many steps in a row have one POST. */
export const POST_EVERY = 6;
const SPARE_FILES = 20;

export const PROJECT: Files = {
  "counter.txt": "0\n",
  "edited.txt": "revision 0.\n",
  "moving-0.txt": "It moves.\n",
  "long.txt": prose(secretWords(500, 7)),
  ...Object.fromEntries(
    Array.from({ length: SPARE_FILES }, (_, at) => [`spare/${at}.txt`, `Spare ${at}.\n`]),
  ),
};

/** The tool calls of each step. Of every six steps, two are in the shell and one is a POST. */
export function workFor(steps: number, site: string): ToolCall[][] {
  const next = seeded(7919);
  const spare = Object.keys(PROJECT).filter((path) => path.startsWith("spare/"));
  let [moves, edits] = [0, 0];
  const pick = (kinds: (() => ToolCall)[]): ToolCall => kinds[next(kinds.length)]!();

  return Array.from({ length: steps }, (_, at) => {
    const [name, words] = [`made/${at}.txt`, prose(secretWords(60, 1000 + at))];
    // The pause leaves a command half done for long enough to be hit.
    const shell = (command: string): ToolCall =>
      bash(`echo ${at} >> log.txt; sleep 0.03; ${command}; wc -l log.txt`);
    const inShell = [
      () => shell("echo $(($(<counter.txt) + 1)) > counter.txt; cat counter.txt"),
      () => shell(`mv moving-${moves}.txt moving-${++moves}.txt`),
      () => shell(`rm -v ${spare.splice(next(spare.length || 1), 1)[0] ?? "log.txt"}`),
      () => shell("cksum log.txt edited.txt >> sums.txt; tail -n 4 sums.txt"),
    ];
    const withTools = [
      () => edit("edited.txt", `revision ${edits}.`, `${at}\nrevision ${++edits}.`),
      () => edit("edited.txt", "revision", `again at ${at}\nrevision`),
      () => (spare.push(name), write(name, words)),
      () => read("long.txt"),
    ];
    const turn = (at + 1) % POST_EVERY;
    if (turn > 0) return [pick(turn % 2 === 0 ? inShell : withTools)];
    const url = `${site}/step-${at + 1}`;
    const post = { name: "fetch", input: { url, method: "POST", body: words } };
    return next(2) === 0 ? [post] : [pick(withTools), post];
  });
}
