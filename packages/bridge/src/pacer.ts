import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";
import pLimit from "p-limit";

/** What each refused write adds to the gap. One alone is forgiven. */
const STEP = 60;
const LONGEST_GAP = 500;
const HALF_LIFE = 5 * SECOND;

/**
 * Spaces out the writes of all lanes while the node refuses some, since its quota is for the whole
 * machine. Lanes gather lines as they wait, so fewer writes carry as much. Left to itself, the SDK
 * would back off for seconds with one line in hand.
 */
export class Pacer {
  #pressure = 0;
  #pressedAt = 0;
  readonly #inOrder = pLimit(1);

  #pressureNow(): number {
    return this.#pressure * 2 ** ((this.#pressedAt - performance.now()) / HALF_LIFE);
  }

  onRefused(writes: number): void {
    this.#pressure = Math.min(this.#pressureNow() + writes * STEP, LONGEST_GAP + STEP);
    this.#pressedAt = performance.now();
  }

  /** Resolves, in the order of asking, when the next write may start. */
  nextWrite(): Promise<void> {
    return this.#inOrder(async () => {
      // Even after a quiet spell, since another agent on this machine may have just written.
      const gap = this.#pressureNow() - STEP;
      if (gap > 0) await sleep(gap, undefined, { ref: false });
    });
  }
}
