import { type JsonObject, parseJson } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import type { Schema } from "@skapi/protocol/schema/compile";
import { isOneText, wordsIn } from "@skapi/protocol/wire/sessions";
import { RUN_AT_CALLER } from "@skapi/tools/at-caller";
import type { Binding } from "@skapi/tools/binding";
import { type Frame, OUT_OF_STEPS } from "@skapi/tools/call";
import type { Skill } from "@skapi/skill/skill";
import { introduce } from "@skapi/tools/files/introduction";
import { converse } from "./converse.ts";
import { ASK, questionTool } from "@skapi/tools/question";
import { findQuotations, quoteInInput, quoteInText } from "@skapi/agent/third-party";
import { DECLINE } from "@skapi/agent/offered-tool";
import { declineTool } from "@skapi/tools/decline";
import { MAIN_RUN } from "@skapi/tools/journal/entry";
import { toolsWithAgent } from "./subagents.ts";
import { unmetNeeds } from "@skapi/skill/needs/readiness";

function inputText(skill: Skill, input: JsonObject, isLaterTurn: boolean): string {
  const words = isLaterTurn || isOneText(skill.input.json, "request") ? wordsIn(input) : undefined;
  return words?.trim() ? words : JSON.stringify(input);
}

/** The caller's input as the model reads it, in this turn and in a session's later ones. */
export function callersText({ skill, origins, session }: Binding, input: JsonObject): string {
  const quotations = findQuotations(input, origins);
  if (quotations.length > 0) return quoteInInput(input, quotations);
  return inputText(skill, input, (session?.past.length ?? 0) > 0);
}

function requestText(frame: Frame, input: JsonObject): string {
  const { skill, call, callers } = frame;
  const parts =
    callers.length === 0
      ? [callersText(call.binding, input), call.binding.session?.news]
      : [quoteInText(inputText(skill, input, false), call.quotations)];
  return [...parts, introduce(frame)?.listing].filter(Boolean).join("\n\n");
}

/** Models like to put their JSON in a fence, or between sentences. */
function readOutput(answer: string, schema: Schema): Result<JsonObject> {
  const fenced = /```(?:json)?\n([^]*?)\n```/.exec(answer)?.[1] ?? "";
  const braced = answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1);
  const value = parseJson(braced) ?? parseJson(fenced);
  return value === undefined ? { ok: false, error: "it is not JSON" } : schema.check(value);
}

/** A skill with no handler: the body is the system prompt, and the input the user's message. */
export async function runPrompt(frame: Frame, input: JsonObject): Promise<JsonObject> {
  const { output } = frame.callers.length === 0 ? frame.call.binding : frame.skill;
  const session = frame.callers.length === 0 ? frame.call.binding.session : undefined;
  const answersInWords = isOneText(output.json, "result");
  const tools = toolsWithAgent(frame);
  if (session?.mayAsk && (answersInWords || !session.keepSchema))
    tools.set(ASK, questionTool(frame));
  if (frame.callers.length === 0) tools.set(DECLINE, declineTool(frame));
  const lacked = unmetNeeds(frame.skill)
    .map(({ what }) => what)
    .filter((what) => what !== "toolchain" || !tools.has(RUN_AT_CALLER));
  if (lacked.length > 0) {
    frame.call.log(
      `It runs without ${lacked.join(", ")}, which it seems to need. See: skapi skill list`,
    );
  }
  const request = requestText(frame, input);
  const setting = { past: session?.past, isResult: frame.callers.length === 0 };
  if (answersInWords) return { result: await converse(frame, request, tools, setting) };

  // Asked for in words, because servers differ in which response formats they accept.
  const format = `Reply with only a JSON object that fits this schema:\n${JSON.stringify(output.json)}`;
  const objectTo = (answer: string): string | undefined => {
    const read = readOutput(answer, output);
    return read.ok ? undefined : `That reply cannot be used: ${read.error}. ${format}`;
  };
  const answer = await converse(frame, `${request}\n\n${format}`, tools, { ...setting, objectTo });
  const read = readOutput(answer, output);
  if (read.ok) return read.value;
  const { call, use } = frame;
  const reason = `The model's answer does not fit the output schema: ${read.error}`;
  if (use === MAIN_RUN && call.isCutOff)
    call.cut({ ...(call.limitReached() ?? OUT_OF_STEPS), reason });
  throw new Error(reason);
}
