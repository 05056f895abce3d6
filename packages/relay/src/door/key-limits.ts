import type { GuestLimits } from "@skapi/host/processes/relay-folder";
import { MIB, SECOND } from "@skapi/protocol/units";

/** An owner answers all of its guests. */
const OWNER_FACTOR = 10;
/** Two of the largest pages. */
const GUEST_MEMORY = 48 * MIB;
const BURST = 10 * SECOND;
const LONGEST_WAIT = 10 * SECOND;

/** What one key may use, on all of its connections together. */
export class KeyLimits {
  readonly maxConnections: number;
  readonly maxStoredBytes: number;
  readonly #maxHeld: number;
  readonly #unitsPerMs: number;
  #held = 0;
  /** When all work so far will have been paid for, at the key's rate. */
  #paidAt = -Infinity;

  constructor(limits: GuestLimits, isOwner: boolean) {
    const factor = isOwner ? OWNER_FACTOR : 1;
    this.maxConnections = factor * limits.connections;
    this.maxStoredBytes = factor * limits.storage;
    this.#maxHeld = factor * GUEST_MEMORY;
    this.#unitsPerMs = (factor * limits.rate) / SECOND;
  }

  /** Counts work that was done already. Returns how long the next must wait. */
  spend(units: number, now: number = performance.now()): number {
    this.#paidAt = Math.max(this.#paidAt, now - BURST) + units / this.#unitsPerMs;
    return Math.max(0, this.#paidAt - now);
  }

  /** How long this work must wait, or undefined if the key is too far ahead for it to be done. */
  take(units: number, now: number = performance.now()): number | undefined {
    return this.#paidAt - now > LONGEST_WAIT ? undefined : this.spend(units, now);
  }

  /** Nothing would be forgotten with it. */
  get isAtRest(): boolean {
    return this.#held === 0 && this.#paidAt <= performance.now() - BURST;
  }

  /** Takes memory, if there is room. A live stream may take more, so that pages do not end it. */
  hold(bytes: number, isLive: boolean = false): boolean {
    if (this.#held + bytes > this.#maxHeld * (isLive ? 1.5 : 1)) return false;
    this.#held += bytes;
    return true;
  }

  free(bytes: number): void {
    this.#held -= bytes;
  }
}
