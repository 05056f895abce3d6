// The tool by which a model hands a task to a fresh context. The subagent's effects pass the gate.

import { AGENT, type ToolResult } from "@skapi/agent/offered-tool";
import type { SubagentType } from "@skapi/skill/subagent-types";
import { z } from "zod";
import type { Decision, Frame } from "./call.ts";
import type { Tool } from "./gate.ts";
import { type ModelTool, offer, spare } from "./tool.ts";

export interface Delegation {
  prompt: string;
  description: string | undefined;
  /** One of the names of a type. */
  type: string | undefined;
}

/** For all the descriptions together, which are sent with every request. */
const DESCRIPTIONS_LENGTH = 8000;

function described({ name, description }: SubagentType, length: number): string {
  return `${name}: ${description.replaceAll(/\s+/g, " ").slice(0, length).toWellFormed()}`;
}

export function agentTool(
  frame: Frame,
  types: readonly SubagentType[],
  start: (frame: Frame, delegation: Delegation) => Promise<ToolResult>,
): ModelTool {
  const tool: Tool<Delegation, Decision, ToolResult> = {
    decide: () => ({ operation: "tool", target: AGENT, verdict: "allow" }),
    flows: () => ({ prompt: "model", description: "stays", type: "stays" }),
    run: (permit) => start(permit.frame, permit.input),
  };
  return spare(
    offer(frame, {
      description:
        "Start a subagent, and wait for its report. Instructions may call this tool Task. Use it only where they ask for one, or for a large part of the work that stands alone. " +
        "It shares your files, but sees neither your instructions nor this conversation, and cannot ask the caller. Several that you start in one step run side by side. The types:\n" +
        types.map((type) => described(type, DESCRIPTIONS_LENGTH / types.length)).join("\n"),
      shape: {
        prompt: z.string().min(1).describe("The task, and all that it needs to know."),
        description: z.string().optional().describe("A few words."),
        subagent_type: z.string().optional(),
      },
      tool,
      input: ({ prompt, description, subagent_type: type }) => ({ prompt, description, type }),
      show: (report) => report,
    }),
  );
}
