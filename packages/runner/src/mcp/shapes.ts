// What skapi needs of a server's answers. The SDK's own shapes refuse a whole answer over one field.
import { z } from "zod";

const Text = z.string().optional().catch(undefined);

export const Tool = z.object({
  name: z.string(),
  title: Text,
  description: Text,
  inputSchema: z.unknown().optional(),
  outputSchema: z.unknown().optional(),
});
export type Tool = z.infer<typeof Tool>;

export const ToolPage = z.object({
  tools: z.array(Tool.optional().catch(undefined)),
  nextCursor: Text,
});

const Content = z.object({ mimeType: Text, uri: Text, name: Text, text: Text, data: Text });
const Block = Content.extend({
  type: z.string(),
  resource: Content.extend({ blob: Text }).nullish(),
});
export type Block = z.infer<typeof Block>;

export const ToolResult = z.object({
  content: z
    .array(Block)
    .nullish()
    .transform((blocks) => blocks ?? []),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type ToolResult = z.infer<typeof ToolResult>;
