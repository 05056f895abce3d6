import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { LanguageModel, ModelMessage } from "ai";
import type { Frame } from "../broker/call.ts";
import { type ModelEndpoint, modelEndpoint } from "../model-config.ts";
import { defuseMarkers } from "./markers.ts";
import type { ModelTool } from "./tools.ts";

export interface Turn {
  role: "user" | "assistant";
  content: string;
}

const MAX_REQUESTS = 16;
/** Some local servers leave a model's reasoning, which often quotes its prompt, in the answer. */
const REASONING = /^\s*<think>[^]*?(?:<\/think>\s*|$)/;

/** Always a provider's own object: given a name, `ai` would send the prompt to its gateway. */
async function connect({ provider, name, url, key }: ModelEndpoint): Promise<LanguageModel> {
  if (provider === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic({ baseURL: url, apiKey: key ?? "none" })(name);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name: "skapi", baseURL: url, ...(key && { apiKey: key }) })(name);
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
    const [ai, model] = await Promise.all([import("ai"), connect(endpoint.value)]);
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
          call.binding.onTokens({ model: name, input: inputTokens, output: outputTokens }),
      });
      if (step.finishReason === "length")
        call.log("The model's answer was cut off at its token limit.");
      if (step.toolCalls.length === 0) return step.text.replace(REASONING, "");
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
