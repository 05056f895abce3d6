import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import type { Config } from "@skapi/host/home/config-schema";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type Json, parseJson } from "@skapi/protocol/json";
import { modelEndpoint, modelOf, type ModelUser } from "@skapi/agent/model-config";
import { transportTo } from "@skapi/agent/provider/transport";

/** One answered request, as it crossed the wire. */
export interface Tapped {
  system: string;
  answer: string;
}

export interface ModelTap extends AsyncDisposable {
  /** Sends a skill's model requests through the tap. */
  config: Config;
  /** The same, for a skill that has a model of its own. */
  configured: ModelUser["configured"];
  exchanges: Tapped[];
}

const FORWARDED = /^(authorization|content-type|(x-|x-goog-)?api-key|anthropic-.*)$/;
const RETURNED = /^(content-type|retry-after.*)$/;

type ModelReply = [status: number, body: string, headers?: [string, string][]];

export function textsIn(value: Json | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** OpenAI's APIs have system messages, and Anthropic's and Google's a field. */
function systemOf(request: Json | undefined): string {
  if (!isJsonObject(request)) return "";
  const messages = [request.messages ?? request.input ?? []].flat().filter(isJsonObject);
  const field = request.system ?? request.systemInstruction ?? "";
  const system = messages.filter(({ role }) => role === "system" || role === "developer");
  return textsIn([field, ...system.map(({ content }) => content ?? "")]).join("\n");
}

/** All the text in a response. A stream has it in pieces, which may end inside a word. */
function answerIn(reply: string): string {
  const whole = parseJson(reply);
  if (whole !== undefined) return textsIn(whole).join("\n");
  const pieces = Array.from(reply.matchAll(/^data:(.*)$/gm), ([, data = ""]) => {
    const event = parseJson(data);
    if (!isJsonObject(event) || event["type"] === "ping") return "";
    if (event["type"] !== "content_block_delta" || !isJsonObject(event["delta"])) return "\n";
    const { type: _, ...piece } = event["delta"];
    return textsIn(piece).join("");
  });
  return pieces.join("");
}

/**
 * Stands on loopback between one call and the owner's model, so that the audit reports what was
 * really sent and said. It holds no key: that passes through with each request.
 */
export async function tapModel(config: Config, skill?: ModelUser): Promise<ModelTap> {
  const endpoint = modelEndpoint(config, skill);
  if (!endpoint.ok) throw new SkapiError("NO_MODEL", endpoint.error);
  const { provider, name, url, query, key } = endpoint.value;
  const { origin } = new URL(url);
  const post = transportTo({ query: "" });
  const prefix = `/${randomUUID()}`;
  const exchanges: Tapped[] = [];
  const closed = new AbortController();

  async function forward(incoming: IncomingMessage): Promise<ModelReply> {
    if (incoming.method !== "POST" || !incoming.url?.startsWith(`${prefix}/`)) return [404, ""];
    const body = await text(incoming);
    const headers = Object.entries(incoming.headers).filter(([header]) => FORWARDED.test(header));
    const response = await post(origin + incoming.url.slice(prefix.length), {
      method: "POST",
      headers: headers as [string, string][],
      body,
      signal: closed.signal,
    });
    const reply = await response.text();
    const answer = answerIn(reply);
    if (response.ok) exchanges.push({ system: systemOf(parseJson(body)), answer });
    return [
      response.status,
      reply,
      [...response.headers].filter(([header]) => RETURNED.test(header)),
    ];
  }

  const server = createServer((incoming, response) => {
    void forward(incoming)
      .catch((error: Error): ModelReply => {
        const message = `${url} did not answer: ${messageOf(error.cause ?? error)}`;
        return [502, JSON.stringify({ type: "error", error: { type: "network", message } })];
      })
      .then(([status, body, headers = []]) => {
        response.writeHead(status, Object.fromEntries(headers)).end(body);
      });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const tapped = `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
  // With the server's own path, from which a provider's other addresses are made.
  const model = {
    ...modelOf(config, skill),
    provider,
    name,
    key,
    url: tapped + url.slice(origin.length) + query,
  };
  const isOwn = skill?.configured.model !== undefined;
  return {
    config: isOwn ? config : { ...config, model },
    configured: isOwn ? { model } : {},
    exchanges,
    async [Symbol.asyncDispose]() {
      closed.abort();
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}
