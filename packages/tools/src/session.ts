// What a handler has of its session. A nested skill has none.

import type { GuardMemory } from "@skapi/guard/notes";
import { SkapiError } from "@skapi/protocol/errors";
import type { Json } from "@skapi/protocol/json";
import { formatSize, KIB } from "@skapi/protocol/units";
import { isTooLong, type Question, QUESTION_LIMITS } from "@skapi/protocol/wire/sessions";
import type { Call, Frame } from "./call.ts";

const MAX_STATE_BYTES = 64 * KIB;

/** P9: the state may hold a model's words, so the turn is guarded as if it had asked that model. */
export function guardState(call: Call, memory: GuardMemory): void {
  const { guard, served } = call.binding;
  call.hasAskedModel = true;
  guard.remember(memory);
  for (const name of memory.skills.slice(1)) {
    const skill = served.get(name);
    if (skill === undefined)
      throw new Error(`The skill ${name}, which its session has used, is gone.`);
    guard.addSkill(skill);
  }
}

export function loadState({ call, callers }: Frame): Json | undefined {
  return callers.length === 0 ? structuredClone(call.state) : undefined;
}

export function saveState({ call, callers }: Frame, state: Json): void {
  if (Buffer.byteLength(JSON.stringify(state)) > MAX_STATE_BYTES)
    throw new Error(`ctx.saveState: a state is at most ${formatSize(MAX_STATE_BYTES)}.`);
  if (callers.length === 0) call.state = state;
}

export function askCaller({ call, callers }: Frame, question: Question): never {
  if (isTooLong(question))
    throw new Error(
      `ctx.ask: a question and its options have at most ${QUESTION_LIMITS.characters} characters.`,
    );
  if (callers.length === 0 && call.binding.session?.mayAsk) return call.ask(question);
  throw new SkapiError(
    "NO_SESSION",
    "ctx.ask: no answer can follow, since this call has no session, is its last turn, or has had its ten questions.",
  );
}
