import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import { atLeast } from "@skapi/protocol/tier";
import type { Core } from "../core.ts";
import { iso } from "../iso.ts";
import { recordOf } from "../records/tallies.ts";
import { access, type Offering } from "../trust/access.ts";
import type { Peer } from "../trust/peers.ts";
import { expire, finishOkr, nextExpiry, type Standing, tierOf } from "../trust/standing.ts";

/** The standings that the clock alone will bring, each with its time. */
function futureOf(core: Core, standing: Standing): [time: number, standing: Standing][] {
  const deadline = core.okrs.byId(standing.okr)?.deadline ?? Infinity;
  const time = Math.min(deadline, nextExpiry(standing));
  if (time === Infinity) return [];
  const next = time === deadline ? finishOkr(standing) : expire(standing, time);
  return [[time, next], ...futureOf(core, next)];
}

export function summarisePeer(core: Core, peer: Peer): PeerSummary {
  const { standing } = peer;
  const tier = tierOf(standing);
  const [until = null] =
    futureOf(core, standing).find(([, later]) => !atLeast(tierOf(later), tier)) ?? [];
  return {
    id: peer.id,
    name: peer.name,
    tier,
    until: iso(until),
    failures: standing.failures,
    okr: core.okrs.byId(standing.okr)?.name ?? null,
    grants: standing.grants.map(({ skill }) => skill),
    blocked: standing.blocked,
    members: core.peers.countMembers(peer),
    connected: core.cards.has(peer.id),
    lastSeen: iso(peer.lastSeen),
  };
}

export function describePeer(core: Core, peer: Peer): PeerDetail {
  const { standing } = peer;
  const future = futureOf(core, standing);
  const accessTo = (skill: Offering): SkillAccess => {
    const verdict = access(standing, skill);
    const [until = null] =
      future.find(([, later]) => verdict.open && !access(later, skill).open) ?? [];
    const callsLeft =
      standing.grants.find((grant) => grant.skill === skill.name)?.callsLeft ?? null;
    return { skill: skill.name, ...verdict, until: iso(until), callsLeft };
  };
  return {
    ...summarisePeer(core, peer),
    access: core.catalog.entries().map(accessTo),
    record: recordOf(core.store, peer.id),
  };
}
