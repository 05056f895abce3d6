import type { JsonObject } from "@skapi/protocol/json";
import type { z } from "zod";

export interface ToolImage {
  mediaType: string;
  bytes: Uint8Array;
}

export interface ToolResult {
  text: string;
  images?: ToolImage[];
  /** A limit has stopped it, and it goes on if its job is resumed. */
  isUnfinished?: boolean;
}

/** What a model is told of a tool. */
export interface OfferedTool {
  description: string;
  /** JSON Schema is for a tool that checks its own arguments. */
  inputSchema: z.ZodType | JsonObject;
  /** A model that takes no tools may do the call without this one. */
  isSpare?: boolean;
}

/** The tool by which a model ends its run undone, so that no step follows it. */
export const DECLINE = "Decline";
export const AGENT = "Agent";

/** Every prompt skill has these, and a call with no others is most likely one step. */
export function isEverPresent(tool: string): boolean {
  return tool === DECLINE || tool === AGENT;
}
