import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import type { CatalogEntry } from "../owner/catalog/entry.ts";
import { iso } from "../shared/iso.ts";
import type { Cards } from "../caller/cards/cards.ts";
import { ownAccess } from "../caller/cards/own-facts.ts";
import { recordOf } from "../owner/records/tallies.ts";
import type { Tables } from "../shared/store/store.ts";
import { access } from "../shared/peers/access.ts";
import {
  callsLeft,
  closesAt,
  closingOkrs,
  heldUntil,
  opensByTier,
} from "../shared/peers/outlook.ts";
import type { Peer } from "../shared/peers/peer.ts";
import { grantsOf, isGrant, tierOf } from "../shared/peers/standing.ts";
import { type AccessFacts, countMembers, describeEntry, okrNames } from "./describe-access.ts";
import { nameOf } from "./resolve.ts";
import { peerRevision } from "./revisions.ts";

export interface PeerFacts extends AccessFacts {
  cards: Pick<Cards, "cached">;
  store: Tables;
}

export function summarisePeer(parts: PeerFacts, peer: Peer): PeerSummary {
  const { standing } = peer;
  const tier = tierOf(standing);
  const okrs = okrNames(
    parts,
    standing.parts.map(({ okr }) => okr),
  );
  const granted = standing.entries.filter(isGrant).map(({ skill }) => parts.catalog.nameOf(skill));
  const account = parts.peers.accountOf(peer.id);
  const card = parts.cards.cached(peer.id);
  return {
    id: peer.id,
    name: peer.name,
    state: peer.state,
    tier,
    until: iso(heldUntil(standing, tier)),
    failures: standing.failures,
    okr: okrs[0] ?? null,
    okrs,
    grants: [...new Set(granted)],
    blocked: standing.blocked,
    members: countMembers(parts, peer),
    memberOf: account.id === peer.id ? null : nameOf(account),
    connected: card !== undefined,
    ownAccess: ownAccess(card),
    lastSeen: iso(peer.lastSeen),
  };
}

/** Why each skill's latest grant ended. */
function lapses(store: Tables, peer: Peer): Map<string, string> {
  const rows = store.all<{ skill: string; cause: string }>(
    "SELECT skill, cause, max(id) FROM history WHERE peer = ? AND change = 'grant ended' GROUP BY skill",
    peer.id,
  );
  return new Map(rows.map(({ skill, cause }) => [skill, cause]));
}

export function describePeer(parts: PeerFacts, peer: Peer): PeerDetail {
  const standing = parts.peers.inForce(peer.standing);
  const lapsed = lapses(parts.store, peer);
  const accessTo = (skill: CatalogEntry): SkillAccess => {
    const verdict = access(standing, skill);
    const grants = grantsOf(standing, skill.id);
    return {
      skill: skill.name,
      ...verdict,
      until: verdict.open ? iso(closesAt(standing, skill)) : null,
      okrs: verdict.open
        ? okrNames(
            parts,
            closingOkrs(standing, (later) => access(later, skill).open),
          )
        : [],
      callsLeft: callsLeft(standing, skill) || null,
      byTier: opensByTier(standing, skill),
      grants: grants.map((grant) => describeEntry(parts, grant)),
      denied: standing.denied.includes(skill.id),
      lapsed: (grants.length === 0 && lapsed.get(skill.id)) || null,
    };
  };
  return {
    ...summarisePeer(parts, peer),
    revision: peerRevision(peer),
    entries: standing.entries.map((entry) => describeEntry(parts, entry)),
    access: parts.catalog.entries().map(accessTo),
    record: recordOf(parts.store, peer.id),
  };
}
