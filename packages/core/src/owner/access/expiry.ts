import type { Okrs } from "./okrs.ts";
import type { Peers } from "../../shared/peers/peers.ts";

export interface ExpiryParts {
  peers: Pick<Peers, "narrow" | "dueExpiry">;
  okrs: Pick<Okrs, "finish" | "due">;
}

/**
 * Applies every term and deadline that has passed, in the order of `futureOf`, since the order
 * changes the tier. It runs before each request, so a stopped or sleeping machine is safe.
 */
export function expire({ peers, okrs }: ExpiryParts, now: number): void {
  for (;;) {
    const expiry = peers.dueExpiry(now);
    const okr = okrs.due(expiry?.time ?? now);
    if (okr !== undefined) okrs.finish(okr, "reached its deadline", okr.deadline);
    else if (expiry === undefined) return;
    else peers.narrow(expiry.peer, { by: "expiry" }, "its term ended", expiry.time);
  }
}
