// A stand-in for a hosted provider, which refuses what that provider is documented or known to refuse.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { RawReply, ToolCall } from "../stub-model.ts";
import { ANTHROPIC_API } from "./anthropic.ts";
import {
  COMMON_RULES,
  prefixHashes,
  type ReadPrompt,
  STRICT_KEY,
  type StrictAnswer,
  type StrictApi,
  type WireRequest,
} from "./api.ts";
import { CEREBRAS_API, COMPATIBLE_API, GROQ_API, OPENROUTER_API } from "./chat.ts";
import { GOOGLE_API } from "./google.ts";
import { prefixTokens, PromptCache } from "./prompt-cache.ts";
import { AZURE_API, OPENAI_API } from "./responses.ts";

export const STRICT_APIS = {
  anthropic: ANTHROPIC_API,
  openai: OPENAI_API,
  azure: AZURE_API,
  google: GOOGLE_API,
  openrouter: OPENROUTER_API,
  groq: GROQ_API,
  cerebras: CEREBRAS_API,
  "openai-compatible": COMPATIBLE_API,
};
export type StrictProvider = keyof typeof STRICT_APIS;

const REASONING_TOKENS = 200;
/** Those that report what they have put in their cache, and charge for it. */
const WRITE_TO_CACHE: StrictProvider[] = ["anthropic", "openai", "azure", "openrouter"];

/** With `breaks`, the connection is lost half way through the answer. */
export type StrictReply =
  | { text?: string; calls?: ToolCall[]; end?: StrictAnswer["end"]; breaks?: boolean }
  | { status: number; error: string; headers?: Record<string, string> };

export interface StrictExchange extends WireRequest {
  /** The body, byte for byte. */
  sent: string;
  /** What the server said, if it gave no whole answer. */
  fault?: string;
  usage?: StrictAnswer["usage"];
}

export interface StrictModel extends AsyncDisposable {
  /** The `model:` of `config.yaml`. */
  settings: { provider: StrictProvider; name: string; url: string; key: string };
  exchanges: StrictExchange[];
}

/** The script answers only the requests that keep every rule. */
export async function startStrictModel(
  provider: StrictProvider,
  script: (prompt: ReadPrompt) => StrictReply,
  contextTokens = Infinity,
): Promise<StrictModel> {
  const api: StrictApi = STRICT_APIS[provider];
  const rules = Object.entries({ ...COMMON_RULES, ...api.rules });
  const exchanges: StrictExchange[] = [];
  const signed = new Map<string, string>();
  const cache = new PromptCache();

  function replyTo(exchange: StrictExchange): RawReply {
    const { prompt } = exchange;
    const input = prefixTokens(prompt).at(-1) ?? 0;
    const broken = rules.filter(([, holds]) => !holds(exchange)).map(([words]) => words);
    if (input > contextTokens) broken.push(api.tooLong);
    const reply = broken.length > 0 ? { status: 400, error: broken.join(". ") } : script(prompt);
    if ("error" in reply) {
      const { error: message, ...head } = reply;
      exchange.fault = message;
      const error = { type: "invalid_request_error", code: reply.status, status: "ERROR", message };
      return { ...head, body: { type: "error", error } };
    }
    const { text = "", calls: asked = [], end = asked.length > 0 ? "calls" : "stop" } = reply;
    const calls = asked.map((call, at) => ({ ...call, id: `call_${exchanges.length}_${at}` }));
    const signature = prefixHashes(prompt).at(-1) ?? "";
    if (calls[0]) signed.set(calls[0].id, signature);
    const output = Math.ceil(JSON.stringify([text, asked]).length / 4) + REASONING_TOKENS;
    const cached = cache.pass(prompt, api.needsCacheMarks === true);
    const written = WRITE_TO_CACHE.includes(provider) ? Math.floor(0.9 * (input - cached)) : 0;
    exchange.usage = { input, cached, written, output, reasoning: REASONING_TOKENS };
    if (reply.breaks) exchange.fault = "broken";
    return api.answer({ text, calls, end, signature, usage: exchange.usage }, exchange.body);
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? "", origin);
    if (url.pathname !== api.path) return void response.writeHead(404).end();
    const sent = await readText(incoming);
    const body: unknown = JSON.parse(sent);
    const exchange: StrictExchange = {
      url,
      headers: incoming.headers,
      sent,
      body,
      prompt: api.read(body),
      signed,
    };
    exchanges.push(exchange);
    const { status = 200, headers, body: reply } = replyTo(exchange);
    const whole = typeof reply === "string" ? reply : JSON.stringify(reply);
    response.writeHead(status, { "content-type": "application/json", ...headers });
    if (exchange.fault !== "broken") return void response.end(whole);
    response.write(whole.slice(0, whole.length / 2), () => response.destroy());
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error: unknown) => response.writeHead(400).end(String(error)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    settings: { provider, name: api.model, url: origin + api.base, key: STRICT_KEY },
    exchanges,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}
