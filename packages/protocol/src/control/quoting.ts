import { z } from "zod";
import { route } from "../route.ts";

export const QuotableShare = z
  .object({ bytes: z.int(), of: z.int() })
  .describe("How many bytes of the skill's text a reply may repeat freely.");

export const MeantForCallers = z
  .object({ code: z.boolean(), files: z.array(z.string()) })
  .describe("The code and the templates that a skill seems to hand over, and that are private.");
export type MeantForCallers = z.infer<typeof MeantForCallers>;

const Passage = z.object({ id: z.string(), text: z.string() });

export const Withheld = z.object({
  passages: z
    .array(Passage.extend({ source: z.string(), count: z.int().describe("In how many calls.") }))
    .describe(
      "What was past the leak guard's limit and is still private, the most frequent first.",
    ),
  quoted: z.array(Passage).describe("What the owner has made quotable in this way."),
  code: z.boolean().describe("Whether fenced and inline code is quotable."),
  quotable: QuotableShare,
});
export type Withheld = z.infer<typeof Withheld>;

export const QuotingChange = z.strictObject({
  skill: z.string(),
  add: z.array(z.string()).default([]).describe("Ids of withheld passages to make quotable."),
  addText: z.array(z.string()).default([]).describe("Any other passages, word for word."),
  addFiles: z.array(z.string()).default([]).describe("Files or folders of the skill, whole."),
  remove: z.array(z.string()).default([]).describe("Ids of quoted passages to make private again."),
  code: z.boolean().optional(),
});
export type QuotingChange = z.infer<typeof QuotingChange>;

export const QUOTING_ROUTES = {
  "skills/withheld": route(
    "List the passages of a skill that were past the leak guard's limit.",
    z.strictObject({ skill: z.string() }),
    Withheld,
  ),
  "skills/quote": route(
    "Change what a skill's replies may quote, without editing it.",
    QuotingChange,
    Withheld,
  ),
};
