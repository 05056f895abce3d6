import { hash } from "node:crypto";
import { isLeftOpen, startJob, throughRestart, waitForJob } from "@skapi/client/jobs";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Job, Outcome } from "@skapi/protocol/control/calls";
import { errorInfo } from "@skapi/protocol/errors";
import { sortKeys } from "@skapi/protocol/json";
import { HOUR } from "@skapi/protocol/units";

/** One MCP request that waits for a call. */
export interface Waiter {
  /** The client has cancelled, or gone. */
  cancelled: AbortSignal;
  /** The client has gone, which leaves its jobs running. */
  gone: AbortSignal;
  /** The client would soon give up. */
  impatient: AbortSignal;
  onChange(job: Job): void;
}

/** With no outcome, the job is still open: it runs, its owner is silent, or its result is held. */
export interface Waited {
  job: Job;
  outcome?: Outcome;
}

interface SharedCall {
  key: string;
  started: Promise<Job>;
  waiters: number;
  /** Its job, once a model has been told to collect that. */
  handedOut?: Job;
}

/** After this long past its end, an uncollected result is too old to answer a new call. */
const UNCOLLECTED_MS = HOUR;

/** The calls that are running or uncollected. A model that asks again joins one: it pays once. */
export class Calls {
  readonly #control: Control;
  readonly #calls = new Map<string, SharedCall>();

  constructor(control: Control) {
    this.#control = control;
  }

  async call(request: CallRequest, waiter: Waiter): Promise<Waited> {
    const key = hash("sha256", JSON.stringify(request, sortKeys));
    const earlier = this.#calls.get(key);
    if (earlier?.handedOut && (await this.#isStale(earlier.handedOut))) this.#forget(earlier);
    const call = this.#calls.get(key) ?? this.#add(key, startJob(this.#control, request));
    return this.#wait(call, waiter, call.handedOut?.error !== undefined);
  }

  /** The job may be from an earlier run of this server. */
  collect(job: string, waiter: Waiter): Promise<Waited> {
    const call =
      this.#calls.values().find(({ key, handedOut }) => (handedOut?.job ?? key) === job) ??
      this.#add(job, this.#control("jobs/watch", { job }));
    return this.#wait(call, waiter, true);
  }

  async #isStale({ job }: Job): Promise<boolean> {
    try {
      const { finishedAt } = await throughRestart(() => this.#control("jobs/watch", { job }));
      return finishedAt !== null && Date.parse(finishedAt) + UNCOLLECTED_MS < Date.now();
    } catch (error) {
      if (errorInfo(error).code === "NOT_FOUND") return true;
      throw error;
    }
  }

  #add(key: string, started: Promise<Job>): SharedCall {
    const call = { key, started, waiters: 0 };
    this.#calls.set(key, call);
    return call;
  }

  #forget(call: SharedCall): void {
    if (this.#calls.get(call.key) === call) this.#calls.delete(call.key);
  }

  async #wait(call: SharedCall, waiter: Waiter, patient: boolean): Promise<Waited> {
    const { cancelled, gone, impatient } = waiter;
    let job: Job | undefined;
    call.waiters++;
    try {
      job = await call.started;
      const { leftOut } = job;
      const outcome = await waitForJob(this.#control, job, {
        signal: AbortSignal.any([cancelled, impatient]),
        patient,
        onChange(latest) {
          job = latest;
          waiter.onChange(latest);
        },
      });
      this.#forget(call);
      return { job, outcome: { ...outcome, leftOut } };
    } catch (error) {
      if (job === undefined) {
        this.#forget(call);
      } else if (cancelled.aborted) {
        // To stop waiting for a held result is not to give it up.
        if (call.waiters === 1 && job.state !== "held" && !gone.aborted) this.#cancel(call, job);
      } else if (impatient.aborted || errorInfo(error).code === "HELD" || isLeftOpen(error)) {
        return { job: (call.handedOut = job) };
      } else if (errorInfo(error).code !== "DAEMON_DOWN") {
        this.#forget(call);
      }
      throw error;
    } finally {
      call.waiters--;
    }
  }

  #cancel(call: SharedCall, { job }: Job): void {
    this.#forget(call);
    // Nobody is left to hear of a failure.
    throughRestart(() => this.#control("jobs/cancel", { job })).catch(() => {});
  }
}
