import { rm } from "node:fs/promises";
import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { WantedPermission } from "@skapi/protocol/control/permissions";
import type { Effect } from "@skapi/protocol/authority";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Stop } from "@skapi/guard/stop";
import type { Result } from "@skapi/protocol/result";
import type { Question } from "@skapi/protocol/wire/sessions";
import pLimit, { type LimitFunction } from "p-limit";
import type { Binding, CallersFiles, CallersHistory } from "./binding.ts";
import type { ConnectorDefinition } from "./connectors/servers.ts";
import { Recorder } from "./journal/recorder.ts";
import { JobLinks } from "./web/links.ts";
import { TmpFolder } from "./tmp-folder.ts";
import type { Tokens } from "@skapi/agent/model-call";
import type { Quotation } from "@skapi/agent/third-party";
import type { Actor, Culprit, Cut, Declined, Failure, Skill } from "@skapi/skill/skill";
import { isWithin, realPath } from "@skapi/host/paths";

export type Verdict = Pick<Effect, "verdict" | "reason"> & {
  by?: Culprit;
  /** It rests on a declared authority, as the use of a workspace or of the skill's own files does not. */
  isDeclarable?: true;
};
export type Decision = Verdict & Pick<Effect, "operation" | "target">;

/** One skill's part in a call. */
export interface Frame {
  call: Call;
  skill: Skill;
  /** The skills that led to this one, outermost first. */
  callers: readonly Skill[];
  /** The last of its callers has brought it in, and that one's model does the work. */
  isBroughtIn?: boolean;
  /** Who asks for the effects. */
  actor: Actor;
  /** The key of the run, or of the use of a tool, that it works for. Undefined if that is not stored. */
  use?: string | undefined;
  /** How many subagents led to it, itself included. */
  subagentDepth?: number;
  /** Runs a nested skill. */
  execute(frame: Frame, input: JsonObject): Promise<JsonObject>;
}

/** A handler that lets an error with these words end it has its caller told `TOO_LARGE`. */
export const MODEL_TOO_SMALL = "The request is too large for the model.";

export const OUT_OF_TIME: Cut = { code: "DEADLINE_EXCEEDED", reason: "The call ran out of time." };
export const OUT_OF_STEPS: Cut = { code: "SKILL_FAILED", reason: "The call reached limits.steps." };

const MAX_EFFECTS = 10_000;
/** Each may hold a descriptor and a whole payload. */
const TRANSFERS_AT_ONCE = 16;
const MAX_TARGET_LENGTH = 2048;
const MAX_LOG_LINES = 200;
const MAX_LOG_LENGTH = 4096;

/** Whether this skill and all that led to it are written for a workspace. */
export function takesWorkspace({ skill, callers }: Frame): boolean {
  return [skill, ...callers].every((one) => one.takesWorkspace);
}

/** As with authority, a nested skill has only what all that led to it have. */
export function mayUse({ skill, callers }: Frame, what: "scripts" | "shell"): boolean {
  return [skill, ...callers].every(({ permitted }) => permitted[what]);
}

export function workspaceOf(frame: Frame): CallersFiles | undefined {
  return takesWorkspace(frame) ? frame.call.binding.workspace : undefined;
}

/** Only a shell can read one. */
export function historyOf(frame: Frame): CallersHistory | undefined {
  const hasShell = [frame.skill, ...frame.callers].every(({ permitted }) => permitted.shell);
  return hasShell ? workspaceOf(frame)?.history : undefined;
}

/** What all the skills in one call share: its trace, its `$task`, and whether it may go on. */
export class Call {
  readonly binding: Binding;
  /** The third parties' values in the caller's input. */
  readonly quotations: readonly Quotation[];
  readonly ran = new Set<Skill>();
  readonly recorder: Recorder | undefined;
  /** By `server/tool`: those of the called skill, which no other in the call can go beyond. */
  connectors: ReadonlyMap<string, ConnectorDefinition> = new Map();
  readonly links: JobLinks;
  readonly tmp: TmpFolder;
  /** How long before the deadline a model gets its last step, so that its answer can still be reviewed and sent. */
  lastStepMs = -Infinity;
  /** Aborts when the call is halted, aborted or over. */
  readonly signal: AbortSignal;
  violation: { reason: string; by: Culprit } | undefined;
  /** What ended the call before its skill did, if it was not a violation or the caller. */
  earlyEnd:
    | { failure: Failure }
    | { question: Question }
    | { cut: Cut }
    | { declined: Declined }
    | undefined;
  isCutOff = false;
  /** What a handler keeps for the session's next turn. */
  state: Json | undefined;
  tokens = 0;
  /** Of the runs that share `limits.steps`: all that a prompt skill leads to, and any subagent. */
  steps = 0;
  hasAskedModel = false;
  /** Whether a model has been asked for its last answer because the tokens are spent. */
  hadLastStep = false;
  /** Bytes that its writes have added to the workspace. */
  workspaceGrowth = 0;
  /** How many commands its job has asked of its caller with no file changed. */
  freeCommands = 0;
  /** Spent by its sandboxed handlers, nested ones included. */
  cpuMs = 0;

  readonly #stop = new AbortController();
  readonly #deciding = new Set<Promise<unknown>>();
  readonly #writing = new Set<Promise<unknown>>();
  readonly #onAbort = (): void => this.#stop.abort(new Error("The call was aborted."));
  #slots: LimitFunction | undefined;
  #order: LimitFunction | undefined;
  #taskDir: string | undefined;
  #scratchDir: string | undefined;
  #effects = 0;
  #subagents = 0;
  /** The limit that a subagent has met. It holds from then on, so that all the runs come to an end. */
  #limit: Cut | undefined;
  #logLines = 0;

  constructor(binding: Binding, quotations: readonly Quotation[]) {
    this.quotations = quotations;
    this.binding = binding;
    this.state = binding.session?.state;
    this.tmp = new TmpFolder(binding);
    this.recorder = binding.journal && new Recorder(this, binding.journal);
    this.signal = this.#stop.signal;
    const sent = binding.workspace?.sent ?? [];
    this.links = new JobLinks({ ran: this.ran, sent, signal: this.signal });
    setMaxListeners(0, this.signal);
    if (binding.signal.aborted) this.#onAbort();
    binding.signal.addEventListener("abort", this.#onAbort);
  }

  /** Made on first use, since most calls touch no file. */
  get taskDir(): string {
    const { taskDir } = this.binding;
    return (this.#taskDir ??= taskDir === undefined ? this.scratchDir : realPath(taskDir));
  }

  /** An empty folder of its own, deleted afterwards. Programs work here if it has no workspace. */
  get scratchDir(): string {
    return (this.#scratchDir ??= this.binding.newFolder());
  }

  /** A skill that is about to run in it, and is guarded from now on. */
  include(skill: Skill): void {
    this.ran.add(skill);
    this.binding.guard.addSkill(skill);
  }

  /** For as long as a subagent is under way. */
  countSubagent(): Disposable {
    this.#subagents += 1;
    return { [Symbol.dispose]: () => void (this.#subagents -= 1) };
  }

  /** Leaves each of its runs only a last step. */
  windUp(limit: Cut | undefined): void {
    this.#limit ??= limit;
  }

  /** The limit which leaves its models only a last step. A run also counts its own steps. */
  limitReached(): Cut | undefined {
    const limit = this.#limit ?? this.#nearLimit();
    if (this.#subagents > 0) this.windUp(limit);
    return limit;
  }

  #nearLimit(): Cut | undefined {
    const { config, observer, purse } = this.binding;
    // Each subagent may have a step under way, and then gets its last.
    if (this.steps > 0 && this.steps + 2 * this.#subagents + 1 >= config.limits.steps)
      return OUT_OF_STEPS;
    if (this.tokens >= config.limits.call_tokens)
      return { code: "SKILL_FAILED", reason: "The call reached limits.call_tokens." };
    if (this.binding.deadline - Date.now() <= this.lastStepMs) return OUT_OF_TIME;
    const budget = this.tokens > 0 ? (observer.spentBudget?.() ?? purse?.whyLow()) : undefined;
    return budget ? { code: "BUDGET_EXHAUSTED", reason: `It was stopped: ${budget}.` } : undefined;
  }

  /** Before a real path is written, or a program is run in a folder. */
  noteWrite(path: string, by: "tool" | "program"): void {
    const { dir, onWrite } = this.binding.workspace ?? {};
    const isIn = (folder?: string): boolean => folder !== undefined && isWithin(folder, path);
    const own = isIn(dir) ? "workspace" : isIn(this.#scratchDir) ? "scratch" : undefined;
    const folder = this.tmp.has(path) ? "tmp" : own;
    if (folder) this.recorder?.noteWrite(folder, by === "tool" ? path : undefined);
    if (folder === "workspace") onWrite?.(by === "tool" ? path : undefined);
  }

  /** Whether a real path is in its workspace, or in the empty folder that stands in for one. */
  isOwnFolder(path: string): boolean {
    const dir = this.binding.workspace?.dir ?? this.#scratchDir;
    return dir !== undefined && isWithin(dir, path);
  }

  /**
   * It resolves only once all the effects that were asked for together are decided, so that a
   * violation stops those beside it, whichever came first.
   */
  async decide<Made extends Decision>(
    frame: Frame,
    decide: () => Made | Promise<Made>,
  ): Promise<Made> {
    this.signal.throwIfAborted();
    // A model's are bounded by its steps and tokens.
    if (frame.use === undefined && ++this.#effects > MAX_EFFECTS)
      throw new Error(`A call has at most ${MAX_EFFECTS} effects.`);
    const deciding = (async () => {
      const decision = await decide();
      if (decision.verdict === "halt") this.#record(frame, decision);
      return decision;
    })();
    const decision = await this.#track(this.#deciding, deciding);
    await this.decided();
    this.signal.throwIfAborted();
    return decision;
  }

  /** Enters an effect in the trace, just before it happens. */
  trace(frame: Frame, decision: Decision): void {
    this.signal.throwIfAborted();
    this.hasAskedModel ||= decision.operation === "llm";
    this.#record(frame, decision);
  }

  /** For what is no tool, and so gets no permit: a request to the model, or a violation. */
  async authorize(frame: Frame, decide: () => Decision): Promise<void> {
    this.trace(frame, await this.decide(frame, decide));
  }

  /** Resolves once every effect that has been asked for so far has its verdict. */
  async decided(): Promise<void> {
    if (this.#deciding.size > 0) await Promise.allSettled(this.#deciding);
  }

  /** Moves data in or out, once there is room and if the call still goes on. */
  transfer<Value>(move: () => Promise<Value>): Promise<Value> {
    return (this.#slots ??= pLimit(TRANSFERS_AT_ONCE))(async () => {
      await setImmediate();
      this.signal.throwIfAborted();
      return move();
    });
  }

  /** A write that has begun is finished before the call is. */
  write(move: () => Promise<void>): Promise<void> {
    return this.transfer(() => this.#track(this.#writing, move()));
  }

  /** For all work in the workspace: one thing at a time, and none left running when the call ends. */
  inOrder<Value>(work: () => Promise<Value>): Promise<Value> {
    return (this.#order ??= pLimit(1))(() => {
      this.signal.throwIfAborted();
      return this.#track(this.#writing, work());
    });
  }

  /** Ends the call, whatever its model or handler would make of an error. */
  fail(failure: Failure): never {
    return this.#endEarly({ failure });
  }

  decline(declined: Declined): never {
    return this.#endEarly({ declined });
  }

  /** Ends a stored run at a limit. Its job can go on from its last step. */
  cut(cut: Cut): never {
    return this.#endEarly({ cut });
  }

  /** What a check of the guard's has found, unless that ends the call. */
  unlessStopped<Value>(checked: Result<Value, Stop>): Value {
    return checked.ok
      ? checked.value
      : this.fail({ reason: `leak guard: ${checked.error.evidence}` });
  }

  /** Ends a session's turn with a question for the caller. */
  ask(question: Question): never {
    return this.#endEarly({ question });
  }

  spend(tokens: Tokens): void {
    // An estimate is far above most answers, and one broken request must not end the work.
    this.tokens += tokens.input + (tokens.isEstimate ? 0 : tokens.output);
    this.binding.observer.onTokens?.(tokens);
  }

  cutOff(why: string): void {
    this.isCutOff = true;
    this.log(why);
  }

  progress(fraction: unknown): void {
    if (this.signal.aborted || typeof fraction !== "number" || Number.isNaN(fraction)) return;
    this.binding.observer.onProgress?.(Math.min(1, Math.max(0, fraction)));
  }

  log(text: string, ...wanted: WantedPermission[]): void {
    this.#logLines += 1;
    if (this.#logLines <= MAX_LOG_LINES)
      this.binding.observer.onLog?.(text.slice(0, MAX_LOG_LENGTH), wanted);
    else if (this.#logLines === MAX_LOG_LINES + 1)
      this.binding.observer.onLog?.("Further lines are dropped.");
  }

  async end(): Promise<void> {
    this.binding.signal.removeEventListener("abort", this.#onAbort);
    this.#stop.abort("The call is over.");
    await Promise.allSettled(this.#writing);
    await this.tmp.remove().catch((error: unknown) => {
      this.log(`Cannot delete its /tmp: ${String(error)}`);
    });
    if (this.#scratchDir === undefined) return;
    await rm(this.#scratchDir, { recursive: true, force: true }).catch((error: unknown) => {
      this.log(`Cannot delete $task: ${String(error)}`);
    });
  }

  /** Ends the call from outside its skill. */
  stop(end: NonNullable<Call["earlyEnd"]>): void {
    if (!this.signal.aborted) this.earlyEnd = end;
    this.#stop.abort(new Error("The call is over."));
  }

  #endEarly(end: NonNullable<Call["earlyEnd"]>): never {
    this.stop(end);
    throw this.signal.reason;
  }

  async #track<Value>(set: Set<Promise<unknown>>, work: Promise<Value>): Promise<Value> {
    set.add(work);
    try {
      return await work;
    } finally {
      set.delete(work);
    }
  }

  #record(
    { skill, callers, actor }: Frame,
    { operation, verdict, reason, by = actor, isDeclarable, ...decision }: Decision,
  ): void {
    if (this.signal.aborted) return;
    const { name } = skill.view;
    const target = decision.target.slice(0, MAX_TARGET_LENGTH);
    if (verdict === "halt") {
      this.violation = { reason: `${name}: ${operation} ${target}: ${reason}`, by };
      this.#stop.abort(new Error(`The call was halted. ${this.violation.reason}`));
    }
    const effect = { operation, target, skill: name, depth: callers.length, verdict };
    this.binding.observer.onEffect?.(
      reason === undefined ? effect : { ...effect, reason },
      isDeclarable,
    );
  }
}
