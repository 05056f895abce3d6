import type { Cleared } from "@skapi/guard/call-guard";
import type { ChangedFile } from "@skapi/guard/files/file-text";
import type { GuardMemory } from "@skapi/guard/notes";
import { roundNumbers } from "@skapi/guard/round";
import type { JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { formatPayload } from "@skapi/protocol/wire/payload";
import { Question } from "@skapi/protocol/wire/sessions";
import type { Finished, Skill } from "@skapi/skill/skill";
import type { Binding } from "@skapi/tools/binding";

/** What may leave of a run's output and files. What it gives away enters the ledgers. */
export async function clearOutput(
  { skill, guard, config, output: schema }: Binding,
  { output: raw, isQuestion, state }: Finished,
  changes: readonly ChangedFile[],
  /** Whether the output is only skapi's word that there is none. */
  isUnanswered = false,
): Promise<Result<{ body: string; cleared: Cleared<Skill>; memory: GuardMemory | undefined }>> {
  const fail = (error: string): Result<never> => ({ ok: false, error });
  const decimals = skill.configured.round;
  const checked =
    isQuestion || isUnanswered
      ? { ok: true as const, value: raw }
      : schema.check(decimals === undefined ? raw : roundNumbers(raw, decimals));
  if (!checked.ok) return fail(`the output misses its schema: ${checked.error}`);
  const whole = formatPayload(checked.value, config.limits);
  if (!whole.ok) return fail(`the output is ${whole.error}`);

  const fits = (less: JsonObject): boolean =>
    (isQuestion ? Question.safeParse(less).success : schema.check(less).ok) &&
    formatPayload(less, config.limits).ok;
  const verdict = await guard.clear({ output: checked.value, fits, changes });
  if (!verdict.ok) return fail(`leak guard: ${verdict.error.evidence}`);
  const { output } = verdict.value;
  const body = output === checked.value ? whole : formatPayload(output, config.limits);
  if (!body.ok) return body;
  const memory = state === undefined ? undefined : await guard.memory();
  return { ok: true, value: { body: body.value, cleared: verdict.value, memory } };
}
