// What the tools need of the owner's MCP servers. The client is the runner's.
import type { JsonObject } from "@skapi/protocol/json";
import type { McpResult, McpTool } from "./shapes.ts";

export interface ToolCallOptions {
  signal: AbortSignal;
  /** How long the server may go without an answer or a word of progress. */
  silenceMs: number;
  onProgress?: (fraction: number) => void;
}

/** No secret of the server's settings is in anything that it gives or throws. */
export interface ToolServer {
  /** As they were last listed. */
  readonly known: readonly McpTool[] | undefined;
  list(): Promise<McpTool[]>;
  call(tool: McpTool, input: JsonObject, options: ToolCallOptions): Promise<McpResult>;
}

/** The server could not be reached, so nothing was asked of it. */
export class NotSent extends Error {}
