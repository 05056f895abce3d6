import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { launcherPath } from "@skapi/host/shipped";
import type { Agent } from "./agent.ts";

export interface FilesClient extends AsyncDisposable {
  list(): Promise<unknown>;
  /** A tool's result as text, with the job that it names. */
  use(name: string, given: Record<string, unknown>): Promise<{ text: string; job: unknown }>;
}

/** An MCP client of `skapi mcp --files`. */
export async function filesClient(
  agent: Agent,
  dir: string,
  ...more: string[]
): Promise<FilesClient> {
  const client = new Client({ name: "test", version: "1" });
  const args = [agent.launcher ?? launcherPath(), "mcp", "--files", dir, ...more];
  const env = agent.env as Record<string, string>;
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  return {
    list: () => client.listTools(),
    async use(name, given) {
      const { content, _meta } = await client.callTool({ name, arguments: given });
      const text = content.map((part) => ("text" in part ? part.text : "")).join("\n");
      return { text, job: _meta?.["skapi/job"] };
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
