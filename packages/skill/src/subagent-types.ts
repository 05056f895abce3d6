// The kinds of subagent that a skill's model can start.

export interface SubagentType {
  /** A plugin's has the plugin's name first, as in `review:critic`. */
  name: string;
  description: string;
  /** Its system prompt. */
  body: string;
  /** The skill's file that defines it, if one does. */
  source?: string;
  /** By Claude Code's names: the only tools that it keeps, and those that it loses. */
  tools?: readonly string[] | undefined;
  disallowedTools?: readonly string[] | undefined;
}

const CHANGING = ["Write", "Edit", "Agent"];

/** Claude Code's own. The first is the default. */
export const BUILT_IN_TYPES: readonly SubagentType[] = [
  {
    name: "general-purpose",
    description: "The default, with your tools.",
    body: "Do the task that you are given, completely, and nothing beyond it.",
  },
  {
    name: "Explore",
    description: "Only searches and reads.",
    body: "Search and read to answer what you are asked, and name the files and lines that show it. Change no file.",
    disallowedTools: CHANGING,
  },
  {
    name: "Plan",
    description: "Only reads, and makes a plan.",
    body: "Read what the task touches, and make a plan for it: the steps in order, the files that each changes, and the risks. Change no file.",
    disallowedTools: CHANGING,
  },
];

/** Instructions may leave out the plugin's name, and may add the subfolder that a type lies in. */
export function isTypeNamed({ name }: SubagentType, given: string): boolean {
  const [own, wanted] = [name, given.trim()].map((one) => one.toLowerCase().split(":"));
  return own!.at(-1) === wanted!.at(-1) && (wanted!.length === 1 || own![0] === wanted![0]);
}
