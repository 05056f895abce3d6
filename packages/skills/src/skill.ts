import type { Guarded } from "@skapi/guard/guarded";
import type { Config } from "@skapi/host/home/config-schema";
import type { Authority, Effect } from "@skapi/protocol/authority";
import type { JsonObject } from "@skapi/protocol/json";
import type { Schema } from "@skapi/protocol/schema/compile";
import type { SkillView } from "@skapi/protocol/view";
import type { Handler } from "./context.ts";

/** A handler and all that it imports, as one ES module. */
export interface Bundle {
  code: string;
  /** Names `code`, for caches. */
  digest: string;
  sourceMap: string;
  /** The files of the skill's folder that it was made from. */
  sources: readonly string[];
}

/** An immutable snapshot: an edit on disk makes a new one, and running calls keep theirs. */
export interface Skill extends Guarded {
  view: SkillView;
  input: Schema;
  output: Schema;
  /** As its front matter says. */
  hidden: boolean;
  kind: "prompt" | "handler" | "closure" | "mcp";
  /** False when its code runs with the owner's own rights. */
  sandboxed: boolean;
  /** Its SKILL.md, and its own folder if it has one, as real paths. */
  path: string | undefined;
  folder: string | undefined;
  authority: Authority;
  /** Whether it declares any authority, which the owner must approve. */
  needsApproval: boolean;
  /** Covers the declaration and `files`. */
  digest: string;
  /** Relative path to content digest. */
  files: ReadonlyMap<string, string>;
  warnings: readonly string[];
  /** The system prompt. */
  body: string;
  /** What a call runs. With none, it is one conversation with the model. */
  code: Bundle | Handler | undefined;
  /** Those of `files` that are held in memory. The rest are checked against their digest. */
  contents: ReadonlyMap<string, Uint8Array>;
  /** Those of `files` that a model may read. */
  references: readonly string[];
}

/** A skill that could not be loaded. `name` is a best guess, for the owner's lists. */
export interface SkillFault {
  name: string;
  path: string;
  problem: string;
}

/** What is fixed when a call starts, and the ways in which it reports back. */
export interface Binding {
  skill: Skill;
  config: Config;
  /** The OKR's directory. Without one, `$task` is a new empty folder, deleted afterwards. */
  taskDir: string | undefined;
  /** JSON pointer to peer id: values in the input that are a third party's output. */
  origins: Readonly<Record<string, string>>;
  /** The skills that are served and approved, for nested calls. */
  served: ReadonlyMap<string, Skill>;
  /** Real paths that no authority opens: skapi's home and the served skills' files and folders. */
  reserved: readonly string[];
  /** The served paths, as real paths. A SKILL.md written there would be served. */
  roots?: readonly string[];
  signal: AbortSignal;
  onProgress(fraction: number): void;
  onEffect(effect: Effect): void;
  /** After each model request, even one of a call that goes on to fail. */
  onTokens(tokens: { model: string; input: number; output: number }): void;
  /** A handler's `console`. */
  onLog(text: string): void;
}

/** `reason` is for the owner's log alone: it may quote the prompt. */
export type RunResult = { ran: readonly Skill[] } & (
  | { status: "done"; output: JsonObject }
  | { status: "failed" | "halted"; reason: string }
  | { status: "aborted" }
);
