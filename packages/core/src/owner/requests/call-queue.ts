import type { Limits } from "@skapi/host/home/config-schema";
import type { Effect } from "@skapi/protocol/authority";
import { DAY, SECOND } from "@skapi/protocol/units";
import { atMost } from "../../shared/alarm.ts";
import type { OpenCommand } from "./open-command.ts";
import type { RequestHead, RequestName } from "./requests.ts";
import { LARGE_BODY_LENGTH } from "../../shared/link/large-bodies.ts";

/** In units of the payload limit: how much input one peer's running and waiting calls may hold. */
const RUNNING_PAYLOADS = 2;
const QUEUED_PAYLOADS = 64;
/** How long a call that was taken may wait for its files, its session and a place to run. */
const LONGEST_WAIT_MS = DAY;
/** Of the places: what jobs with a model leave free, since they may keep theirs for hours. */
const HANDLERS_SHARE = 1 / 16;
const TICK_MS = SECOND / 4;
/** A longer gap between two ticks is a machine that slept. */
const SLEEP_MS = 5 * SECOND;

export type StopReason = "CANCELLED" | "DEADLINE_EXCEEDED" | "INTERRUPTED";

/** A call that was accepted and has no outcome yet. */
export interface ActiveCall {
  readonly head: RequestHead;
  readonly peer: string;
  readonly isModelJob: boolean;
  /** Aborts with a `StopReason`. */
  readonly stop: AbortController;
  readonly trace: Effect[];
  /** When it got its place. */
  startedAt: number | undefined;
  /** When its run would have begun, had this machine never been down or asleep since. */
  runningSince: number | undefined;
  /** As `runningSince`, but its rests do not move it, so the time that its caller sees only grows. */
  workingSince?: number | undefined;
  /** When its clock was stopped, if it is. */
  restingSince: number | undefined;
  /** When `stop` aborts with `DEADLINE_EXCEEDED`. It moves when the run begins, and after a sleep. */
  endsAt: number;
  /** Its run is stored, and goes on at the next start. */
  willResume: boolean;
  progress: number | undefined;
  steps: number | undefined;
  /** The call with the same key, whose end it waits for. */
  follows?: ActiveCall | undefined;
  /** What its run waits for its caller to answer. */
  command?: OpenCommand | undefined;
  /** Called when its caller, or that of a call which follows it, has asked after it. */
  onCallersWord?: () => void;
}

/** What it has used of `limits.run_time`. Undefined until its run begins. */
export function ranMs({ runningSince, restingSince }: ActiveCall): number | undefined {
  return runningSince === undefined
    ? undefined
    : Math.max(0, (restingSince ?? Date.now()) - runningSince);
}

/** The deadline of a call that does not last limits the whole of it. */
function endWithin({ header, deadline }: RequestHead, time: number): number {
  const lasts = header.lasts === true || header.key !== undefined;
  return lasts && header.type === "call" ? time : Math.min(time, deadline);
}

/** One peer's calls. */
interface PeerCalls {
  running: number;
  runningBytes: number;
  modelJobs: number;
  /** Accepted and not running, also those that still wait for their files or their session. */
  queued: number;
  queuedBytes: number;
  /** Those of them that wait only for a place. */
  waiting: Map<ActiveCall, () => void>;
}

function keyOf({ sender, header }: RequestName): string {
  return `${sender} ${header.id}`;
}

function placesForModels(places: number): number {
  return Math.ceil(places * (1 - HANDLERS_SHARE));
}

function countQueued(share: PeerCalls, { head }: ActiveCall, change: 1 | -1): void {
  share.queued += change;
  share.queuedBytes += change * head.bytes;
}

/** Decides which calls run now. A free place goes to the waiting peer that has fewest running. */
export class CallQueue {
  readonly #limits: Limits;
  readonly #isOutdated: () => boolean;
  readonly #calls = new Map<string, ActiveCall>();
  readonly #shares = new Map<string, PeerCalls>();
  readonly #removals = new WeakMap<ActiveCall, PromiseWithResolvers<void>>();
  /** The running calls that wait for others of their peer, and how many parts of each do. */
  readonly #resting = new Map<ActiveCall, number>();
  #running = 0;
  #modelJobs = 0;
  #ticker: NodeJS.Timeout | undefined;
  #tickedAt = 0;
  #drained: PromiseWithResolvers<void> | undefined;

  /** While `isOutdated`, calls wait for the next start, since their code may be gone. */
  constructor(limits: Limits, isOutdated = (): boolean => false) {
    this.#isOutdated = isOutdated;
    this.#limits = limits;
  }

  find(head: RequestName): ActiveCall | undefined {
    return this.#calls.get(keyOf(head));
  }

  active(): ActiveCall[] {
    return [...this.#calls.values()];
  }

  isFull(peer: string, bytes: number, isModelJob = false): boolean {
    const { queued, queued_per_peer: perPeer, payload } = this.#limits;
    const share = this.#shares.get(peer);
    // However long the others' queues are, a peer with nothing here gets in.
    if (share === undefined) return false;
    if (this.#mayStartNow(share, bytes, isModelJob)) return false;
    return (
      this.#calls.size - this.#running >= queued ||
      share.queued >= perPeer ||
      share.queuedBytes + bytes > QUEUED_PAYLOADS * payload
    );
  }

  /** Also for a call that was taken before a restart. */
  add(head: RequestHead, peer: string, isModelJob = false): ActiveCall {
    this.#ticker ??= setInterval(() => this.#stopOverdue(), TICK_MS);
    const call = {
      head,
      peer,
      isModelJob,
      stop: new AbortController(),
      trace: [],
      startedAt: undefined,
      runningSince: undefined,
      restingSince: undefined,
      endsAt: endWithin(head, this.#now() + LONGEST_WAIT_MS),
      willResume: false,
      progress: undefined,
      steps: undefined,
    };
    this.#calls.set(keyOf(head), call);
    countQueued(this.#shareOf(call), call, 1);
    return call;
  }

  /** Its run begins, or goes on after `spentMs` of it. */
  startClock(call: ActiveCall, spentMs: number): void {
    call.runningSince = this.#now() - Math.round(spentMs);
    call.workingSince ??= call.runningSince;
    call.endsAt = endWithin(call.head, call.runningSince + this.#limits.run_time);
  }

  /** While a running call waits for its peer's others, its clock stands and another peer may have its place. */
  rest(call: ActiveCall): Disposable {
    this.#resting.set(call, (this.#resting.get(call) ?? 0) + 1);
    if (call.runningSince !== undefined && call.restingSince === undefined) {
      call.restingSince = this.#now();
      call.endsAt = endWithin(call.head, call.restingSince + LONGEST_WAIT_MS);
    }
    this.#fill();
    return { [Symbol.dispose]: () => this.#endRest(call) };
  }

  /** Takes a place if there is one, and no earlier call of this peer waits for it. */
  tryStart(call: ActiveCall): boolean {
    const share = this.#shareOf(call);
    if (!this.#mayStartNow(share, call.head.bytes, call.isModelJob) || this.#isOutdated())
      return false;
    this.#start(share, call);
    return true;
  }

  /** Resolves when the call has a place, or has been stopped. */
  place(call: ActiveCall): Promise<void> {
    const share = this.#shareOf(call);
    return new Promise((resolve) => {
      share.waiting.set(call, resolve);
      call.stop.signal.addEventListener("abort", () => this.#wake(share, call), { once: true });
      this.#fill();
    });
  }

  remove(call: ActiveCall): void {
    const share = this.#shareOf(call);
    this.#calls.delete(keyOf(call.head));
    this.#resting.delete(call);
    this.#removals.get(call)?.resolve();
    if (call.startedAt === undefined) countQueued(share, call, -1);
    else this.#countRunning(share, call, -1);
    if (share.running === 0 && share.queued === 0) this.#shares.delete(call.peer);
    if (this.#running === 0) this.#drained?.resolve();
    this.#fill();
  }

  /** Resolves once they have ended. One whose skill has finished still stores its result. */
  async cancelAll(peer: string): Promise<void> {
    const calls = this.active().filter((call) => call.peer === peer);
    const ends = calls.map((call) => this.ended(call));
    for (const call of calls) call.stop.abort("CANCELLED");
    await Promise.all(ends);
  }

  /** For a call that is still here. */
  ended(call: ActiveCall): Promise<void> {
    const removal = this.#removals.get(call) ?? Promise.withResolvers();
    this.#removals.set(call, removal);
    return removal.promise;
  }

  /**
   * Starts no more, and interrupts the running calls: at once if they will resume, and otherwise
   * after `ms`. Waiting ones stay stored.
   */
  async drain(ms: number): Promise<void> {
    this.#drained = Promise.withResolvers();
    if (this.#running === 0) return;
    for (const call of this.#calls.values()) if (call.willResume) call.stop.abort("INTERRUPTED");
    await atMost(ms, this.#drained.promise);
    for (const call of this.#calls.values()) {
      if (call.startedAt !== undefined) call.stop.abort("INTERRUPTED");
    }
    await atMost(ms / 10, this.#drained.promise);
  }

  close(): void {
    clearInterval(this.#ticker);
    this.#ticker = undefined;
  }

  /** The time, once the calls have been given back any that the machine has slept. */
  #now(): number {
    const now = Date.now();
    const gap = now - this.#tickedAt;
    this.#tickedAt = now;
    if (gap <= SLEEP_MS) return now;
    for (const call of this.#calls.values()) {
      const { head, runningSince, workingSince, restingSince, endsAt } = call;
      if (workingSince !== undefined) call.workingSince = workingSince + gap;
      if (runningSince !== undefined) call.runningSince = runningSince + gap;
      if (restingSince !== undefined) call.restingSince = restingSince + gap;
      call.endsAt = endWithin(head, endsAt + gap);
    }
    return now;
  }

  #endRest(call: ActiveCall): void {
    const waits = (this.#resting.get(call) ?? 0) - 1;
    if (waits > 0) return void this.#resting.set(call, waits);
    this.#resting.delete(call);
    const spentMs = ranMs(call);
    call.restingSince = undefined;
    if (spentMs !== undefined) this.startClock(call, spentMs);
  }

  #stopOverdue(): void {
    const now = this.#now();
    for (const { endsAt, stop } of this.#calls.values())
      if (now >= endsAt) stop.abort("DEADLINE_EXCEEDED");
    // An upgrade may have been undone before anything else saw it.
    this.#fill();
    if (this.#calls.size === 0) this.close();
  }

  #shareOf({ peer }: ActiveCall): PeerCalls {
    const share = this.#shares.get(peer) ?? {
      running: 0,
      runningBytes: 0,
      modelJobs: 0,
      queued: 0,
      queuedBytes: 0,
      waiting: new Map(),
    };
    this.#shares.set(peer, share);
    return share;
  }

  #hasPlace(share: PeerCalls): boolean {
    const { running, running_per_peer: perPeer } = this.#limits;
    const working = this.#running - this.#resting.size;
    return this.#drained === undefined && working < running && share.running < perPeer;
  }

  #hasPlaceForModel(share: PeerCalls): boolean {
    const { running, running_per_peer: perPeer } = this.#limits;
    if (share.modelJobs >= placesForModels(perPeer)) return false;
    const resting = this.#resting.keys().reduce((sum, call) => sum + Number(call.isModelJob), 0);
    return this.#modelJobs - resting < placesForModels(running);
  }

  #hasMemory(share: PeerCalls, bytes: number): boolean {
    return (
      share.running === 0 || share.runningBytes + bytes <= RUNNING_PAYLOADS * this.#limits.payload
    );
  }

  /** Calls that wait beside a free place wait for memory or for a model job's, and a small one goes past them. */
  #mayStartNow(share: PeerCalls, bytes: number, isModelJob: boolean): boolean {
    if (isModelJob && !this.#hasPlaceForModel(share)) return false;
    const isNext = share.waiting.size === 0 && this.#hasMemory(share, bytes);
    return this.#hasPlace(share) && (isNext || bytes <= LARGE_BODY_LENGTH);
  }

  #nextOf(share: PeerCalls): ActiveCall | undefined {
    if (share.waiting.size === 0 || !this.#hasPlace(share)) return undefined;
    const takesModels = this.#hasPlaceForModel(share);
    const line = share.waiting.keys().filter((call) => takesModels || !call.isModelJob);
    return line.find(
      ({ head: { bytes } }, at) =>
        bytes <= LARGE_BODY_LENGTH || (at === 0 && this.#hasMemory(share, bytes)),
    );
  }

  #countRunning(share: PeerCalls, { head, isModelJob }: ActiveCall, change: 1 | -1): void {
    this.#running += change;
    share.running += change;
    share.runningBytes += change * head.bytes;
    if (!isModelJob) return;
    this.#modelJobs += change;
    share.modelJobs += change;
  }

  #start(share: PeerCalls, call: ActiveCall): void {
    countQueued(share, call, -1);
    this.#countRunning(share, call, 1);
    call.startedAt = Date.now();
  }

  #wake(share: PeerCalls, call: ActiveCall): void {
    share.waiting.get(call)?.();
    share.waiting.delete(call);
  }

  #fill(): void {
    while (this.#calls.size > this.#running) {
      let next: [PeerCalls, ActiveCall] | undefined;
      for (const share of this.#shares.values()) {
        const call = this.#nextOf(share);
        if (call === undefined) continue;
        if (next === undefined || share.running < next[0].running) next = [share, call];
      }
      if (next === undefined || this.#isOutdated()) return;
      this.#start(...next);
      this.#wake(...next);
      // To the back, so that peers with equally many running take turns.
      this.#shares.delete(next[1].peer);
      this.#shares.set(next[1].peer, next[0]);
    }
  }
}
