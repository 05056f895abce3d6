import type { PeerSummary } from "@skapi/protocol/control/trust";
import type { Standing } from "./standing.ts";

/**
 * An account: whom the owner deals with, and what access, prices, ledgers and charges belong to.
 * Users call it a peer.
 */
export type Peer = Readonly<{
  /**
   * `team:…` for a team, and otherwise the inbox id of its first identity. Until it has one, the
   * id is `invited:…`. An id names no other account, ever.
   */
  id: string;
  /** The owner's label. That of a removed peer is free again, and stays on its record. */
  name: string;
  /** A stranger has a row only while it is blocked. */
  state: PeerSummary["state"];
  standing: Standing;
  /** Counts the changes that the owner cannot foresee: all but a term's or a count's running out. */
  revision: number;
  lastSeen: number | null;
}>;

/**
 * Identities cost nothing, so senders that the owner has never dealt with share one account:
 * one budget, one leak ledger and one set of quarantines.
 */
export const STRANGERS = "strangers";
export const TEAM_PREFIX = "team:";
export const INVITED_PREFIX = "invited:";

export function holdsName({ state }: Peer): boolean {
  return state === "listed" || state === "invited";
}
