// One request to the owner's model.

import { messageOf } from "@skapi/protocol/errors";
import type { AssistantModelMessage, FinishReason, ModelMessage, Schema } from "ai";
import type { ModelCall } from "./model-call.ts";
import type { ModelEndpoint } from "./model-config.ts";
import { connect } from "./connect.ts";
import type { OfferedTool } from "./offered-tool.ts";

export interface ModelRequest {
  instructions: string;
  messages: ModelMessage[];
  tools: ReadonlyMap<string, OfferedTool>;
}

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

export interface ModelAnswer {
  /** Without the model's reasoning. */
  text: string;
  finishReason: FinishReason;
  toolCalls: ToolCall[];
  /** To send back with the tools' results. */
  said: AssistantModelMessage;
}

/** Why a request failed, in the server's words less the key. It holds no part of the request. */
export class ModelRefusal extends Error {
  readonly kind: "too long" | "tools" | "other";

  constructor(name: string, cause: string) {
    super(`The model ${name} failed: ${cause}`);
    this.kind = TOO_LONG.test(cause) ? "too long" : /tool/i.test(cause) ? "tools" : "other";
  }
}

const TOO_LONG =
  /context[ _](?:length|size|window)|(?:prompt|input|request) is too (?:long|large)|too many (?:input )?tokens|maximum (?:prompt|model) length|exceeds the maximum number of tokens|reduce the length|(?:entity|payload) too large/i;
/** Some local servers leave a model's reasoning, which often quotes its prompt, in the answer. */
const REASONING = /^\s*<think>[^]*?(?:<\/think>\s*|$)/;
/** Some chat templates put the opening tag in the prompt, so that only this one comes back. */
const END_OF_REASONING = "\n</think>\n";

/** So that a tool's schema is written out once in a call, and not at each step. */
const schemas = new WeakMap<OfferedTool, Schema>();

function withoutReasoning(text: string): string {
  const end = text.indexOf(END_OF_REASONING);
  const isUnopened = end >= 0 && !text.slice(0, end).includes("<think>");
  return (isUnopened ? `<think>${text}` : text).replace(REASONING, "");
}

export async function ask(
  call: ModelCall,
  endpoint: ModelEndpoint,
  { instructions, messages, tools }: ModelRequest,
): Promise<ModelAnswer> {
  const { name, key } = endpoint;
  const maxOutputTokens = call.binding.config.model?.max_output_tokens;
  const [ai, model] = await Promise.all([import("ai"), connect(endpoint, call)]);
  try {
    const step = await ai.generateText({
      model,
      ...(instructions !== "" && { instructions }),
      ...(maxOutputTokens !== undefined && { maxOutputTokens }),
      messages,
      tools: Object.fromEntries(
        tools.entries().map(([one, tool]) => {
          const inputSchema = schemas.get(tool) ?? ai.zodSchema(tool.inputSchema);
          schemas.set(tool, inputSchema);
          return [one, { description: tool.description, inputSchema }];
        }),
      ),
      maxRetries: 0,
      abortSignal: call.signal,
      telemetry: { isEnabled: false },
      onWarning: () => {},
    });
    const said = step.responseMessages.find((message) => message.role === "assistant");
    return {
      text: withoutReasoning(step.text),
      finishReason: step.finishReason,
      toolCalls: step.toolCalls,
      said: said ?? { role: "assistant", content: step.text },
    };
  } catch (error) {
    call.signal.throwIfAborted();
    const cause = key ? messageOf(error).replaceAll(key, "[redacted]") : messageOf(error);
    throw new ModelRefusal(name, cause);
  }
}
