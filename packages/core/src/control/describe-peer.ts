import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import { atLeast } from "@skapi/protocol/tier";
import type { Catalog } from "../catalog/catalog.ts";
import { iso } from "../iso.ts";
import type { Cards } from "../outbound/cards.ts";
import { ownAccess } from "../outbound/terms.ts";
import { recordOf } from "../records/tallies.ts";
import type { Store } from "../store/store.ts";
import { access, type Offering } from "../trust/access.ts";
import type { Okrs } from "../trust/okrs.ts";
import { callsLeft, closesAt, futureOf, opensByTier } from "../trust/outlook.ts";
import type { Peer, Peers } from "../trust/peers.ts";
import { grantsOf, tierOf } from "../trust/standing.ts";
import { peerRevision } from "./revisions.ts";

export interface PeerFacts {
  peers: Pick<Peers, "countMembers">;
  okrs: Pick<Okrs, "byId">;
  cards: Pick<Cards, "has" | "cached">;
  catalog: Pick<Catalog, "entries">;
  store: Store;
}

export function summarisePeer(parts: PeerFacts, peer: Peer): PeerSummary {
  const { standing } = peer;
  const tier = tierOf(standing);
  const [until = null] =
    futureOf(parts.okrs, standing).find(([, later]) => !atLeast(tierOf(later), tier)) ?? [];
  return {
    id: peer.id,
    name: peer.name,
    tier,
    until: iso(until),
    failures: standing.failures,
    okr: parts.okrs.byId(standing.okr)?.name ?? null,
    grants: [...new Set(standing.grants.map(({ skill }) => skill))],
    blocked: standing.blocked,
    members: parts.peers.countMembers(peer),
    connected: parts.cards.has(peer.id),
    ownAccess: ownAccess(parts.cards.cached(peer.id)),
    lastSeen: iso(peer.lastSeen),
  };
}

/** Why each skill's latest grant ended. */
function lapses(store: Store, peer: Peer): Map<string, string> {
  const rows = store.all<{ skill: string; cause: string }>(
    "SELECT skill, cause, max(id) FROM history WHERE peer = ? AND change = 'grant ended' GROUP BY skill",
    peer.id,
  );
  return new Map(rows.map(({ skill, cause }) => [skill, cause]));
}

export function describePeer(parts: PeerFacts, peer: Peer): PeerDetail {
  const { standing } = peer;
  const future = futureOf(parts.okrs, standing);
  const lapsed = lapses(parts.store, peer);
  const accessTo = (skill: Offering): SkillAccess => {
    const verdict = access(standing, skill);
    const grants = grantsOf(standing, skill.name);
    return {
      skill: skill.name,
      ...verdict,
      until: verdict.open ? iso(closesAt(future, skill)) : null,
      callsLeft: callsLeft(standing, skill) || null,
      byTier: opensByTier(standing, skill),
      grants: grants.map((grant) => ({
        until: iso(grant.until),
        callsLeft: grant.callsLeft,
        okr: parts.okrs.byId(grant.okr)?.name ?? null,
      })),
      denied: standing.denied.includes(skill.name),
      lapsed: (grants.length === 0 && lapsed.get(skill.name)) || null,
    };
  };
  return {
    ...summarisePeer(parts, peer),
    revision: peerRevision(peer),
    access: parts.catalog.entries().map(accessTo),
    record: recordOf(parts.store, peer.id),
  };
}
