import type { DeclineReason } from "@skapi/protocol/wire/charges";
import type { Guarded, Marks } from "@skapi/guard/guarded";
import type { SkillConfig } from "@skapi/host/home/config-schema";
import type { Authority } from "@skapi/protocol/authority";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Schema } from "@skapi/protocol/schema/compile";
import type { Tier } from "@skapi/protocol/tier";
import type { SkillView } from "@skapi/protocol/view";
import type { SubagentType } from "./subagent-types.ts";
import type { Handler } from "./context.ts";
import type { Expectations } from "./needs/needs.ts";
import type { SkillPlugin } from "./plugin.ts";
import type { Permissions } from "@skapi/protocol/control/permissions";

/** A handler and all that it imports, as one ES module. */
export interface Bundle {
  code: string;
  /** Names `code`, for caches. */
  digest: string;
  sourceMap: string;
  /** The files of the skill's folder that it was made from. */
  sources: readonly string[];
}

/** What a call runs. Only a `prompt` and a `sandboxed` handler are held to their authority. */
export type Runner =
  | { type: "prompt" }
  | { type: "sandboxed" | "unsandboxed"; bundle: Bundle }
  | { type: "closure" | "mcp"; handler: Handler };

/** A skill's files as they were read, by relative path. */
export interface FolderSnapshot {
  /** The digest of each. */
  files: ReadonlyMap<string, string>;
  /** Those that are held in memory. The rest are checked against their digest when they are read. */
  contents: ReadonlyMap<string, Uint8Array>;
  /** Where each link leads. */
  links: ReadonlyMap<string, string>;
  executables: ReadonlySet<string>;
  /** The folder in which a home may have copies of them, each named by its digest. */
  copies?: string;
}

/** The settings in a SKILL.md that an edit can narrow. */
export interface Bounds {
  minTier: Tier;
  hidden: boolean;
  authority: Authority;
  marks: Pick<Marks, "private" | "quotable">;
  /** Undefined leaves it to the kind of skill. */
  wants: { workspace: boolean | undefined; sessions: boolean | undefined };
}

/** An immutable snapshot: an edit on disk makes a new one, and running calls keep theirs. */
export interface Skill extends Guarded, FolderSnapshot {
  view: SkillView;
  input: Schema;
  output: Schema;
  /** As its front matter says. */
  hidden: boolean;
  runner: Runner;
  /** What it is written for, and of that what its owner has not disallowed. */
  suits: { workspace: boolean; sessions: boolean };
  takesWorkspace: boolean;
  takesSessions: boolean;
  /** What its owner has allowed it. Nothing in its own files can ask for these. */
  permitted: Pick<
    Permissions,
    "scripts" | "shell" | "web" | "python" | "npm" | "share" | "skills" | "tools"
  >;
  /** Those of `files` that can be run, and the program that runs each. */
  scripts: ReadonlyMap<string, string>;
  expects: Expectations;
  /** Its entry in `config.yaml`. Only a home that has tied the skill can say which that is. */
  configured: SkillConfig;
  /** The real path that its code comes from, which a home ties its name to. */
  place: string | undefined;
  /** Its SKILL.md, and its own folder if it has one, as real paths. */
  path: string | undefined;
  folder: string | undefined;
  /** Only if the plugin's folder is served. Its own files are then among `files`. */
  plugin?: SkillPlugin | undefined;
  /** The text of its SKILL.md. */
  source: string;
  /** As that has them, whatever a home has laid over them. */
  bounds: Bounds;
  authority: Authority;
  /** What it had before a later edit took some of that away. */
  formerAuthority?: Authority;
  /** Whether it declares any authority, which the owner must approve. */
  needsApproval: boolean;
  /** Covers the declaration and `files`. */
  digest: string;
  warnings: readonly string[];
  /** The system prompt. */
  body: string;
  /** Those that its plugin defines. */
  subagentTypes?: readonly SubagentType[];
  /** Those of `files` that are text and not the handler's. `listedReferences` has what a model gets. */
  references: readonly string[];
}

/** A skill that could not be loaded. `name` is a best guess, for the owner's lists. */
export interface SkillFault {
  name: string;
  path: string;
  problem: string;
  /** Set if there is a SKILL.md. */
  place?: string;
  /** Those that it sets, if any. Undefined if it may set some that cannot be read. */
  bounds?: Bounds[] | undefined;
}

/** A caller can lead a model to a violation by accident. Code does only what its author wrote. */
export type Actor = "code" | "model";

/** Who is to blame for a halt. An `edit` has taken away what the skill was written to use. */
export type Culprit = Actor | "edit";

export interface Failure {
  /** For the owner's log alone: it may quote the prompt. */
  reason: string;
  /** Set where the caller can act on more than "it failed". */
  code?: "TOO_LARGE" | "NO_ROOM" | "BUDGET_EXHAUSTED" | "UNAVAILABLE";
  /** Its cause lies outside the job, which may go on from its last step once that is mended. */
  mayPass?: boolean;
}

export interface Finished {
  /** With `isQuestion`, a `Question` in place of what the output schema describes. */
  output: JsonObject;
  isQuestion: boolean;
  /** A model's answer ended at a limit, and not where the model meant it to. */
  isCutOff: boolean;
  /** What its handler keeps for the session's next turn. */
  state: Json | undefined;
}

/** A limit has ended a run before it had an answer. */
export interface Cut {
  reason: string;
  /** What the caller is told if there are no changes to give it. */
  code: "DEADLINE_EXCEEDED" | "BUDGET_EXHAUSTED" | "SKILL_FAILED";
}

export interface Declined {
  reason: DeclineReason;
  /** For the owner's log alone. */
  details: string;
}

export type RunResult = { ran: readonly Skill[] } & (
  | ({ status: "done" } & Finished)
  | ({ status: "failed" } & Failure)
  /** Only a run that has a journal. Unless it `isTidy`, a step of it is half done in its files. */
  | ({ status: "cut"; isTidy: boolean } & Cut)
  | ({ status: "declined" } & Declined)
  | { status: "halted"; reason: string; by: Culprit }
  | { status: "aborted" }
);

/** False when its code runs with the owner's own rights. */
export function isConfined({ runner }: Skill): boolean {
  return runner.type === "prompt" || runner.type === "sandboxed";
}
