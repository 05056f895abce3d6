import { setTimeout as sleep } from "node:timers/promises";
import { doubled, retry } from "@skapi/host/retry";
import { MAX_MESSAGE_BYTES, type Outgoing } from "@skapi/protocol/bridge-api";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import { logWarning } from "./log.ts";

export interface Carrier {
  /** Resolves once a send is worth trying, or the bridge is stopping. */
  ready(): Promise<unknown>;
  /** False when the connection was lost, which is no reason for this lane to back off. */
  send(peer: string, text: string, attaches: boolean): Promise<boolean>;
}

export interface LaneLimits {
  laneBytes: number;
  totalBytes: number;
}

const LIMITS: LaneLimits = { laneBytes: 128 * MIB, totalBytes: 192 * MIB };
/** Charged for each line and each lane, so that tiny ones count too. */
const LINE_COST = 512;
const FIRST_PAUSE = 100;
const LONGEST_PAUSE = 10 * SECOND;

interface Line extends Outgoing {
  bytes: number;
  /** Only if someone waits for it to leave. */
  left?: PromiseWithResolvers<void>;
}

interface Lane {
  /** By key, oldest first. A line stays here until the node has it. */
  lines: Map<string, Line>;
  cost: number;
}

/** One send at a time to each peer: the SDK is six times slower with several in one conversation. */
export class Lanes {
  readonly #carrier: Carrier;
  readonly #limits: LaneLimits;
  readonly #lanes = new Map<string, Lane>();
  readonly #draining = new Set<Promise<void>>();
  readonly #stopped = new AbortController();
  #cost = 0;

  constructor(carrier: Carrier, limits: LaneLimits = LIMITS) {
    this.#carrier = carrier;
    this.#limits = limits;
  }

  /** Past a limit a line is dropped, like any that the network loses: its sender repeats it. */
  queue(messages: Outgoing[]): void {
    const lines = messages.map((message) => ({
      ...message,
      bytes: Buffer.byteLength(message.text),
    }));
    if (lines.some((line) => line.bytes > MAX_MESSAGE_BYTES)) {
      throw new SkapiError("TOO_LARGE", `A line is over the limit of ${MAX_MESSAGE_BYTES} bytes.`);
    }
    for (const line of lines) {
      const lane = this.#lanes.get(line.to) ?? this.#open(line.to);
      if (lane.lines.has(line.key)) continue;
      const cost = line.bytes + LINE_COST;
      if (!this.#hasRoom(lane, cost)) {
        logWarning("a send lane is full", `dropped a message to ${line.to}`);
        continue;
      }
      lane.lines.set(line.key, line);
      lane.cost += cost;
      this.#cost += cost;
    }
  }

  /** If this line waits, a promise that the node has it, or that it has expired. */
  leaving({ to, key }: Outgoing): Promise<void> | undefined {
    const line = this.#lanes.get(to)?.lines.get(key);
    return line && (line.left ??= Promise.withResolvers()).promise;
  }

  #hasRoom(lane: Lane, cost: number): boolean {
    const { laneBytes, totalBytes } = this.#limits;
    return lane.cost + cost <= laneBytes && this.#cost + cost <= totalBytes;
  }

  #open(peer: string): Lane {
    const lane: Lane = { lines: new Map(), cost: 0 };
    this.#lanes.set(peer, lane);
    const draining = this.#drain(peer, lane).finally(() => this.#draining.delete(draining));
    this.#draining.add(draining);
    return lane;
  }

  #remove(lane: Lane, line: Line): void {
    lane.lines.delete(line.key);
    line.left?.resolve();
    lane.cost -= line.bytes + LINE_COST;
    this.#cost -= line.bytes + LINE_COST;
  }

  /** The oldest live lines that fit in one message. */
  #batch(lane: Lane): Line[] {
    const now = Date.now();
    const batch: Line[] = [];
    let bytes = -1;
    for (const line of lane.lines.values()) {
      if (line.expiresAt <= now) {
        this.#remove(lane, line);
        continue;
      }
      bytes += line.bytes + 1;
      const isAlone = line.alone || line.attaches;
      if (batch.length > 0 && (isAlone || bytes > MAX_MESSAGE_BYTES)) break;
      batch.push(line);
      if (isAlone) break;
    }
    return batch;
  }

  async #sendBatch(peer: string, lane: Lane): Promise<void> {
    await this.#carrier.ready();
    const batch = this.#batch(lane);
    if (batch.length === 0) return;
    const text = batch.map((line) => line.text).join("\n");
    const isSent = await this.#carrier.send(peer, text, batch[0]?.attaches === true);
    if (isSent) for (const line of batch) this.#remove(lane, line);
  }

  async #drain(peer: string, lane: Lane): Promise<void> {
    const { signal } = this.#stopped;
    function pauseAfter(error: unknown, tries: number): number {
      logWarning("a send failed, and will be repeated", `to ${peer}: ${messageOf(error)}`);
      // At random, so that lanes held up by one quota do not all return together.
      return doubled(FIRST_PAUSE, tries, LONGEST_PAUSE) * (0.5 + Math.random() / 2);
    }
    const sendBatch = (): Promise<void> =>
      retry(() => this.#sendBatch(peer, lane), { pauseAfter, signal, ref: false }).catch(() => {});
    do await sendBatch();
    while (lane.lines.size > 0 && !signal.aborted);
    this.#lanes.delete(peer);
  }

  /** Gives what is queued up to `graceMs` to go out. */
  async stop(graceMs: number): Promise<void> {
    await Promise.race([Promise.all(this.#draining), sleep(graceMs, undefined, { ref: false })]);
    this.#stopped.abort();
  }
}
