// One of the programs that skapi is compared with, in a process of its own.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { timed } from "@skapi/showcase/bench/statistics";
import { z } from "zod";
import { RawPeer } from "../../src/raw-peer.ts";
import { bareClient, serveBareEcho } from "./bare.ts";

async function serveMcp(): Promise<string> {
  const server = new McpServer({ name: "echo", version: "0" });
  server.registerTool("echo", { inputSchema: { request: z.string() } }, ({ request }) => ({
    content: [{ type: "text", text: request }],
  }));
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    enableJsonResponse: true,
  });
  await server.connect(transport as Parameters<McpServer["connect"]>[0]);
  const http = createServer((request, response) => void transport.handleRequest(request, response));
  await once(http.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/`;
}

async function serveBare(nodeUrl: string, dbPath: string): Promise<string> {
  const peer = await RawPeer.start(nodeUrl, { dbPath, streamOnly: true });
  serveBareEcho(peer);
  return peer.id;
}

async function meet(nodeUrl: string, dbPath: string, server: string): Promise<string> {
  const client = bareClient(await RawPeer.start(nodeUrl, { dbPath, streamOnly: true }), server);
  return String(await timed(() => client.call("hello", "alone")));
}

const ROLES = { mcp: serveMcp, echo: serveBare, newcomer: meet };
const [role, nodeUrl = "", dbPath = "", server = ""] = process.argv.slice(2);
process.on("disconnect", () => process.exit());
process.send?.(await ROLES[role as keyof typeof ROLES](nodeUrl, dbPath, server));
