import type { McpServer } from "@skapi/host/home/config-schema";
import type { JsonObject } from "@skapi/protocol/json";
import { closureSkill } from "@skapi/skill/closure";
import type { SkillContext } from "@skapi/skill/context";
import type { Skill } from "@skapi/skill/skill";
import type { McpTool, McpResult } from "./shapes.ts";
import { structuredOutput, textOf, unstructuredOutput } from "./tool-output.ts";
import { skillSchemaOf, UNSTRUCTURED_OUTPUT, withAttachments } from "./tool-schemas.ts";

export type CallTool = (name: string, input: JsonObject, ctx: SkillContext) => Promise<McpResult>;

/** Throws for a tool whose texts or schemas a skill cannot have. */
export function toolSkill(
  tool: McpTool,
  listed: McpServer["tools"][string],
  call: CallTool,
  log: (line: string) => void,
): Skill {
  const name = listed.name ?? tool.name;
  const declared = tool.outputSchema
    ? withAttachments(skillSchemaOf(tool.outputSchema))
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
      const result = await call(tool.name, input, ctx);
      if (result.isError) throw new Error(`the tool answered: ${textOf(result.content)}`);
      if (declared === undefined) return unstructuredOutput(result);
      const output = structuredOutput(result, declared.key);
      if (output === result.structuredContent || skill.output.check(output).ok) return output;
      log(
        `${tool.name} gave content that its output schema leaves no room for, which was left out`,
      );
      return result.structuredContent;
    },
  });
  return skill;
}
