import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import type { Binding } from "@skapi/tools/binding";
import { Call, type Frame, MODEL_TOO_SMALL } from "@skapi/tools/call";
import { defineConnectors } from "@skapi/tools/connectors/definitions";
import { foreignImport } from "@skapi/tools/files/authority";
import { decidePath } from "@skapi/tools/files/places";
import { guardState } from "@skapi/tools/session";
import { runInProcess } from "./handler/in-process.ts";
import { callsAtOutage } from "./model/converse.ts";
import { runPrompt } from "./model/prompt-skill.ts";
import { findQuotations } from "@skapi/agent/third-party";
import { MAIN_RUN } from "@skapi/tools/journal/entry";
import { RunClock } from "./clock.ts";
import { runSandboxed } from "./sandbox/run-sandboxed.ts";
import type { Failure, RunResult } from "@skapi/skill/skill";

async function dispatch(frame: Frame, input: JsonObject): Promise<unknown> {
  const { runner } = frame.skill;
  const path = "bundle" in runner ? foreignImport(frame, runner.bundle.sources) : undefined;
  if (path !== undefined)
    await frame.call.authorize(frame, () => decidePath(frame, "read", { path, start: "skill" }));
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
  frame.call.include(frame.skill);
  const output = await dispatch(frame, input);
  if (isJsonObject(output)) return output;
  throw new Error("The handler must return an object, as its output schema describes.");
}

function failureOf(error: unknown, call: Call): Failure {
  const reason = messageOf(error);
  if (callsAtOutage.has(call)) return { reason, code: "UNAVAILABLE" };
  const isTooLarge =
    (error instanceof SkapiError && error.code === "TOO_LARGE") || reason.includes(MODEL_TOO_SMALL);
  return { reason, ...(isTooLarge && { code: "TOO_LARGE" }) };
}

function cannotGoOn(error: unknown): never {
  throw new Error(`It cannot go on from its last step: ${messageOf(error)}`);
}

/** Runs one call. Never rejects. The input is already checked; the output is not yet. */
export async function runSkill(binding: Binding, input: JsonObject): Promise<RunResult> {
  const { guard, skill, session } = binding;
  for (const { user } of session?.past ?? []) guard.addCallerText(user);
  guard.addCallerText(input);
  const call = new Call(binding, findQuotations(input, binding.origins));
  const stopped = new Promise<undefined>((resolve) => {
    call.signal.addEventListener("abort", () => resolve(undefined));
  });
  using clock = call.recorder && new RunClock(call, call.recorder);
  async function start(): Promise<JsonObject> {
    if (session?.memory) guardState(call, session.memory);
    if (call.recorder) await call.recorder.restore().catch(cannotGoOn);
    if (skill.permitted.tools.length > 0)
      call.connectors = await defineConnectors(call, call.recorder?.runOf(MAIN_RUN)?.tools);
    clock?.check();
    if (skill.permitted.web)
      call.links.addRequest([input, ...(session?.past ?? []).map(({ user }) => user)]);
    const use = call.recorder && MAIN_RUN;
    return execute({ call, skill, callers: [], actor: "code", use, execute }, input);
  }
  const finished = start()
    .then(
      (output) => ({ output }),
      (error: unknown) => ({ failure: failureOf(error, call) }),
    )
    // A violation counts even if the handler did not wait for it.
    .finally(() => call.decided());
  const own = await Promise.race([finished, stopped]);
  const end = call.signal.aborted ? call.earlyEnd : own;
  await call.end();

  const ran = [...call.ran];
  if (call.violation !== undefined) return { ran, status: "halted", ...call.violation };
  if (guard.stop !== undefined) {
    return { ran, status: "failed", reason: `leak guard: ${guard.stop.evidence}` };
  }
  if (end === undefined) return { ran, status: "aborted" };
  if ("failure" in end) return { ran, status: "failed", ...end.failure };
  if ("declined" in end) return { ran, status: "declined", ...end.declined };
  if ("cut" in end)
    return { ran, status: "cut", ...end.cut, isTidy: call.recorder?.isTidy === true };
  const isQuestion = "question" in end;
  const output = isQuestion ? end.question : end.output;
  return { ran, status: "done", output, isQuestion, isCutOff: call.isCutOff, state: call.state };
}
