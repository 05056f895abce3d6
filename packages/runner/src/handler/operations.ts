import { decodeText } from "@skapi/host/files";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { z } from "zod";
import type { Operation, ScriptResult } from "@skapi/skill/context";
import { converse } from "../model/converse.ts";
import { Asked, questionIn } from "@skapi/tools/question";
import { quoteInText } from "@skapi/agent/third-party";
import { noteWantedWeb, WEB_FETCH } from "@skapi/tools/web/web-fetch";
import { offeredTools } from "@skapi/tools/offered";
import { type Frame, MODEL_TOO_SMALL, takesWorkspace } from "@skapi/tools/call";
import { FETCH, FetchRequest } from "@skapi/tools/web/fetch";
import { workspaceTools } from "@skapi/tools/files/offered";
import type { PathInput } from "@skapi/tools/files/places";
import { LIST, READ } from "@skapi/tools/files/reading";
import { WRITE } from "@skapi/tools/files/writing";
import { use } from "@skapi/tools/gate";
import { CALL_SKILL } from "@skapi/tools/nested";
import { askCaller, loadState, saveState } from "@skapi/tools/session";
import { describeLimit } from "@skapi/tools/programs/limits";
import { SCRIPT, type ScriptRequest } from "@skapi/tools/programs/run";

const Text = z.string();
const Content = z.union(
  [Text, z.object({ base64: z.base64() }).transform(({ base64 }) => Buffer.from(base64, "base64"))],
  { error: "expected text or bytes" },
);
const Prompt = z.object({ user: z.unknown(), tools: z.unknown(), system: z.unknown() }).partial();

const ScriptOptions = z.strictObject({ args: z.array(Text).default([]), stdin: Text.optional() });

function argument<Value>(shape: z.ZodType<Value>, given: unknown, usage: string): Value {
  const parsed = shape.safeParse(given);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new TypeError([`ctx.${usage}`, ...(issue?.path ?? []), issue?.message].join(": "));
}

function pathIn(given: unknown, usage: string): PathInput {
  return { path: argument(Text, given, usage), start: "skill" };
}

async function askModel(frame: Frame, prompt: z.infer<typeof Prompt>): Promise<string> {
  const { user, tools, system } = prompt;
  const offered = offeredTools(frame);
  const asked: unknown[] = [tools ?? []].flat();
  // The owner allows programs, the web and connectors, and the caller gives a workspace, so their absence is no violation.
  const excused = [
    "RunScript",
    "Bash",
    WEB_FETCH,
    ...(takesWorkspace(frame) ? Object.keys(workspaceTools(frame)) : []),
  ];
  const undeclared = asked.findIndex(
    (name) =>
      typeof name !== "string" ||
      !(offered.has(name) || excused.includes(name) || name.startsWith("mcp__")),
  );
  if (undeclared >= 0) {
    const tool = asked[undeclared];
    await frame.call.authorize(frame, () => ({
      operation: "tool",
      target: typeof tool === "string" ? tool : JSON.stringify(tool),
      verdict: "halt",
      reason: `the skill's authority gives it only the tools ${[...offered.keys()].join(", ")}`,
    }));
  }
  if (asked.includes(WEB_FETCH)) noteWantedWeb(frame);
  if (user === undefined) throw new TypeError("ctx.llm({ user }): user is missing.");
  if (system !== undefined) frame.call.log("ctx.llm ignores system: that is the body of SKILL.md.");
  const text = typeof user === "string" ? user : JSON.stringify(user);
  const content = quoteInText(text, frame.call.quotations);
  frame.call.binding.guard.notePrompt(text);
  const lent = new Map([...offered].filter(([name]) => asked.includes(name)));
  return converse(frame, content, lent).catch((error: unknown) => {
    const code = error instanceof SkapiError ? error.code : undefined;
    if (code === "NO_MODEL" || frame.call.signal.aborted) throw error;
    // A provider's error may quote the prompt, and handlers pass errors on in their output.
    frame.call.log(messageOf(error));
    if (code === "TOO_LARGE") throw new SkapiError(code, MODEL_TOO_SMALL);
    throw new Error("The model request failed. The owner's log says why.");
  });
}

/** Half of a script's work is no result, so a limit is an error. */
async function runHandlersScript(frame: Frame, request: ScriptRequest): Promise<ScriptResult> {
  const { call } = frame;
  const { exitCode, stdout, stderr, stoppedBy } = await use(SCRIPT, frame, request);
  if (stoppedBy === undefined) return { exitCode, stdout, stderr };
  const limit = describeLimit(stoppedBy, call.binding.config.limits);
  throw new Error(`${request.script} was stopped at the limit of ${limit}.`);
}

/** Carries out what a handler asks of `ctx`. The arguments are JSON, and not to be trusted. */
export async function perform(
  frame: Frame,
  operation: Operation,
  args: unknown[],
): Promise<unknown> {
  const [first, second] = args;
  switch (operation) {
    case "llm":
      return askModel(frame, argument(Prompt, first, "llm({ user, tools })"));
    case "readFile": {
      const { bytes, shown } = await use(READ, frame, pathIn(first, "readFile(path)"));
      return decodeText(bytes, shown);
    }
    case "readBytes":
      return (await use(READ, frame, pathIn(first, "readBytes(path)"))).bytes.toString("base64");
    case "listFiles":
      return use(LIST, frame, pathIn(first, "listFiles(folder)"));
    case "writeFile": {
      const usage = "writeFile(path, text)";
      const content = argument(Content, second, usage);
      await use(WRITE, frame, { ...pathIn(first, usage), content, encoding: undefined });
      return undefined;
    }
    case "fetch": {
      const usage = "fetch(url, init)";
      const url = new URL(argument(Text, first, usage));
      return use(FETCH, frame, { ...argument(FetchRequest, second, usage), url, hop: 0 });
    }
    case "call": {
      const name = argument(Text, first, "call(skill, input)");
      return use(CALL_SKILL, frame, { name, given: second ?? {} });
    }
    case "runScript": {
      const usage = "runScript(script, { args, stdin })";
      const script = argument(Text, first, usage);
      return runHandlersScript(frame, { script, ...argument(ScriptOptions, second, usage) });
    }
    case "loadState":
      return loadState(frame);
    case "saveState":
      return saveState(frame, argument(z.json(), first, "saveState(state)"));
    case "ask":
      return askCaller(frame, questionIn(argument(Asked, first, "ask(question, options)")));
  }
}
