// The one way for a skill to have an effect, from its model or from its handler:
// decide → guard → journal → run.

import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Decision, Frame } from "./call.ts";

/**
 * Where an argument goes.
 * - `stays`: nowhere that the caller or a third party can see, or only into the result, which is
 *   guarded when it is delivered.
 * - `into files`: into the workspace, or to a program that writes there. A private passage is withheld.
 * - `out`: beyond the call, or into a name. It goes as it is, or not at all.
 */
export type Flow = "stays" | "into files" | "out";

export interface Tool<Input extends object, Made extends Decision, Output> {
  /** On the resolved arguments. It has no effect of its own. */
  decide(frame: Frame, input: Input): Made | Promise<Made>;
  /** For every argument, so that a new one cannot be forgotten. */
  flows(frame: Frame, decision: Made): { [Name in keyof Input]-?: Flow };
  /** Work in the workspace is done one thing at a time, in the order in which it was asked for. */
  isOrdered?(frame: Frame): boolean;
  run(permit: Permit<Input, Made>): Promise<Output>;
}

declare const permitted: unique symbol;

/** Only the gate makes one. Whatever has an effect takes one, and takes its arguments from it. */
export interface Permit<Input = unknown, Made extends Decision = Decision> {
  readonly [permitted]: true;
  readonly frame: Frame;
  readonly decision: Made;
  /** As the guard has passed it. */
  readonly input: Input;
  /** False if the guard has withheld a passage. */
  readonly isWhole: boolean;
}

const REFUSED =
  "It repeats the skill's private text, so it was not done. Put that in your own words.";

function asText(value: unknown): Json {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return JSON.parse(JSON.stringify(value)) as Json;
}

/**
 * A handler's code is its owner's, and what it puts in files is guarded when they leave. But once
 * it has had a model's answer, anything that it sends out may be that model's writing.
 */
function isGuarded({ actor, call }: Frame, flow: Flow): boolean {
  if (flow === "stays") return false;
  return actor === "model" || (flow === "out" && call.hasAskedModel);
}

async function guard<Input extends object>(
  frame: Frame,
  input: Input,
  flows: Record<keyof Input, Flow>,
): Promise<{ input: Input; isWhole: boolean }> {
  const { call } = frame;
  const flowOf = (name: string): Flow => flows[name as keyof Input];
  const entries = Object.entries(input)
    .filter(([name, value]) => value !== undefined && isGuarded(frame, flowOf(name)))
    .map(([name, value]): [string, Json] => [name, asText(value)]);
  if (entries.length === 0) return { input, isWhole: true };

  const given: JsonObject = Object.fromEntries(entries);
  const cleared = await call.binding.guard.checkArguments(given);
  if (!cleared.ok) return call.fail({ reason: `leak guard: ${cleared.error.evidence}` });
  const changed = Object.entries(cleared.value).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(given[name]),
  );
  if (changed.some(([name]) => flowOf(name) === "out")) throw new Error(REFUSED);
  return { input: { ...input, ...Object.fromEntries(changed) }, isWhole: changed.length === 0 };
}

export function use<Input extends object, Made extends Decision, Output>(
  tool: Tool<Input, Made, Output>,
  frame: Frame,
  input: Input,
): Promise<Output> {
  const { call } = frame;
  // At once, so that a violation stops the effects that were asked for together with it.
  const deciding = call.decide(frame, () => tool.decide(frame, input));
  deciding.catch(() => {});
  async function proceed(): Promise<Output> {
    const decision = await deciding;
    const passed = await guard(frame, input, tool.flows(frame, decision));
    call.journal(frame, decision);
    return tool.run({ frame, decision, ...passed } as Permit<Input, Made>);
  }
  return tool.isOrdered?.(frame) ? call.inOrder(proceed) : proceed();
}
