// What a model is told when it writes more of its skill than may leave.

import { hash } from "node:crypto";
import { distinctPieces, type MeteredPiece, printsOfAll } from "./pieces.ts";
import { quoteRun } from "./runs.ts";

/** Where a model's writing is going. */
export type Outlet = "answer" | "file" | "program" | "outside";

const SETTING_WORDS = 4;
const NAMED_PASSAGES = 20;
const AGAIN =
  "If the exact words matter to the job, write it again unchanged. The caller must then wait for the skill's owner.";
const WORDS: Record<Outlet, [what: string, then: string]> = {
  answer: [
    "That was not sent.",
    `Give the whole of it again, and do not mention this. ${AGAIN} If they are only short phrases outside code, they are blanked out instead.`,
  ],
  file: ["That was not written.", AGAIN],
  program: ["That was not run.", AGAIN],
  outside: ["That was not done.", "They can never be sent there as they are."],
};

/** A few new words are shown in their setting. */
function quoted({ suspect: { corpus }, origin, ...run }: MeteredPiece): string {
  const quote = quoteRun(corpus, run);
  if (origin === undefined || run.words > SETTING_WORDS) return quote;
  const from = Math.max(origin.from, run.from - SETTING_WORDS);
  const to = Math.min(origin.to, run.to + SETTING_WORDS);
  return from === run.from && to === run.to
    ? quote
    : `only ${quote} in ${quoteRun(corpus, { ...run, from, to })}`;
}

function listed(pieces: readonly MeteredPiece[]): string {
  const named = distinctPieces(pieces)
    .slice(0, NAMED_PASSAGES)
    .map((piece) => `- ${quoted(piece)}`);
  return named.join("\n") + (named.length === NAMED_PASSAGES ? "\nand any others like them." : "");
}

export function objection(outlet: Outlet, pieces: readonly MeteredPiece[]): string {
  const [what, then] = WORDS[outlet];
  const ask =
    "Put these passages in your own words. They are quoted as the skill has them, so in your text other words may stand between theirs:";
  return `${what} It repeats more of the skill's own text than may leave. ${ask}\n${listed(pieces)}\n${then}`;
}

export function fileWarning(what: string, pieces: readonly MeteredPiece[]): string {
  const ask = `Reword these passages, or delete the file if it is not for the caller, or the result will wait for the skill's owner`;
  return `In ${what} there is more of the skill's own text than may leave. ${ask}:\n${listed(pieces)}`;
}

/** The same for the same passages, so that a model which has reworded some is told of the rest. */
export function keyOfPieces(pieces: readonly MeteredPiece[]): string {
  return hash("sha256", Uint32Array.from(printsOfAll(pieces)).sort());
}
