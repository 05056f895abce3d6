import { DeclineReason } from "@skapi/protocol/wire/charges";
import { DECLINE } from "@skapi/agent/offered-tool";
import { z } from "zod";
import type { Decision, Frame } from "./call.ts";
import type { Tool } from "./gate.ts";
import { type ModelTool, offer, spare } from "./tool.ts";

/** The caller gets only the reason, which is one of three fixed words. */
const DECLINING: Tool<{ reason: DeclineReason; details: string }, Decision, never> = {
  decide: () => ({ operation: "tool", target: DECLINE, verdict: "allow" }),
  flows: () => ({ reason: "stays", details: "stays" }),
  run: async ({ frame, input }) => frame.call.decline(input),
};

export function declineTool(frame: Frame): ModelTool {
  return spare(
    offer(frame, {
      description:
        "End the job undone, so that the caller does not pay. Only if it is not what this skill is for (out_of_scope), lacks something that it cannot do without (missing_input), or cannot be done here (cannot). The caller gets the reason, and nothing else that you wrote.",
      shape: {
        reason: DeclineReason,
        details: z.string().optional().describe("For the skill's owner."),
      },
      tool: DECLINING,
      input: ({ reason, details = "" }) => ({ reason, details }),
      show: () => "",
    }),
  );
}
