import { isJsonObject, type Json } from "@skapi/protocol/json";
import { serverWords } from "./failure.ts";
import type { ModelAnswer, ModelRequest } from "./types.ts";

/** Servers' own names for the ways in which an answer ends early. */
const FILTERED =
  /content.?filter|safety|recitation|sensitive|prohibited|blocklist|guardrail|refus/i;
const BROKEN = /error|abort|cancel|fail|malformed|insufficient|timeout/i;
/** How chat templates write a tool call, which the server should have parsed. */
const UNPARSED_CALL = /^\s*(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=)/;
const MAX_QUOTED_LENGTH = 300;

function firstChoice({ response }: ModelAnswer): Json | undefined {
  const { choices } = Object(response?.body) as { choices?: Json };
  return Array.isArray(choices) ? choices[0] : undefined;
}

/** Why a response that came with a status of success is no answer, if it is none. */
export function whyNoAnswer(request: ModelRequest, answer: ModelAnswer): string | undefined {
  const { unified, raw = unified } = answer.finishReason;
  const text = answer.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  if (unified === "content-filter" || FILTERED.test(raw)) {
    const words = text === "" ? raw : `it ends: ${text.slice(-MAX_QUOTED_LENGTH)}`;
    return `it declined to answer, or a content filter stopped it (${words})`;
  }
  const choice = firstChoice(answer);
  const error = isJsonObject(choice) ? choice["error"] : undefined;
  if (error || unified === "interrupted" || BROKEN.test(raw))
    return `its answer broke off (${error ? serverWords(JSON.stringify(error)) : raw})`;
  const hasCalls = answer.content.some(({ type }) => type === "tool-call");
  if (request.tools?.length && !hasCalls && UNPARSED_CALL.test(text))
    return "it wrote a tool call as text. Turn on the server's parser for this model's tool calls";
  return undefined;
}
