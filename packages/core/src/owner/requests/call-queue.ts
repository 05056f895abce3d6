import type { Limits } from "@skapi/host/home/config-schema";
import type { Effect } from "@skapi/protocol/authority";
import { alarm, atMost } from "../../shared/alarm.ts";
import type { RequestHead } from "./requests.ts";
import { LARGE_BODY_LENGTH } from "../../shared/link/large-bodies.ts";

/** In units of the payload limit: how much input one peer's running and waiting calls may hold. */
const RUNNING_PAYLOADS = 2;
const QUEUED_PAYLOADS = 64;

export type StopReason = "CANCELLED" | "DEADLINE_EXCEEDED" | "INTERRUPTED";

/** A call that was accepted and has no outcome yet. */
export interface ActiveCall {
  readonly head: RequestHead;
  readonly peer: string;
  /** Aborts with a `StopReason`. */
  readonly stop: AbortController;
  readonly stopAlarm: () => void;
  readonly trace: Effect[];
  startedAt: number | undefined;
  progress: number | undefined;
  steps: number | undefined;
}

/** One peer's calls. */
interface PeerCalls {
  running: number;
  runningBytes: number;
  /** Accepted and not running, also those that still wait for their files or their session. */
  queued: number;
  queuedBytes: number;
  /** Those of them that wait only for a place. */
  waiting: Map<ActiveCall, () => void>;
}

function keyOf({ sender, header }: RequestHead): string {
  return `${sender} ${header.id}`;
}

function countQueued(share: PeerCalls, { head }: ActiveCall, change: 1 | -1): void {
  share.queued += change;
  share.queuedBytes += change * head.bytes;
}

/** Decides which calls run now. A free place goes to the waiting peer that has fewest running. */
export class CallQueue {
  readonly #limits: Limits;
  readonly #calls = new Map<string, ActiveCall>();
  readonly #shares = new Map<string, PeerCalls>();
  readonly #removals = new WeakMap<ActiveCall, PromiseWithResolvers<void>>();
  #running = 0;
  #drained: PromiseWithResolvers<void> | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  find(head: RequestHead): ActiveCall | undefined {
    return this.#calls.get(keyOf(head));
  }

  active(): ActiveCall[] {
    return [...this.#calls.values()];
  }

  isFull(peer: string, bytes: number): boolean {
    const { queued, queued_per_peer: perPeer, payload } = this.#limits;
    const share = this.#shares.get(peer);
    // However long the others' queues are, a peer with nothing here gets in.
    if (share === undefined) return false;
    if (this.#mayStartNow(share, bytes)) return false;
    return (
      this.#calls.size - this.#running >= queued ||
      share.queued >= perPeer ||
      share.queuedBytes + bytes > QUEUED_PAYLOADS * payload
    );
  }

  add(head: RequestHead, peer: string): ActiveCall {
    const stop = new AbortController();
    const stopAlarm = alarm(head.deadline, () => stop.abort("DEADLINE_EXCEEDED"));
    const call = {
      head,
      peer,
      stop,
      stopAlarm,
      trace: [],
      startedAt: undefined,
      progress: undefined,
      steps: undefined,
    };
    this.#calls.set(keyOf(head), call);
    countQueued(this.#shareOf(call), call, 1);
    return call;
  }

  /** Takes a place if there is one, and no earlier call of this peer waits for it. */
  tryStart(call: ActiveCall): boolean {
    const share = this.#shareOf(call);
    if (!this.#mayStartNow(share, call.head.bytes)) return false;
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
    call.stopAlarm();
    this.#calls.delete(keyOf(call.head));
    this.#removals.get(call)?.resolve();
    if (call.startedAt !== undefined) {
      this.#running--;
      share.running--;
      share.runningBytes -= call.head.bytes;
    } else {
      countQueued(share, call, -1);
    }
    if (share.running === 0 && share.queued === 0) this.#shares.delete(call.peer);
    if (this.#running === 0) this.#drained?.resolve();
    this.#fill();
  }

  /** Resolves once they have ended. One whose skill has finished still stores its result. */
  async cancelAll(peer: string): Promise<void> {
    const calls = this.active().filter((call) => call.peer === peer);
    await Promise.all(
      calls.map((call) => {
        const removal = this.#removals.get(call) ?? Promise.withResolvers();
        this.#removals.set(call, removal);
        call.stop.abort("CANCELLED");
        return removal.promise;
      }),
    );
  }

  /** Starts no more, gives running calls `ms` to end, and interrupts the rest. Waiting ones stay stored. */
  async drain(ms: number): Promise<void> {
    this.#drained = Promise.withResolvers();
    if (this.#running === 0) return;
    await atMost(ms, this.#drained.promise);
    for (const call of this.#calls.values()) {
      if (call.startedAt !== undefined) call.stop.abort("INTERRUPTED");
    }
    await atMost(ms / 10, this.#drained.promise);
  }

  close(): void {
    for (const call of this.#calls.values()) call.stopAlarm();
  }

  #shareOf({ peer }: ActiveCall): PeerCalls {
    const share = this.#shares.get(peer) ?? {
      running: 0,
      runningBytes: 0,
      queued: 0,
      queuedBytes: 0,
      waiting: new Map(),
    };
    this.#shares.set(peer, share);
    return share;
  }

  #hasPlace(share: PeerCalls): boolean {
    const { running, running_per_peer: perPeer } = this.#limits;
    return this.#drained === undefined && this.#running < running && share.running < perPeer;
  }

  #hasMemory(share: PeerCalls, bytes: number): boolean {
    return (
      share.running === 0 || share.runningBytes + bytes <= RUNNING_PAYLOADS * this.#limits.payload
    );
  }

  /** Calls that wait beside a free place wait for memory, and a small one goes past them. */
  #mayStartNow(share: PeerCalls, bytes: number): boolean {
    const isNext = share.waiting.size === 0 && this.#hasMemory(share, bytes);
    return this.#hasPlace(share) && (isNext || bytes <= LARGE_BODY_LENGTH);
  }

  #nextOf(share: PeerCalls): ActiveCall | undefined {
    const [first] = share.waiting.keys();
    if (first === undefined || !this.#hasPlace(share)) return undefined;
    if (this.#hasMemory(share, first.head.bytes)) return first;
    return share.waiting.keys().find(({ head }) => head.bytes <= LARGE_BODY_LENGTH);
  }

  #start(share: PeerCalls, call: ActiveCall): void {
    countQueued(share, call, -1);
    this.#running++;
    share.running++;
    share.runningBytes += call.head.bytes;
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
      if (next === undefined) return;
      this.#start(...next);
      this.#wake(...next);
      // To the back, so that peers with equally many running take turns.
      this.#shares.delete(next[1].peer);
      this.#shares.set(next[1].peer, next[0]);
    }
  }
}
