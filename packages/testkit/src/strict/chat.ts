// The providers that speak OpenAI's chat API, each in its own way.

import type { RawReply } from "../stub-model.ts";
import {
  type ApiRules,
  hasBearer,
  hasItsReasoning,
  isReasoningBound,
  type PromptBlock,
  type ReadPrompt,
  type StrictAnswer,
  type StrictApi,
} from "./api.ts";

const FINISH_REASONS = {
  stop: "stop",
  calls: "tool_calls",
  length: "length",
  refusal: "content_filter",
};
const STANDARD_FIELDS = ["role", "content", "name", "tool_calls", "tool_call_id"];

function blocksOf({ role, content, tool_calls: calls = [], ...message }: any): PromptBlock[] {
  const isModels = role === "assistant";
  if (role === "tool")
    return [{ kind: "result", isModels, id: message.tool_call_id, text: content }];
  return [
    ...(message.reasoning_details ?? []).map(({ text, signature }: any) => ({
      kind: "reasoning",
      isModels,
      text,
      signature,
    })),
    ...[content || []].flat().map((part: any) => ({
      kind: part.image_url ? "image" : "text",
      isModels,
      text: part.image_url?.url ?? part.text ?? part,
    })),
    ...calls.map(({ id, function: call }: any) => ({
      kind: "call",
      isModels,
      id,
      text: call.name + call.arguments,
    })),
  ];
}

function read({
  messages,
  tools = [],
  tool_choice: toolChoice = "auto",
  ...body
}: any): ReadPrompt {
  const isSystem = ({ role }: any): boolean => role === "system";
  const blocks: PromptBlock[] = messages.filter((one: any) => !isSystem(one)).flatMap(blocksOf);
  const last = blocks.at(-1);
  if (last && body.cache_control) last.hasCacheMark = true;
  const system = messages
    .filter(isSystem)
    .flatMap(blocksOf)
    .map(({ text }: PromptBlock) => text);
  return { system: system.join(""), tools, toolChoice, blocks };
}

function answerWith(reasoning: (signature: string) => object): StrictApi["answer"] {
  return ({ text, calls, end, signature, usage }: StrictAnswer): RawReply => {
    const tool_calls = calls.map(({ id, name, input }) => {
      return { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
    });
    const message = {
      role: "assistant",
      content: text || null,
      tool_calls,
      ...reasoning(signature),
    };
    return {
      body: {
        id: "chat_1",
        choices: [{ index: 0, message, finish_reason: FINISH_REASONS[end] }],
        usage: {
          prompt_tokens: usage.input,
          prompt_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.written },
          completion_tokens_details: { reasoning_tokens: usage.reasoning },
          completion_tokens: usage.output,
          total_tokens: usage.input + usage.output,
        },
      },
    };
  };
}

const CHAT_RULES: ApiRules = {
  "The key is missing": hasBearer,
  "The content of a tool message must be a string": ({ body }) =>
    body.messages.every(({ role, content }: any) => role !== "tool" || typeof content === "string"),
  "An assistant message must have content or tool_calls": ({ body }) =>
    body.messages.every(
      (one: any) => one.role !== "assistant" || one.content || one.tool_calls?.length,
    ),
};

function takesOnly(...more: string[]): ApiRules {
  const fields = new Set([...STANDARD_FIELDS, ...more]);
  return {
    "A message has an unsupported property, such as reasoning_content": ({ body }) =>
      body.messages.flatMap(Object.keys).every((field: string) => fields.has(field)),
  };
}

export const CEREBRAS_API: StrictApi = {
  model: "gemma-4-31b",
  base: "/v1",
  path: "/v1/chat/completions",
  tooLong: "Please reduce the length of the messages or completion.",
  read,
  rules: { ...CHAT_RULES, ...takesOnly("reasoning") },
  answer: answerWith(() => ({ reasoning: "Let me see." })),
};

export const GROQ_API: StrictApi = {
  ...CEREBRAS_API,
  model: "qwen/qwen3.6-27b",
  base: "/openai/v1",
  path: "/openai/v1/chat/completions",
  rules: {
    ...CEREBRAS_API.rules,
    "Too many images provided. This model supports up to 5 images": ({ prompt }) =>
      prompt.blocks.filter(({ kind }) => kind === "image").length <= 5,
  },
};

/** With Claude behind it. */
export const OPENROUTER_API: StrictApi = {
  model: "anthropic/claude-opus-5.5",
  base: "/api/v1",
  path: "/api/v1/chat/completions",
  tooLong: "This endpoint's maximum context length is 200000 tokens.",
  needsCacheMarks: true,
  read,
  rules: {
    ...CHAT_RULES,
    "reasoning_details must be sent back": hasItsReasoning,
    "A thinking block is bound to a different conversation": isReasoningBound,
  },
  answer: answerWith((signature) => ({
    reasoning: "Let me see.",
    reasoning_details: [
      {
        type: "reasoning.text",
        format: "anthropic-claude-v1",
        text: `Let me see ${signature}.`,
        signature,
      },
    ],
  })),
};

/** The fussiest of several: Mistral's order of roles, Groq's fields and DashScope's words. */
export const COMPATIBLE_API: StrictApi = {
  ...CEREBRAS_API,
  model: "local",
  tooLong: "Range of input length should be [1, 129024]",
  rules: {
    ...CHAT_RULES,
    ...takesOnly(),
    "Unexpected role 'user' after role 'tool'": ({ body: { messages } }) =>
      messages.every(
        ({ role }: any, at: number) => role !== "user" || messages[at - 1]?.role !== "tool",
      ),
  },
  answer: answerWith(() => ({ reasoning_content: "Let me see." })),
};
