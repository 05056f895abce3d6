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
import { clearAlert, listAlerts } from "../records/alerts.ts";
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
  grantedInAll,
} from "../trust/standing.ts";
import { ANSWER_TIMEOUT_MS, askForTier, findRecipient } from "./calls.ts";
import { describePeer, summarisePeer } from "./describe-peer.ts";
import { findOkr, type OkrParts } from "./okrs.ts";
import {
  checkOfferable,
  enlist,
  findPeerToChange,
  findPeerInForce,
  findIdentity,
  findSkill,
  nameOf,
} from "./resolve.ts";
import { checkSeen, peerRevision } from "./revisions.ts";
import type { HostedSessions } from "../sessions/hosted.ts";
import type { OwnSessions } from "../sessions/own.ts";
import type { Workspaces } from "../files/workspaces.ts";

export interface TrustParts extends OkrParts {
  sessions: Pick<HostedSessions, "purge">;
  ownSessions: Pick<OwnSessions, "purge">;
  workspaces: Pick<Workspaces, "purge">;
  invites: Pick<Invites, "revokeFor" | "stillOpenTo" | "describe">;
  cards: Pick<Cards, "has" | "cached" | "forget">;
  catalog: Pick<Catalog, "entries" | "find" | "cardFor">;
  queue: Pick<CallQueue, "cancelAll">;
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

  async function findSeen(ref: string, seen: string | undefined): Promise<Peer> {
    const peer = await findPeerToChange(parts, ref);
    // The revision is of what `trust/show` gave, which for a team's member is the team.
    if (seen !== undefined)
      checkSeen(
        seen,
        peerRevision(await findPeerInForce(parts, ref)),
        `The access of ${peer.name}`,
      );
    return peer;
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
      const invites = parts.invites
        .stillOpenTo(peer, Date.now())
        .map((one) => parts.invites.describe(one));
      peers.leaveTeam(peer.id);
      peers.byOwner(peer, dismiss, "removed by the owner");
      if (peer.listed) peers.unlist(peer);
      parts.cards.forget(peer.id);
      clearAlert(store, "trust_request", peer.id);
      if (purge) {
        await parts.queue.cancelAll(peer.id);
        purgeResults(store, peer.id);
        purgeJobs(store, peer.id);
        parts.sessions.purge(peer.id);
        parts.ownSessions.purge(peer.id);
        await parts.workspaces.purge(peer.id);
        store.shrink();
      }
      return { peer: nameOf(peer), invites };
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

    async "trust/promote"({ peer: ref, to, okr, forMs, seen }) {
      const peer = await findSeen(ref, seen);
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
      const promoted = act(peer, (standing) => promote(standing, target, after(forMs)), within);
      // A new term for the tier that it has is no answer to a request for a higher one.
      if (target !== tier) clearAlert(store, "trust_request", peer.id);
      return promoted;
    },

    async "trust/demote"({ peer: ref, to, seen }) {
      const peer = await findSeen(ref, seen);
      const tier = tierOf(peer.standing);
      if (to !== undefined && !atLeast(tier, to)) {
        throw new SkapiError(
          "CONFLICT",
          `${peer.name} is ${tier}, which is below ${to}. Use: skapi trust promote`,
        );
      }
      return act(peer, (standing) => demote(standing, to ?? tierBelow(tier), Date.now()));
    },

    async "trust/decline"({ peer: ref, askedAt }) {
      const peer = await findPeerToChange(parts, ref);
      const asked = listAlerts(store).find(
        (one) => one.kind === "trust_request" && one.peer === peer.id,
      );
      if (asked !== undefined) checkSeen(askedAt, iso(asked.time), `The request of ${peer.name}`);
      if (clearAlert(store, "trust_request", peer.id)) return {};
      throw new SkapiError(
        "NOT_FOUND",
        `${peer.name} has no trust request waiting. See: skapi status`,
      );
    },

    async "trust/grant"({ peer: ref, skill, forMs, calls, okr, keep = [], seen }) {
      const peer = await findSeen(ref, seen);
      checkOfferable(parts, skill);
      const within = okr === undefined ? undefined : findOkr(parts, okr, "open");
      const held = grantedInAll(peer.standing, skill);
      if (keep.length > 0 && held.calls === 0)
        throw new SkapiError(
          "CONFLICT",
          `${peer.name} has no grant for ${skill} to keep anything of.`,
        );
      const limit = (most: number): number | null => (most === Infinity ? null : most);
      const given = {
        skill,
        until: keep.includes("until") ? limit(held.until) : after(forMs),
        callsLeft: keep.includes("calls") ? limit(held.calls) : (calls ?? null),
        okr: within?.id ?? null,
      };
      return act(peer, (standing) => grant(standing, given), within);
    },

    async "trust/deny"({ peer, skill, seen }) {
      findSkill(parts, skill);
      return act(await findSeen(peer, seen), (standing) => deny(standing, skill));
    },

    async "trust/revoke"({ peer: ref, skill, seen }) {
      const peer = await findSeen(ref, seen);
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
