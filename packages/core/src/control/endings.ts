// What the owner is warned of: access that is about to end by itself.

import type { AccessEnding } from "@skapi/protocol/control/access";
import { endsSoon, runsOutSoon, WARNING_MS } from "@skapi/protocol/ending";
import { iso } from "../shared/iso.ts";
import { futureOf } from "../shared/peers/falls.ts";
import type { Invites } from "../owner/access/invites.ts";
import { callsLeft, closesAt } from "../shared/peers/outlook.ts";
import type { Peer } from "../shared/peers/peer.ts";
import type { Peers } from "../shared/peers/peers.ts";
import { isGrant } from "../shared/peers/standing.ts";
import { type AccessFacts, openSkills } from "./describe-access.ts";
import { nameOf } from "./resolve.ts";

const MAX_ENDINGS = 20;

export interface EndingParts extends AccessFacts {
  peers: AccessFacts["peers"] & Pick<Peers, "all">;
  invites: AccessFacts["invites"] & Pick<Invites, "expiring" | "keyedBy">;
}

/** The earliest that any of a peer's access could end, which is cheap to tell for all peers. */
function firstEnd({ standing }: Peer, now: number): number {
  const isShort = standing.entries.some((entry) => isGrant(entry) && runsOutSoon(entry.callsLeft));
  return Math.min(isShort ? now + WARNING_MS : Infinity, futureOf(standing)[0]?.[0] ?? Infinity);
}

/** Skills that end alike share one. */
function endingsOf(parts: EndingParts, peer: Peer, now: number): AccessEnding[] {
  const ends = openSkills(parts, peer.standing).flatMap((skill) => {
    const [until, calls] = [closesAt(peer.standing, skill), callsLeft(peer.standing, skill)];
    return endsSoon(until, now) || runsOutSoon(calls) ? { skill: skill.name, until, calls } : [];
  });
  return [...Map.groupBy(ends, ({ until, calls }) => `${until} ${calls}`).values()].map(
    (group) => ({
      peer: nameOf(peer),
      skills: group.map(({ skill }) => skill),
      until: iso(group[0]?.until ?? null),
      callsLeft: group[0]?.calls ?? null,
      invite: null,
    }),
  );
}

/** A team's CI joins on every run, so it stops with the team's last invite. */
function lastInvites(parts: EndingParts, now: number): AccessEnding[] {
  return parts.invites.expiring(now, now + WARNING_MS).flatMap((invite) => {
    const { id, expires_at: end } = invite;
    const team = parts.invites.keyedBy(invite);
    if (team === undefined || parts.invites.openKeysTo(team, end).length > 0) return [];
    const skills = openSkills(parts, team.standing)
      .filter((skill) => (closesAt(team.standing, skill) ?? Infinity) > end)
      .map(({ name }) => name);
    if (skills.length === 0) return [];
    return { peer: nameOf(team), skills, until: iso(end), callsLeft: null, invite: id };
  });
}

export function comingEndings(parts: EndingParts, now: number): AccessEnding[] {
  const soonest = parts.peers
    .all()
    .filter((peer) => peer.state === "listed" && endsSoon(firstEnd(peer, now), now))
    .sort((a, b) => firstEnd(a, now) - firstEnd(b, now))
    .values()
    .flatMap((peer) => endingsOf(parts, peer, now))
    .take(MAX_ENDINGS);
  const time = ({ until }: AccessEnding): number => (until ? Date.parse(until) : Number.MAX_VALUE);
  return [...soonest, ...lastInvites(parts, now)].sort((a, b) => time(a) - time(b));
}
