import { once, setMaxListeners } from "node:events";
import { backoff } from "@skapi/host/processes/backoff";
import type { Mark } from "@skapi/protocol/bridge-api";
import { messageOf, type SkapiError } from "@skapi/protocol/errors";
import { isPublicRelay, type NetworkFaultKind } from "@skapi/protocol/network";
import { HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { type Progress, Timeout, within } from "./deadline.ts";
import {
  faultKind,
  type NetworkFault,
  networkDown,
  notRegistered,
  quotaSpent,
  writesRefused,
} from "./faults.ts";
import type { Inbox, Source } from "./inbox.ts";
import type { Carrier } from "./lanes.ts";
import { logWarning } from "./log.ts";
import { Pacer } from "./pacer.ts";
import { QUOTA_REST, WriteQuota, WriteRefused } from "./quota.ts";
import { Receiver } from "./receiver.ts";
import type { OpenConnection, Connection, Listener } from "./connection.ts";
import { explainSdkError } from "./xmtp/errors.ts";

/** A little over the 13 s for which the SDK retries a refused call by itself. */
const CALL_TIMEOUT = 15 * SECOND;
const LONGEST_TIMEOUT = 2 * MINUTE;
/** A crowded machine takes long to seal a megabyte, which gets 40 s more. */
const SLOWEST_BYTES_PER_MS = 25;
const CONNECT_WAIT = 5 * SECOND;
const PAUSES = { firstMs: 50, longestMs: SECOND, healthyMs: SECOND };
/** One SDK client stalls after 5,000 requests in a minute, on any node, and a send makes two. */
const SENDS_PER_MINUTE = 2000;
/** Trying again at once would not help with these. */
const RESTS: Partial<Record<NetworkFaultKind, number>> = {
  key: 30 * SECOND,
  certificate: 5 * SECOND,
  proxy: 2 * SECOND,
  closed: 10 * MINUTE,
};
const RELAY_QUOTA_REST = 5 * SECOND;
/** After a refused write. Another node's quota would never return at this pace. */
const RELAY_WRITE_RETRY = 15 * SECOND;
/** New clients cannot tell an idle owner that its node takes no writes, so it tries one itself.
 * Another's node keeps each such write for weeks, and counts it. */
const IDLE_WRITE_EVERY = { local: 5 * MINUTE, others: HOUR };
const RENEWAL = new Error("the connection is being renewed");

interface Live {
  connection: Connection;
  receiver: Receiver;
  ended: AbortController;
  sends: { since: number; count: number };
  quota: WriteQuota;
}

/** Keeps one connection open. At any sign of trouble it takes a new one, which is cheap and sure. */
export class Link implements Carrier {
  /** Resolves once the first attempt to connect has ended, either way. */
  readonly tried: Promise<void>;
  readonly #source: Source;
  /** A node limits an address as a whole. A public relay limits each key, and says when it does. */
  readonly #isRelay: boolean;
  readonly #open: OpenConnection;
  readonly #inbox: Inbox;
  readonly #stopped = new AbortController();
  readonly #pacer = new Pacer();
  readonly #progress: Progress = { at: -Infinity };
  readonly #running: Promise<void>;
  readonly #retrying: NodeJS.Timeout;
  /** Doubles while connections end in timeouts, so that a slow machine gets through a large backlog. */
  #timeout = CALL_TIMEOUT;
  #fault: SkapiError | undefined;
  /** Until a write succeeds. It has a fault once the node has said so, or has refused a further try. */
  #refusal: { fault?: NetworkFault; saidAt?: number } | undefined;
  #wroteAt = performance.now();
  #live: Live | undefined;
  #hasMarks = false;
  #opened = Promise.withResolvers<void>();

  constructor(source: Source, open: OpenConnection, inbox: Inbox) {
    this.#source = source;
    this.#isRelay = isPublicRelay(source.network);
    this.#open = open;
    this.#inbox = inbox;
    const tried = Promise.withResolvers<void>();
    this.tried = Promise.race([tried.promise, this.#opened.promise]);
    this.#running = this.#run(tried.resolve);
    this.#retrying = setTimeout(() => void this.#retryWrite(), this.#retryMs).unref();
  }

  get isConnected(): boolean {
    return this.#live !== undefined;
  }

  /** Why there is no connection, or why the one there is can carry nothing. */
  get fault(): SkapiError | undefined {
    return this.#fault ?? this.#refusal?.fault;
  }

  /** Whether refused writes may mean a quota that only silence renews. */
  get #isRationed(): boolean {
    return !this.#isRelay && this.#source.network !== "local";
  }

  get #retryMs(): number {
    return this.#isRationed ? QUOTA_REST : RELAY_WRITE_RETRY;
  }

  /** Only a write shows whether a refusal still holds. */
  async #retryWrite(): Promise<void> {
    const idleMs = IDLE_WRITE_EVERY[this.#source.network === "local" ? "local" : "others"];
    if (performance.now() - this.#wroteAt >= idleMs) this.#refusal ??= {};
    const [live, refusal] = [this.#live, this.#refusal];
    // A small write may fit where large ones are still being refused.
    const isFresh = performance.now() - (refusal?.saidAt ?? -Infinity) < this.#retryMs;
    if (live && refusal && !isFresh) {
      try {
        await within(LONGEST_TIMEOUT, live.connection.echo(), live.ended.signal);
        this.#wroteAt = performance.now();
        if (this.#refusal === refusal) this.#refusal = undefined;
      } catch (error) {
        if (error instanceof WriteRefused) refusal.fault ??= writesRefused(this.#source.network);
      }
    }
    if (!this.#stopped.signal.aborted) this.#retrying.refresh();
  }

  #restAfter(fault: SkapiError): number | undefined {
    const kind = faultKind(fault);
    if (kind !== "quota") return RESTS[kind];
    return this.#isRelay ? RELAY_QUOTA_REST : QUOTA_REST;
  }

  async #run(onFailure: () => void): Promise<void> {
    const { signal } = this.#stopped;
    const pause = backoff(signal, PAUSES);
    let cause: unknown;
    while (!signal.aborted) {
      cause = await this.#hold(cause !== RENEWAL);
      if (signal.aborted || cause === RENEWAL) continue;
      // On a full disk the SDK may only hang, which must not be blamed on the network.
      this.#inbox.tryWriting();
      this.#fault = explainSdkError(this.#source.network, cause);
      logWarning(`reconnecting to ${this.#source.network}`, messageOf(cause));
      onFailure();
      await pause(this.#restAfter(this.#fault));
    }
    this.#opened.resolve();
  }

  /** Opens a connection and serves it. Resolves, once it is closed, to what ended it. */
  async #hold(afterGap: boolean): Promise<unknown> {
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    const stop = (): void => ended.abort();
    this.#stopped.signal.addEventListener("abort", stop, { signal: ended.signal });
    const receiver = new Receiver(this.#inbox, this.#source, this.#timeout, this.#progress);
    const listener: Listener = {
      onMessage: (message) => ended.signal.aborted || receiver.onStreamed(message),
      onMarks: (marks) => {
        if (ended.signal.aborted) return;
        this.#hasMarks = true;
        this.#inbox.noteMarks(marks);
      },
      onEnd: (cause) => ended.abort(cause),
      onProgress: () => (this.#progress.at = performance.now()),
      onArriving: () => this.#inbox.emit("arriving"),
      onRefused: (fault) => {
        this.#refusal = { fault, saidAt: performance.now() };
        logWarning(`refused by ${this.#source.network}`, fault.message);
      },
    };
    const opening = this.#open(listener, afterGap);
    const closed = once(ended.signal, "abort").then(async () => (await opening).close());
    try {
      const connection = await within(CALL_TIMEOUT, opening, ended.signal, this.#progress);
      ended.signal.throwIfAborted();
      const sends = { since: Date.now(), count: 0 };
      this.#live = { connection, receiver, ended, sends, quota: new WriteQuota() };
      this.#fault = undefined;
      this.#opened.resolve();
      ended.signal.addEventListener("abort", () => {
        this.#live = undefined;
        this.#opened = Promise.withResolvers();
        const timedOut = ended.signal.reason instanceof Timeout;
        this.#timeout = timedOut ? Math.min(2 * this.#timeout, LONGEST_TIMEOUT) : CALL_TIMEOUT;
      });
      if (afterGap) this.#inbox.emit("connected");
      if (afterGap) void this.#checkStanding(connection, ended.signal);
      await receiver.watch(connection, afterGap, ended.signal);
    } catch (error) {
      ended.abort(error);
    }
    this.#hasMarks = false;
    // One that is still opening in a black hole closes itself whenever it comes to.
    await within(SECOND, closed).catch(() => undefined);
    return ended.signal.reason;
  }

  /** All else looks healthy when the node has forgotten us: sends succeed, and reach nobody. */
  async #checkStanding(connection: Connection, ended: AbortSignal): Promise<void> {
    const standing = await connection.standing().catch(() => undefined);
    if (standing?.registered !== false || ended.aborted) return;
    this.#fault = notRegistered();
    logWarning("not registered", this.#fault.message);
  }

  async ready(): Promise<void> {
    await this.#opened.promise;
    await this.#pacer.nextWrite();
  }

  async #call<Value>(live: Live, ms: number, work: Promise<Value>): Promise<Value> {
    try {
      return await within(ms, work, live.ended.signal, this.#progress);
    } catch (error) {
      if (error instanceof Timeout) live.ended.abort(error);
      throw error;
    }
  }

  async send(peer: string, text: string, attaches: boolean): Promise<boolean> {
    const live = this.#live;
    if (live === undefined) return false;
    const timeout = this.#timeout + text.length / SLOWEST_BYTES_PER_MS;
    try {
      const refused = await this.#call(live, timeout, live.connection.send(peer, text, attaches));
      if (!this.#isRelay) this.#pacer.onRefused(refused);
    } catch (error) {
      if (error instanceof WriteRefused) this.#refusal ??= {};
      const spent = this.#isRationed ? live.quota.onFailed(error) : undefined;
      const fault = spent
        ? quotaSpent(this.#source.network, spent)
        : explainSdkError(this.#source.network, error);
      if (spent !== undefined || faultKind(fault) === "closed") live.ended.abort(fault);
      if (live.ended.signal.aborted) return false;
      if (fault.code === "NETWORK_DOWN") throw error;
      throw (this.#fault = fault);
    } finally {
      live.receiver.onSent(text);
    }
    live.quota.onSent();
    this.#wroteAt = performance.now();
    // A relay's quota may refuse one conversation and not another.
    if (this.#refusal?.saidAt === undefined) this.#refusal = undefined;
    if (this.#fault?.code === "STORAGE") this.#fault = undefined;
    if (Date.now() - live.sends.since > MINUTE) live.sends = { since: Date.now(), count: 0 };
    if (++live.sends.count > SENDS_PER_MINUTE) live.ended.abort(RENEWAL);
    return true;
  }

  /** A failure is left to the core, which offers its newest mark again. */
  async leaveMark(mark: Mark): Promise<void> {
    // A connection reports its marks before it is open, and is then offered one at once.
    if (this.#hasMarks) await within(CONNECT_WAIT, this.#opened.promise).catch(() => undefined);
    const live = this.#live;
    if (live === undefined) return;
    await this.#call(live, CALL_TIMEOUT, live.connection.leaveMark(mark)).catch(
      (error: unknown) => {
        this.#refusal ??= {};
        logWarning(`cannot leave a mark on ${this.#source.network}`, messageOf(error));
      },
    );
  }

  /** Something went unanswered, so look now for what the stream may have missed. */
  checkSoon(): void {
    this.#live?.receiver.checkSoon();
  }

  /** For a question that someone waits on. Rejects with `NETWORK_DOWN`, or a local fault. */
  async ask<Value>(question: (connection: Connection) => Promise<Value>): Promise<Value> {
    const isResting = this.#fault !== undefined && faultKind(this.#fault) in RESTS;
    if (!isResting) await within(CONNECT_WAIT, this.#opened.promise).catch(() => undefined);
    const live = this.#live;
    if (live === undefined) throw this.#fault ?? networkDown(this.#source.network, "it is silent");
    try {
      return await this.#call(live, CALL_TIMEOUT, question(live.connection));
    } catch (error) {
      if (error instanceof WriteRefused)
        this.#refusal ??= { fault: writesRefused(this.#source.network) };
      throw this.fault ?? explainSdkError(this.#source.network, error);
    }
  }

  stop(): Promise<void> {
    this.#stopped.abort();
    clearTimeout(this.#retrying);
    return this.#running;
  }
}
