import { messageOf } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { Call, type Frame } from "./broker/call.ts";
import { authorizeImports } from "./broker/files.ts";
import { runInProcess } from "./in-process.ts";
import { runPrompt } from "./model/prompt-skill.ts";
import { findQuotations } from "./model/third-party.ts";
import { runSandboxed } from "./sandbox/session.ts";
import type { Binding, RunResult } from "./skill.ts";

async function execute(frame: Frame, input: JsonObject): Promise<JsonObject> {
  const { skill, call } = frame;
  const { code } = skill;
  call.signal.throwIfAborted();
  call.ran.add(skill);
  if (code === undefined) return runPrompt(frame, input);
  if (typeof code === "object") await authorizeImports(frame, code.sources);
  const output =
    skill.sandboxed && typeof code === "object"
      ? await runSandboxed(frame, code, input)
      : await runInProcess(frame, code, input);
  if (isJsonObject(output)) return output;
  throw new Error("The handler must return an object, as its output schema describes.");
}

/** Runs one call. Never rejects. The input is already checked; the output is not yet. */
export async function runSkill(binding: Binding, input: JsonObject): Promise<RunResult> {
  const call = new Call(binding, findQuotations(input, binding.origins));
  const stopped = new Promise<{ status: "aborted" }>((resolve) => {
    call.signal.addEventListener("abort", () => resolve({ status: "aborted" }));
  });
  const finished = execute({ call, skill: binding.skill, callers: [], execute }, input)
    .then(
      (output) => ({ status: "done" as const, output }),
      (error: unknown) => ({ status: "failed" as const, reason: messageOf(error) }),
    )
    // A violation counts even if the handler did not wait for it.
    .finally(() => call.decided());
  const outcome = await Promise.race([finished, stopped]);
  const wasStopped = call.signal.aborted;
  await call.end();

  const ran = [...call.ran];
  if (call.violation !== undefined) return { ran, status: "halted", reason: call.violation };
  return wasStopped ? { ran, status: "aborted" } : { ran, ...outcome };
}
