import type { Limits } from "@skapi/host/home/config-schema";
import { type Job, Remarks } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { runsOutSoon } from "@skapi/protocol/ending";
import { callError, peerError, SkapiError } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import { formatMoney } from "@skapi/protocol/money";
import { shellWord } from "@skapi/protocol/shell";
import { DECLINE_REASONS, NOT_ANSWERED } from "@skapi/protocol/unanswered";
import { DeclineReason } from "@skapi/protocol/wire/charges";
import type { Extras, WireOutcome } from "@skapi/protocol/wire/envelope";
import { questionText } from "@skapi/protocol/question-text";
import { isOneText, Question } from "@skapi/protocol/wire/sessions";
import type { Tables } from "../../shared/store/store.ts";
import { paidFor } from "../spending/spending.ts";
import type { Cards } from "../cards/cards.ts";
import { unknownSkill } from "../cards/own-facts.ts";
import type { OwnSessions } from "../sessions/own.ts";
import { badReply } from "../exchanges/exchanges.ts";
import type { JobPlan, JobRecord } from "./job-store.ts";
import { leftRunning } from "./keyed-call.ts";
import { readOutput } from "./payloads.ts";

const SAID_OF_UNPAID = / Nothing was charged\.|, and you pay only if you get it/;
const KNOWN_NOTES = Remarks.shape.notes.unwrap().element.options;

/** For a result with no answer. A program that reads only the output still learns why, if it has a place for words. */
function standIn(contract: JobPlan["contract"], words: string): JsonObject {
  return contract && isOneText(contract.outputSchema, "result") ? { result: words } : {};
}

/** A result's output, as a value and as text, and what else it says but for its session. */
export function readResult(
  result: { body: string; bytes: number; extras?: Extras | undefined },
  { contract, session, jobKey }: JobPlan,
  peer: PeerName,
  limits: Limits,
): { output: JsonObject; text: string; remarks: Remarks } {
  const {
    notes: said,
    question: isQuestion,
    resumable,
    unanswered,
    paidAs,
    until = null,
    callsLeft = null,
  } = result.extras ?? {};
  const notes = KNOWN_NOTES.filter((note) => said?.includes(note));
  const declined = DeclineReason.options.find((reason) => said?.includes(reason));
  // A job may go on past the last call that a grant counts.
  const isOver = !isQuestion && !resumable;
  const remarks: Remarks = {
    ...(notes.length > 0 && { notes }),
    ...(declined && { declined }),
    ...(unanswered && { unanswered }),
    ...(resumable && { resumable }),
    ...(jobKey && paidAs && { paidAs }),
    ...(isOver && (until !== null || runsOutSoon(callsLeft)) && { ending: { until, callsLeft } }),
  };
  if (unanswered) {
    const output = standIn(contract, declined ? DECLINE_REASONS[declined] : NOT_ANSWERED);
    return { output, text: JSON.stringify(output), remarks };
  }
  if (!isQuestion || session === undefined)
    return { ...readOutput(result, contract, peer, limits), remarks };

  const asked = Question.safeParse(readOutput(result, undefined, peer, limits).output).data;
  if (asked === undefined) throw badReply(peer, "a question that is unreadable");
  const output = standIn(contract, questionText(asked));
  return { output, text: JSON.stringify(output), remarks: { ...remarks, ...asked } };
}

export function unknownOutcome(
  peer: PeerName,
  { plan, accepted_at }: JobRecord,
  delayedBy: Job["delayedBy"],
): SkapiError {
  if (plan.jobKey && accepted_at !== null) return leftRunning("DEADLINE_EXCEEDED", peer);
  const { code, message } = peerError("OUTCOME_UNKNOWN", shellWord(peer.name));
  return new SkapiError(code, delayedBy ? `${message} (Its last word was ${delayedBy}.)` : message);
}

export function silentOwner(peer: PeerName, job: string): SkapiError {
  const message = `${peer.name} took the call, and has since gone silent. It may be offline, or this machine may be.\nThe job stays open, and skapi keeps asking. Wait for it with: skapi jobs wait ${job}`;
  return new SkapiError("NO_ANSWER", message, { job });
}

/** For a job that has failed, or is held, after a command brought changes. */
export function withWorkSoFar(store: Tables, record: JobRecord, message: string): string {
  const paid = paidFor(store, { ...record, id: record.plan.chargedAs ?? record.id });
  const words = paid ? message.replace(SAID_OF_UNPAID, "") : message;
  const price = paid ? `, and the job was charged ${formatMoney(paid)} for them` : "";
  return `${words}\nThe changes that came with its last command are yours${price}. Apply them with: skapi jobs apply ${record.id}`;
}

/** Enters what an owner's error says about its card or the session, and puts it in words. */
export function noteFailure(
  parts: {
    cards: Pick<Cards, "cached" | "dropSkill" | "countCall">;
    ownSessions: Pick<OwnSessions, "markEnded">;
  },
  { id, skill, plan }: JobRecord,
  peer: PeerName,
  { code, note }: Exclude<WireOutcome, { type: "result" }>,
): SkapiError {
  const { cards, ownSessions } = parts;
  if (code === "SKILL_FAILED" && !plan.follows) cards.countCall(peer.id, skill, undefined);
  const { id: session } = plan.session?.request ?? {};
  if (code === "NO_SESSION" && session) ownSessions.markEnded(peer.id, session);
  if (code !== "UNKNOWN_SKILL") return callError(code, shellWord(peer.name), id);
  cards.dropSkill(peer.id, skill);
  return unknownSkill(cards.cached(peer.id), peer, skill, note);
}
