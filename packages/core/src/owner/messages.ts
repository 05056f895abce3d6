import { endsSoon } from "@skapi/protocol/ending";
import { atLeast, tierAbove } from "@skapi/protocol/tier";
import {
  CollabRequest,
  DiscoverRequest,
  KeyQuery,
  parseBody,
  TrustRequest,
} from "@skapi/protocol/wire/bodies";
import type { RequestType } from "@skapi/protocol/wire/envelope";
import { EndSession } from "@skapi/protocol/wire/sessions";
import type { Card, Catalog } from "./catalog/catalog.ts";
import { iso } from "../shared/iso.ts";
import { clearAlert, raiseAlert } from "./records/alerts.ts";
import type { Invite, Invites } from "./access/invites.ts";
import type { Okrs } from "./access/okrs.ts";
import { type Peer, STRANGERS } from "../shared/peers/peer.ts";
import type { Rebuff, Redemptions } from "./access/redemption.ts";
import { tierOf } from "../shared/peers/standing.ts";
import { factsFor } from "./requests/facts.ts";
import { conclude, loggedSender, refuse, reply, type ReplyParts } from "./requests/replies.ts";
import type { Request } from "./requests/requests.ts";
import { fixedResult } from "./requests/sendable.ts";
import { markShown } from "./requests/shown.ts";
import { mayRepeat, sendersJob } from "./call/key-claim.ts";
import { endSession, type SessionParts } from "./call/turn.ts";

export interface MessageParts extends SessionParts, ReplyParts {
  catalog: Pick<Catalog, "cardFor" | "find" | "nameOf">;
  invites: Pick<Invites, "bySecret">;
  redemptions: Pick<Redemptions, "admits" | "redeem">;
  okrs: Pick<Okrs, "leaveAll" | "propose">;
}

type MessageType = Exclude<RequestType, "call" | "collect">;
type Answerer = (parts: MessageParts, request: Request, peer: Peer) => void;

/** A card is worked out anew when a standing or a skill changes, and only then needs entering. */
const shownTo = new WeakMap<Peer, Card>();

function unreadable(parts: MessageParts, request: Request, peer: Peer): void {
  refuse(parts, request, peer, {
    code: "BAD_REQUEST",
    reason: `an unreadable ${request.header.type}`,
  });
}

/** The invite that a request carries, if it would let the sender in. */
export function inviteIn(
  parts: MessageParts,
  { header, body, sender }: Request,
): Invite | undefined {
  const secret =
    header.type === "trust_request" ? parseBody(TrustRequest, body)?.invite : undefined;
  const invite = secret === undefined ? undefined : parts.invites.bySecret(secret);
  return invite && parts.redemptions.admits(invite, sender, Date.now()) ? invite : undefined;
}

/** Neither this nor a ping is stored: answering again is as good as remembering. */
const discover: Answerer = (parts, request, peer) => {
  const asked = parseBody(DiscoverRequest, request.body);
  if (asked === undefined) return unreadable(parts, request, peer);
  const card = parts.catalog.cardFor(peer.standing);
  if (shownTo.get(peer) !== card) {
    for (const { name } of card.skills) markShown(parts.store, peer, name);
    shownTo.set(peer, card);
  }
  const unchanged = asked.cardHash === card.cardHash;
  const reason = unchanged ? "unchanged" : `skills shown: ${card.skills.length}`;
  parts.ownerLog.record({ event: "discover", peer: peer.id, reason });
  const { factsHash } = asked;
  const facts = factsHash === undefined ? {} : factsFor(parts, peer, card, factsHash);
  const shown = unchanged ? { cardHash: card.cardHash } : card;
  reply(parts, request, fixedResult({ ...shown, ...facts }));
};

const ping: Answerer = (parts, request) => {
  const { sender, body } = request;
  const asked = parseBody(KeyQuery, body);
  if (asked === undefined) return reply(parts, request, fixedResult({}));
  const isTaken = mayRepeat(parts, sender, asked.skill, sendersJob(parts, sender, asked.key));
  reply(parts, request, fixedResult({ isTaken }));
};

function redeemInvite(
  parts: MessageParts,
  request: Request,
  peer: Peer,
  secret: string,
  name: string,
): void {
  const invite = parts.invites.bySecret(secret);
  const no = (rebuff: Rebuff): void =>
    refuse(parts, request, peer, { code: "INVALID_INVITE", ...rebuff });
  if (invite === undefined) return no({ reason: "an unknown invite" });
  const redeemed = parts.redemptions.redeem(invite, request.sender, name, Date.now());
  if (!redeemed.ok) return no(redeemed.error);
  const joined = redeemed.value;
  clearAlert(parts.store, "trust_request", request.sender);
  parts.ownerLog.record({ event: "connect", peer: joined.id, reason: `invite ${invite.id}` });
  const isEnding = invite.team === 1 && endsSoon(invite.expires_at, Date.now());
  const result = fixedResult({
    tier: tierOf(joined.standing),
    pending: false,
    ...(isEnding && { inviteExpiresAt: iso(invite.expires_at) }),
  });
  conclude(parts, request, joined.id, result);
}

const trustRequest: Answerer = (parts, request, peer) => {
  const asked = parseBody(TrustRequest, request.body);
  if (asked === undefined) return unreadable(parts, request, peer);
  const { invite, name = "", reason = "" } = asked;
  if (invite !== undefined) return redeemInvite(parts, request, peer, invite, name);

  const tier = tierOf(peer.standing);
  const wanted = asked.tier ?? tierAbove(tier);
  const pending = !atLeast(tier, wanted);
  if (pending) {
    raiseAlert(parts.store, {
      kind: "trust_request",
      peer: peer.id === STRANGERS ? request.sender : peer.id,
      skill: "",
      evidence: reason,
      detail: { tier: wanted, name },
    });
    parts.ownerLog.record({
      event: "trust_request",
      ...loggedSender(request, peer),
      reason: `asks for ${wanted}`,
    });
  }
  conclude(parts, request, peer.id, fixedResult({ tier, pending }));
};

const okrDone: Answerer = (parts, request, peer) => {
  parts.okrs.leaveAll(peer);
  conclude(parts, request, peer.id, fixedResult({ tier: tierOf(peer.standing) }));
};

const collabRequest: Answerer = (parts, request, peer) => {
  const plan = parseBody(CollabRequest, request.body);
  if (plan === undefined) return unreadable(parts, request, peer);
  const { name } = parts.okrs.propose(peer, plan);
  parts.ownerLog.record({ event: "proposal", peer: peer.id, reason: name });
  conclude(parts, request, peer.id, fixedResult({}));
};

/** The answer is the same whether or not the sender has such a session. */
const endOwnSession: Answerer = (parts, request, peer) => {
  const asked = parseBody(EndSession, request.body);
  if (asked === undefined) return unreadable(parts, request, peer);
  if (parts.sessions.byId(asked.id)?.sender === request.sender) endSession(parts, asked.id);
  reply(parts, request, fixedResult({}));
};

const ANSWERERS: Record<MessageType, Answerer> = {
  ping,
  // It came before its call. The call has the same id, and so will find this outcome.
  cancel: (parts, request, peer) =>
    conclude(parts, request, peer.id, { type: "error", code: "CANCELLED" }),
  discover,
  trust_request: trustRequest,
  end_session: endOwnSession,
  okr_done: okrDone,
  collab_request: collabRequest,
};

/** Answers a request that has passed the gate and is not a call. */
export function answerMessage(
  parts: MessageParts,
  request: Request,
  peer: Peer,
  type: MessageType,
): void {
  ANSWERERS[type](parts, request, peer);
}
