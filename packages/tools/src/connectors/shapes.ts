// What skapi needs of a server's answers. The SDK's own shapes refuse a whole answer over one field.
import { z } from "zod";

const Text = z.string().optional().catch(undefined);

export const McpTool = z.object({
  name: z.string(),
  title: Text,
  description: Text,
  inputSchema: z.unknown().optional(),
  outputSchema: z.unknown().optional(),
});
export type McpTool = z.infer<typeof McpTool>;

export const ToolPage = z.object({
  tools: z.array(McpTool.optional().catch(undefined)),
  nextCursor: Text,
});

const Content = z.object({ mimeType: Text, uri: Text, name: Text, text: Text, data: Text });
const McpBlock = Content.extend({
  type: z.string(),
  resource: Content.extend({ blob: Text }).nullish(),
});
export type McpBlock = z.infer<typeof McpBlock>;

export const McpResult = z.object({
  content: z
    .array(McpBlock)
    .nullish()
    .transform((blocks) => blocks ?? []),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
export type McpResult = z.infer<typeof McpResult>;
