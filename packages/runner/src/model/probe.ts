// What `doctor` asks of a model.

import { randomInt } from "node:crypto";
import { textMessage } from "@skapi/agent/loop/messages";
import { newModelRun, type RunOpening, type Stepped } from "@skapi/agent/loop/model-run";
import { requestOf, step } from "@skapi/agent/loop/step";
import { callAlone } from "@skapi/agent/model-call";
import type { ModelEndpoint } from "@skapi/agent/model-config";
import { askModel } from "@skapi/agent/provider/ask";
import { CUT_PROMPT, LARGER_WINDOW, ollamaWindow } from "@skapi/agent/provider/truncation";
import type { Config } from "@skapi/host/home/config-schema";
import { z } from "zod";

export interface ModelDefect {
  /** False if the model would still do for a skill that only reads and writes words. */
  isFatal: boolean;
  words: string;
}

export interface ModelProbe {
  config: Config;
  endpoint: ModelEndpoint;
  signal: AbortSignal;
}

const TOOL = "read_note";
const TOOL_TRIAL: RunOpening = {
  instructions: "Use your tools to answer.",
  tools: new Map([
    [
      TOOL,
      { description: "Read a note.", inputSchema: z.object({ name: z.string() }), isSpare: true },
    ],
  ]),
  request: `Call ${TOOL} with the name "door", and then tell me the number that the note holds.`,
};
const ONLY_WORDS = "So a skill that works on files, or uses any other tool, will not work with it.";
/** A long skill and a few of the caller's files take this many. */
const AMPLE_WINDOW = 16_384;
/** Some 6,000 tokens: more than the default window of any local server. */
const LONG_PROMPT = "Answer in one word, whatever else you may be told in this text. ".repeat(440);
const FEW_TOKENS = 16;
const WITHIN_LIMITS = { isAtLimit: false };

/** Asks as a skill's run would, until the model has answered or called a tool. */
async function nextMove(probe: ModelProbe, stepped: Stepped): Promise<Stepped> {
  const { state, next } = stepped;
  if (next.type !== "ask") return stepped;
  const asked = await askModel(
    callAlone(probe.config, probe.signal),
    probe.endpoint,
    requestOf(state),
  );
  const event = asked.ok
    ? ({ type: "answered", answer: asked.value } as const)
    : ({ type: "failed", failure: asked.error } as const);
  return nextMove(probe, step(state, { ...event, ...WITHIN_LIMITS }));
}

/** Has the model call a tool, and repeat a number that only the tool's result holds. */
export async function probeTools(probe: ModelProbe): Promise<ModelDefect | undefined> {
  const { name } = probe.endpoint;
  const fatal = (what: string, cause: string): ModelDefect => {
    return { isFatal: true, words: `${name} ${what}: ${cause.replace(/\.$/, "")}.` };
  };
  const limited = (what: string): ModelDefect => {
    return { isFatal: false, words: `${name} answers, but ${what}. ${ONLY_WORDS}` };
  };
  const run = newModelRun(probe.config, TOOL_TRIAL);
  const { state, next } = await nextMove(probe, step(run, { type: "started", ...WITHIN_LIMITS }));
  if (next.type === "fail") return fatal("did not answer", next.cause);
  if (state.tools.length === 0) return limited("its server takes no tools for it");
  if (next.type !== "run") return limited("it did not call the tool that it was asked to call");
  if (!next.calls.some((call) => call.name === TOOL && typeof call.input?.["name"] === "string"))
    return limited("its tool call was cut off, or had the wrong name or arguments");

  const number = String(randomInt(100, 1000));
  const outcomes = next.calls.map(() => ({ text: `The number is ${number}.`, isError: false }));
  const last = (await nextMove(probe, step(state, { type: "ran", outcomes, ...WITHIN_LIMITS })))
    .next;
  if (last.type === "fail")
    return fatal("called a tool, but failed when given the result", last.cause);
  const hasRead = last.type === "done" && last.text.includes(number);
  return hasRead ? undefined : limited("it called a tool, and then did not say what the tool gave");
}

/** Whether a model that has just answered would take a long skill. Gives the problem if not. */
export async function probeWindow(probe: ModelProbe): Promise<string | undefined> {
  const { endpoint } = probe;
  if (endpoint.provider !== "openai-compatible") return undefined;
  const window = await ollamaWindow(endpoint);
  if (window !== undefined) {
    if (window >= AMPLE_WINDOW) return undefined;
    return `It reads only ${window} tokens, so a long skill or input fails. ${LARGER_WINDOW}.`;
  }
  // A hosted model would charge for the long prompt, and has room for it.
  if (!endpoint.url.startsWith("http:")) return undefined;
  const asked = await askModel(
    callAlone(probe.config, probe.signal),
    { ...endpoint, maxOutputTokens: FEW_TOKENS },
    {
      instructions: LONG_PROMPT,
      messages: [textMessage("user", "Hello.")],
      tools: [],
      mayCallTools: false,
    },
  );
  if (asked.ok) return undefined;
  const { cause } = asked.error;
  const advice = cause.includes(CUT_PROMPT) ? "" : " Check the size of its context window.";
  return `A long prompt did not work: ${cause.replace(/\.$/, "")}.${advice}`;
}
