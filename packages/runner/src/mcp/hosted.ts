// MCP over Streamable HTTP: the SDK's transport, with a limit on each answer, and an end for every request.
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { dispatcherFor } from "@skapi/agent/provider/proxy";
import type { HostedMcpServer } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import type { Json, JsonObject } from "@skapi/protocol/json";
import { byteLines } from "@skapi/protocol/lines";
import { formatSize, SECOND } from "@skapi/protocol/units";
import { fetch } from "undici";
import { failedAnswer, readServerMessage } from "./messages.ts";
import { tokenHeaders } from "./secrets.ts";

type SendOptions = Parameters<StreamableHTTPClientTransport["send"]>[1];

const FAREWELL_MS = SECOND;
const DATA = Buffer.from("data:");

class Oversized extends Error {}

async function* bounded(body: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new Oversized(`its answer is over ${formatSize(maxBytes)}`);
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  }
}

export class HostedTransport extends StreamableHTTPClientTransport {
  readonly #maxBytes: number;
  readonly #unanswered = new Set<Json | undefined>();
  #closing: Promise<void> | undefined;

  constructor(server: HostedMcpServer, maxBytes: number) {
    // The SDK follows a redirect only within the origin, so the token goes nowhere else.
    super(new URL(server.url), {
      requestInit: { headers: tokenHeaders(server) },
      fetch: (url, init) => this.#fetch(new URL(url), init),
    });
    this.#maxBytes = maxBytes;
  }

  /** The SDK would wait for ever for a request whose stream has ended without its answer. */
  override async send(message: JSONRPCMessage, options?: SendOptions): Promise<void> {
    if (!isJSONRPCRequest(message) || options?.onRequestStreamEnd)
      return super.send(message, options);
    const { id } = message;
    const onRequestStreamEnd = (): void => {
      if (!this.#unanswered.delete(id)) return;
      this.onmessage?.(failedAnswer(id, "its answer broke off") as JSONRPCMessage);
    };
    this.#unanswered.add(id);
    options?.requestSignal?.addEventListener("abort", () => this.#unanswered.delete(id));
    await super.send(message, { ...options, onRequestStreamEnd }).catch((error: unknown) => {
      this.#unanswered.delete(id);
      throw error;
    });
  }

  override close(): Promise<void> {
    return (this.#closing ??= (async () => {
      const { promise: late, resolve } = Promise.withResolvers<void>();
      using _ = setTimeout(resolve, FAREWELL_MS);
      await Promise.race([this.terminateSession().catch(() => {}), late]);
      await super.close();
    })());
  }

  async #fetch(url: URL, init: RequestInit = {}): Promise<Response> {
    const dispatcher = await dispatcherFor(url);
    const response = await fetch(url, { ...(init as object), dispatcher }).catch((error: Error) => {
      throw init.signal?.aborted
        ? error
        : new Error(messageOf(error.cause ?? error) || error.message);
    });
    const { status, statusText } = response;
    const head = { status, statusText, headers: [...response.headers] };
    if (response.body === null) return new Response(null, head);
    const chunks = bounded(response.body, this.#maxBytes);
    if (response.ok && /^text\/event-stream/i.test(response.headers.get("content-type") ?? ""))
      return new Response(ReadableStream.from(this.#events(chunks, init)), head);
    const body = Buffer.concat(await Array.fromAsync(chunks));
    return new Response((response.ok && this.#read(body)) || body, head);
  }

  #read(bytes: Buffer): string | undefined {
    const message = readServerMessage(bytes);
    if (message && !("method" in message)) this.#unanswered.delete(message["id"]);
    return message && JSON.stringify(message);
  }

  /** The same events, each with its data as `readServerMessage` gives it. */
  async *#events(chunks: AsyncIterable<Buffer>, { body }: RequestInit): AsyncGenerator<Buffer> {
    let data: Buffer[] = [];
    try {
      for await (const line of byteLines(chunks, Infinity)) {
        if (line.subarray(0, DATA.length).equals(DATA)) data.push(line.subarray(DATA.length));
        else if (data.length === 0 || line.toString().trim() !== "") yield line;
        else {
          yield Buffer.from(`data: ${this.#read(Buffer.concat(data)) ?? ""}\n\n`);
          data = [];
        }
      }
    } catch (error) {
      // The SDK would take the stream up again, and so fetch an oversized answer without end.
      const { id } = JSON.parse(typeof body === "string" ? body : "{}") as JsonObject;
      if (!(error instanceof Oversized) || id === undefined || !this.#unanswered.delete(id))
        throw error;
      yield Buffer.from(`\ndata: ${JSON.stringify(failedAnswer(id, error.message))}\n\n`);
    }
  }
}
