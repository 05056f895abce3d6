import { z } from "zod";

/** What holds for one peer's calls to a skill. It travels beside the card, and is in neither hash. */
export const SkillFacts = z.object({
  skill: z.string(),
  workspace: z.boolean().optional().describe("It takes the caller's files."),
});
export type SkillFacts = z.infer<typeof SkillFacts>;
