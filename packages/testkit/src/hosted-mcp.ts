import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface HostedTool {
  description?: string;
  inputSchema?: object;
  /** Gives a text, or a whole result. With neither, it has dealt with the response itself. */
  run(input: any, exchange: { headers: IncomingHttpHeaders; response: ServerResponse }): unknown;
}

export interface HostedMcp {
  url: string;
  tools: Record<string, HostedTool>;
  /** How it sends an answer. */
  form: "json" | "events";
  calls: { name: string; input: any; headers: IncomingHttpHeaders }[];
  sessions: Set<string>;
  /** While set, it answers every request. */
  intercept?: ((response: ServerResponse) => unknown) | undefined;
  stop(): Promise<void>;
}

/** An MCP server on loopback that speaks Streamable HTTP with sessions, as most hosted ones do. */
export async function startHostedMcp(tools: HostedMcp["tools"]): Promise<HostedMcp> {
  async function resultOf(
    { method, params }: any,
    exchange: Parameters<HostedTool["run"]>[1],
  ): Promise<unknown> {
    if (method === "initialize")
      return { ...params, capabilities: { tools: {} }, serverInfo: { name: "stub", version: "1" } };
    if (method === "tools/list") {
      const listed = Object.entries(hosted.tools);
      return { tools: listed.map(([name, tool]) => ({ name, inputSchema: {}, ...tool })) };
    }
    hosted.calls.push({ name: params.name, input: params.arguments, headers: exchange.headers });
    const given = await hosted.tools[params.name]?.run(params.arguments, exchange);
    return typeof given === "string" ? { content: [{ type: "text", text: given }] } : given;
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (hosted.intercept) return hosted.intercept(response);
    if (incoming.method !== "POST") return response.writeHead(405).end();
    const { headers } = incoming;
    const request: any = await json(incoming);
    const session = request.method === "initialize" ? randomUUID() : headers["mcp-session-id"];
    if (typeof session !== "string") return response.writeHead(400).end("No session");
    if (request.method === "initialize") hosted.sessions.add(session);
    if (!hosted.sessions.has(session)) return response.writeHead(404).end();
    if (request.id === undefined) return response.writeHead(202).end();
    const isJson = hosted.form === "json";
    const type = isJson ? "application/json" : "text/event-stream";
    response.writeHead(200, { "content-type": type, "mcp-session-id": session });
    const result = await resultOf(request, { headers, response });
    if (result === undefined) return undefined;
    const text = JSON.stringify({ jsonrpc: "2.0", id: request.id, result }, null, 1);
    return response.end(
      isJson ? text : `event: message\r\n${text.replaceAll(/^/gm, "data: ")}\r\n\r\n`,
    );
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const hosted: HostedMcp = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    tools,
    form: "events",
    calls: [],
    sessions: new Set(),
    async stop() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return hosted;
}
