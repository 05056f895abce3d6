import type { Effect } from "@skapi/protocol/authority";
import { DAY } from "@skapi/protocol/units";
import { clearAlert, raiseAlert } from "../records/alerts.ts";
import type { Store } from "../../shared/store/store.ts";
import { release } from "../../shared/peers/acts.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";

export const STRIKES_TO_QUARANTINE = 3;

/** What a caller can cause by accident, and so is forgiven twice a day. Each kind counts apart. */
export type StrikeKind = "recital" | "authority";

interface QuarantineParts<Acts extends keyof Peers> {
  store: Store;
  peers: Pick<Peers, Acts>;
}

interface Grounds {
  evidence: string;
  trace: Effect[];
  /** When it ends by itself. Otherwise it lasts until the owner releases it. */
  until?: number | undefined;
}

/** Gives the number of such strikes in the last day, with this one. */
export function addStrike(
  store: Store,
  peer: Peer,
  skill: string,
  kind: StrikeKind,
  now: number,
): number {
  store.run("DELETE FROM strikes WHERE time <= ?", now - DAY);
  store.run("INSERT INTO strikes VALUES (?, ?, ?, ?)", skill, peer.id, kind, now);
  const sql = "SELECT count(*) AS n FROM strikes WHERE skill = ? AND peer = ? AND kind = ?";
  return store.get<{ n: number }>(sql, skill, peer.id, kind)?.n ?? 0;
}

function forgetEnd(store: Store, peer: Peer, skill: string): boolean {
  const sql = "DELETE FROM quarantine_ends WHERE skill = ? AND peer = ?";
  return store.run(sql, skill, peer.id).changes > 0;
}

/** Closes a skill to a peer. One that waits for the owner is never turned into one that ends. */
export function quarantine(
  { store, peers }: QuarantineParts<"narrow">,
  peer: Peer,
  skill: string,
  { evidence, trace, until }: Grounds,
): void {
  const hadEnd = forgetEnd(store, peer, skill);
  if (until !== undefined) {
    if (peer.standing.quarantined.includes(skill) && !hadEnd) return;
    store.run("INSERT INTO quarantine_ends VALUES (?, ?, ?)", skill, peer.id, until);
  }
  peers.narrow(peer, { by: "quarantine", skill }, evidence);
  raiseAlert(store, { kind: "quarantine", peer: peer.id, skill, evidence, detail: { trace } });
}

/** Whether there was one. The peer's strikes go in any case. */
export function liftQuarantine(
  { store, peers }: QuarantineParts<"byOwner">,
  peer: Peer,
  skill: string,
  cause: string,
): boolean {
  const quarantined = peer.standing.quarantined.includes(skill);
  if (quarantined) peers.byOwner(peer, release(peer.standing, skill), cause);
  forgetEnd(store, peer, skill);
  store.run("DELETE FROM strikes WHERE skill = ? AND peer = ?", skill, peer.id);
  clearAlert(store, "quarantine", peer.id, skill);
  return quarantined;
}

/** Gives back only what the owner had given. The ledgers stay, so no allowance starts anew. */
export function endDueQuarantines(parts: QuarantineParts<"byOwner" | "get">, now: number): void {
  const sql = "SELECT skill, peer FROM quarantine_ends WHERE until <= ?";
  for (const { skill, peer } of parts.store.all<{ skill: string; peer: string }>(sql, now)) {
    liftQuarantine(parts, parts.peers.get(peer), skill, "its day is over");
  }
}
