import { retry } from "@skapi/host/retry";
import { MAX_MESSAGE_BYTES, type Outgoing } from "@skapi/protocol/bridge-api";
import { KIB, SECOND } from "@skapi/protocol/units";
import { FIRST_STRIDE_BYTES, nextStride } from "@skapi/protocol/wire/stride";
import { JustLeft } from "./just-left.ts";

/** A longer body waits its turn on disk, and a shorter one goes past those that wait. */
export const LARGE_BODY_LENGTH = 64 * KIB;
const RETRY_MS = SECOND / 4;

export interface LargeBody {
  expiresAt: number;
  /** Reads it from the store when its turn has come. */
  lines(): Outgoing[];
  /** The node has all of it, or it could not be sent in time. */
  onLeft?: (() => void) | undefined;
}

interface Waiting extends LargeBody {
  /** Set once it has been read. */
  unsent?: Outgoing[];
}

/** Resolves when the node has the lines, and rejects if that is in doubt. */
type Carry = (lines: Outgoing[]) => Promise<unknown>;

/**
 * Hands the bridge one message's worth of large bodies at a time for each peer. So only the body
 * that is leaving is in memory, and a small message never waits behind more than one large one.
 */
export class LargeBodies {
  readonly #carry: Carry;
  /** By peer, then by request, oldest first. */
  readonly #queues = new Map<string, Map<string, Waiting>>();
  readonly #draining = new Set<Promise<void>>();
  readonly #justLeft = new JustLeft();

  constructor(carry: Carry) {
    this.#carry = carry;
  }

  has(to: string, key: string): boolean {
    return this.#queues.get(to)?.has(key) ?? false;
  }

  /** It waits, or its peer may not have seen the end of it yet. */
  isOnItsWay(to: string, key: string): boolean {
    return this.has(to, key) || this.#justLeft.has(`${to} ${key}`);
  }

  /** `ready` spares a body that can leave at once the reading. A key that waits is not added again. */
  add(to: string, key: string, body: LargeBody, ready: () => Outgoing[]): void {
    const queue = this.#queues.get(to);
    if (queue !== undefined) {
      if (!queue.has(key)) queue.set(key, body);
      return;
    }
    const fresh = new Map([[key, { ...body, unsent: ready() }]]);
    this.#queues.set(to, fresh);
    const draining = this.#drain(to, fresh).finally(() => this.#draining.delete(draining));
    this.#draining.add(draining);
  }

  withdraw(to: string, key: string): void {
    this.#queues.get(to)?.delete(key);
  }

  async drained(): Promise<void> {
    await Promise.all(this.#draining);
  }

  close(): void {
    for (const queue of this.#queues.values()) queue.clear();
  }

  async #drain(to: string, queue: Map<string, Waiting>): Promise<void> {
    for (let room = FIRST_STRIDE_BYTES; queue.size > 0;) {
      const began = performance.now();
      const onLeft = (key: string): void =>
        this.#justLeft.add(`${to} ${key}`, performance.now() - began);
      const carry = (): Promise<void> => this.#carryBatch(queue, room, onLeft);
      await retry(carry, { pauseAfter: () => RETRY_MS, ref: false });
      room = nextStride(room, performance.now() - began, MAX_MESSAGE_BYTES);
    }
    this.#queues.delete(to);
  }

  async #carryBatch(
    queue: Map<string, Waiting>,
    room: number,
    onLeft: (key: string) => void,
  ): Promise<void> {
    const batch = nextBatch(queue, room);
    try {
      if (batch.length > 0) await this.#carry(batch.map(([, line]) => line));
      for (const [body] of batch) body.unsent?.shift();
    } finally {
      for (const [key, body] of queue) {
        if (body.unsent?.length !== 0 && Date.now() < body.expiresAt) continue;
        queue.delete(key);
        onLeft(key);
        body.onLeft?.();
      }
    }
  }
}

function linesOf(body: LargeBody): Outgoing[] {
  try {
    return body.lines();
  } catch (error) {
    // It must not hold up the others. Its request ends as any that is lost does.
    console.error(error);
    return [];
  }
}

function nextBatch(queue: Map<string, Waiting>, room: number): [Waiting, Outgoing][] {
  const batch: [Waiting, Outgoing][] = [];
  for (const body of queue.values()) {
    for (const line of (body.unsent ??= linesOf(body))) {
      room -= Buffer.byteLength(line.text) + 1;
      if (room < 0 && batch.length > 0) return batch;
      batch.push([body, line]);
    }
  }
  return batch;
}
