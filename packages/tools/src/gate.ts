// The one way for a skill to have an effect, from its model or from its handler:
// decide → guard → journal → run.

import { hash } from "node:crypto";
import type { Outlet } from "@skapi/guard/objections";
import { type Json, type JsonObject, sortKeys } from "@skapi/protocol/json";
import type { Decision, Frame } from "./call.ts";

/**
 * Where an argument goes.
 * - `stays`: nowhere that the caller or a third party can see.
 * - `model`: to another model of the job, as its prompt.
 * - `answer`: to the caller, in place of a result.
 * - `file`: into the workspace, as a file's name or content.
 * - `program`: to a program in the jail, which may write it there.
 * - `outside`: beyond the call, from where nothing can be taken back.
 */
export type Flow = "stays" | "model" | Outlet;

export interface Tool<Input extends object, Made extends Decision, Output> {
  /** On the resolved arguments. It has no effect of its own. */
  decide(frame: Frame, input: Input): Made | Promise<Made>;
  /** For every argument, so that a new one cannot be forgotten. */
  flows(frame: Frame, decision: Made): { [Name in keyof Input]-?: Flow };
  /** Work in the workspace is done one thing at a time, in the order in which it was asked for. */
  isOrdered?(frame: Frame): boolean;
  /** Whether it has an effect that no checkpoint can take back. Default: if anything goes outside. */
  isFinal?(frame: Frame, decision: Made): boolean;
  run(permit: Permit<Input, Made>): Promise<Output>;
}

declare const permitted: unique symbol;

/** Only the gate makes one. Whatever has an effect takes one, and takes its arguments from it. */
export interface Permit<Input = unknown, Made extends Decision = Decision> {
  readonly [permitted]: true;
  readonly frame: Frame;
  readonly decision: Made;
  readonly input: Input;
}

/** Farthest first. A use is guarded as if all its arguments went where the farthest does. */
const OUTLETS: Outlet[] = ["outside", "file", "program", "answer"];
/** A handler may pass an error on, so it is told no passage. */
const REFUSED = "The leak guard did not let that out. The owner's log says why.";

function asText(value: unknown): Json {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return JSON.parse(JSON.stringify(value)) as Json;
}

/**
 * A handler's code is its owner's, and what it puts in files is guarded when they leave. But once
 * it has had a model's answer, anything that it sends outside may be that model's writing.
 */
async function guard<Input extends object>(
  { actor, call }: Frame,
  { operation }: Decision,
  input: Input,
  flows: Record<keyof Input, Flow>,
): Promise<void> {
  const outlet = OUTLETS.find((one) => Object.values(flows).includes(one));
  if (actor === "code" && !(outlet === "outside" && call.hasAskedModel)) return;
  const isPrompt = (name: string): boolean => flows[name as keyof Input] === "model";
  for (const [name, value] of Object.entries(input))
    if (isPrompt(name)) call.binding.guard.notePrompt(String(value));
  const entries = Object.entries(input)
    .filter(([name, value]) => value !== undefined && !isPrompt(name))
    .map(([name, value]): [string, Json] => [name, asText(value)]);
  const guarded: JsonObject = Object.fromEntries(
    entries.filter(([name]) => flows[name as keyof Input] !== "stays"),
  );
  const written = { to: operation, values: Object.fromEntries(entries) };
  const objection = call.unlessStopped(await call.binding.guard.check(written, outlet, guarded));
  if (objection !== undefined) throw new Error(actor === "model" ? objection : REFUSED);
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
  const isOrdered = tool.isOrdered?.(frame) === true;
  async function proceed(): Promise<Output> {
    const decision = await deciding;
    const flows = tool.flows(frame, decision);
    const { use: key } = frame;
    const stored = key !== undefined && call.recorder ? { key, in: call.recorder } : undefined;
    if (isOrdered) stored?.in.noteWork(stored.key);
    const isFinal = (): boolean =>
      tool.isFinal?.(frame, decision) ?? Object.values(flows).includes("outside");
    // A model that tries again may well write the same arguments in another order.
    const effect =
      stored && isFinal()
        ? hash("sha256", JSON.stringify([decision.target, input], sortKeys))
        : undefined;
    if (effect !== undefined) stored?.in.refuseIfUnknown(effect);
    await guard(frame, decision, input, flows);
    if (effect !== undefined) await stored?.in.announce(stored.key, effect, isOrdered);
    call.trace(frame, decision);
    return tool.run({ frame, decision, input } as Permit<Input, Made>);
  }
  return isOrdered ? call.inOrder(proceed) : proceed();
}
