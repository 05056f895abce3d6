import { messageOf } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import type { Binding } from "./binding.ts";
import { Call, type Frame } from "./broker/call.ts";
import { authorizeImports } from "./broker/files.ts";
import { runInProcess } from "./in-process.ts";
import { runPrompt } from "./model/prompt-skill.ts";
import { findQuotations } from "./model/third-party.ts";
import { runSandboxed } from "./sandbox/run-sandboxed.ts";
import type { RunResult } from "./skill.ts";

async function dispatch(frame: Frame, input: JsonObject): Promise<unknown> {
  const { runner } = frame.skill;
  if ("bundle" in runner) await authorizeImports(frame, runner.bundle.sources);
  switch (runner.type) {
    case "prompt":
      return runPrompt(frame, input);
    case "sandboxed":
      return runSandboxed(frame, runner.bundle, input);
    case "unsandboxed":
      return runInProcess(frame, runner.bundle, input);
    case "closure":
    case "mcp":
      return runInProcess(frame, runner.handler, input);
  }
}

async function execute(frame: Frame, input: JsonObject): Promise<JsonObject> {
  frame.call.signal.throwIfAborted();
  frame.call.ran.add(frame.skill);
  frame.call.binding.guard.addSkill(frame.skill);
  const output = await dispatch(frame, input);
  if (isJsonObject(output)) return output;
  throw new Error("The handler must return an object, as its output schema describes.");
}

/** Runs one call. Never rejects. The input is already checked; the output is not yet. */
export async function runSkill(binding: Binding, input: JsonObject): Promise<RunResult> {
  const { guard } = binding;
  guard.addCallerText(input);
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
  if (guard.stop !== undefined) {
    return { ran, status: "failed", reason: `leak guard: ${guard.stop.evidence}` };
  }
  return wasStopped ? { ran, status: "aborted" } : { ran, ...outcome };
}
