// One conversation at a terminal: each message is a turn of a session.

import { isLeftOpen, resumeJob } from "@skapi/client/jobs";
import { count } from "@skapi/client/words/format";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Outcome } from "@skapi/protocol/control/calls";
import type { Change } from "@skapi/protocol/control/workspaces";
import { errorInfo } from "@skapi/protocol/errors";
import { mayKeepFilesBack } from "@skapi/protocol/unanswered";
import type { Cli } from "./cli.ts";
import { collectJob } from "./follow-job.ts";
import { interruption } from "./interrupt.ts";
import { finishCall, startCall } from "./make-call.ts";
import type { Prompt } from "./prompt.ts";
import { applyAgreed, takenLines } from "./take-changes.ts";
import { note, sayJson, styled } from "./terminal.ts";
import { answerLines, noteLines } from "./views/answer.ts";
import { changeLines, diffLines } from "./views/files.ts";

export const CHAT_HELP =
  "/diff shows the changes so far, /apply makes them, and /end ends the session. Ctrl-D leaves it open.";

const WAIT_HINT = "/wait waits here for that result.";
const RESUME_HINT = "/resume carries it on here.";
const DECLINED = new Error("Nothing was changed.");

export type ChatInput = Pick<CallRequest, "input" | "fields">;

export interface ChatPlan {
  call: CallRequest;
  /** The input that a first message fills, if the skill can start from words alone. */
  firstField: string | undefined;
}

export class Chat {
  session: string | undefined;
  /** The last turn, while its changes are not applied. They are all those so far. */
  pending: { job: string; changes: Change[] } | undefined;
  /** The last turn, while its result is held or its owner is silent. */
  #openJob: string | undefined;
  /** The last turn, if it was cut off and can go on. */
  #cutOffJob: string | undefined;
  readonly #cli: Cli;
  readonly #plan: ChatPlan;
  readonly #prompt: Prompt;
  readonly #leftOut = new Set<string>();

  constructor(cli: Cli, plan: ChatPlan, prompt: Prompt) {
    this.#cli = cli;
    this.#plan = plan;
    this.#prompt = prompt;
  }

  /** A turn that fails does not end the conversation, but a script is told by the exit code. */
  async run(first: ChatInput | undefined): Promise<void> {
    if (first !== undefined) await this.#send(first).catch((error: unknown) => this.#report(error));
    while (this.#canGoOn) {
      const text = (await this.#prompt.next("> "))?.trim();
      if (text === undefined) return;
      if (text === "/end") return this.#end();
      await this.#take(text).catch((error: unknown) => this.#report(error));
    }
  }

  get #canGoOn(): boolean {
    return (
      !interruption().aborted &&
      (this.session ?? this.#openJob ?? this.#cutOffJob ?? this.#plan.firstField) !== undefined
    );
  }

  remember(outcome: Outcome): void {
    const { job, changes, session, resumable } = outcome;
    this.session = session;
    this.#cutOffJob = resumable ? job : undefined;
    if (changes?.length) this.pending = { job, changes };
    else if (!mayKeepFilesBack(outcome)) this.pending = undefined;
  }

  async #take(text: string): Promise<void> {
    if (text === "/diff") return this.#diff();
    if (text === "/apply") return this.#apply();
    if (text === "/wait") return this.#wait();
    if (text === "/resume") return this.#resume();
    if (/^\/[a-z]*$/.test(text)) return note(CHAT_HELP);
    const field = this.session === undefined ? this.#plan.firstField : "request";
    if (text !== "" && field === undefined) note(WAIT_HINT);
    if (text !== "" && field !== undefined) await this.#send({ input: { [field]: text } });
  }

  #send(message: ChatInput): Promise<void> {
    return this.#turn(async (control, signal) => {
      const request = { ...this.#plan.call, ...message, session: this.session ?? true };
      return finishCall(control, await startCall(control, request, this.#leftOut), signal);
    });
  }

  async #wait(): Promise<void> {
    const job = this.#openJob;
    if (job === undefined) return note("There is nothing to wait for.");
    await this.#turn(async (control, signal) =>
      collectJob(control, await control("jobs/watch", { job }), signal),
    );
  }

  async #resume(): Promise<void> {
    const job = this.#cutOffJob;
    if (job === undefined) return note("There is nothing to resume.");
    const { timeoutMs } = this.#plan.call;
    await this.#turn(async (control, signal) =>
      finishCall(control, await resumeJob(control, { job, timeoutMs }), signal),
    );
  }

  async #turn(get: (control: Control, signal: AbortSignal) => Promise<Outcome>): Promise<void> {
    const stop = new AbortController();
    this.#prompt.onInterrupt = () => stop.abort();
    try {
      const signal = AbortSignal.any([stop.signal, interruption()]);
      const outcome = await get(await this.#cli.control(), signal);
      if (outcome.job === this.#openJob) this.#openJob = undefined;
      this.remember(outcome);
      this.#cli.print(outcome, () => answerLines(outcome));
      note(...noteLines(outcome), ...(outcome.resumable ? [RESUME_HINT] : []));
    } finally {
      this.#prompt.onInterrupt = undefined;
    }
    const { changes = [] } = this.pending ?? {};
    if (changes.length > 0)
      note(
        styled("bold", `${count(changes.length, "change")} so far, to /diff or /apply:`),
        ...changeLines(changes),
      );
    if (this.session === undefined)
      note("The session has ended, so the skill will not remember this.");
  }

  #report(error: unknown): void {
    const info = errorInfo(error);
    if (info.code === "NO_SESSION") this.session = undefined;
    const isOpen = info.code === "HELD" || isLeftOpen(error);
    if (info.resumable) this.#cutOffJob = info.job;
    if (isOpen) this.#openJob = info.job;
    else if (info.job === this.#openJob) this.#openJob = undefined;
    if (!this.#canGoOn) throw error;
    if (this.#cli.json) sayJson({ error: info });
    else note(styled("red", `error: ${info.message}`));
    if (isOpen || info.resumable) note(info.resumable ? RESUME_HINT : WAIT_HINT);
    if (!process.stdin.isTTY) process.exitCode ||= 1;
  }

  async #diff(): Promise<void> {
    if (this.pending === undefined) return note("There are no changes to show.");
    const { changes } = await this.#cli.request("jobs/diff", { job: this.pending.job });
    this.#cli.print({ changes }, () => diffLines(changes));
  }

  async #apply(): Promise<void> {
    if (this.pending === undefined) return note("There are no changes to apply.");
    const ask = async (question: string): Promise<void> => {
      const answer = await this.#prompt.next(`${question} [y/N] `);
      if (!/^y(es)?$/i.test(answer?.trim() ?? "")) throw DECLINED;
    };
    try {
      const applied = await applyAgreed(await this.#cli.control(), { job: this.pending.job }, ask);
      this.pending = undefined;
      this.#cli.print(applied, () => takenLines(applied, undefined));
    } catch (error) {
      if (error !== DECLINED) throw error;
      note(DECLINED.message);
    }
  }

  async #end(): Promise<void> {
    if (this.session !== undefined)
      await this.#cli.request("sessions/end", { session: this.session });
    this.session = undefined;
  }
}
