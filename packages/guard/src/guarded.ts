import type { SkillView } from "@skapi/protocol/view";

/** A piece of what the leak guard keeps in. */
export interface PrivateText {
  /** Names it in evidence: `SKILL.md`, `references/rules.md`, `handler.ts`. */
  source: string;
  kind: "prose" | "code" | "data";
  text: string;
}

/** All that the guard knows of a skill. */
export interface Guarded {
  view: SkillView;
  kind: string;
  privateTexts: readonly PrivateText[];
  /** The owner's marks, from the `skapi:` block. */
  marks: { private: readonly string[]; quotable: readonly string[] };
}
