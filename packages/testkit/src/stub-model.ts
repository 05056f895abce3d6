import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface ModelRequest {
  api: "openai" | "anthropic";
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
  /** As it was sent. */
  body: any;
  system: string;
  /** The user's first message. */
  user: string;
  /** The names of the tools that may be called, and what earlier tool calls gave. */
  tools: string[];
  toolResults: string[];
  /** Aborts when the client hangs up before it has its answer. */
  signal: AbortSignal;
}

export interface ToolCall {
  name: string;
  input: object;
}

/** A response as it goes on the wire: JSON, unless the body is text. */
export interface RawReply {
  body: object | string;
  status?: number;
  headers?: Record<string, string>;
}

/** Text, cut-off text, tool calls, or an HTTP error. The client retries 429 and 5xx, later. */
export type ModelReply =
  | string
  | { cutOff: string }
  | { calls: ToolCall[]; text?: string; inputTokens?: number }
  | { status: number; error: string }
  | RawReply;
export type ModelScript = (request: ModelRequest) => ModelReply | Promise<ModelReply>;

export interface StubModel extends AsyncDisposable {
  /** The base URL, for either API. */
  url: string;
  /** Points an agent at this server. A script is no reviewer, so that is off. */
  env: { SKAPI_MODEL: string; SKAPI_MODEL_URL: string; SKAPI_REVIEWER: string };
  requests: ModelRequest[];
  /** The sum of the usage that it has reported. A token is a word. */
  tokens: Tokens;
  /** Answers each request. Assign to it at any time. */
  script: ModelScript;
  stop(): Promise<void>;
}

/** A word is more than a real token, and skapi takes a low count that is round for a cut prompt. */
function notRound(tokens: number): number {
  return tokens >= 512 && [0, 2].includes(tokens % 512) ? tokens + 1 : tokens;
}

interface Tokens {
  input: number;
  output: number;
}

function textOf(content: any): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
}

function isNone(choice: any): boolean {
  return (choice?.type ?? choice) === "none";
}

function countWords(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}

async function readRequest(incoming: IncomingMessage, signal: AbortSignal): Promise<ModelRequest> {
  const body: any = await json(incoming);
  const contents = (role: string): any[] =>
    body.messages.filter((one: any) => one.role === role).map((one: any) => one.content);
  const resultParts = contents("user")
    .flat()
    .filter((part) => part.type === "tool_result");
  return {
    api: incoming.url?.includes("/messages") ? "anthropic" : "openai",
    path: incoming.url ?? "",
    headers: incoming.headers,
    body,
    system:
      textOf(body.system) +
      [...contents("system"), ...contents("developer")].map(textOf).join("\n"),
    user: textOf(contents("user")[0]),
    tools: (isNone(body.tool_choice) ? [] : (body.tools ?? [])).map(
      (tool: any) => tool.name ?? tool.function.name,
    ),
    toolResults: [...contents("tool"), ...resultParts.map((part) => part.content)].map(textOf),
    signal,
  };
}

interface Said {
  cutOff?: string;
  text?: string;
  calls?: ToolCall[];
  /** To report, in place of the words of the request. */
  inputTokens?: number;
}

function openAiAnswer(
  id: string,
  { cutOff, text = cutOff ?? "", calls = [] }: Said,
  tokens: Tokens,
): object {
  const tool_calls = calls.map(({ name, input }, index) => ({
    id: `${id}-${index}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text, tool_calls };
  return {
    id,
    choices: [
      {
        index: 0,
        message,
        finish_reason: calls.length > 0 ? "tool_calls" : cutOff ? "length" : "stop",
      },
    ],
    usage: {
      prompt_tokens: tokens.input,
      completion_tokens: tokens.output,
      total_tokens: tokens.input + tokens.output,
    },
  };
}

function anthropicAnswer(
  id: string,
  { cutOff, text = cutOff ?? "", calls = [] }: Said,
  tokens: Tokens,
): object {
  const uses = calls.map((call, index) => ({ type: "tool_use", id: `${id}-${index}`, ...call }));
  return {
    id,
    type: "message",
    content: uses.length > 0 ? uses : [{ type: "text", text }],
    stop_reason: uses.length > 0 ? "tool_use" : cutOff ? "max_tokens" : "end_turn",
    usage: { input_tokens: tokens.input, output_tokens: tokens.output },
  };
}

/** One of Anthropic's messages as it streams them, with each text in two pieces. */
export function anthropicStream({ content, stop_reason, usage, ...message }: any): RawReply {
  const blocks = content.flatMap(
    ({ text, thinking, signature, input, ...block }: any, index: number) => {
      const [type, key, whole, empty] = input
        ? ["input_json_delta", "partial_json", JSON.stringify(input), { input: {} }]
        : thinking !== undefined
          ? ["thinking_delta", "thinking", thinking, { thinking: "" }]
          : ["text_delta", "text", text, { text: "" }];
      const half = Math.floor(whole.length / 2);
      const deltas: object[] = [whole.slice(0, half), whole.slice(half)].map((piece) => ({
        type,
        [key]: piece,
      }));
      if (signature) deltas.push({ type: "signature_delta", signature });
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    },
  );
  const events = [
    { type: "message_start", message: { ...message, role: "assistant", content: [], usage } },
    ...blocks,
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
  return {
    headers: { "content-type": "text/event-stream" },
    body: events
      .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
      .join(""),
  };
}

function send(response: ServerResponse, { status = 200, headers, body }: RawReply): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

/** A model server on loopback that speaks the OpenAI chat API and Anthropic's. */
export async function startStubModel(script: ModelScript = () => "OK"): Promise<StubModel> {
  async function answer(incoming: IncomingMessage, signal: AbortSignal): Promise<RawReply> {
    if (incoming.url?.includes("/responses")) return { status: 404, body: "Not found" };
    const request = await readRequest(incoming, signal);
    const id = `reply-${stub.requests.push(request)}`;
    const reply = await stub.script(request);
    if (typeof reply !== "string" && "error" in reply) {
      const error = { type: "stub", message: reply.error };
      return { status: reply.status, body: { type: "error", error } };
    }
    if (typeof reply !== "string" && "body" in reply) return reply;
    const said: Said = typeof reply === "string" ? { text: reply } : reply;
    const tokens = {
      input:
        said.inputTokens ??
        notRound(countWords([request.system, request.user, ...request.toolResults].join(" "))),
      output: countWords(said.text ?? said.cutOff ?? "") + (said.calls?.length ?? 0),
    };
    stub.tokens.input += tokens.input;
    stub.tokens.output += tokens.output;
    if (request.api === "openai") return { body: openAiAnswer(id, said, tokens) };
    const message = anthropicAnswer(id, said, tokens);
    return request.body.stream ? anthropicStream(message) : { body: message };
  }

  const server = createServer((incoming, response) => {
    const hangUp = new AbortController();
    response.on("close", () => response.writableEnded || hangUp.abort());
    void answer(incoming, hangUp.signal)
      .catch((error): RawReply => ({ status: 400, body: { error: { message: String(error) } } }))
      .then((reply) => send(response, reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const stop = async (): Promise<void> => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  };
  const stub: StubModel = {
    url,
    env: { SKAPI_MODEL: "stub", SKAPI_MODEL_URL: url, SKAPI_REVIEWER: "off" },
    requests: [],
    tokens: { input: 0, output: 0 },
    script,
    stop,
    [Symbol.asyncDispose]: stop,
  };
  return stub;
}
