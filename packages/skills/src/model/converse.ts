import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { FinishReason, ModelMessage } from "ai";
import type { Frame } from "../broker/call.ts";
import { modelEndpoint } from "../model-config.ts";
import { connect } from "./connect.ts";
import { defuseMarkers } from "./markers.ts";
import type { ModelTool } from "./tools.ts";

export interface Turn {
  role: "user" | "assistant";
  content: string;
}

const MAX_REQUESTS = 16;
/** Some local servers leave a model's reasoning, which often quotes its prompt, in the answer. */
const REASONING = /^\s*<think>[^]*?(?:<\/think>\s*|$)/;
/** Some chat templates put the opening tag in the prompt, so that only this one comes back. */
const END_OF_REASONING = "\n</think>\n";
const WHY_EMPTY: Partial<Record<FinishReason, string>> = {
  length: "it reached its token limit before any answer. Raise model.max_output_tokens",
  "content-filter": "it declined to answer",
};

function answerOf({ text, finishReason }: { text: string; finishReason: FinishReason }): string {
  const end = text.indexOf(END_OF_REASONING);
  const isUnopened = end >= 0 && !text.slice(0, end).includes("<think>");
  const answer = (isUnopened ? `<think>${text}` : text).replace(REASONING, "");
  if (answer.trim() === "" && finishReason in WHY_EMPTY) throw new Error(WHY_EMPTY[finishReason]);
  return answer;
}

/** Asks the owner's model, and runs its tool calls, until it answers in text. */
export async function converse(
  frame: Frame,
  opening: Turn[],
  offered: ReadonlyMap<string, ModelTool>,
): Promise<string> {
  const { call, skill } = frame;
  const { config } = call.binding;
  const endpoint = modelEndpoint(config);
  if (!endpoint.ok) throw new SkapiError("NO_MODEL", endpoint.error);
  const { name, key } = endpoint.value;
  const maxOutputTokens = config.model?.max_output_tokens;
  const messages: ModelMessage[] = opening.map(({ role, content }) => ({
    role,
    content: defuseMarkers(content),
  }));
  let tools = Object.fromEntries(offered);

  for (let left = MAX_REQUESTS; left > 0; left -= 1) {
    await call.authorize(frame, () => ({ operation: "llm", target: name, verdict: "allow" }));
    const [ai, model] = await Promise.all([import("ai"), connect(endpoint.value, call)]);
    try {
      const step = await ai.generateText({
        model,
        ...(skill.body !== "" && { instructions: skill.body }),
        ...(maxOutputTokens !== undefined && { maxOutputTokens }),
        messages,
        tools,
        abortSignal: call.signal,
        telemetry: { isEnabled: false },
        onWarning: () => {},
        // Before the tools run, since one of them may halt the call.
        onLanguageModelCallEnd: ({ usage: { inputTokens = 0, outputTokens = 0 } }) =>
          call.binding.observer.onTokens({ model: name, input: inputTokens, output: outputTokens }),
      });
      if (step.finishReason === "length")
        call.log("The model's answer was cut off at its token limit.");
      if (step.toolCalls.length === 0) return answerOf(step);
      messages.push(...step.responseMessages);
    } catch (error) {
      call.signal.throwIfAborted();
      const cause = key ? messageOf(error).replaceAll(key, "[redacted]") : messageOf(error);
      // Many small models take no tools. A skill can do without its references, but not the rest.
      const refusesTools = /tool/i.test(cause) && messages.length === opening.length;
      if (!refusesTools || Object.keys(tools).join() !== "readReference") {
        // A new error, since the provider's carries the whole request.
        throw new Error(`The model ${name} failed: ${cause}`);
      }
      call.log(`The model ${name} takes no tools, so it cannot read the skill's references.`);
      tools = {};
    }
  }
  throw new Error(`The model ${name} gave no answer in ${MAX_REQUESTS} requests.`);
}
