// Stores a call's steps as they happen, and takes a job up where its journal ends.

import type { Stop } from "@skapi/guard/stop";
import { isDiskFull } from "@skapi/host/files";
import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import type { Failure, Skill } from "@skapi/skill/skill";
import type { Checkpoints } from "@skapi/workspace/checkpoints";
import type { Binding } from "../binding.ts";
import type { TmpFolder } from "../tmp-folder.ts";
import {
  changeOf,
  type JobJournal,
  type JournalEntry,
  type KeptFolder,
  type LinkNote,
  runsIn,
  type StoredRun,
  type Tally,
} from "./entry.ts";

/** What it needs of the call whose steps it stores. */
interface Recorded extends Pick<Tally, "tokens" | "hadLastStep" | "isCutOff" | "workspaceGrowth"> {
  binding: Binding;
  signal: AbortSignal;
  ran: ReadonlySet<Skill>;
  steps: number;
  freeCommands: number;
  hasAskedModel: boolean;
  links: { takeNotes(): LinkNote[]; replay(notes: readonly LinkNote[]): void };
  scratchDir: string;
  tmp: TmpFolder;
  include(skill: Skill): void;
  inOrder(work: () => Promise<void>): Promise<void>;
  unlessStopped(checked: Result<void, Stop>): void;
  fail(failure: Failure): never;
}

const UNKNOWN_OUTCOME =
  "This was under way when the job was interrupted, so it may or may not have taken effect. It will not be done again. If it matters, find out in some other way, or say so in your answer.";

export class Recorder {
  readonly journal: JobJournal;
  readonly #call: Recorded;
  /** Each run as it is now, and as the journal has it. */
  readonly #runs = new Map<string, StoredRun>();
  #stored = new Map<string, StoredRun>();
  /** By tool use: work in the workspace whose outcome its run has yet to take. */
  readonly #working = new Map<string, PromiseWithResolvers<void>>();
  /** By tool use: the digests of its outside effects. */
  readonly #underWay = new Map<string, string[]>();
  #unknown: string[] = [];
  /** What has been written in each folder since its checkpoint. Null after a program. */
  #written = new Map<KeptFolder, string[] | null>();
  readonly #checkpoints = new Map<KeptFolder, Checkpoints>();
  #tally: Tally | undefined;

  constructor(call: Recorded, journal: JobJournal) {
    this.#call = call;
    this.journal = journal;
    call.binding.guard.notes.take();
  }

  /** Whether the folders are as the journal has them, with no step half done. */
  get isTidy(): boolean {
    return this.#written.size === 0;
  }

  /** Whether a step that wrote in the workspace is stored. */
  get hasChanges(): boolean {
    return this.#tally?.checkpoints.workspace !== undefined;
  }

  get #nested(): Skill[] {
    const { ran, binding } = this.#call;
    return [...ran].filter((one) => one !== binding.skill);
  }

  async restore(): Promise<void> {
    await this.#restoreJob();
    const { inheritTmp } = this.journal;
    if (inheritTmp && this.#tally?.checkpoints.tmp === undefined && !this.#call.signal.aborted)
      await this.#call.inOrder(() => this.#inheritTmp(inheritTmp));
  }

  /** A turn can do without it, and it becomes the job's own only when the job writes there. */
  async #inheritTmp(inherit: () => Promise<string>): Promise<void> {
    const call = this.#call;
    const checkpoints = this.#checkpointsOf("tmp");
    try {
      await checkpoints.restore(await inherit());
      call.tmp.adopt();
    } catch (error) {
      call.binding.observer.onLog?.(`Its session's /tmp begins anew: ${messageOf(error)}`);
      this.#checkpoints.delete("tmp");
      await call.tmp.remove();
      call.tmp.isLost = true;
    }
  }

  async #restoreJob(): Promise<void> {
    const call = this.#call;
    const { soFar } = this.journal;
    if (soFar === undefined || call.signal.aborted) return;
    const { tally } = soFar;
    // P9: it may go on at a step that hands a model's writing to a handler.
    call.hasAskedModel = true;
    for (const name of tally.nested) {
      const skill = call.binding.served.get(name);
      if (skill === undefined) throw new Error(`the skill ${name}, which it has used, is gone`);
      call.include(skill);
    }
    for (const [folder, id] of Object.entries(tally.checkpoints))
      await this.#checkpointsOf(folder as KeptFolder).restore(id);
    if (tally.checkpoints.tmp !== undefined) call.tmp.guardItsSkills();
    call.unlessStopped(await call.binding.guard.replay(soFar.guard));
    // The journal has them already.
    call.binding.guard.notes.take();
    call.links.replay(soFar.links ?? []);
    for (const [key, run] of runsIn(soFar)) this.#runs.set(key, run);
    this.#stored = new Map(this.#runs);
    this.#unknown = [...tally.unknown, ...tally.underWay];
    this.#tally = tally;
    call.workspaceGrowth = tally.workspaceGrowth;
    call.freeCommands = tally.freeCommands ?? 0;
    if (tally.call !== this.journal.call) return;
    ({ tokens: call.tokens, hadLastStep: call.hadLastStep, isCutOff: call.isCutOff } = tally);
    call.steps = tally.steps ?? 0;
  }

  runOf(key: string): StoredRun | undefined {
    return this.#runs.get(key);
  }

  /** The next commit stores it. */
  setRun(key: string, run: StoredRun): void {
    this.#runs.set(key, run);
  }

  /** `path` is a real one. Without it, a program is about to run in the folder. */
  noteWrite(folder: KeptFolder, path?: string): void {
    const before = this.#written.get(folder);
    this.#written.set(
      folder,
      path === undefined || before === null ? null : [...(before ?? []), path],
    );
  }

  /** A tool use has its turn in the workspace. No commit is made until its outcome is taken. */
  noteWork(use: string): void {
    if (!this.#working.has(use)) this.#working.set(use, Promise.withResolvers());
  }

  /** Its run has taken its outcome. Gives whether it had an effect outside. */
  endUse(use: string, isUnfinished = false): boolean {
    this.#working.get(use)?.resolve();
    this.#working.delete(use);
    for (const key of isUnfinished ? [] : this.#runs.keys())
      if (`${key}/`.startsWith(`${use}/`)) this.#runs.delete(key);
    return this.#underWay.delete(use);
  }

  /** P6: one that may have happened is never done again. */
  refuseIfUnknown(digest: string): void {
    if (this.#unknown.includes(digest)) throw new Error(UNKNOWN_OUTCOME);
  }

  /** Resolves once an outside effect is on disk. `hasTurn` if its use holds the workspace. */
  announce(use: string, digest: string, hasTurn: boolean): Promise<void> {
    const store = (): Promise<void> => {
      this.#underWay.set(use, [...(this.#underWay.get(use) ?? []), digest]);
      return this.#store(use);
    };
    return hasTurn ? store() : this.#call.inOrder(store);
  }

  /** Stores all the runs, the guard and the files as they are at one moment. */
  commit(): Promise<void> {
    return this.#call.inOrder(() => this.#store(undefined));
  }

  async #store(announcing: string | undefined): Promise<void> {
    const call = this.#call;
    for (const [use, { promise }] of this.#working) if (use !== announcing) await promise;
    // What a tool gives when it is stopped is no outcome.
    call.signal.throwIfAborted();
    const entry = this.#entry();
    const folders = [...this.#written];
    try {
      if (this.#written.has("tmp")) {
        const saved = call.tmp.save(call.ran);
        this.#written.get("tmp")?.push(saved);
      }
      for (const [folder, paths] of folders)
        entry.tally.checkpoints[folder] = await this.#checkpointsOf(folder).take(
          paths ?? undefined,
        );
      await this.journal.append(
        entry,
        this.#nested,
        announcing !== undefined || folders.length > 0,
      );
      this.#tally = entry.tally;
      this.#written = new Map();
      for (const [folder] of folders)
        await this.#checkpointsOf(folder).settle(entry.tally.checkpoints[folder]!);
    } catch (error) {
      const reason = `A step could not be stored: ${messageOf(error)}`;
      call.fail({ reason, ...(isDiskFull(error) && { code: "NO_ROOM" }), mayPass: true });
    }
  }

  #entry(): JournalEntry {
    const call = this.#call;
    const runs: JournalEntry["runs"] = {};
    for (const key of this.#stored.keys()) if (!this.#runs.has(key)) runs[key] = null;
    for (const [key, run] of this.#runs)
      if (run !== this.#stored.get(key)) runs[key] = changeOf(this.#stored.get(key), run);
    this.#stored = new Map(this.#runs);
    const { tokens, steps, hadLastStep, isCutOff, workspaceGrowth, binding } = call;
    const tally = {
      checkpoints: { ...this.#tally?.checkpoints },
      underWay: [...this.#underWay.values()].flat(),
      unknown: this.#unknown,
      nested: this.#nested.map(({ view }) => view.name),
      workspaceGrowth,
      freeCommands: call.freeCommands,
      call: this.journal.call,
      tokens,
      steps,
      hadLastStep,
      isCutOff,
    };
    return { runs, guard: binding.guard.notes.take(), links: call.links.takeNotes(), tally };
  }

  #checkpointsOf(folder: KeptFolder): Checkpoints {
    const call = this.#call;
    const dir =
      folder === "tmp"
        ? call.tmp.root
        : (folder === "workspace" && call.binding.workspace?.dir) || call.scratchDir;
    const checkpoints = this.#checkpoints.get(folder) ?? this.journal.checkpoints(folder, dir);
    this.#checkpoints.set(folder, checkpoints);
    return checkpoints;
  }
}
