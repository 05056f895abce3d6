import { z } from "zod";
import { Price } from "./charges.ts";

/** What holds for one peer's calls to a skill. It travels beside the card, and is in neither hash. */
export const SkillFacts = z.object({
  skill: z.string(),
  workspace: z.boolean().optional().describe("It takes the caller's files."),
  history: z.boolean().optional().describe("With a base, it takes the commits since that."),
  sessions: z.boolean().optional().describe("A call to it can be followed up."),
  findings: z.boolean().optional().describe("It can be asked to answer with findings."),
  commands: z.boolean().optional().describe("It can ask for commands that its caller has named."),
  context: z.boolean().optional().describe("It takes earlier outputs beside its input."),
  web: z.boolean().optional().describe("Its model can fetch public pages."),
  connectors: z.boolean().optional().describe("Its model can use its owner's MCP tools."),
  price: Price.optional().describe("For each result."),
  until: z.iso.datetime().max(32).optional().describe("When the caller's access to it ends."),
  callsLeft: z.int().min(0).optional(),
});
export type SkillFacts = z.infer<typeof SkillFacts>;
