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

/**
 * - `unsent`: the server could not be reached, or has turned the request away unread.
 * - `refused`: it has answered with an error, whose words these are.
 * - `spoilt`: its answer could not be taken, and skapi says why.
 * - `lost`: nothing is known.
 */
export type ServerFault = "unsent" | "refused" | "spoilt" | "lost";

export class ToolServerError extends Error {
  readonly fault: ServerFault;

  constructor(fault: ServerFault, message: string) {
    super(message);
    this.fault = fault;
  }
}

/** What a model is told of one of a server's tools. */
export interface ConnectorDefinition {
  description: string;
  inputSchema: JsonObject;
}
