import type { CallToolResult, ContentBlock, Tool } from "@modelcontextprotocol/client";
import type { McpServer } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { closureSkill } from "../closure.ts";
import type { SkillContext } from "../context.ts";
import type { Skill } from "../skill.ts";

export type CallTool = (
  name: string,
  input: JsonObject,
  ctx: SkillContext,
) => Promise<CallToolResult>;

const TEXT = { type: "string" };

/** For a tool that declares no output. The filter drops the rest of a block, such as `_meta`. */
const UNSTRUCTURED_OUTPUT = {
  type: "object",
  properties: {
    result: TEXT,
    attachments: {
      type: "array",
      items: {
        type: "object",
        properties: { type: TEXT, mimeType: TEXT, uri: TEXT, name: TEXT, text: TEXT, data: TEXT },
        required: ["type"],
      },
    },
  },
  required: ["result"],
};

function textOf(content: ContentBlock[]): string {
  return content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
}

function attachmentOf(block: ContentBlock): object {
  if (block.type !== "resource") return block;
  const { resource } = block;
  return { type: block.type, ...resource, ...("blob" in resource && { data: resource.blob }) };
}

function unstructured({ content, structuredContent }: CallToolResult): object {
  const attachments = content.filter(({ type }) => type !== "text").map(attachmentOf);
  return {
    result: textOf(content) || (JSON.stringify(structuredContent) ?? ""),
    ...(attachments.length > 0 && { attachments }),
  };
}

/** Throws `BAD_SKILL` for a tool whose texts or schemas a skill cannot have. */
export function toolSkill(tool: Tool, listed: McpServer["tools"][string], call: CallTool): Skill {
  const name = listed.name ?? tool.name;
  return closureSkill({
    kind: "mcp",
    name,
    description: tool.description?.trim() || tool.title?.trim() || name,
    input: tool.inputSchema,
    output: tool.outputSchema ?? UNSTRUCTURED_OUTPUT,
    minTier: listed.min_tier,
    hidden: listed.hidden,
    async handler(input, ctx) {
      const result = await call(tool.name, input, ctx);
      if (result.isError) throw new Error(`the tool answered: ${textOf(result.content)}`);
      return tool.outputSchema ? result.structuredContent : unstructured(result);
    },
  });
}
