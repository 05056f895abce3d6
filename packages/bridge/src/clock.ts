import { EventEmitter } from "node:events";
import { messageOf } from "@skapi/protocol/errors";
import { DAY, HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { MOST_CLOCK_CORRECTION_MS } from "@skapi/protocol/wire/clocks";
import { within } from "./deadline.ts";
import { NetworkFault } from "./faults.ts";
import { logWarning } from "./log.ts";

/** A clock that is this close is left alone, so that a right one is never corrected. */
const TOLERANCE = 2 * SECOND;
const MEASURE_EVERY = 10 * SECOND;
/** A message that seems older has either waited for us, or met a clock that is ahead. */
const SUSPECT_AGE = 20 * SECOND;
const ECHO_WAIT = 5 * SECOND;
/** The mark of a core that starts gives a measure. A bridge that restarts alone gets none. */
const FIRST_MEASURE_BY = 5 * MINUTE;
/** A network that has been silent for longer has no say. */
const HEARD_FOR = MINUTE;

/** Either way, since the clock may have been set back. */
function isWithin(ms: number, time: number): boolean {
  return Math.abs(Date.now() - time) < ms;
}

function wrongClock(offsetMs: number): NetworkFault {
  const ms = Math.abs(offsetMs);
  const [unit, size] =
    ms > 2 * DAY ? ["days", DAY] : ms > 1.9 * HOUR ? ["hours", HOUR] : ["minutes", MINUTE];
  return new NetworkFault(
    "clock",
    `This machine's clock is ${Math.round(ms / size)} ${unit} ${offsetMs > 0 ? "behind" : "ahead of"} the node's. ` +
      "Set the one that is wrong, as with: timedatectl set-ntp true",
  );
}

/** How far one node's clock is from this machine's, learnt from the times that it gives messages. */
export class NodeClock {
  readonly #onReading: (offsetMs: number) => void;
  #offsetMs = 0;
  #measuredAt = -Infinity;
  #echoing: Promise<void> | undefined;
  /** Of the last measure: a fault if it is past correcting, and `steps` as it was then. */
  #verdict: { fault: NetworkFault | undefined; steps: number } | undefined;
  #steps = 0;
  #bootedAt = Date.now() - performance.now();

  constructor(onReading: (offsetMs: number) => void) {
    this.#onReading = onReading;
  }

  #bound(least: number, most: number): void {
    if (this.#offsetMs < least - TOLERANCE) this.#offsetMs = least;
    if (this.#offsetMs > most + TOLERANCE) this.#offsetMs = most;
    this.#onReading(this.#offsetMs);
  }

  /** How often this machine's clock has been set, or the machine has slept. */
  get steps(): number {
    const bootedAt = Date.now() - performance.now();
    if (Math.abs(bootedAt - this.#bootedAt) > MINUTE) this.#steps++;
    this.#bootedAt = bootedAt;
    return this.#steps;
  }

  get fault(): NetworkFault | undefined {
    return this.#verdict?.steps === this.steps ? this.#verdict.fault : undefined;
  }

  /** For an idle agent: measures if a clock may have been set since the last time. */
  async keepUp(echo: () => Promise<number>): Promise<void> {
    const isStale = this.#verdict
      ? this.#verdict.steps !== this.steps
      : this.steps > 0 || performance.now() > FIRST_MEASURE_BY;
    if (isStale ? this.isDue : this.fault && !isWithin(HEARD_FOR, this.#measuredAt))
      await (this.#echoing ??= this.#measure(echo).finally(() => (this.#echoing = undefined)));
  }

  get isDue(): boolean {
    return !isWithin(MEASURE_EVERY, this.#measuredAt);
  }

  /** A message of ours, which we began to send at `began`, has just been given `nodeTime`. */
  onSent(began: number, nodeTime: number): void {
    this.#measuredAt = Date.now();
    this.#bound(nodeTime - this.#measuredAt, nodeTime - began);
    const isWrong = Math.abs(this.#offsetMs) > MOST_CLOCK_CORRECTION_MS;
    this.#verdict = { fault: isWrong ? wrongClock(this.#offsetMs) : undefined, steps: this.steps };
  }

  /** Settles once the message's deadline can be read rightly. `echo` gives the node's time now. */
  async onReceived(nodeTime: number, echo: () => Promise<number>): Promise<void> {
    const least = nodeTime - Date.now();
    if (this.#offsetMs - least > SUSPECT_AGE && !isWithin(HEARD_FOR, this.#measuredAt))
      await (this.#echoing ??= this.#measure(echo).finally(() => (this.#echoing = undefined)));
    this.#bound(least, Infinity);
  }

  async #measure(echo: () => Promise<number>): Promise<void> {
    const began = Date.now();
    try {
      this.onSent(began, await within(ECHO_WAIT, echo()));
    } catch (error) {
      // A backlog must not wait for this at each message.
      this.#measuredAt = Date.now();
      logWarning("cannot learn the node's time", messageOf(error));
    }
  }
}

/**
 * The one correction that the core applies to deadlines. Of the nodes heard lately it follows the
 * one closest to this machine, so that a node cannot shift the deadlines of another network.
 */
export class Clocks extends EventEmitter<{ change: [offsetMs: number] }> {
  /** Undefined until a node has been heard. */
  offsetMs: number | undefined;
  readonly #readings = new Map<string, { offsetMs: number; at: number }>();

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  of(network: string): NodeClock {
    return new NodeClock((offsetMs) => this.#note(network, offsetMs));
  }

  #note(network: string, offsetMs: number): void {
    this.#readings.set(network, { offsetMs, at: Date.now() });
    let closest = offsetMs;
    for (const other of this.#readings.values()) {
      if (isWithin(HEARD_FOR, other.at) && Math.abs(other.offsetMs) < Math.abs(closest))
        closest = other.offsetMs;
    }
    const most = MOST_CLOCK_CORRECTION_MS;
    const correction = Math.min(most, Math.max(-most, closest));
    if (correction === this.offsetMs) return;
    this.offsetMs = correction;
    this.emit("change", correction);
  }
}
