import type { McpServer } from "@skapi/host/home/config-schema";
import { DAY } from "@skapi/protocol/units";
import { closureSkill } from "@skapi/skill/closure";
import type { Skill } from "@skapi/skill/skill";
import type { McpTool } from "@skapi/tools/connectors/shapes";
import type { McpLink } from "./link.ts";
import { structuredOutput, textOf, unstructuredOutput } from "./tool-output.ts";
import {
  boxedSchema,
  skillSchemaOf,
  UNSTRUCTURED_OUTPUT,
  withAttachments,
} from "./tool-schemas.ts";

/** Throws for a tool whose texts or schemas a skill cannot have. */
export function toolSkill(tool: McpTool, listed: McpServer["tools"][string], link: McpLink): Skill {
  const name = listed.name ?? tool.name;
  const boxed = boxedSchema(tool.outputSchema);
  const declared = tool.outputSchema
    ? withAttachments(skillSchemaOf(boxed ?? tool.outputSchema))
    : undefined;
  const skill: Skill = closureSkill({
    kind: "mcp",
    name,
    description: tool.description?.trim() || tool.title?.trim() || name,
    input: skillSchemaOf(tool.inputSchema ?? {}),
    output: declared?.schema ?? UNSTRUCTURED_OUTPUT,
    minTier: listed.min_tier,
    hidden: listed.hidden,
    async handler(input, ctx) {
      const result = await link.call(tool, input, {
        signal: ctx.signal,
        silenceMs: DAY,
        onProgress: (fraction) => ctx.progress(fraction),
      });
      if (result.isError) throw new Error(`the tool answered: ${textOf(result.content)}`);
      if (declared === undefined) return unstructuredOutput(result);
      const { structuredContent: given } = result;
      const structuredContent = boxed && given !== undefined ? { result: given } : given;
      const output = structuredOutput({ ...result, structuredContent }, declared.key);
      if (output === structuredContent || skill.output.check(output).ok) return output;
      link.log(
        `${tool.name} gave content that its output schema leaves no room for, which was left out`,
      );
      return structuredContent;
    },
  });
  return skill;
}
