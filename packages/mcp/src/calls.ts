import { isLeftOpen, startJob, throughRestart, waitForJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Job, Outcome, Rejoin } from "@skapi/protocol/control/calls";
import { errorInfo } from "@skapi/protocol/errors";

/** One MCP request that waits for a call. */
export interface Waiter {
  /** The client has cancelled, or gone. */
  cancelled: AbortSignal;
  /** The client would soon give up. */
  impatient: AbortSignal;
  /** Its user has cancelled the work, and the client has not merely stopped waiting. */
  isCalledOff(): boolean;
  /** Call it as the answer leaves. The client's time limit may end before that arrives. */
  ifTooLate(listener: () => void): void;
  onChange(job: Job): void;
}

/** With no outcome, the job is still open: it runs, its owner is silent, or its result is held. */
export interface Waited {
  job: Job;
  outcome?: Outcome;
  /** The call had been made before, and this is its job. */
  isRepeat?: boolean | undefined;
}

/** A model that asks again joins the earlier call's job, which the core finds: it pays once. */
export class Calls {
  readonly #control: Control;
  /** A job for each request that waits. */
  readonly #awaited: string[] = [];
  /** The jobs whose outcomes this run of the server has given. To ask again then is on purpose. */
  readonly #shown = new Set<string>();
  /** By job, until its outcome. */
  readonly #leftOut = new Map<string, Job["leftOut"]>();
  /** Until the core knows of each outcome that the client has missed. */
  #unreading: Promise<unknown> = Promise.resolve();

  constructor(control: Control) {
    this.#control = control;
  }

  async call(request: CallRequest, rejoin: Rejoin, waiter: Waiter): Promise<Waited> {
    await this.#unreading;
    // A client may itself write in the folder, as Claude Code does when a tool is allowed.
    const job = await startJob(this.#control, {
      ...request,
      rejoin: { ...rejoin, despiteFiles: true },
    });
    const { job: id, rejoined, leftOut, error } = job;
    if (rejoin.which === "recent" && this.#shown.has(id))
      return this.call(request, { ...rejoin, which: "unread" }, waiter);
    if (leftOut?.length) this.#leftOut.set(id, leftOut);
    try {
      return { ...(await this.#wait(job, waiter, !!rejoined && !!error)), isRepeat: rejoined };
    } finally {
      // Nobody is left to hear of a failure.
      if (waiter.isCalledOff() && !rejoined && !this.#awaited.includes(id))
        this.#cancel(id).catch(() => {});
    }
  }

  /** The job may be from an earlier run of this server. To cancel this only ends the wait. */
  async collect(job: Job, waiter: Waiter): Promise<Waited> {
    await this.#unreading;
    return this.#wait(job, waiter, true);
  }

  describe(job: string): Promise<Job> {
    return throughRestart(() => this.#control("jobs/watch", { job }));
  }

  async #wait(started: Job, waiter: Waiter, patient: boolean): Promise<Waited> {
    const { cancelled, impatient } = waiter;
    const id = started.job;
    let job = started;
    const isFirst = !this.#shown.has(id);
    this.#awaited.push(id);
    try {
      const outcome = await waitForJob(this.#control, job, {
        signal: AbortSignal.any([cancelled, impatient]),
        patient,
        onChange(latest) {
          job = latest;
          waiter.onChange(latest);
        },
      });
      const leftOut = this.#leftOut.get(id);
      this.#leftOut.delete(id);
      if (!cancelled.aborted) this.#shown.add(id);
      if (!cancelled.aborted && isFirst) waiter.ifTooLate(() => this.#markUnread(id));
      return { job, outcome: { ...outcome, leftOut } };
    } catch (error) {
      const isOpen = impatient.aborted || errorInfo(error).code === "HELD" || isLeftOpen(error);
      if (isOpen && !cancelled.aborted) return { job };
      throw error;
    } finally {
      this.#awaited.splice(this.#awaited.indexOf(id), 1);
      // The core may have handed the outcome over just as the wait ended.
      if (!this.#shown.has(id) && (cancelled.aborted || impatient.aborted)) this.#markUnread(id);
    }
  }

  #markUnread(job: string): void {
    this.#shown.delete(job);
    const told = this.#control("jobs/unread", { job }).catch(() => {});
    this.#unreading = this.#unreading.then(() => told);
  }

  async #cancel(job: string): Promise<void> {
    // To stop waiting for a held result is not to give it up.
    if ((await this.describe(job)).state === "held") return;
    await throughRestart(() => this.#control("jobs/cancel", { job }));
  }
}
