import type { Okrs } from "./okrs.ts";
import type { Peers } from "./peers.ts";

export interface ExpiryParts {
  peers: Pick<Peers, "all" | "narrow" | "dueExpiry">;
  okrs: Pick<Okrs, "finish" | "due">;
}

/**
 * Applies every term and deadline that has passed, in the order that they fell due, since the
 * order changes the tier. It runs before each request, so a stopped or sleeping machine is safe.
 */
export function settle({ peers, okrs }: ExpiryParts, now: number): void {
  for (;;) {
    const expiry = peers.dueExpiry(now);
    // On a tie the OKR goes first: a term that ends with it must not cost a second tier.
    const okr = okrs.due(expiry ?? now);
    if (okr !== undefined) {
      okrs.finish(okr, "reached its deadline", okr.deadline);
    } else if (expiry !== undefined) {
      for (const peer of peers.all())
        peers.narrow(peer, { by: "expiry" }, "its term ended", expiry);
    } else {
      return;
    }
  }
}
