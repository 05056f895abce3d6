import { anthropicStream } from "../stub-model.ts";
import {
  hasItsReasoning,
  isReasoningBound,
  type PromptBlock,
  STRICT_KEY,
  type StrictApi,
} from "./api.ts";

const STOP_REASONS = {
  stop: "end_turn",
  calls: "tool_use",
  length: "max_tokens",
  refusal: "refusal",
};

function blockOf(part: any): Omit<PromptBlock, "isModels"> {
  switch (part.type) {
    case "thinking":
      return { kind: "reasoning", text: part.thinking, signature: part.signature };
    case "tool_use":
      return { kind: "call", id: part.id, text: JSON.stringify([part.name, part.input]) };
    case "tool_result":
      return { kind: "result", id: part.tool_use_id, text: part.content };
    case "image":
      return { kind: "image", text: `data:${part.source.media_type};base64,${part.source.data}` };
    default:
      return { kind: "text", text: part.text };
  }
}

export const ANTHROPIC_API: StrictApi = {
  model: "claude-opus-5-5",
  base: "/v1",
  path: "/v1/messages",
  tooLong: "prompt is too long: 201000 tokens > 200000 maximum",
  needsCacheMarks: true,
  read: ({ system = [], tools = [], tool_choice: choice, messages }) => ({
    system: system.map((part: any) => part.text).join(""),
    hasSystemMark: system.some((part: any) => part.cache_control),
    tools,
    toolChoice: choice?.type ?? "auto",
    blocks: messages.flatMap(({ role, content }: any) =>
      content.map((part: any) => ({
        ...blockOf(part),
        isModels: role === "assistant",
        hasCacheMark: "cache_control" in part,
      })),
    ),
  }),
  rules: {
    "x-api-key and anthropic-version are required": ({ headers }) =>
      headers["x-api-key"] === STRICT_KEY && "anthropic-version" in headers,
    "max_tokens is required": ({ body }) => body.max_tokens > 0,
    "This model cannot be forced to use a tool": ({ prompt }) =>
      ["auto", "none"].includes(prompt.toolChoice),
    "A thinking block is bound to a different conversation": isReasoningBound,
    "A thinking block is missing": hasItsReasoning,
    "A message or a text block is empty": ({ body, prompt }) =>
      body.messages.every(({ content }: any) => content.length > 0) &&
      prompt.blocks.every(({ kind, text }) => kind !== "text" || text.trim() !== ""),
    "The conversation must end with a user message": ({ body }) =>
      body.messages.at(-1).role === "user",
    "At most 4 blocks may have cache_control": ({ prompt }) =>
      prompt.blocks.filter(({ hasCacheMark }) => hasCacheMark).length +
        Number(prompt.hasSystemMark) <=
      4,
  },
  answer: ({ text, calls, end, signature, usage }) =>
    anthropicStream({
      id: "msg_1",
      type: "message",
      content: [
        // The newest models give the signature alone.
        { type: "thinking", thinking: "", signature },
        ...(text ? [{ type: "text", text }] : []),
        ...calls.map((call) => ({ type: "tool_use", ...call })),
      ],
      stop_reason: STOP_REASONS[end],
      usage: {
        input_tokens: usage.input - usage.cached - usage.written,
        cache_creation_input_tokens: usage.written,
        cache_read_input_tokens: usage.cached,
        output_tokens: usage.output,
      },
    }),
};
