import type { InviteInfo, InviteOffer } from "@skapi/protocol/control/invites";
import { iso } from "../shared/iso.ts";
import { redeem } from "../shared/peers/acts.ts";
import { type Invite, type Invites, giftOf, skillsOf } from "../owner/access/invites.ts";
import type { Peers } from "../shared/peers/peers.ts";
import { type Standing, STRANGER, wasEverGiven } from "../shared/peers/standing.ts";
import { type AccessFacts, outlookOf } from "./describe-access.ts";
import { nameOf } from "./resolve.ts";

export interface InviteFacts extends AccessFacts {
  invites: Invites;
  peers: AccessFacts["peers"] & Pick<Peers, "get">;
}

/** What a new identity would have, if it redeemed the invite to an account with this standing. */
export function onRedeeming(
  { invites }: InviteFacts,
  invite: Invite,
  standing: Standing,
  now: number,
): Standing {
  return invites.hasGiven(invite) ? standing : redeem(standing, giftOf(invite, now));
}

/** `redeemer` is undefined if nobody can redeem it. */
export function describeOffer(
  parts: InviteFacts,
  invite: Invite,
  redeemer: Standing | undefined,
): InviteOffer {
  return {
    name: invite.name,
    skills: skillsOf(invite)?.map((id) => parts.catalog.nameOf(id)) ?? null,
    accessMs: invite.access_ms,
    calls: invite.calls,
    team: invite.team === 1,
    uses: invite.uses,
    expiresAt: iso(invite.expires_at),
    given: parts.invites.hasGiven(invite),
    outlook: redeemer ? outlookOf(parts, redeemer) : null,
  };
}

export function describeInvite(parts: InviteFacts, invite: Invite): InviteInfo {
  const { invites, peers } = parts;
  const now = Date.now();
  const [state, keyed] = [invites.stateOf(invite, now), invites.keyedBy(invite)];
  const redeemer = onRedeeming(parts, invite, keyed?.standing ?? STRANGER, now);
  const users = invites.redeemers(invite).map((inbox) => {
    const isMember = peers.members.of(inbox)?.invite === invite.id;
    return isMember ? peers.accountOf(inbox) : peers.get(inbox);
  });
  return {
    ...describeOffer(parts, invite, state === "open" ? redeemer : undefined),
    name: invite.name && (keyed?.name ?? invite.name),
    id: invite.id,
    peer: keyed ? nameOf(keyed) : null,
    hasMore: keyed !== undefined && wasEverGiven(keyed.standing),
    used: invite.used,
    usedBy: (keyed && invite.used > 0 ? [keyed] : users).map(nameOf),
    createdAt: iso(invite.created_at),
    state,
  };
}
