import type { Control, CONTROL_ROUTES } from "@skapi/protocol/control-api";
import type { Job, Outcome as AnyOutcome } from "@skapi/protocol/control/calls";
import type { Session } from "@skapi/protocol/control/sessions";
import type { Change, FileDiff, FilesPreview } from "@skapi/protocol/control/workspaces";
import type { RunReport } from "@skapi/workflow/execute";
import type { ReviewOrder, ReviewReport } from "@skapi/workflow/review";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { z } from "zod";

type Routes = typeof CONTROL_ROUTES;
type Answer<Name extends keyof Routes> = z.output<Routes[Name]["output"]>;
/** A route's input, less what a method takes as arguments. */
type Options<Name extends keyof Routes> = Omit<
  z.input<Routes[Name]["input"]>,
  "peer" | "skill" | "invite"
>;

/** The files that a skill works on. With none named, it can still return new ones. */
export interface Workspace {
  /** A folder: what git tracks or would track, less `.skapiignore` and likely secrets. */
  dir?: string | undefined;
  /** Files of any kind. */
  files?: readonly string[] | undefined;
  /** A git commit, whose version of `dir` is sent too. */
  base?: string | undefined;
  /** In place of all these: an earlier job's files, with its changes made. */
  job?: string | undefined;
  /** Commands that the skill may run here, with any more arguments, in a jail on a copy of the files. */
  run?: readonly string[] | undefined;
  /** More folders that those can read. All that they can read counts as sent. */
  runWith?: readonly string[] | undefined;
}

/** All that a call gave: its output, its job, and any session, question and changes to files. */
export type Outcome<Output = JsonObject> = Omit<AnyOutcome, "output"> & { output: Output };

export interface JobOptions {
  workspace?: Workspace | undefined;
  /** `true` opens a session. An outcome's `session` follows it up, and sends its files as they are now. */
  session?: boolean | string | undefined;
  /** Limits the whole call. Without it, a call that is taken may run for as long as its owner allows. */
  timeoutMs?: number | undefined;
  /** Fails with `VERSION_MISMATCH` unless the skill has exactly this version. */
  version?: string | undefined;
  /** A call that repeats a key gets the first call's outcome, and does not run again. */
  idempotencyKey?: string | undefined;
  /** Names the job at its owner. Any identity of your account that repeats the call with it gets that job, and pays nothing more. */
  key?: string | undefined;
  /** Sends the name and the input without checking them against the peer's card. */
  unchecked?: boolean | undefined;
  /** Accepts a price up to this for the one call, and no higher one. The amount is decimal text. */
  maxPrice?: { amount: string; currency?: string | undefined } | undefined;
}

export interface WaitOptions {
  /** Stops the waiting, not the job. */
  signal?: AbortSignal | undefined;
  /** Gets each new fraction, from 0 to 1, that the skill reports. */
  onProgress?: ((fraction: number) => void) | undefined;
  /** Gets each new count of the steps that the skill's model has taken. */
  onStep?: ((steps: number) => void) | undefined;
  /** Gets the job whenever one of its `commands` begins or ends, and when one has `charged` it. */
  onCommand?: ((job: Job) => void) | undefined;
}

export interface CallOptions extends JobOptions, WaitOptions {
  /** Cancels the call, at its owner too unless it has a `key`. */
  signal?: AbortSignal | undefined;
}

export interface PlanOptions {
  /** Accepts the prices, if all the steps together cost at most this. */
  maxPrice?: JobOptions["maxPrice"];
  /** Names the jobs at their owners, so that a run with the same key and input pays nothing more. */
  key?: string | undefined;
  /** Stops the waiting. The calls that were sent go on. */
  signal?: AbortSignal | undefined;
  /** Gets the run's id before its first call, for `{ resume }`. */
  onRun?: ((run: string) => void) | undefined;
}

export interface RunOptions extends PlanOptions {
  inputs?: Record<string, Json> | undefined;
  /** For the steps that take `${{ files }}`. */
  workspace?: Omit<Workspace, "job" | "run" | "runWith"> | undefined;
}

export interface ReviewOptions
  extends PlanOptions, Pick<ReviewOrder, "base" | "chain" | "failOn" | "request"> {
  /** The default is the current folder. */
  dir?: string | undefined;
}

export interface ApplyOptions {
  /** Only the changes to these files and folders. */
  paths?: string[] | undefined;
  /** Writes the new versions to this folder instead. */
  out?: string | undefined;
  /** Agrees to the changes that have a `caution`: to all, or to those with these paths. */
  yes?: boolean | string[] | undefined;
}

/** Calls that go on without the program that started them. */
export interface Jobs {
  start(peer: string, skill: string, input?: object, options?: JobOptions): Promise<Job>;
  get(job: string): Promise<Job>;
  /** Resolves with the job's output, or rejects with its error. It waits for a held result too. */
  wait<Output = JsonObject>(job: string, options?: WaitOptions): Promise<Output>;
  /** Like `wait`, but resolves with the whole outcome. */
  outcome<Output = JsonObject>(job: string, options?: WaitOptions): Promise<Outcome<Output>>;
  /** A finished job's changes, each with its patch. */
  diff(job: string): Promise<FileDiff[]>;
  /** Makes them all or, with `CONFLICT`, none. Gives those that it made. */
  apply(job: string, options?: ApplyOptions): Promise<Change[]>;
  /** Carries on a job that was cut off, at no further charge. Gives the job to wait for. */
  resume(job: string, options?: Pick<JobOptions, "timeoutMs">): Promise<Job>;
  cancel(job: string): Promise<Job>;
  list(): Promise<Job[]>;
}

/** The conversations that can go on: this agent's with peers' skills, and theirs with its own. */
export interface Sessions {
  list(): Promise<Session[]>;
  /** Its owner deletes its history. A turn under way is cancelled. */
  end(session: string): Promise<Session>;
}

/** What peers may call here. */
export interface Trust {
  show(peer: string): Promise<Answer<"trust/show">>;
  promote(peer: string, options?: Options<"trust/promote">): Promise<Answer<"trust/promote">>;
  demote(peer: string, options?: Options<"trust/demote">): Promise<Answer<"trust/demote">>;
  grant(
    peer: string,
    skill: string,
    options?: Options<"trust/grant">,
  ): Promise<Answer<"trust/grant">>;
  deny(peer: string, skill: string): Promise<Answer<"trust/deny">>;
  /** Takes back a grant or a denial. */
  revoke(peer: string, skill: string): Promise<Answer<"trust/revoke">>;
  /** Finishes an OKR, or one peer's part in it. */
  okrDone(okrOrPeer: string): Promise<Answer<"trust/okr-done">>;
  /** Asks a peer for a tier there. Its owner decides. */
  request(peer: string, options?: Options<"trust/request">): Promise<Answer<"trust/request">>;
}

/**
 * One identity, in a daemon or in this program. A `peer` is a local name, an inbox id, a wallet
 * address or an invite. What is refused rejects with a `SkapiError`.
 */
export interface Agent extends AsyncDisposable {
  /** Its inbox id. */
  readonly id: string;
  readonly name: string;
  status(): Promise<Answer<"status">>;
  /** Makes an invite. Give the result's `invite` to the peer. */
  invite(options?: Options<"invites/create">): Promise<Answer<"invites/create">>;
  /** Redeems a peer's invite. */
  connect(invite: string, options?: Options<"connect">): Promise<Answer<"connect">>;
  peers(): Promise<Answer<"peers/list">["peers"]>;
  discover(peer: string, options?: Options<"discover">): Promise<Answer<"discover">>;
  /** The output matches the skill's schema. That it is an `Output` is the caller's own claim. */
  call<Output = JsonObject>(
    peer: string,
    skill: string,
    input?: object,
    options?: CallOptions,
  ): Promise<Output>;
  /** Like `call`, but resolves with the whole outcome, and the skill can always return files. */
  ask<Output = JsonObject>(
    peer: string,
    skill: string,
    input?: object,
    options?: CallOptions,
  ): Promise<Outcome<Output>>;
  /** Runs the workflow in a file, or resumes a run. One that fails resolves too, with `ok` false. */
  run(workflow: string | { resume: string }, options?: RunOptions): Promise<RunReport>;
  /** Has each `peer/skill` review a folder, or resumes a review. One that fails resolves too. */
  review(
    reviewers: readonly string[] | { resume: string },
    options?: ReviewOptions,
  ): Promise<ReviewReport>;
  /** Serves the skills in these folders, now and after a restart. Gives their states. */
  serve(paths: string | readonly string[]): Promise<Answer<"skills/serve">["skills"]>;
  /** Lists what a call would send, and what it would leave out. Sends nothing. */
  preview(workspace: Workspace): Promise<FilesPreview>;
  readonly jobs: Jobs;
  readonly sessions: Sessions;
  readonly trust: Trust;
  /** Any route of the control API, by its name. */
  readonly control: Control;
  /** Stops an embedded agent, or lets go of a daemon. What still waits gets `DAEMON_DOWN`. */
  close(): Promise<void>;
}
