import { hasBearer, hasItsReasoning, type PromptBlock, STRICT_KEY, type StrictApi } from "./api.ts";

const isSystem = ({ role }: any): boolean => role === "system" || role === "developer";

function blocksOf(item: any): PromptBlock[] {
  switch (item.type) {
    case "reasoning":
      return [{ kind: "reasoning", isModels: true, text: "", signature: item.encrypted_content }];
    case "function_call":
      return [{ kind: "call", isModels: true, id: item.call_id, text: item.name + item.arguments }];
    case "function_call_output":
      return [{ kind: "result", isModels: false, id: item.call_id, text: item.output }];
    default:
      return [item.content ?? []].flat().map((part: any) => ({
        kind: part.image_url ? "image" : "text",
        isModels: item.role === "assistant",
        text: part.image_url ?? part.text ?? part,
      }));
  }
}

/** As for an organisation that may keep nothing at the provider, and a model newer than the SDK. */
export const OPENAI_API: StrictApi = {
  model: "next-reasoner",
  base: "/v1",
  path: "/v1/responses",
  tooLong: "Your input exceeds the context window of this model.",
  read: ({ input, tools = [], tool_choice: toolChoice = "auto" }) => ({
    system: input
      .filter(isSystem)
      .flatMap(blocksOf)
      .map(({ text }: PromptBlock) => text)
      .join(""),
    tools,
    toolChoice,
    blocks: input.filter((item: any) => !isSystem(item)).flatMap(blocksOf),
  }),
  rules: {
    "The key is missing": hasBearer,
    "store must be false": ({ body }) => body.store === false,
    "Item not found: items are not kept when store is false": ({ body }) =>
      !body.previous_response_id &&
      body.input.every(
        (item: any) =>
          item.type !== "item_reference" && (item.type !== "reasoning" || item.encrypted_content),
      ),
    "A function call came without its reasoning item": hasItsReasoning,
    "A strict function must require all its properties": ({ body }) =>
      (body.tools ?? []).every(
        ({ strict = true, parameters: { properties, required = [] } }: any) =>
          !strict || required.length === Object.keys(properties).length,
      ),
  },
  answer({ text, calls, end, signature, usage }, { include = [] }) {
    const encrypted = include.includes("reasoning.encrypted_content") ? signature : null;
    const content =
      end === "refusal"
        ? { type: "refusal", refusal: text }
        : { type: "output_text", text, annotations: [] };
    const output = [
      { type: "reasoning", id: `rs_${signature}`, summary: [], encrypted_content: encrypted },
      ...(text
        ? [{ type: "message", id: `msg_${signature}`, role: "assistant", content: [content] }]
        : []),
      ...calls.map(({ id, name, input }) => {
        return {
          type: "function_call",
          id: `fc_${id}`,
          call_id: id,
          name,
          arguments: JSON.stringify(input),
        };
      }),
    ];
    return {
      body: {
        id: "resp_1",
        output,
        incomplete_details: end === "length" ? { reason: "max_output_tokens" } : null,
        usage: {
          input_tokens: usage.input,
          input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.written },
          output_tokens_details: { reasoning_tokens: usage.reasoning },
          output_tokens: usage.output,
        },
      },
    };
  },
};

export const AZURE_API: StrictApi = {
  ...OPENAI_API,
  base: "/openai/deployments/desk/chat/completions?api-version=2025-01-01-preview",
  path: "/openai/v1/responses",
  rules: {
    ...OPENAI_API.rules,
    "The key is missing": ({ headers }) => headers["api-key"] === STRICT_KEY,
    "API version not supported": ({ url }) =>
      !/^\d/.test(url.searchParams.get("api-version") ?? ""),
    "There is no such deployment": ({ body }) => body.model === "desk",
  },
};
