import { chargeSentences, noteSentences } from "@skapi/client/words/remarks";
import type { Job, Outcome } from "@skapi/protocol/control/calls";
import { resumeSentence } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { questionText } from "@skapi/protocol/question-text";
import { type Line, oneLine, styled } from "../terminal.ts";
import { outputLines } from "./value.ts";

export function answerLines({ output, question, options, unanswered }: Outcome): Line[] {
  if (unanswered) return [];
  return question === undefined ? outputLines(output) : [questionText({ question, options })];
}

export function noteLines(outcome: Outcome): Line[] {
  return [
    ...noteSentences(outcome).map((sentence) => styled("yellow", sentence)),
    ...chargeSentences(outcome),
    ...(outcome.commands
      ? [`See what its commands printed with: skapi jobs log ${outcome.job}`]
      : []),
  ];
}

/** A script's log is spared the hint, unless an answer is needed. */
export function followUpLines(
  { peer, skill }: Job,
  { job, session, question, resumable }: Outcome,
): Line[] {
  if (resumable) return [resumeSentence(job)];
  if (session === undefined) return [];
  const flag = `--session ${session}`;
  const words = [shellWord(peer.name), shellWord(skill), 'request="…"'];
  // A peer's name for a skill must not become an option when the line is pasted.
  const line = oneLine(
    (skill.startsWith("-") ? [flag, "--", ...words] : [...words, flag]).join(" "),
  );
  if (question !== undefined) return [`Answer with: skapi call ${line}`];
  return process.stderr.isTTY ? [styled("dim", "To follow up, call again with --continue.")] : [];
}
