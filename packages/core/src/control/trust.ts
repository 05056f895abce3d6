import type { AccessChange, PeerDetail, TRUST_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { atLeast, tierAbove, tierBelow } from "@skapi/protocol/tier";
import type { Core } from "../core.ts";
import { purgeResults } from "../inbound/requests.ts";
import { iso } from "../iso.ts";
import { purgeJobs } from "../outbound/job-store.ts";
import { clearAlert } from "../records/alerts.ts";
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
import { findOkr } from "./okrs.ts";
import { enlist, findAccount, findJudged, findPeer, findSkill, nameOf } from "./resolve.ts";

const BY_OWNER = "the owner";

function after(ms: number | undefined): number | null {
  return ms === undefined ? null : Date.now() + ms;
}

export function trustHandlers(core: Core): Handlers<typeof TRUST_ROUTES> {
  const { peers, okrs, store } = core;

  function act(found: Peer, change: (standing: Standing) => Standing, okr?: Okr): PeerDetail {
    if (okr !== undefined) okrs.checkMayJoin(found, okr);
    const peer = enlist(core, found);
    if (okr !== undefined) okrs.join(peer, okr);
    peers.change(peer, change(peer.standing), okr ? `${BY_OWNER}, for OKR ${okr.name}` : BY_OWNER);
    return describePeer(core, peer);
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
        .map((peer) => summarisePeer(core, peer)),
    }),

    async "peers/rename"({ peer: ref, name }) {
      const peer = await findAccount(core, ref);
      peers.checkFree(checkName(name), peer.id);
      return summarisePeer(core, peers.rename(peer.listed ? peer : enlist(core, peer), name));
    },

    async "peers/remove"({ peer: ref, purge }) {
      const peer = await findAccount(core, ref);
      core.invites.revokeFor(peer);
      peers.leaveTeam(peer.id);
      peers.change(peer, dismiss(peer.standing), "removed by the owner");
      if (peer.listed) peers.unlist(peer);
      core.cards.forget(peer.id);
      clearAlert(store, "trust_request", peer.id);
      if (purge) {
        for (const call of core.queue.active())
          if (call.peer === peer.id) call.stop.abort("CANCELLED");
        purgeResults(store, peer.id);
        purgeJobs(store, peer.id);
        store.shrink();
      }
      return { peer: nameOf(peer) };
    },

    async "peers/block"({ peer: ref, blocked }) {
      // Not its account: one member of a team can be blocked alone.
      const peer = await findPeer(core, ref);
      peers.change(peer, { ...peer.standing, blocked }, BY_OWNER);
      if (blocked) clearAlert(store, "trust_request", peer.id);
      return summarisePeer(core, peer);
    },

    "trust/show": async ({ peer }) => describePeer(core, await findJudged(core, peer)),

    async "trust/card"({ peer: ref }) {
      const { standing } = await findJudged(core, ref);
      // Without a tier or a grant, a peer may not ask for a card at all.
      const mayAsk = tierOf(standing) !== "UNTRUSTED" || standing.grants.length > 0;
      return core.catalog.cardFor({ ...standing, blocked: standing.blocked || !mayAsk });
    },

    async "trust/history"({ peer: ref }) {
      type Row = Omit<AccessChange, "time" | "until"> & { time: number; until: number | null };
      const only = ref === undefined ? null : (await findAccount(core, ref)).id;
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
      const peer = await findAccount(core, ref);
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
      const within = okr === undefined ? undefined : findOkr(core, okr, "open");
      return answerRequest(
        act(peer, (standing) => promote(standing, target, after(forMs)), within),
      );
    },

    async "trust/demote"({ peer: ref, to }) {
      const peer = await findAccount(core, ref);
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
      const peer = await findAccount(core, ref);
      if (clearAlert(store, "trust_request", peer.id)) return {};
      throw new SkapiError(
        "NOT_FOUND",
        `${peer.name} has no trust request waiting. See: skapi status`,
      );
    },

    async "trust/grant"({ peer: ref, skill, forMs, calls, okr }) {
      const peer = await findAccount(core, ref);
      findSkill(core, skill);
      const within = okr === undefined ? undefined : findOkr(core, okr, "open");
      const given = {
        skill,
        until: after(forMs),
        callsLeft: calls ?? null,
        okr: within?.id ?? null,
      };
      return answerRequest(act(peer, (standing) => grant(standing, given), within));
    },

    async "trust/deny"({ peer, skill }) {
      findSkill(core, skill);
      return act(await findAccount(core, peer), (standing) => deny(standing, skill));
    },

    async "trust/revoke"({ peer: ref, skill }) {
      const peer = await findAccount(core, ref);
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
      const peer = await findRecipient(core, ref);
      const body = { name: core.agent.name, tier, reason };
      const result = await askForTier(core, peer, {
        type: "trust_request",
        body,
        timeoutMs,
        lasting: true,
      });
      return { peer: nameOf(peer), ...result };
    },
  };
}
