import type { Client } from "@modelcontextprotocol/client";
import type { McpServer } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import { type McpTool, ToolPage } from "./shapes.ts";
import { ServerProcess } from "./transport.ts";

export interface ConnectionOptions {
  /** The longest message that the server may write. */
  maxBytes: number;
  log(line: string): void;
  onTools(tools: McpTool[]): void;
}

/** A server that never runs out of pages must not keep its tools from being served. */
const MAX_PAGES = 100;

async function listTools(client: Client): Promise<McpTool[]> {
  const found: McpTool[] = [];
  let params: { cursor?: string } = {};
  for (let page = 0; page < MAX_PAGES; page++) {
    const { tools, nextCursor } = await client.request({ method: "tools/list", params }, ToolPage);
    found.push(...tools.filter((tool) => tool !== undefined));
    if (!nextCursor) break;
    params = { cursor: nextCursor };
  }
  return found;
}

/** Runs a server's process. Resolves after the first `onTools`, or rejects with why it did not start. */
export async function connectMcp(
  client: Client,
  server: McpServer & { cwd: string },
  options: ConnectionOptions,
): Promise<void> {
  client.onerror = (error) => options.log(error.message);

  let latest = 0;
  async function refresh(): Promise<void> {
    const listing = ++latest;
    const tools = await listTools(client);
    if (listing === latest) options.onTools(tools);
  }
  client.setNotificationHandler("notifications/tools/list_changed", () =>
    refresh().catch((error) => options.log(`could not list its tools: ${messageOf(error)}`)),
  );

  await client.connect(new ServerProcess(server, options.maxBytes, (line) => options.log(line)));
  await refresh();
}
