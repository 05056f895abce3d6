import { hash } from "node:crypto";
import type { Guarded } from "./guarded.ts";

/** What the owner has said may be quoted of a skill, without editing it. Stored as JSON. */
export interface Quoting {
  /** Each is a passage, or the path of a file or a folder. */
  passages: string[];
  /** Whether fenced and inline code is quotable. */
  code: boolean;
}

export const DEFAULT_QUOTING: Quoting = { passages: [], code: false };

const ID_LENGTH = 8;

/** What a command calls a passage. */
export function passageId(text: string): string {
  return hash("sha256", text).slice(0, ID_LENGTH);
}

export function withQuoting<Skill extends Guarded>(skill: Skill, quoting: Quoting): Skill {
  const quotable = [...skill.marks.quotable, ...quoting.passages];
  return { ...skill, marks: { ...skill.marks, quotable, quotableCode: quoting.code } };
}
