import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { Client, type Tool } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import type { McpServer } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import manifest from "../../../../package.json" with { type: "json" };

export interface ConnectionOptions {
  /** The longest message that the server may write. */
  maxBytes: number;
  log(line: string): void;
  onTools(tools: Tool[]): void;
}

/** One run of an MCP server's process. */
export interface Connection {
  client: Client;
  /** Resolves after the first `onTools`, or rejects with why the server did not start. */
  ready: Promise<void>;
  /** Resolves once the process has gone. */
  ended: Promise<void>;
}

export function openConnection(
  { command, args, env, cwd }: McpServer & { cwd: string },
  options: ConnectionOptions,
): Connection {
  const transport = new StdioClientTransport({
    command,
    args,
    env,
    cwd,
    stderr: "pipe",
    maxBufferSize: options.maxBytes,
  });
  createInterface({ input: transport.stderr as Readable }).on("line", (line) => options.log(line));

  const onChanged = (error: Error | null, tools: Tool[] | null): void =>
    tools ? options.onTools(tools) : options.log(`could not list its tools: ${messageOf(error)}`);
  const client = new Client(
    { name: manifest.name, version: manifest.version },
    { listChanged: { tools: { onChanged } } },
  );
  const ended = Promise.withResolvers<void>();
  client.onclose = ended.resolve;
  client.onerror = (error) => options.log(error.message);

  async function start(): Promise<void> {
    await client.connect(transport);
    options.onTools((await client.listTools()).tools);
  }
  return { client, ready: start(), ended: ended.promise };
}
