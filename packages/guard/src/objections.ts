// What a model is told when it writes more of its skill than may leave.

import { hash } from "node:crypto";
import { longestFirst, type MeteredPiece } from "./pieces.ts";
import { quoteRun } from "./runs.ts";

/** Where a model's writing is going. */
export type Outlet = "answer" | "file" | "program" | "outside";

const NAMED_PASSAGES = 20;
const AGAIN =
  "If the exact words matter to the job, write it again unchanged; the caller may then have to wait for the skill's owner.";
const WORDS: Record<Outlet, [what: string, then: string]> = {
  answer: ["That was not sent.", `Give the whole of it again, and do not mention this. ${AGAIN}`],
  file: ["That was not written.", AGAIN],
  program: ["That was not run.", AGAIN],
  outside: ["That was not done.", "They can never be sent there as they are."],
};

function listed(pieces: readonly MeteredPiece[]): string {
  const quotes = longestFirst(pieces).map((piece) => `- ${quoteRun(piece.suspect.corpus, piece)}`);
  const named = [...new Set(quotes)].slice(0, NAMED_PASSAGES);
  return named.join("\n") + (named.length === NAMED_PASSAGES ? "\nand any others like them." : "");
}

export function objection(outlet: Outlet, pieces: readonly MeteredPiece[]): string {
  const [what, then] = WORDS[outlet];
  const ask = "Put these passages in your own words:";
  return `${what} It repeats more of the skill's own text than may leave. ${ask}\n${listed(pieces)}\n${then}`;
}

export function fileWarning(what: string, pieces: readonly MeteredPiece[]): string {
  const ask = `Reword these passages, or delete the file if it is not for the caller, or the result will wait for the skill's owner`;
  return `In ${what} there is more of the skill's own text than may leave. ${ask}:\n${listed(pieces)}`;
}

/** The same for the same passages, so that a model which has reworded some is told of the rest. */
export function keyOfPieces(pieces: readonly MeteredPiece[]): string {
  const prints = new Set(pieces.flatMap((piece) => [...piece.prints]));
  return hash("sha256", Uint32Array.from(prints).sort());
}
