import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import { atLeast } from "@skapi/protocol/tier";
import type { Catalog } from "../catalog/catalog.ts";
import { iso } from "../iso.ts";
import type { Cards } from "../outbound/cards.ts";
import { recordOf } from "../records/tallies.ts";
import type { Store } from "../store/store.ts";
import { access, type Offering } from "../trust/access.ts";
import type { Okrs } from "../trust/okrs.ts";
import type { Peer, Peers } from "../trust/peers.ts";
import {
  expire,
  finishOkr,
  grantsOf,
  nextExpiry,
  type Standing,
  tierOf,
  grantedInAll,
} from "../trust/standing.ts";
import { peerRevision } from "./revisions.ts";

export interface PeerFacts {
  peers: Pick<Peers, "countMembers">;
  okrs: Pick<Okrs, "byId">;
  cards: Pick<Cards, "has">;
  catalog: Pick<Catalog, "entries">;
  store: Store;
}

/** The standings that the clock alone will bring, each with its time. */
function futureOf(parts: PeerFacts, standing: Standing): [time: number, standing: Standing][] {
  const deadline = parts.okrs.byId(standing.okr)?.deadline ?? Infinity;
  const time = Math.min(deadline, nextExpiry(standing));
  if (time === Infinity) return [];
  const next = time === deadline ? finishOkr(standing) : expire(standing, time);
  return [[time, next], ...futureOf(parts, next)];
}

export function summarisePeer(parts: PeerFacts, peer: Peer): PeerSummary {
  const { standing } = peer;
  const tier = tierOf(standing);
  const [until = null] =
    futureOf(parts, standing).find(([, later]) => !atLeast(tierOf(later), tier)) ?? [];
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
  const future = futureOf(parts, standing);
  const lapsed = lapses(parts.store, peer);
  const accessTo = (skill: Offering): SkillAccess => {
    const verdict = access(standing, skill);
    const [until = null] =
      future.find(([, later]) => verdict.open && !access(later, skill).open) ?? [];
    const byTier = !skill.hidden && atLeast(tierOf(standing), skill.minTier);
    const { calls } = grantedInAll(standing, skill.name);
    return {
      skill: skill.name,
      ...verdict,
      until: iso(until),
      callsLeft: byTier || calls === 0 || calls === Infinity ? null : calls,
      byTier,
      grants: grantsOf(standing, skill.name).map((grant) => ({
        until: iso(grant.until),
        callsLeft: grant.callsLeft,
        okr: parts.okrs.byId(grant.okr)?.name ?? null,
      })),
      denied: standing.denied.includes(skill.name),
      lapsed: (calls === 0 && lapsed.get(skill.name)) || null,
    };
  };
  return {
    ...summarisePeer(parts, peer),
    revision: peerRevision(peer),
    access: parts.catalog.entries().map(accessTo),
    record: recordOf(parts.store, peer.id),
  };
}
