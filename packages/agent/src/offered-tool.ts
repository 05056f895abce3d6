import type { z } from "zod";

export interface ToolResult {
  text: string;
  image?: { mediaType: string; bytes: Uint8Array };
}

/** What a model is told of a tool. */
export interface OfferedTool {
  description: string;
  inputSchema: z.ZodType;
  /** A model that takes no tools may do the call without this one. */
  isSpare?: boolean;
}
