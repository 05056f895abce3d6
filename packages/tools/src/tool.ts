import type { OfferedTool, ToolResult } from "@skapi/agent/offered-tool";
import { z } from "zod";

export interface ModelTool extends OfferedTool {
  /** The model is shown the message of an error that it throws. */
  run(input: unknown): Promise<ToolResult>;
}

/** Some models send `null` for an argument that they mean to leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== "object" || input === null) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

export function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (input: z.infer<z.ZodObject<Shape>>) => Promise<string | ToolResult>,
): ModelTool {
  const inputSchema = z.object(shape);
  return {
    description,
    inputSchema,
    async run(given) {
      const input = inputSchema.safeParse(withoutNulls(given));
      if (!input.success) throw new Error(z.prettifyError(input.error));
      const result = await run(input.data);
      return typeof result === "string" ? { text: result } : result;
    },
  };
}

export function spare(one: ModelTool): ModelTool {
  return { ...one, isSpare: true };
}
