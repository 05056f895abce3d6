// A job whose result its owner holds. It is asked for only while someone here wants it, so nobody
// is charged for a result that they have walked away from.

import type { PeerName } from "@skapi/protocol/control/shapes";
import { callError, errorInfo, peerError, SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import { DAY, HOUR, SECOND } from "@skapi/protocol/units";
import { PROTOCOL_VERSION } from "@skapi/protocol/wire/envelope";
import { alarm } from "../../shared/alarm.ts";
import type { Answer, Ask, Exchange } from "../exchanges/exchange.ts";
import { type Exchanges, newRequestId } from "../exchanges/exchanges.ts";
import { type BillParts, reopenBill } from "./job-bill.ts";
import { dropCharge } from "../spending/spending.ts";
import type { HeldPlan, JobRecord } from "./job-store.ts";
import { withWorkSoFar } from "./result.ts";

/** One request stays open for this long, and the owner answers it as soon as it has decided. */
const ROUND_MS = HOUR;
/** Whatever an owner answers, it cannot make this side ask without a pause. */
const BETWEEN_ROUNDS_MS = 5 * SECOND;

const TOO_LONG = "The result was held for longer than this home keeps a job. Nothing was charged.";

export interface HeldJobParts extends BillParts {
  config: { retention: { payloads: number } };
  exchanges: Pick<Exchanges, "open">;
}

/** What a hold needs of its job. */
export interface JobOnHold {
  record: JobRecord;
  peer: PeerName;
  update: (changes: Partial<JobRecord>) => void;
  /** Ends the job with it, or else calls `HeldJob.missed`. */
  take: (result: NonNullable<Answer>) => void;
  fail: (error: SkapiError) => void;
}

export class HeldJob {
  readonly #parts: HeldJobParts;
  readonly #job: JobOnHold;
  /** Each is told what stands in the way, if it is more than the hold. */
  readonly #waiters = new Set<(obstacle: SkapiError) => void>();
  #exchange: Exchange | undefined;
  #isTaking = false;
  #nextRoundAt = 0;
  #stopAlarm: (() => void) | undefined;

  constructor(parts: HeldJobParts, job: JobOnHold) {
    this.#parts = parts;
    this.#job = job;
  }

  /** The owner has answered the job's call with `HELD`. */
  begin(pause: string): void {
    const { record, update } = this.#job;
    // A workflow's run is kept for as long.
    const deadline = Date.now() + Math.max(this.#parts.config.retention.payloads, DAY);
    update({
      deadline,
      plan: { ...record.plan, held: { pause, callRequestId: record.plan.requestId } },
    });
    dropCharge(this.#parts.store, record.peer, record.id);
    this.#rest();
  }

  /** After a restart nobody waits yet, so a request that was open is brought to its end. */
  resume(): void {
    const { asksUntil } = this.#plan;
    if (asksUntil === undefined) return this.#rest();
    this.#open(asksUntil, false, "cancelling");
  }

  /** Keeps the result asked for until `ended` resolves. Rejects if it cannot be had for now. */
  async waitFor(ended: Promise<unknown>, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const { promise: stopped, reject } = Promise.withResolvers<never>();
    const leave = (): void => reject(signal.reason);
    signal.addEventListener("abort", leave);
    this.#waiters.add(reject);
    if (this.#isIdle) this.#rest();
    try {
      await Promise.race([ended, stopped]);
    } finally {
      signal.removeEventListener("abort", leave);
      this.#waiters.delete(reject);
      if (this.#waiters.size === 0) {
        this.#nextRoundAt = 0;
        this.#exchange?.cancel();
      }
    }
  }

  /** For a call that is repeated: it gets the result if that has been released, and does not wait. */
  askOnce(timeoutMs: number): void {
    if (this.#isIdle && this.#job.record.state === "held") this.#ask(timeoutMs, false);
  }

  cancel(): void {
    this.#job.update({ state: "cancelling" });
    // Only a cancel that names the pause gives the result up.
    if (this.#exchange !== undefined) this.#exchange.cancel(this.#plan.pause);
    else if (this.#isIdle) this.#rest();
  }

  /** The result came, and its files did not. The owner keeps both, so it can be asked for again. */
  missed(error: SkapiError): void {
    this.#isTaking = false;
    this.#replan({ mayBeCharged: true });
    this.#rest(error);
  }

  abandon(error: SkapiError): void {
    if (this.#isTaking || this.#job.record.finished_at !== null) return;
    if (this.#exchange === undefined) return this.#job.fail(error);
    this.cancel();
    this.#exchange.giveUp();
  }

  close(): void {
    // A waiter that leaves because the core stops must send nothing.
    this.#exchange = undefined;
    this.#stopAlarm?.();
  }

  get #plan(): HeldPlan {
    return this.#job.record.plan.held as HeldPlan;
  }

  get #isIdle(): boolean {
    return this.#exchange === undefined && !this.#isTaking && this.#job.record.finished_at === null;
  }

  #replan(changes: Partial<HeldPlan>): void {
    this.#job.update({ plan: { ...this.#job.record.plan, held: { ...this.#plan, ...changes } } });
  }

  /** With no request open: decides what comes next, and when. */
  #rest(cause?: SkapiError): void {
    const { record, peer, update, fail } = this.#job;
    this.#stopAlarm?.();
    this.#replan({ asksUntil: undefined });
    if (record.state === "cancelling") return this.#send(DAY, false, "cancelling");

    const again = `The result still waits: skapi jobs wait ${record.id}`;
    const obstacle = cause && new SkapiError(cause.code, `${cause.message}\n${again}`);
    const error = errorInfo(obstacle ?? callError("HELD", shellWord(peer.name), record.id));
    if (record.plan.chargedAs)
      error.message = withWorkSoFar(this.#parts.store, record, error.message);
    update({ state: "held", error });
    if (obstacle !== undefined) {
      for (const tell of this.#waiters) tell(obstacle);
      this.#waiters.clear();
    }
    const next = this.#waiters.size > 0 ? this.#nextRoundAt : Infinity;
    this.#stopAlarm = alarm(Math.min(next, record.deadline), () => {
      if (this.#waiters.size > 0 && next < record.deadline) this.#ask(ROUND_MS, true);
      else if (Date.now() >= record.deadline) fail(new SkapiError("DISCARDED", TOO_LONG));
      else this.#rest();
    });
  }

  #ask(timeoutMs: number, waits: boolean): void {
    const { record, peer, update } = this.#job;
    this.#stopAlarm?.();
    try {
      if (!this.#plan.mayBeCharged) reopenBill(this.#parts, record, peer, record.plan.price);
    } catch (error) {
      if (!(error instanceof SkapiError)) throw error;
      return this.#rest(error);
    }
    if (!waits) update({ state: "sending", error: null });
    this.#nextRoundAt = Date.now() + BETWEEN_ROUNDS_MS;
    this.#send(timeoutMs, waits, undefined);
  }

  #send(timeoutMs: number, waits: boolean, resumed: Ask["resumed"]): void {
    const asksUntil = Date.now() + timeoutMs;
    this.#job.update({ plan: { ...this.#job.record.plan, requestId: newRequestId() } });
    this.#replan({ asksUntil });
    this.#open(asksUntil, waits, resumed);
  }

  #open(deadline: number, wait: boolean, resumed: Ask["resumed"]): void {
    const { peer: to, id: job, state, plan } = this.#job.record;
    const { pause } = this.#plan;
    const id = plan.requestId ?? "";
    const ask: Ask = {
      to,
      header: { skapi: PROTOCOL_VERSION, type: "collect", id, deadline, job, pause, wait },
      body: "",
      giveUpAt: () => deadline,
      resumed,
      givesUp: state === "cancelling" ? pause : undefined,
    };
    this.#exchange = this.#parts.exchanges.open(ask, (answer) => this.#receive(answer));
  }

  #receive(answer: Answer): void {
    const { record, peer, update, take, fail } = this.#job;
    this.#exchange = undefined;
    if (answer?.type === "result") {
      this.#isTaking = true;
      update({ state: "accepted", error: null });
      return take(answer);
    }
    const code = answer?.code ?? "OUTCOME_UNKNOWN";
    const mayBeCharged = code === "OUTCOME_UNKNOWN" || (code !== "HELD" && this.#plan.mayBeCharged);
    this.#replan({ mayBeCharged });
    if (!mayBeCharged) dropCharge(this.#parts.store, record.peer, record.id);

    const name = shellWord(peer.name);
    // `HELD` answered a request from before the cancel.
    if (record.state === "cancelling" && code !== "HELD") return fail(peerError("CANCELLED", name));
    if (code === "DISCARDED") return fail(peerError(code, name));
    if (["HELD", "CANCELLED", "DEADLINE_EXCEEDED", "OUTCOME_UNKNOWN"].includes(code))
      return this.#rest();
    const cause =
      code === "FORBIDDEN"
        ? `${name} has released the result, but your access to the skill has ended. Ask its owner for more.`
        : peerError(code, name).message;
    this.#rest(new SkapiError(code, cause));
  }
}
