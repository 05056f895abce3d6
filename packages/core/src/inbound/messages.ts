import { atLeast, tierAbove } from "@skapi/protocol/tier";
import {
  CollabRequest,
  DiscoverRequest,
  parseBody,
  TrustRequest,
} from "@skapi/protocol/wire/bodies";
import type { Outcome, RequestType } from "@skapi/protocol/wire/envelope";
import type { Card } from "../catalog/catalog.ts";
import type { Core } from "../core.ts";
import { clearAlert, raiseAlert } from "../records/alerts.ts";
import type { Invite } from "../trust/invites.ts";
import { type Peer, STRANGERS } from "../trust/peers.ts";
import { leaveOkr, tierOf } from "../trust/standing.ts";
import { conclude, loggedSender, refuse, reply } from "./replies.ts";
import type { Request } from "./requests.ts";
import { markShown } from "./shown.ts";

type Answerer = (core: Core, request: Request, peer: Peer) => void;

/** A card is worked out anew when a standing or a skill changes, and only then needs entering. */
const shownTo = new WeakMap<Peer, Card>();

function result(body: object): Outcome {
  return { type: "result", body: JSON.stringify(body) };
}

function unreadable(core: Core, request: Request, peer: Peer): void {
  refuse(core, request, peer, {
    code: "BAD_REQUEST",
    reason: `an unreadable ${request.header.type}`,
  });
}

/** The invite that a request carries, if it would let the sender in. */
export function inviteIn(core: Core, { header, body, sender }: Request): Invite | undefined {
  const secret =
    header.type === "trust_request" ? parseBody(TrustRequest, body)?.invite : undefined;
  const invite = secret === undefined ? undefined : core.invites.bySecret(secret);
  return invite && core.invites.admits(invite, sender, Date.now()) ? invite : undefined;
}

/** Neither this nor a ping is stored: answering again is as good as remembering. */
const discover: Answerer = (core, request, peer) => {
  const asked = parseBody(DiscoverRequest, request.body);
  if (asked === undefined) return unreadable(core, request, peer);
  const card = core.catalog.cardFor(peer.standing);
  if (shownTo.get(peer) !== card) {
    for (const { name } of card.skills) markShown(core.store, peer, name);
    shownTo.set(peer, card);
  }
  const unchanged = asked.cardHash === card.cardHash;
  const reason = unchanged ? "unchanged" : `skills shown: ${card.skills.length}`;
  core.audit.record({ event: "discover", peer: peer.id, reason });
  reply(core, request, result(unchanged ? { cardHash: card.cardHash } : card));
};

function redeemInvite(
  core: Core,
  request: Request,
  peer: Peer,
  secret: string,
  name: string,
): void {
  const invite = core.invites.bySecret(secret);
  const joined = invite && core.invites.redeem(invite, request.sender, name, Date.now());
  if (invite === undefined || joined === undefined) {
    const reason = invite
      ? `invite ${invite.id} is not good for this peer now`
      : "an unknown invite";
    return refuse(core, request, peer, { code: "INVALID_INVITE", reason });
  }
  clearAlert(core.store, "trust_request", request.sender);
  core.audit.record({ event: "connect", peer: joined.id, reason: `invite ${invite.id}` });
  conclude(core, request, joined.id, result({ tier: tierOf(joined.standing), pending: false }));
}

const trustRequest: Answerer = (core, request, peer) => {
  const asked = parseBody(TrustRequest, request.body);
  if (asked === undefined) return unreadable(core, request, peer);
  const { invite, name = "", reason = "" } = asked;
  if (invite !== undefined) return redeemInvite(core, request, peer, invite, name);

  const tier = tierOf(peer.standing);
  const wanted = asked.tier ?? tierAbove(tier);
  const pending = !atLeast(tier, wanted);
  if (pending) {
    raiseAlert(core.store, {
      kind: "trust_request",
      peer: peer.id === STRANGERS ? request.sender : peer.id,
      skill: "",
      evidence: reason,
      detail: { tier: wanted, name },
    });
    core.audit.record({
      event: "trust_request",
      ...loggedSender(request, peer),
      reason: `asks for ${wanted}`,
    });
  }
  conclude(core, request, peer.id, result({ tier, pending }));
};

const okrDone: Answerer = (core, request, peer) => {
  if (peer.standing.okr !== null) core.okrs.leave(peer, "left by the peer", Date.now(), leaveOkr);
  conclude(core, request, peer.id, result({ tier: tierOf(peer.standing) }));
};

const collabRequest: Answerer = (core, request, peer) => {
  const plan = parseBody(CollabRequest, request.body);
  if (plan === undefined) return unreadable(core, request, peer);
  const { name } = core.okrs.propose(peer, plan);
  core.audit.record({ event: "proposal", peer: peer.id, reason: name });
  conclude(core, request, peer.id, result({}));
};

const ANSWERERS: Record<Exclude<RequestType, "call">, Answerer> = {
  ping: (core, request) => reply(core, request, result({})),
  // It came before its call. The call has the same id, and so will find this outcome.
  cancel: (core, request, peer) =>
    conclude(core, request, peer.id, { type: "error", code: "CANCELLED" }),
  discover,
  trust_request: trustRequest,
  okr_done: okrDone,
  collab_request: collabRequest,
};

/** Answers a request that has passed the gate and is not a call. */
export function answerMessage(
  core: Core,
  request: Request,
  peer: Peer,
  type: Exclude<RequestType, "call">,
): void {
  ANSWERERS[type](core, request, peer);
}
