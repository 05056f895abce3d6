import { MINUTE, SECOND } from "@skapi/protocol/units";

// XMTP's open-source node refills an address's quota only after a whole minute without a request,
// and a refused request counts as one. A client that keeps trying would be refused for ever.

/** Over a minute, since the SDK's last retries and this machine's other agents must end too. */
export const QUOTA_REST = 90 * SECOND;
/** The SDK does not say why a write was refused, so only their lasting points to the quota. */
const LONGEST_REFUSAL = MINUTE;

/** A send that failed because the node took none of its writes. */
export class WriteRefused extends Error {}

const WRITES_SPENT = new Error("it has refused every write for a minute");

/** Watches the sends of one connection. */
export class WriteQuota {
  #refused: { first: number; last: number } | undefined;

  onSent(): void {
    this.#refused = undefined;
  }

  /** Returns the reason to end the connection, if there is one. */
  onFailed(error: unknown, now: number = performance.now()): Error | undefined {
    if (!(error instanceof WriteRefused)) return undefined;
    if (this.#refused === undefined || now - this.#refused.last > LONGEST_REFUSAL) {
      this.#refused = { first: now, last: now };
    }
    this.#refused.last = now;
    return now - this.#refused.first >= LONGEST_REFUSAL ? WRITES_SPENT : undefined;
  }
}
