import type { JsonObject } from "@skapi/protocol/json";
import { isConfined } from "@skapi/skill/skill";
import type { Decision, Frame } from "./call.ts";
import { declaredVerdict } from "./declared.ts";
import type { Permit, Tool } from "./gate.ts";

const MAX_DEPTH = 4;

interface Calling {
  name: string;
  given: unknown;
}

function decide(frame: Frame, { name }: Calling): Decision {
  const subject = { operation: "call" as const, target: name };
  if (frame.callers.length >= MAX_DEPTH) {
    return { ...subject, verdict: "halt", reason: `skills nest at most ${MAX_DEPTH} deep` };
  }
  const skill = frame.call.binding.served.get(name);
  if (skill !== undefined && !isConfined(skill)) {
    return { ...subject, verdict: "halt", reason: "a skill never calls an unsandboxed one" };
  }
  return { ...subject, ...declaredVerdict(frame, "skills", (declared) => declared === name) };
}

async function run({ frame, input: { name, given } }: Permit<Calling>): Promise<JsonObject> {
  const { call } = frame;
  const skill = call.binding.served.get(name);
  if (skill === undefined) throw new Error(`The skill ${name} is not served, or not approved.`);
  const input = skill.input.check(given);
  if (!input.ok) throw new Error(`The input for ${name} is invalid: ${input.error}`);

  const nested: Frame = {
    ...frame,
    skill,
    actor: "code",
    use: skill.runner.type === "prompt" ? frame.use : undefined,
    callers: [...frame.callers, frame.skill],
  };
  const result = await frame.execute(nested, input.value).catch((error: unknown) => {
    // The error may quote the nested skill's prompt, which is not the calling skill's to see.
    if (!call.signal.aborted) call.log(`${name} failed: ${String(error)}`);
    throw new Error(`The skill ${name} failed.`);
  });
  const output = skill.output.check(result);
  if (!output.ok) throw new Error(`The output of ${name} is invalid: ${output.error}`);
  return output.value;
}

/** The nested skill is part of the same call, and its own effects pass the gate. */
export const CALL_SKILL: Tool<Calling, Decision, JsonObject> = {
  decide,
  flows: () => ({ name: "stays", given: "stays" }),
  // A handler runs at most once. A prompt skill's steps are stored with its caller's.
  isFinal: ({ call }, { target }) => call.binding.served.get(target)?.runner.type === "sandboxed",
  run,
};
