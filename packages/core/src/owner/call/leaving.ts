// What a run has to give its caller, once the guard has passed it.

import { isDiskFull } from "@skapi/host/files";
import { WITHHELD } from "@skapi/guard/withhold";
import { messageOf, type PeerErrorCode } from "@skapi/protocol/errors";
import { firstFew } from "@skapi/protocol/first-few";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { DECLINE_REASONS, NOT_ANSWERED } from "@skapi/protocol/unanswered";
import type { DeclineReason } from "@skapi/protocol/wire/charges";
import type { Listed } from "@skapi/protocol/wire/files";
import { isOneText } from "@skapi/protocol/wire/sessions";
import { clearOutput } from "@skapi/runner/output";
import type { Finished } from "@skapi/skill/skill";
import type { Binding } from "@skapi/tools/binding";
import { addsTo } from "@skapi/workspace/carry-over";
import type { Work } from "../jobs/held-results.ts";
import type { Refusal } from "../requests/replies.ts";
import type { SendableBody } from "../requests/sendable.ts";
import type { Admission } from "./admit.ts";
import { type HoldParts, holdResult } from "./hold.ts";
import type { CallJournal } from "./journal.ts";
import type { Staged } from "./stage.ts";
import { turnOf } from "./turn.ts";

export interface CallFailure {
  code: PeerErrorCode;
  /** For the owner's log alone. */
  reason?: string | undefined;
  /** With `HELD`. */
  pause?: string;
  /** Its job can go on from its last step, if it has one. */
  mayPass?: boolean | undefined;
}

/** How a run has ended, unless it has failed. */
export type RunEnding =
  | ({ status: "done" } & Finished)
  /** With no answer. `otherwise` is its end if it has changed no file either. */
  | { status: "cut"; otherwise: CallFailure }
  | { status: "declined"; reason: DeclineReason; details: string };

/** What the guard has passed, or the owner has released. Its files are where the caller can fetch them. */
export interface Leaving {
  body: SendableBody<"guard" | "release" | "shape">;
  work: Work;
  changes: Listed | undefined;
  /** For the owner's log. */
  remark?: string | undefined;
  guardMs?: number;
}

/** skapi's word that there is no answer, where the skill's output has a place for one. */
function standIn({ output }: Binding, sentence: string): Finished {
  const said: JsonObject = isOneText(output.json, "result") ? { result: sentence } : {};
  return { output: said, isQuestion: false, isCutOff: false, state: undefined };
}

function isBlank(value: Json): boolean {
  if (typeof value === "string") return !/[\p{L}\p{N}]/u.test(value.replaceAll(WITHHELD, ""));
  return typeof value === "object" && Object.values(value ?? {}).every(isBlank);
}

/** Nothing that its model wrote leaves, so the guard has nothing to judge. */
function declined(
  admission: Admission,
  { binding }: Staged,
  { reason, details }: { reason: DeclineReason; details: string },
): Leaving {
  const finished = standIn(binding, DECLINE_REASONS[reason]);
  const work = {
    isQuestion: false,
    isResumable: false,
    isWork: false,
    isUnanswered: true,
    notes: ["declined", reason],
    turn: turnOf(admission, binding, finished, false),
  };
  const body = JSON.stringify(finished.output) as SendableBody<"shape">;
  return { body, work, changes: undefined, remark: `declined (${reason}): ${details}` };
}

/** The one way for a skill's output to become sendable at once. One that is held does not. */
export async function clear(
  parts: HoldParts,
  admission: Admission,
  ran: Staged & { journal: CallJournal | undefined },
  ending: RunEnding,
): Promise<Result<Leaving, CallFailure>> {
  const { binding, hosted, journal } = ran;
  const { peer, head, job } = admission.admitted;
  // A caller from before these notes would take an empty output for the answer.
  const canTell = head.header.collects === true || isOneText(binding.output.json, "result");
  if (ending.status === "declined") {
    const value = declined(admission, ran, ending);
    return canTell
      ? { ok: true, value }
      : { ok: false, error: { code: "SKILL_FAILED", reason: value.remark } };
  }
  using files = await hosted?.storeChanges();
  // What a session carries over is this job's own work only if the job has asked a question.
  const hasChanges =
    files !== undefined && addsTo(job.questions > 0 ? undefined : hosted?.carried, files.changes);
  const isUnanswered = ending.status === "cut";
  if (isUnanswered && !(hasChanges && canTell)) return { ok: false, error: ending.otherwise };
  const raw = isUnanswered ? { ...standIn(binding, NOT_ANSWERED), isCutOff: true } : ending;

  const began = performance.now();
  const leaving = await clearOutput(binding, raw, files?.files ?? [], isUnanswered);
  if (!leaving.ok) return { ok: false, error: { code: "SKILL_FAILED", reason: leaving.error } };
  const guardMs = Number((performance.now() - began).toFixed(2));
  const { cleared, body, memory } = leaving.value;
  const { isQuestion, isCutOff } = raw;
  const leftOut = hosted?.leftOut() ?? [];
  const work = {
    isQuestion,
    isResumable: isCutOff && !isQuestion && journal?.canResume === true,
    isWork: !isQuestion && (hasChanges || !(cleared.withheld && isBlank(cleared.output))),
    isUnanswered,
    notes: [
      ...(cleared.withheld ? ["withheld"] : []),
      ...(isCutOff ? ["cut_off"] : []),
      ...(leftOut.length > 0 && !isQuestion ? ["left_out"] : []),
    ],
    turn: turnOf(
      admission,
      binding,
      { ...raw, output: cleared.output, memory },
      hosted !== undefined,
    ),
  };
  if (cleared.hold !== undefined) {
    const held = await holdResult(parts, admission, cleared.hold, { work, body, files });
    if (!held.ok) return held;
    return { ok: false, error: { code: "HELD", reason: cleared.hold.reason, pause: held.value } };
  }
  if (work.turn) work.turn.tmp = journal?.tmp;
  const changes = await files?.publish(peer.id, head.sender);
  const remark = [
    isUnanswered && ending.otherwise.reason,
    leftOut.length > 0 && `Left out of the result: ${firstFew(leftOut)}.`,
    binding.guard.remarks,
  ].filter(Boolean);
  const value = { work, changes, guardMs, remark: remark.join(" ") || undefined };
  return { ok: true, value: { ...value, body: body as SendableBody<"guard"> } };
}

export function failedFiles(error: unknown): Result<never, Refusal & CallFailure> {
  const code = isDiskFull(error) ? "NO_ROOM" : "SKILL_FAILED";
  return { ok: false, error: { code, reason: messageOf(error), mayPass: code === "NO_ROOM" } };
}
