import type { SkillConfig } from "@skapi/host/home/config-schema";
import type { SkillView } from "@skapi/protocol/view";

/** A piece of what the leak guard keeps in. */
export interface PrivateText {
  /** Names it in evidence: `SKILL.md`, `references/rules.md`, `handler.ts`. */
  source: string;
  kind: "prose" | "code" | "data";
  text: string;
}

/** The `source` of a handler that is a function of the host program, and so has no file. */
export const CLOSURE_SOURCE = "handler";

/** What the owner has said may be quoted, in the `skapi:` block or by a command. */
export interface Marks {
  /** Each is a file, a folder or a passage. */
  private: readonly string[];
  quotable: readonly string[];
  /** Makes fenced and inline code quotable. */
  quotableCode?: boolean;
  /** For scripts that run: what they write is made of their strings. */
  quotableScriptStrings?: boolean;
}

/** All that the guard knows of a skill. */
export interface Guarded {
  view: SkillView;
  /** The credentials that the owner has bound to it are kept in too. */
  configured: Pick<SkillConfig, "headers">;
  /** Its instructions come first. */
  privateTexts: readonly PrivateText[];
  /** Each file of its folder, with the SHA-256 of its content in hex. */
  files: ReadonlyMap<string, string>;
  marks: Marks;
  runner: { type: string };
  /** The files that can be run. */
  scripts: { has(source: string): boolean };
  /** The files and folders that its owner lets reach a caller. */
  permitted: { share: readonly string[] };
}
