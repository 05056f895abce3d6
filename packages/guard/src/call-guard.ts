import { paced } from "@skapi/host/pace";
import type { Json, JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import pLimit, { type LimitFunction } from "p-limit";
import { type ChangedFile, windowsOfCallersFiles } from "./files/file-text.ts";
import {
  hasUntypedText,
  type MeasuredFiles,
  measureFiles,
  nameFilesWith,
} from "./files/measure.ts";
import type { Guarded } from "./guarded.ts";
import { Meter } from "./meter.ts";
import { type GuardMemory, type GuardNote, GuardNotebook, passagesOf } from "./notes.ts";
import { fileWarning, keyOfPieces, objection, type Outlet } from "./objections.ts";
import { describePieces, type MeteredPiece, printsOfAll } from "./pieces.ts";
import { type Claims, type GuardRecords, memoryRecords } from "./records.ts";
import { piecesOfReply, type LeavingReply, withoutAnswers } from "./reply.ts";
import { ruleOn, type Ruling } from "./ruling.ts";
import type { ShownPart } from "./shown.ts";
import { type Stop, Stopped } from "./stop.ts";
import { declaredIn, layoutOf, windowsOf } from "./strands.ts";
import { type Reviewer, Transcript, type ModelsWriting } from "./submission.ts";
import { startsOf, Tails } from "./tails.ts";

declare const cleared: unique symbol;

/** What may be sent to the caller. Only `CallGuard.clear` makes one. */
export interface Cleared<Skill = Guarded> extends Ruling<Skill> {
  readonly [cleared]: true;
}

export interface Departing extends Omit<LeavingReply, "declared"> {
  changes?: readonly ChangedFile[];
}

const MAX_REMARKS = 5;
const TOO_MUCH_TO_REVIEW =
  "its programs wrote more text than limits.reviewed_text, so it has not been reviewed";
const UNREVIEWED = "That was not done, and nothing more will be sent outside in this job.";

/** The leak guard of one call: the meter, and then the reviewer. */
export class CallGuard<Skill extends Guarded = Guarded> implements Disposable {
  readonly transcript = new Transcript();
  readonly notes = new GuardNotebook();
  readonly #called: Skill;
  readonly #meter: Meter<Skill>;
  readonly #claims: Claims<Skill>;
  readonly #reviewer: Reviewer | undefined;
  /** The most that the reviewer is given of what programs write. */
  readonly #reviewedText: number;
  /** Where the caller's own versions of its files are on disk. */
  readonly #callersFiles = new Set<string>();
  /** Not in a ledger yet: what a model wrote to files or programs, and what a script put in files. */
  readonly #pending = { file: [], program: [], script: [] } as Record<
    "file" | "program" | "script",
    MeteredPiece<Skill>[]
  >;
  readonly #tails = new Tails();
  readonly #objections = new Set<string>();
  readonly #answers: string[] = [];
  readonly #remarks = new Set<string>();
  /** Why the result will be held, whatever it turns out to be. */
  #doubt: string | undefined;
  #scriptsObstacle: string | undefined;
  #stop: Stop | undefined;
  #isOpen = false;
  #lock: LimitFunction | undefined;

  constructor(
    called: Skill,
    records: GuardRecords<Skill>,
    reviewer?: Reviewer,
    reviewedText = Infinity,
  ) {
    this.#called = called;
    this.#meter = new Meter(records);
    this.#claims = records.claims;
    this.#reviewer = reviewer;
    this.#reviewedText = reviewedText;
    this.addSkill(called);
    this.#meter.callers.add({ ...called.view });
  }

  /** One that keeps nothing in. */
  static open<Skill extends Guarded>(called: Skill): CallGuard<Skill> {
    const guard = new CallGuard<Skill>(called, memoryRecords());
    guard.#meter.skills.clear();
    guard.#isOpen = true;
    return guard;
  }

  /** Why the call must fail, once any check has said so. Every later check then says the same. */
  get stop(): Stop | undefined {
    return this.#stop;
  }

  /** For the owner's log: what was refused, withheld or reviewed. It quotes the private text. */
  get remarks(): string | undefined {
    return [...this.#remarks].slice(-MAX_REMARKS).join("; ") || undefined;
  }

  /** Frees the room that it has claimed, for the peer's other calls. */
  [Symbol.dispose](): void {
    this.#claims.delete(this);
  }

  /** Learns what an earlier guard had. Nothing is judged again, and it is all noted anew. */
  replay(notes: readonly GuardNote[]): Promise<Result<void, Stop>> {
    return this.#inOrder(async () => {
      for (const note of notes) await this.#relearn(note);
      this.#claims.set(this, this.#pending.file);
    });
  }

  /** After `clear`. Undefined if no model has written, in this turn or an earlier one. */
  async memory(): Promise<GuardMemory | undefined> {
    if (!this.transcript.hasWritten) return undefined;
    const skills = Array.from(this.#meter.skills, ({ view }) => view.name);
    return { skills, shown: this.transcript.shown.all, returned: await this.#meter.returned() };
  }

  /** Its nested skills are added apart. The called one may have been renamed since. */
  remember({ skills: [called], shown, returned }: GuardMemory): void {
    this.transcript.hasEarlierWords = true;
    this.#meter.returnedEarlier = returned;
    for (const one of shown)
      this.noteShown(one.skill === called ? { ...one, skill: this.#called.view.name } : one);
  }

  /** A nested skill, before it runs. */
  addSkill(skill: Skill): void {
    if (!this.#isOpen) this.#meter.skills.add(skill);
  }

  /** What the caller wrote, in this turn or an earlier one. It never counts. */
  addCallerText(said: Json): void {
    this.transcript.requests.push(said);
    this.#meter.callers.add(said);
  }

  /** Where the caller's own versions of its files are on disk. Their text never counts. */
  addCallerFiles(files: Iterable<string>): void {
    const added = [...new Set(files).difference(this.#callersFiles)];
    for (const file of added) this.#callersFiles.add(file);
    if (added.length > 0) this.#meter.callers.addSource(() => windowsOfCallersFiles(added));
  }

  /** What a handler asks its model, or a model its subagent. It is the skill's, not the caller's. */
  notePrompt(prompt: string): void {
    if (this.transcript.prompts.includes(prompt)) return;
    this.notes.push({ type: "prompt", text: prompt });
    this.transcript.prompts.push(prompt);
    this.#meter.handlers.prompts.add(prompt);
  }

  /** What a model has had of a skill's file. */
  noteShown(shown: ShownPart): void {
    this.notes.push({ type: "shown", ...shown });
    this.transcript.shown.add(shown);
  }

  /** What a model is given, into which a script or a handler may have put the skill's text. */
  async noteTold(texts: string[]): Promise<void> {
    if (this.#reviewer === undefined) return;
    await this.#inOrder(async () => {
      for (const one of await this.transcript.shown.find(this.#meter, texts)) this.noteShown(one);
    });
  }

  noteAnswer(answer: string): void {
    if (answer.trim() === "") return;
    this.notes.push({ type: "answer", text: answer });
    this.#answers.push(answer.trim());
    this.#meter.handlers.repeated.add(answer);
    this.transcript.note({ to: "its answer", values: { text: answer } });
  }

  /**
   * Measures the `guarded` ones of a tool's arguments, and gives the objection that the model is to
   * be told, if there is one. Without an outlet they go nowhere, and are only noted.
   */
  async check(
    written: ModelsWriting,
    outlet?: Outlet,
    guarded: JsonObject = written.values,
  ): Promise<Result<string | undefined, Stop>> {
    const entered = await this.#inOrder(() => this.#enter(written, outlet, guarded, true));
    if (!entered.ok || entered.value !== undefined || outlet !== "outside") return entered;
    // At the end of the line again, so that effects which are asked for together share one review.
    return this.#inOrder(async () => {
      await this.#review([]);
      return this.#doubt === undefined ? undefined : UNREVIEWED;
    });
  }

  /** Before a model's answer is taken. Only `clear` lets it leave. */
  checkAnswer(text: string): Promise<Result<string | undefined, Stop>> {
    return this.#inOrder(async () =>
      this.#objectionTo(await this.#measure({ text }, "answer", []), "answer"),
    );
  }

  /**
   * Gives a warning for the model if the files that a program has just written could not leave.
   * What a script took from the skill counts even if the file is then changed or deleted.
   */
  checkFiles(
    files: readonly ChangedFile[],
    by: "script" | "shell",
  ): Promise<Result<string | undefined, Stop>> {
    return this.#inOrder(async () => {
      const typed = [...this.#pending.file, ...this.#pending.program];
      // The shell cannot see the skill, so it can only have written what was typed.
      if (by === "shell" && typed.length === 0) return undefined;
      const { pieces, obstacle } = await measureFiles(this.#meter, files, this.#callersFiles);
      if (by === "script") {
        const prints = printsOfAll(typed);
        const taken = pieces.filter((piece) => !piece.prints.isSubsetOf(prints));
        this.#pending.script = this.#pending.script.concat(taken);
        this.#scriptsObstacle ??= obstacle;
        this.notes.push({
          type: "taken",
          passages: passagesOf(taken),
          obstacle: obstacle ?? null,
        });
      }
      const { excess } = this.#meter.weigh([pieces], this.#pending.script);
      if (excess.length === 0) return undefined;
      const what = await nameFilesWith(this.#meter, files, excess);
      this.#remarks.add(`the model was warned that ${what} has ${describePieces(excess)}`);
      return fileWarning(what, excess);
    });
  }

  /** Whether any of the files has private text that no model has typed. Nothing counts or stops. */
  isTakenFromSkill(files: readonly ChangedFile[]): Promise<boolean> {
    const typed = printsOfAll([...this.#pending.file, ...this.#pending.program]);
    const look = (): Promise<boolean> =>
      hasUntypedText(this.#meter, files, this.#callersFiles, typed);
    return (this.#lock ??= pLimit(1))(look);
  }

  /** The last check, of all that leaves. */
  clear({ changes = [], ...leaving }: Departing): Promise<Result<Cleared<Skill>, Stop>> {
    this.addCallerFiles(changes.flatMap(({ before }) => before ?? []));
    const last = async (): Promise<Cleared<Skill>> => {
      const reply = { ...leaving, declared: declaredIn(this.#called.view.outputSchema) };
      if (this.#answers.length > 0)
        this.#meter.handlers.printed.add(withoutAnswers(reply.output, this.#answers));
      if (this.transcript.hasEarlierWords)
        this.transcript.note({ to: "its answer", values: reply.output });
      const pieces = await piecesOfReply(this.#meter, reply);
      const files = await measureFiles(this.#meter, changes, this.#callersFiles);
      await this.#review(changes);
      return (await this.#rule(reply, pieces, changes, files)) as Cleared<Skill>;
    };
    // Most calls have had no check to wait for.
    return this.#lock ? this.#inOrder(last) : this.#unlessStopped(last);
  }

  async #enter(
    written: ModelsWriting,
    outlet: Outlet | undefined,
    guarded: JsonObject,
    mayObject: boolean,
  ): Promise<string | undefined> {
    this.#meter.handlers.repeated.add(guarded);
    const tails = this.#tails.before(`${outlet} ${written.to}`, guarded);
    const pieces = outlet ? await this.#measure(guarded, outlet, startsOf(tails)) : [];
    const objected = outlet && mayObject ? this.#objectionTo(pieces, outlet) : undefined;
    if (objected !== undefined) return objected;
    this.#tails.keep(tails);
    if (outlet === "file" || outlet === "program")
      this.#pending[outlet] = this.#pending[outlet].concat(pieces);
    this.transcript.hasRunProgram ||= outlet === "program";
    this.transcript.note(written);
    const names = Object.keys(guarded);
    this.notes.push({ type: "written", written, outlet: outlet ?? null, guarded: names });
    return undefined;
  }

  async #relearn(note: GuardNote): Promise<void> {
    if (note.type === "written") {
      const { written, outlet, guarded } = note;
      const values = Object.entries(written.values).filter(([name]) => guarded.includes(name));
      await this.#enter(written, outlet ?? undefined, Object.fromEntries(values), false);
    } else if (note.type === "taken") {
      for (const text of note.passages)
        this.#pending.script.push(...(await this.#measure({ text }, "file", [])));
      this.#scriptsObstacle ??= note.obstacle ?? undefined;
      this.notes.push(note);
    } else if (note.type === "reviewed") {
      this.transcript.take(note.count);
      this.#doubt = note.doubt ?? undefined;
    } else if (note.type === "delivered") {
      this.transcript.take();
      this.notes.traces.clear();
      this.#doubt = this.#scriptsObstacle = undefined;
    } else if (note.type === "refused") this.#objections.add(note.key);
    else if (note.type === "shown") this.noteShown(note);
    else if (note.type === "prompt") this.notePrompt(note.text);
    else this.noteAnswer(note.text);
  }

  async #rule(
    whole: LeavingReply,
    all: MeteredPiece<Skill>[],
    changes: readonly ChangedFile[],
    files: MeasuredFiles<Skill>,
  ): Promise<Ruling<Skill>> {
    const { file, program, script } = this.#pending;
    const { hasRunProgram, hasWritten } = this.transcript;
    // Any of it may be in the files, in a form that only the reviewer could tell.
    const isOnlyRun = this.#reviewer && hasRunProgram && !files.hasMissedText;
    const unseen = hasWritten ? [...script, ...(isOnlyRun ? [] : [...file, ...program])] : [];
    const doubt = this.#doubt ?? files.obstacle ?? (hasWritten ? this.#scriptsObstacle : undefined);
    const { remark, ...ruling } = await ruleOn(this.#meter, {
      whole,
      all,
      changes,
      files,
      unseen,
      doubt,
    });
    if (remark !== undefined) this.#remarks.add(remark);
    return ruling;
  }

  async #measure(
    values: JsonObject,
    outlet: Outlet,
    tails: string[],
  ): Promise<MeteredPiece<Skill>[]> {
    const scan = await this.#meter.newScan();
    await scan.read(windowsOf(await paced(layoutOf(values, new Set(Object.keys(values))))));
    for (const tail of tails) await scan.read(windowsOf({ texts: [tail], strands: [[0]] }));
    const what = outlet === "answer" ? "the reply" : "a tool's argument";
    const isRun = outlet === "program" && this.#reviewer !== undefined;
    return this.#meter.piecesIn(scan, what, isRun);
  }

  #objectionTo(pieces: MeteredPiece<Skill>[], outlet: Outlet): string | undefined {
    if (pieces.length === 0 || (outlet === "program" && this.#reviewer)) return undefined;
    const { file, program, script } = this.#pending;
    const own = [...file, ...script, ...(this.#reviewer ? [] : program)];
    // Otherwise a call beside this one could take the room, when it is too late to reword.
    const others = [...this.#claims].flatMap(([guard, claimed]) => (guard === this ? [] : claimed));
    const { excess, enter } = this.#meter.weigh(
      [pieces],
      outlet === "outside" ? [] : [...own, ...others],
    );
    if (excess.length === 0) {
      if (outlet === "outside") enter();
      else this.#claims.set(this, [...(this.#claims.get(this) ?? []), ...pieces]);
      return undefined;
    }
    const key = keyOfPieces(excess);
    if (outlet !== "outside" && this.#objections.has(key)) return undefined;
    this.#objections.add(key);
    this.notes.push({ type: "refused", key });
    this.#meter.recordExcess(excess);
    this.#remarks.add(`the model was refused ${describePieces(excess)}`);
    return objection(outlet, excess);
  }

  async #review(changes: readonly ChangedFile[]): Promise<void> {
    if (this.#reviewer === undefined || this.#doubt !== undefined) return;
    const trifle = this.transcript.trifle(changes);
    if (trifle === "" || (trifle && this.#meter.takeUnreviewed(this.#called, trifle))) return;
    const submission = await this.transcript.submit(
      this.#meter.skills,
      changes,
      this.#reviewedText,
    );
    this.#doubt = submission ? await this.#reviewer(submission) : TOO_MUCH_TO_REVIEW;
    const count = submission?.written.length ?? 0;
    this.notes.push({ type: "reviewed", count, doubt: this.#doubt ?? null });
    if (this.#doubt === undefined) this.#remarks.add("the reviewer passed it");
  }

  /** A model may use several tools at once, but each check builds on the one before. */
  #inOrder<Value>(check: () => Promise<Value>): Promise<Result<Value, Stop>> {
    return (this.#lock ??= pLimit(1))(() => this.#unlessStopped(check));
  }

  async #unlessStopped<Value>(check: () => Promise<Value>): Promise<Result<Value, Stop>> {
    try {
      if (this.#stop === undefined) return { ok: true, value: await check() };
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      this.#stop = error.stop;
    }
    return { ok: false, error: this.#stop };
  }
}
