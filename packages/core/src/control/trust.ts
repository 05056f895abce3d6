import type { AccessChange, PeerDetail, TRUST_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { atLeast, tierAbove, tierBelow } from "@skapi/protocol/tier";
import type { Catalog } from "../catalog/catalog.ts";
import type { CallQueue } from "../inbound/call-queue.ts";
import { purgeResults } from "../inbound/requests.ts";
import { iso } from "../iso.ts";
import type { Cards } from "../outbound/cards.ts";
import { purgeJobs } from "../outbound/job-store.ts";
import { clearAlert } from "../records/alerts.ts";
import type { Invites } from "../trust/invites.ts";
import { checkName } from "../trust/names.ts";
import type { Okr } from "../trust/okrs.ts";
import type { Peer } from "../trust/peers.ts";
import {
  demote,
  deny,
  dismiss,
  grant,
  promote,
  revoke,
  type Standing,
  tierOf,
} from "../trust/standing.ts";
import { ANSWER_TIMEOUT_MS, askForTier, findRecipient } from "./calls.ts";
import { describePeer, summarisePeer } from "./describe-peer.ts";
import { findOkr, type OkrParts } from "./okrs.ts";
import {
  enlist,
  findPeerToChange,
  findPeerInForce,
  findIdentity,
  findSkill,
  nameOf,
} from "./resolve.ts";

export interface TrustParts extends OkrParts {
  invites: Pick<Invites, "revokeFor">;
  cards: Pick<Cards, "has" | "forget">;
  catalog: Pick<Catalog, "entries" | "find" | "cardFor">;
  queue: Pick<CallQueue, "active">;
}

const BY_OWNER = "the owner";

function after(ms: number | undefined): number | null {
  return ms === undefined ? null : Date.now() + ms;
}

export function trustHandlers(parts: TrustParts): Handlers<typeof TRUST_ROUTES> {
  const { peers, okrs, store } = parts;

  function act(found: Peer, change: (standing: Standing) => Standing, okr?: Okr): PeerDetail {
    if (okr !== undefined) okrs.checkMayJoin(found, okr);
    const peer = enlist(parts, found);
    if (okr !== undefined) okrs.join(peer, okr);
    peers.byOwner(peer, change, okr ? `${BY_OWNER}, for OKR ${okr.name}` : BY_OWNER);
    return describePeer(parts, peer);
  }

  function answerRequest(detail: PeerDetail): PeerDetail {
    clearAlert(store, "trust_request", detail.id);
    return detail;
  }

  return {
    "peers/list": () => ({
      peers: peers
        .all()
        .filter((peer) => peer.listed || peer.standing.blocked)
        .map((peer) => summarisePeer(parts, peer)),
    }),

    async "peers/rename"({ peer: ref, name }) {
      const peer = await findPeerToChange(parts, ref);
      peers.checkFree(checkName(name), peer.id);
      return summarisePeer(parts, peers.rename(peer.listed ? peer : enlist(parts, peer), name));
    },

    async "peers/remove"({ peer: ref, purge }) {
      const peer = await findPeerToChange(parts, ref);
      parts.invites.revokeFor(peer);
      peers.leaveTeam(peer.id);
      peers.byOwner(peer, dismiss, "removed by the owner");
      if (peer.listed) peers.unlist(peer);
      parts.cards.forget(peer.id);
      clearAlert(store, "trust_request", peer.id);
      if (purge) {
        for (const call of parts.queue.active())
          if (call.peer === peer.id) call.stop.abort("CANCELLED");
        purgeResults(store, peer.id);
        purgeJobs(store, peer.id);
        store.shrink();
      }
      return { peer: nameOf(peer) };
    },

    async "peers/block"({ peer: ref, blocked }) {
      // Not its account: one member of a team can be blocked alone.
      const peer = await findIdentity(parts, ref);
      peers.byOwner(peer, (standing) => ({ ...standing, blocked }), BY_OWNER);
      if (blocked) clearAlert(store, "trust_request", peer.id);
      return summarisePeer(parts, peer);
    },

    "trust/show": async ({ peer }) => describePeer(parts, await findPeerInForce(parts, peer)),

    async "trust/card"({ peer: ref }) {
      const { standing } = await findPeerInForce(parts, ref);
      // Without a tier or a grant, a peer may not ask for a card at all.
      const mayAsk = tierOf(standing) !== "UNTRUSTED" || standing.grants.length > 0;
      return parts.catalog.cardFor({ ...standing, blocked: standing.blocked || !mayAsk });
    },

    async "trust/history"({ peer: ref }) {
      type Row = Omit<AccessChange, "time" | "until"> & { time: number; until: number | null };
      const only = ref === undefined ? null : (await findPeerToChange(parts, ref)).id;
      const rows = store.all<Row>(
        "SELECT * FROM history WHERE ? IS NULL OR peer = ? ORDER BY id",
        only,
        only,
      );
      return {
        changes: rows.map(({ time, peer, change, skill, tier, until, cause }) => ({
          time: iso(time),
          peer: peers.get(peer).name,
          peerId: peer,
          change,
          skill,
          tier,
          until: iso(until),
          cause,
        })),
      };
    },

    async "trust/promote"({ peer: ref, to, okr, forMs }) {
      const peer = await findPeerToChange(parts, ref);
      const tier = tierOf(peer.standing);
      const target = to ?? tierAbove(tier);
      if (!atLeast(target, tier)) {
        throw new SkapiError(
          "CONFLICT",
          `${peer.name} is ${tier}, which is above ${target}. Use: skapi trust demote`,
        );
      }
      if (forMs !== undefined && atLeast(peer.standing.base, target)) {
        throw new SkapiError(
          "CONFLICT",
          `${peer.name} is ${target} with no end, so a term would change nothing. First: skapi trust demote`,
        );
      }
      const within = okr === undefined ? undefined : findOkr(parts, okr, "open");
      return answerRequest(
        act(peer, (standing) => promote(standing, target, after(forMs)), within),
      );
    },

    async "trust/demote"({ peer: ref, to }) {
      const peer = await findPeerToChange(parts, ref);
      const tier = tierOf(peer.standing);
      if (to !== undefined && !atLeast(tier, to)) {
        throw new SkapiError(
          "CONFLICT",
          `${peer.name} is ${tier}, which is below ${to}. Use: skapi trust promote`,
        );
      }
      return act(peer, (standing) => demote(standing, to ?? tierBelow(tier), Date.now()));
    },

    async "trust/decline"({ peer: ref }) {
      const peer = await findPeerToChange(parts, ref);
      if (clearAlert(store, "trust_request", peer.id)) return {};
      throw new SkapiError(
        "NOT_FOUND",
        `${peer.name} has no trust request waiting. See: skapi status`,
      );
    },

    async "trust/grant"({ peer: ref, skill, forMs, calls, okr }) {
      const peer = await findPeerToChange(parts, ref);
      findSkill(parts, skill);
      const within = okr === undefined ? undefined : findOkr(parts, okr, "open");
      const given = {
        skill,
        until: after(forMs),
        callsLeft: calls ?? null,
        okr: within?.id ?? null,
      };
      return answerRequest(act(peer, (standing) => grant(standing, given), within));
    },

    async "trust/deny"({ peer, skill }) {
      findSkill(parts, skill);
      return act(await findPeerToChange(parts, peer), (standing) => deny(standing, skill));
    },

    async "trust/revoke"({ peer: ref, skill }) {
      const peer = await findPeerToChange(parts, ref);
      const { grants, denied } = peer.standing;
      if (!denied.includes(skill) && !grants.some((held) => held.skill === skill)) {
        throw new SkapiError(
          "NOT_FOUND",
          `${peer.name} has no grant or denial for ${skill}. To close a skill that its tier opens, use: skapi trust deny`,
        );
      }
      return act(peer, (standing) => revoke(standing, skill));
    },

    async "trust/request"({ peer: ref, tier, reason, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findRecipient(parts, ref);
      const body = { name: parts.agent.name, tier, reason };
      const result = await askForTier(parts, peer, {
        type: "trust_request",
        body,
        timeoutMs,
        lasting: true,
      });
      return { peer: nameOf(peer), ...result };
    },
  };
}
