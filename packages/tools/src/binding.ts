import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { CallGuard } from "@skapi/guard/call-guard";
import type { GuardMemory } from "@skapi/guard/notes";
import { type GuardRecords, memoryRecords } from "@skapi/guard/records";
import type { Stop } from "@skapi/guard/stop";
import type { Config } from "@skapi/host/home/config-schema";
import type { WantedPermission } from "@skapi/protocol/control/permissions";
import type { Effect } from "@skapi/protocol/authority";
import type { Json } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import type { Schema } from "@skapi/protocol/schema/compile";
import type { CommandAnswer } from "@skapi/protocol/wire/commands";
import type { Unsent } from "@skapi/protocol/wire/files";
import type { ReceivedHistory } from "@skapi/workspace/received-history";
import type { ModelExchange, Purse, Tokens } from "@skapi/agent/model-call";
import type { PastTurn } from "@skapi/agent/conversation";
import { reviewerOf } from "@skapi/review/reviewer";
import type { Skill } from "@skapi/skill/skill";
import type { ToolServer } from "./connectors/servers.ts";
import type { JobJournal } from "./journal/entry.ts";

/** What a home serves, and the paths that it closes to every skill. */
export interface Surroundings {
  /** The skills that are served and approved, for nested calls. */
  served: ReadonlyMap<string, Skill>;
  /** Real paths that no authority opens: skapi's home and the skills' files and folders. */
  reserved: readonly string[];
  /** The served paths, as real paths. A SKILL.md written there would be served. */
  roots: readonly string[];
  /** The folder in the home for what programs run with. Without one, no program runs. */
  jailStore?: string | undefined;
  /** The folder in the home that says which reviewers have passed their test. */
  examMarks?: string | undefined;
}

/** The ways in which a running call reports back. */
export interface Observer {
  onProgress?(fraction: number): void;
  onEffect?(effect: Effect, isDeclarable?: true): void;
  /** After each model request that may have been paid for, however it has ended. */
  onTokens?(tokens: Tokens): void;
  onAnswer?(exchange: ModelExchange): void;
  /** After each step of a model. */
  onStep?(): void;
  /** Which budget of the owner's the call has used up, if it has. */
  spentBudget?(): string | undefined;
  /** A handler's `console`, or a remark of ours. Only ours can name what was `wanted`. */
  onLog?(text: string, wanted?: WantedPermission[]): void;
}

export interface CallersHistory extends ReceivedHistory {
  /** Where its repository is built, once a program runs. It does not exist until then. */
  dir: string;
}

/** The caller's files, laid out for one call. All are real paths. */
export interface CallersFiles {
  /** The skill works here, in place. */
  dir: string;
  /** The version at the commit that the caller named, and a file with the diff from that. */
  base?: string | undefined;
  baseDiff?: string | undefined;
  /** The paths in that diff, relative to `dir`. */
  changed?: readonly string[] | undefined;
  history?: CallersHistory | undefined;
  /** Where the files are as the caller sent them, with no change of any turn's. */
  sent?: readonly string[] | undefined;
  /** What the caller has, and held back as secrets. */
  unsent?: Unsent | undefined;
  /** Which parts of these paths in `dir` the caller would not get, but for mere caches. */
  leftOutOf?: ((paths: readonly string[]) => string[]) | undefined;
  /** Told of a real path in `dir` before it is written. With none, anything there may be. */
  onWrite?: ((path?: string) => void) | undefined;
}

export interface WantedCommand {
  words: string[];
  /** The key of the tool use that wants it. */
  use: string;
  guard: CallGuard<Skill>;
  signal: AbortSignal;
  /** Called first if it would carry no changes. Throws to refuse it. */
  ifUnchanged(): void;
}

/** Its caller may also be `away`, or the command `held` by the guard. */
export type CommandOutcome = Omit<CommandAnswer, "refused"> & {
  refused?: CommandAnswer["refused"] | "away" | "held";
};

/** Runs a command on the workspace as it is now, if it begins as one of the `named` does. */
export interface CallersMachine {
  readonly named: readonly string[][];
  run(command: WantedCommand): Promise<Result<CommandOutcome, Stop>>;
}

/** What a turn has from its session. */
export interface SessionSoFar {
  past: readonly PastTurn[];
  /** What has happened to the files since the last turn, for the model. */
  news: string | undefined;
  state: Json | undefined;
  memory?: GuardMemory | undefined;
  /** False in the last turn, when no answer could follow, and after a job's last question. */
  mayAsk: boolean;
  /** A model's question will not do in place of a structured output. */
  keepSchema: boolean;
}

export interface Occasion {
  config: Config;
  signal: AbortSignal;
  /**
   * When `signal` will abort at the latest, so that no wait is begun in vain. Not a getter: V8 makes
   * those in its old generation, where each would keep its whole call until a full collection.
   */
  deadline?: (() => number) | undefined;
  /** Whether it waits for a model's server that is down. A person at a terminal would rather know. */
  isPatient?: boolean | undefined;
  /** For a prompt skill whose steps are to be stored. */
  journal?: JobJournal | undefined;
  /** How the paths of its passing folders begin. Default: in the system's temporary folder. */
  scratchPrefix?: string | undefined;
  /** The OKR's directory. */
  taskDir?: string | undefined;
  workspace?: CallersFiles | undefined;
  callersMachine?: CallersMachine | undefined;
  session?: SessionSoFar | undefined;
  /** JSON pointer to peer id: values in the input that are a third party's output. */
  origins?: Readonly<Record<string, string>> | undefined;
  /** What its result must fit, if that is not the skill's own schema. */
  output?: Schema | undefined;
  observer?: Observer | undefined;
  purse?: Purse | undefined;
  /** The owner's MCP servers, by name. Without them, no connector is offered. */
  toolServers?: ReadonlyMap<string, ToolServer> | undefined;
  /** What the leak guard knows of the caller. Without them it is one that was shown nothing. */
  records?: GuardRecords<Skill> | undefined;
  /** For an owner's own trial. */
  isUnguarded?: boolean | undefined;
}

/** As if these were served too: they can be called, and their files are closed to the others. */
export function alongside(surroundings: Surroundings, skills: readonly Skill[]): Surroundings {
  const { served, reserved } = surroundings;
  return {
    ...surroundings,
    served: new Map([...served, ...skills.map((skill) => [skill.view.name, skill] as const)]),
    reserved: [
      ...reserved,
      ...skills.flatMap((skill) =>
        [skill.folder ?? skill.path ?? [], skill.plugin?.root ?? []].flat(),
      ),
    ],
  };
}

/**
 * What is fixed when a call starts. Nothing runs without one, and its private field keeps an object
 * literal from passing for one, so no way to run a skill can leave out the closed paths.
 */
export class Binding {
  readonly #surroundings: Surroundings;
  readonly #deadline: () => number;
  readonly #scratchPrefix: string | undefined;
  readonly skill: Skill;
  readonly config: Config;
  readonly signal: AbortSignal;
  readonly isPatient: boolean;
  readonly journal: JobJournal | undefined;
  /** What `$task` means. Without one it is a new empty folder, deleted afterwards. */
  readonly taskDir: string | undefined;
  readonly workspace: CallersFiles | undefined;
  readonly callersMachine: CallersMachine | undefined;
  readonly session: SessionSoFar | undefined;
  readonly origins: Readonly<Record<string, string>>;
  readonly output: Schema;
  readonly observer: Observer;
  readonly purse: Purse | undefined;
  readonly toolServers: Occasion["toolServers"];
  readonly guard: CallGuard<Skill>;

  constructor(skill: Skill, surroundings: Surroundings, occasion: Occasion) {
    this.#surroundings = surroundings;
    this.skill = skill;
    this.config = occasion.config;
    this.signal = occasion.signal;
    const byDefault = Date.now() + occasion.config.limits.run_time;
    this.#deadline = occasion.deadline ?? (() => byDefault);
    this.#scratchPrefix = occasion.scratchPrefix;
    this.isPatient = occasion.isPatient ?? false;
    this.journal = occasion.journal;
    this.workspace = skill.takesWorkspace ? occasion.workspace : undefined;
    this.callersMachine = occasion.callersMachine;
    this.session = skill.takesSessions ? occasion.session : undefined;
    // A model has other tools for the workspace, so its `$task` stays the OKR's folder.
    this.taskDir =
      skill.runner.type === "prompt"
        ? (occasion.taskDir ?? this.workspace?.dir)
        : skill.takesWorkspace
          ? this.workspace?.dir
          : occasion.taskDir;
    this.origins = occasion.origins ?? {};
    this.output = occasion.output ?? skill.output;
    this.observer = occasion.observer ?? {};
    this.purse = occasion.purse;
    this.toolServers = occasion.toolServers;
    const { records = memoryRecords<Skill>(), isUnguarded } = occasion;
    this.guard = isUnguarded
      ? CallGuard.open(skill)
      : new CallGuard<Skill>(
          skill,
          records,
          reviewerOf(this, surroundings.examMarks),
          this.config.limits.reviewed_text,
        );
  }

  /** It moves when the machine has slept. */
  get deadline(): number {
    return this.#deadline();
  }

  get served(): Surroundings["served"] {
    return this.#surroundings.served;
  }

  get reserved(): Surroundings["reserved"] {
    return this.#surroundings.reserved;
  }

  get jailStore(): string {
    const { jailStore } = this.#surroundings;
    if (jailStore === undefined)
      throw new Error("Programs run only for a skill that a home serves.");
    return jailStore;
  }

  get roots(): Surroundings["roots"] {
    return this.#surroundings.roots;
  }

  /** The real path of a new folder, which the call deletes as it ends. */
  newFolder(): string {
    const prefix = this.#scratchPrefix ?? join(tmpdir(), "skapi-task-");
    mkdirSync(dirname(prefix), { recursive: true, mode: 0o700 });
    return realpathSync.native(mkdtempSync(prefix));
  }
}
