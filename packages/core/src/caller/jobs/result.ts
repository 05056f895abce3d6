import type { Limits } from "@skapi/host/home/config-schema";
import { Remarks } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { runsOutSoon } from "@skapi/protocol/ending";
import type { JsonObject } from "@skapi/protocol/json";
import type { Extras } from "@skapi/protocol/wire/envelope";
import { questionText } from "@skapi/protocol/question-text";
import { isOneText, Question } from "@skapi/protocol/wire/sessions";
import { badReply } from "../exchanges/exchanges.ts";
import type { JobPlan } from "./job-store.ts";
import { readOutput } from "./payloads.ts";

const KNOWN_NOTES = Remarks.shape.notes.unwrap().element.options;

/** A result's output, as a value and as text, and what else it says but for its session. */
export function readResult(
  result: { body: string; bytes: number; extras?: Extras | undefined },
  { contract, session }: JobPlan,
  peer: PeerName,
  limits: Limits,
): { output: JsonObject; text: string; remarks: Remarks } {
  const { notes: said, question: isQuestion, until = null, callsLeft = null } = result.extras ?? {};
  const notes = KNOWN_NOTES.filter((note) => said?.includes(note));
  const remarks = {
    ...(notes.length > 0 && { notes }),
    ...((until !== null || runsOutSoon(callsLeft)) && { ending: { until, callsLeft } }),
  };
  if (!isQuestion || session === undefined)
    return { ...readOutput(result, contract, peer, limits), remarks };

  const asked = Question.safeParse(readOutput(result, undefined, peer, limits).output).data;
  if (asked === undefined) throw badReply(peer, "a question that is unreadable");
  // A program that knows nothing of questions still gets an answer in words.
  const inWords = contract !== undefined && isOneText(contract.outputSchema, "result");
  const output = inWords ? { result: questionText(asked) } : {};
  return { output, text: JSON.stringify(output), remarks: { ...remarks, ...asked } };
}
