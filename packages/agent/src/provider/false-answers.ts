import { firstChoice, writtenText } from "./answer.ts";
import { brokenOff, ModelFailure, serverWords } from "./failure.ts";
import type { ProviderAnswer, ProviderRequest } from "./types.ts";

/** Servers' own names for the ways in which an answer ends early. */
const FILTERED =
  /content.?filter|safety|recitation|sensitive|prohibited|blocklist|guardrail|refus/i;
const BROKEN = /error|abort|cancel|fail|malformed|insufficient|timeout/i;
/** How chat templates write a tool call, which the server should have parsed. */
const UNPARSED_CALL = /^\s*(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=)/;
const MAX_QUOTED_LENGTH = 300;

/** Throws if a response that came with a status of success is no answer. */
export function checkAnswer(request: ProviderRequest, answer: ProviderAnswer): void {
  const { unified, raw = unified } = answer.finishReason;
  const text = writtenText(answer);
  if (unified === "content-filter" || FILTERED.test(raw)) {
    const words = text === "" ? raw : `it ends: ${text.slice(-MAX_QUOTED_LENGTH)}`;
    throw new ModelFailure(`it declined to answer, or a content filter stopped it (${words})`);
  }
  const { error } = firstChoice(answer);
  if (error || unified === "interrupted" || BROKEN.test(raw))
    throw brokenOff(error ? serverWords(JSON.stringify(error)) : raw);
  const hasCalls = answer.content.some(({ type }) => type === "tool-call");
  if (request.toolChoice?.type === "auto" && !hasCalls && UNPARSED_CALL.test(text)) {
    throw new ModelFailure(
      "it wrote a tool call as text. Turn on the server's parser for this model's tool calls",
    );
  }
}
