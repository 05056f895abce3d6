// An act applies only to the state that the owner saw, which a revision stands for.

import { SkapiError } from "@skapi/protocol/errors";
import { canonicalHash } from "@skapi/protocol/view";
import type { Okr } from "../owner/access/okrs.ts";
import type { Peer } from "../shared/peers/peer.ts";

export function peerRevision({ id, state, revision }: Peer): string {
  return canonicalHash([id, state, revision]);
}

export function okrRevision({ id, state }: Okr, peers: Peer[]): string {
  return canonicalHash([id, state, peers.map(peerRevision)]);
}

export function checkSeen(seen: string | undefined, revision: string, what: string): void {
  if (seen === undefined || seen === revision) return;
  throw new SkapiError(
    "CONFLICT",
    `${what} has changed since it was shown, so nothing was done. Look again.`,
  );
}
