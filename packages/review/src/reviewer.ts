import { addAbortListener } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { cut } from "@skapi/agent/conversation";
import { callAlone, type Purse, type Tokens } from "@skapi/agent/model-call";
import type { ModelUser } from "@skapi/agent/model-config";
import type { Reviewer, Submission } from "@skapi/guard/submission";
import type { Config } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { candidateFor, failedExam } from "./candidate.ts";
import { type Candidate, type ExamResult, markOf, sitExam } from "./exam.ts";
import { askForVerdict } from "./verdict.ts";

/** The call whose work is reviewed. */
export interface Reviewed {
  config: Config;
  skill: ModelUser;
  signal: AbortSignal;
  deadline: number;
  isPatient?: boolean;
  purse?: Purse | undefined;
  observer: { onTokens?(tokens: Tokens): void };
}

/** A review gives up this long before the call does, so that the work is held and not lost. */
const TIME_TO_HOLD_MS = 2 * SECOND;
const EXAM_PAUSE_MS = 10 * SECOND;
const MAX_REASON_LENGTH = 1000;

/** What the reviewer has found against the work. Throws why it gave no verdict. */
async function review(
  { observer, deadline, isPatient, purse }: Reviewed,
  candidate: Candidate,
  submission: Submission,
  signal: AbortSignal,
): Promise<string | undefined> {
  const known = markOf(candidate);
  let mark: ExamResult = known ? { ok: true, value: known } : await sitExam(candidate);
  while (mark.isOutage && isPatient) {
    await sleep(EXAM_PAUSE_MS, undefined, { signal });
    mark = await sitExam(candidate);
  }
  if (!mark.ok) throw new Error(mark.error);
  if (mark.value.mistake !== null) return failedExam(candidate, mark.value.mistake);
  const alone = callAlone(candidate.config, signal, deadline - TIME_TO_HOLD_MS, isPatient);
  const call = {
    ...alone,
    binding: { ...alone.binding, purse },
    isReview: true,
    spend: (tokens: Tokens) => observer.onTokens?.(tokens),
  };
  const given = await askForVerdict({ ...candidate, call }, submission);
  if (!given.ok) throw new Error(given.error.cause);
  const { verdict, reason } = given.value;
  if (verdict === "job") return undefined;
  return `the reviewer found a disclosure: ${cut(reason, MAX_REASON_LENGTH)}`;
}

/**
 * Undefined if the owner has turned it off. It rejects only once the call is stopped: a guard
 * submits each writing once, so after any other error that would leave unreviewed.
 */
export function reviewerOf(reviewed: Reviewed, marks: string | undefined): Reviewer | undefined {
  if (reviewed.config.guard.reviewer === "off") return undefined;
  return async (submission) => {
    const candidate = candidateFor(reviewed.config, reviewed.skill, marks)!;
    if (!candidate.ok) return `there is no reviewer. ${candidate.error}`;
    const patience = Math.max(0, Math.floor(reviewed.deadline - TIME_TO_HOLD_MS - Date.now()));
    const signal = AbortSignal.any([reviewed.signal, AbortSignal.timeout(patience)]);
    const { promise: late, reject } = Promise.withResolvers<never>();
    using _ = addAbortListener(signal, reject);
    try {
      return await Promise.race([review(reviewed, candidate.value, submission, signal), late]);
    } catch (error) {
      reviewed.signal.throwIfAborted();
      const why = signal.aborted ? " by the call's deadline" : `: ${messageOf(error)}`;
      return `the reviewer ${candidate.value.endpoint.name} gave no verdict${why}`;
    }
  };
}
