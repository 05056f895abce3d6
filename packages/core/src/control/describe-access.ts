// A standing in the words of the control API: names for ids, and what it comes to.

import type {
  AccessEntry as EntryInfo,
  Audience,
  Outlook,
  Way,
} from "@skapi/protocol/control/access";
import type { PeerPreview } from "@skapi/protocol/control/changes";
import { atLeast, type Tier } from "@skapi/protocol/tier";
import { canonicalHash } from "@skapi/protocol/view";
import { isInboxId } from "@skapi/protocol/wire/envelope";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { CatalogEntry } from "../owner/catalog/entry.ts";
import { iso } from "../shared/iso.ts";
import { access, type Offering } from "../shared/peers/access.ts";
import { finishOkr } from "../shared/peers/falls.ts";
import { entriesBeyond } from "../shared/peers/history.ts";
import type { Invites } from "../owner/access/invites.ts";
import type { Okrs } from "../owner/access/okrs.ts";
import { closingOkrs, heldUntil, opensByTier, tiersAhead } from "../shared/peers/outlook.ts";
import { holdsName, type Peer, TEAM_PREFIX } from "../shared/peers/peer.ts";
import type { Peers } from "../shared/peers/peers.ts";
import {
  type StandingEntry,
  endOf,
  grantsOf,
  isGrant,
  type Standing,
  tierOf,
} from "../shared/peers/standing.ts";

const NAMED_PEERS = 10;

export interface AccessFacts {
  peers: Pick<Peers, "members" | "inForce" | "inOrder" | "accountOf">;
  okrs: Pick<Okrs, "byId">;
  invites: Pick<Invites, "openKeysTo" | "isVoid">;
  catalog: Pick<Catalog, "entries" | "nameOf">;
}

export function describeEntry(parts: AccessFacts, entry: StandingEntry): EntryInfo {
  const grant = isGrant(entry) ? entry : undefined;
  return {
    id: entry.id,
    tier: isGrant(entry) ? null : entry.tier,
    skill: grant ? parts.catalog.nameOf(grant.skill) : null,
    until: iso(entry.until),
    callsLeft: grant?.callsLeft ?? null,
    okr: parts.okrs.byId(entry.okr)?.name ?? null,
    invite: entry.invite,
  };
}

/** Null for a peer that is one identity. */
export function countMembers({ peers }: Pick<AccessFacts, "peers">, { id }: Peer): number | null {
  const joined = peers.members.count(id);
  if (joined === 0 && !id.startsWith(TEAM_PREFIX)) return null;
  return joined + Number(isInboxId(id));
}

function namesBeyond(some: CatalogEntry[], others: CatalogEntry[]): string[] {
  return [...new Set(some).difference(new Set(others))].map(({ name }) => name);
}

export function openSkills({ catalog, peers }: AccessFacts, standing: Standing): CatalogEntry[] {
  const inForce = peers.inForce(standing);
  return catalog.entries().filter((skill) => access(inForce, skill).open);
}

export function okrNames({ okrs }: Pick<AccessFacts, "okrs">, ids: (number | null)[]): string[] {
  return ids.flatMap((id) => okrs.byId(id)?.name ?? []);
}

export function outlookOf(parts: AccessFacts, standing: Standing): Outlook {
  const spanOf = (tier: Tier): Pick<Way, "until" | "okrs"> => ({
    until: iso(heldUntil(standing, tier)),
    okrs: okrNames(
      parts,
      closingOkrs(standing, (later) => atLeast(tierOf(later), tier)),
    ),
  });
  function waysTo(skill: Offering): Way[] {
    const grants = grantsOf(standing, skill.id).map((grant): Way => {
      const [end, okrs] = [endOf(standing, grant), okrNames(parts, [grant.okr])];
      return {
        by: "grant",
        until: end === Infinity ? null : iso(end),
        callsLeft: grant.callsLeft,
        okrs,
      };
    });
    if (!opensByTier(standing, skill)) return grants;
    return [{ by: "tier", callsLeft: null, ...spanOf(skill.minTier) }, ...grants];
  }
  const open = openSkills(parts, standing);
  const unhindered = { ...standing, blocked: false, quarantined: [] };
  const given = parts.catalog
    .entries()
    .filter((skill) => access(unhindered, { ...skill, state: "served" }).open);
  return {
    tiers: tiersAhead(standing).map((tier) => ({ tier, ...spanOf(tier) })),
    okrs: standing.parts.map(({ okr }) => ({
      name: parts.okrs.byId(okr)?.name ?? "",
      leaves: tierOf(finishOkr(standing, okr)),
    })),
    open: open.map((skill) => ({ skill: skill.name, ways: waysTo(skill) })),
    held: namesBeyond(given, open),
  };
}

/** A peer as it would be with the standing `next`. */
export function previewPeer(parts: AccessFacts, peer: Peer, next: Standing): PeerPreview {
  const [before, after] = [openSkills(parts, peer.standing), openSkills(parts, next)];
  return {
    id: peer.id,
    name: peer.name,
    members: countMembers(parts, peer),
    openInvites: parts.invites.openKeysTo(peer, Date.now()).length,
    blocked: next.blocked,
    from: tierOf(peer.standing),
    opened: namesBeyond(after, before),
    closed: namesBeyond(before, after),
    removed: entriesBeyond(peer.standing, next)
      .filter(isGrant)
      .map((entry) => describeEntry(parts, entry)),
    outlook: outlookOf(parts, next),
  };
}

/** Who can call a skill while it is served. */
export function audienceOf({ peers }: Pick<AccessFacts, "peers">, skill: Offering): Audience {
  const served = { ...skill, state: "served" } as const;
  const callers = peers
    .inOrder()
    .filter((peer) => holdsName(peer) && access(peers.inForce(peer.standing), served).open);
  const from = skill.hidden ? null : skill.minTier;
  return {
    from,
    peers: callers.length,
    names: callers.slice(0, NAMED_PEERS).map(({ name }) => name),
    revision: canonicalHash([from, callers.map(({ id }) => id)]),
  };
}
