// A subagent is one more run of its job: a context of its own, and all else shared.

import { AGENT, type ToolResult } from "@skapi/agent/offered-tool";
import { quoteInText } from "@skapi/agent/third-party";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { BUILT_IN_TYPES, isTypeNamed, type SubagentType } from "@skapi/skill/subagent-types";
import { RUN_AT_CALLER } from "@skapi/tools/at-caller";
import type { Frame } from "@skapi/tools/call";
import { SKILL_TOOL } from "@skapi/tools/bring-in";
import { listedReferences } from "@skapi/tools/files/authority";
import { introduce } from "@skapi/tools/files/introduction";
import type { Answered } from "@skapi/tools/journal/entry";
import { offeredTools } from "@skapi/tools/offered";
import { broughtIn } from "@skapi/tools/siblings";
import { agentTool, type Delegation } from "@skapi/tools/subagent";
import type { ModelTool } from "@skapi/tools/tool";
import pLimit from "p-limit";
import { carryOut } from "./converse.ts";
import { subagentInstructions } from "./instructions.ts";

/** With the frame of the skill that has it. */
type Authored = SubagentType & { author: Frame };

/** A subagent may start others, and those may not. */
const MAX_DEPTH = 2;
/** For each run, so that one which waits for its own subagents keeps no place from them. */
const AT_ONCE = 8;
const MAX_LABEL_LENGTH = 200;

/** What a name in a type's list stands for, where that is more than the tool of that name. */
const KINDRED: Record<string, string[]> = {
  Read: ["readReference", "readFile"],
  Write: ["writeFile"],
  Bash: ["RunScript", RUN_AT_CALLER],
  WebFetch: ["fetch"],
  Skill: ["call"],
  Task: [AGENT],
};

const UNFINISHED = "[A limit of the job stopped this subagent before it had finished.]";
const TOO_LONG = "[The report ends here, at the model's token limit.]";

function isNamedIn(list: readonly string[], tool: string): boolean {
  return list.some(
    (name) =>
      name === tool ||
      (Object.hasOwn(KINDRED, name) && KINDRED[name]!.includes(tool)) ||
      (name.endsWith("*") ? tool.startsWith(name.slice(0, -1)) : tool.startsWith(`${name}__`)),
  );
}

function keeps({ tools, disallowedTools = [] }: SubagentType, tool: string): boolean {
  return (tools === undefined || isNamedIn(tools, tool)) && !isNamedIn(disallowedTools, tool);
}

/** Its own come first, and then those of the skills that it has brought in. */
function typesOf(frame: Frame, others: readonly Frame[] = []): Authored[] {
  return [
    ...BUILT_IN_TYPES.map((type) => ({ ...type, author: frame })),
    ...[frame, ...others].flatMap((author) =>
      (author.skill.subagentTypes ?? []).map((type) => ({ ...type, author })),
    ),
  ];
}

function typeNamed(frame: Frame, name = ""): Authored {
  const types = typesOf(frame, broughtIn(frame));
  const found = name === "" ? types[0] : types.find((one) => isTypeNamed(one, name));
  if (found) return found;
  frame.call.log(
    `Its model wanted the subagent type ${name.replaceAll(/[^\w:.-]/g, "").slice(0, MAX_LABEL_LENGTH)}. ` +
      "A skill has the types in its plugin's agents folder, if you serve the plugin's folder.",
  );
  const names = new Set(types.map((one) => one.name));
  throw new Error(`There is no such type. There are: ${[...names].join(", ")}`);
}

function reportOf({ text, cutBy }: Answered): ToolResult {
  if (cutBy === "limit") return { text: `${UNFINISHED}\n${text}`.trim(), isUnfinished: true };
  return { text: cutBy === "length" ? `${text}\n${TOO_LONG}` : text };
}

async function runSubagent(
  outer: Frame,
  { prompt, description, type: named }: Delegation,
  isLent: (tool: string) => boolean,
): Promise<ToolResult> {
  const { call, use, subagentDepth = 0 } = outer;
  const frame = { ...outer, subagentDepth: subagentDepth + 1 };
  // After a skill that is brought in by the same step.
  const type = await call.inOrder(async () => typeNamed(outer, named));
  if (type.source)
    call.binding.guard.noteShown({ skill: type.author.skill.view.name, source: type.source });
  using _ = call.countSubagent();
  const stored = use === undefined ? undefined : call.recorder?.runOf(use);
  const isUnderWay = stored !== undefined && stored.call === call.recorder?.journal.call;
  const isDone = stored?.next.type === "done" && !stored.isCutShort;
  if (!isUnderWay && !isDone && call.limitReached())
    return { text: UNFINISHED, isUnfinished: true };

  const tools = toolsWithAgent(frame, (name) => isLent(name) && keeps(type, name));
  const request = [quoteInText(prompt, call.quotations), introduce(frame)?.listing];
  const subagent = {
    label: [type.name, description].filter(Boolean).join(": ").slice(0, MAX_LABEL_LENGTH),
    instructions: subagentInstructions(frame, tools, type),
  };
  try {
    return reportOf(
      await carryOut(frame, request.filter(Boolean).join("\n\n"), tools, { subagent }),
    );
  } catch (error) {
    call.signal.throwIfAborted();
    // A provider's error is the owner's business, and a model passes on what it is told.
    call.log(`A subagent failed: ${messageOf(error)}`);
    const isTooLarge = error instanceof SkapiError && error.code === "TOO_LARGE";
    throw new Error(isTooLarge ? "That prompt is too long for the model." : "The subagent failed.");
  }
}

/** The frame's tools, and the one that starts a subagent with no more than these. */
export function toolsWithAgent(
  frame: Frame,
  isKept: (tool: string) => boolean = () => true,
): Map<string, ModelTool> {
  const tools = offeredTools(frame);
  if (listedReferences(frame).length === 0 && !tools.has(SKILL_TOOL)) tools.delete("readReference");
  if ((frame.subagentDepth ?? 0) < MAX_DEPTH) {
    const inTurn = pLimit(AT_ONCE);
    const start = (from: Frame, given: Delegation): Promise<ToolResult> =>
      inTurn(runSubagent, from, given, isKept);
    tools.set(AGENT, agentTool(frame, typesOf(frame), start));
  }
  return new Map(tools.entries().filter(([name]) => isKept(name)));
}
