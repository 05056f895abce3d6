// The three model APIs that the clients speak, each as far as one streamed answer needs.

export interface ToolUse {
  name: string;
  input: object;
  /** Codex groups an MCP server's tools under one. */
  namespace?: string | undefined;
}

export interface ShownTool extends Omit<ToolUse, "input"> {
  description: string;
  schema: any;
}

export interface Dialect {
  path: RegExp;
  tools(body: any): ShownTool[];
  /** What has come since the model last spoke: a tool's result, or the user's words. */
  news(body: any): string;
  events(said: string | ToolUse, id: string): object[];
}

const TEXT_KEYS = new Set(["text", "content", "output", "error", "description", "instructions"]);

/** All the text that a part of a request shows to the model. */
export function shownText(value: unknown, key = ""): string {
  if (typeof value === "string") return TEXT_KEYS.has(key) ? `${value}\n` : "";
  const entries = Object.entries(value ?? {});
  return entries.map(([name, item]) => shownText(item, name)).join("");
}

function textAfter(items: any[], isOwn: (item: any) => boolean): string {
  return shownText(items.slice(items.findLastIndex(isOwn) + 1));
}

const ANTHROPIC: Dialect = {
  path: /\/messages(\?|$)/,
  tools: ({ tools = [] }) => tools.map((tool: any) => ({ ...tool, schema: tool.input_schema })),
  news: ({ messages }) => textAfter(messages, ({ role }) => role === "assistant"),
  events(said, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta, reason] =
      typeof said === "string"
        ? [{ type: "text", text: "" }, { type: "text_delta", text: said }, "end_turn"]
        : [
            { type: "tool_use", id, name: said.name, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(said.input) },
            "tool_use",
          ];
    const message = { id, type: "message", role: "assistant", model: "stub", content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: reason }, usage },
      { type: "message_stop" },
    ];
  },
};

const RESPONSES: Dialect = {
  path: /\/responses$/,
  tools: ({ tools = [] }) =>
    tools.flatMap((group: any) =>
      (group.tools ?? [group]).map((tool: any) => ({
        ...tool,
        name: tool.name ?? tool.type,
        schema: tool.parameters,
        namespace: group.tools && group.name,
      })),
    ),
  news: ({ input }) =>
    textAfter(input, ({ role, type }) => role === "assistant" || type === "function_call"),
  events(said, id) {
    const item =
      typeof said === "string"
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: said }] }
        : {
            type: "function_call",
            call_id: id,
            name: said.name,
            namespace: said.namespace,
            arguments: JSON.stringify(said.input),
          };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

const GEMINI: Dialect = {
  path: /:streamGenerateContent/,
  tools: ({ tools = [] }) =>
    tools
      .flatMap((group: any) => group.functionDeclarations ?? [])
      .map((tool: any) => ({ ...tool, schema: tool.parametersJsonSchema })),
  news: ({ contents }) => textAfter(contents, ({ role }) => role === "model"),
  events(said) {
    const part =
      typeof said === "string"
        ? { text: said }
        : { functionCall: { name: said.name, args: said.input } };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

export const CLIENT_DIALECTS: Dialect[] = [ANTHROPIC, RESPONSES, GEMINI];
