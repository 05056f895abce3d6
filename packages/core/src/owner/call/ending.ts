// From what a skill returned to what its caller may be sent.

import type { Cleared } from "@skapi/guard/call-guard";
import type { ChangedFile } from "@skapi/guard/files/file-text";
import { roundNumbers } from "@skapi/guard/round";
import { isDiskFull } from "@skapi/host/files";
import { messageOf, type PeerErrorCode } from "@skapi/protocol/errors";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import type { Extras } from "@skapi/protocol/wire/envelope";
import { formatPayload } from "@skapi/protocol/wire/payload";
import { Question } from "@skapi/protocol/wire/sessions";
import type { Binding } from "@skapi/tools/binding";
import type { Finished } from "@skapi/skill/skill";
import type { Hosted } from "../files/hosting.ts";
import type { Sendable, SendableBody } from "../requests/sendable.ts";

export interface Ending {
  outcome: Sendable;
  reason?: string;
  guardMs?: number;
  /** Of a result: what the caller is sent, for its session to keep. */
  finished?: Finished;
}

/** The one way for a skill's output to become sendable. What it gives away enters the ledgers. */
async function clearOutput(
  { skill, guard, config }: Binding,
  { output, isQuestion }: Pick<Finished, "output" | "isQuestion">,
  changes: readonly ChangedFile[],
): Promise<Result<{ body: SendableBody<"guard">; cleared: Cleared }>> {
  const whole = formatPayload(output, config.limits);
  if (!whole.ok) return { ok: false, error: `the output is ${whole.error}` };

  const fits = (less: JsonObject): boolean =>
    (isQuestion ? Question.safeParse(less).success : skill.output.check(less).ok) &&
    formatPayload(less, config.limits).ok;
  const cleared = await guard.clear({ output, fits, changes });
  if (!cleared.ok) return { ok: false, error: `leak guard: ${cleared.error.evidence}` };
  const body =
    cleared.value.output === output ? whole : formatPayload(cleared.value.output, config.limits);
  if (!body.ok) return body;
  return { ok: true, value: { body: body.value as SendableBody<"guard">, cleared: cleared.value } };
}

/** What may leave of a skill's output. */
export async function outputEnding(
  binding: Binding,
  finished: Finished,
  hosted: Hosted | undefined,
): Promise<Ending> {
  const { skill, guard } = binding;
  const { output: raw, isQuestion, isCutOff } = finished;
  const decimals = skill.configured.round;
  const output = isQuestion
    ? { ok: true as const, value: raw }
    : skill.output.check(decimals === undefined ? raw : roundNumbers(raw, decimals));
  if (!output.ok) return failed(`the output misses its schema: ${output.error}`);

  const found = await hosted?.findChanges();
  const began = performance.now();
  const leaving = await clearOutput(
    binding,
    { output: output.value, isQuestion },
    found?.files ?? [],
  );
  const guardMs = Number((performance.now() - began).toFixed(2));
  if (!leaving.ok) return { ...failed(leaving.error), guardMs };
  const { body, cleared } = leaving.value;
  const changes = await found?.publish(cleared);
  const notes = [...(cleared.withheld ? ["withheld"] : []), ...(isCutOff ? ["cut_off"] : [])];
  const extras: Extras = {
    ...(changes && { changes }),
    ...(notes.length > 0 && { notes }),
    ...(isQuestion && { question: true }),
  };
  return {
    outcome: { type: "result", body, extras: Object.keys(extras).length > 0 ? extras : undefined },
    finished: { ...finished, output: cleared.output },
    ...(guard.remarks !== undefined && { reason: guard.remarks }),
    guardMs,
  };
}

export function failedChanges(error: unknown): Ending {
  const code = isDiskFull(error) ? "NO_ROOM" : "SKILL_FAILED";
  return { outcome: { type: "error", code }, reason: messageOf(error) };
}

export function failed(reason: string, code: PeerErrorCode = "SKILL_FAILED"): Ending {
  return { outcome: { type: "error", code }, reason };
}
