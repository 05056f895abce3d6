import type { ChangeName } from "@skapi/protocol/control/changes";
import type { AccessChange, TRUST_ROUTES } from "@skapi/protocol/control/trust";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { CallQueue } from "../owner/requests/call-queue.ts";
import { factsOnCard } from "../owner/requests/facts.ts";
import type { Journals } from "../owner/jobs/journals.ts";
import { purgeKeys } from "../owner/jobs/job-keys.ts";
import { purgeResults } from "../owner/requests/requests.ts";
import { iso } from "../shared/iso.ts";
import type { Cards } from "../caller/cards/cards.ts";
import { purgeJobs } from "../caller/jobs/job-store.ts";
import type { Jobs } from "../caller/jobs/jobs.ts";
import type { HeldResults } from "../owner/jobs/held-results.ts";
import { clearAlert, listAlerts } from "../owner/records/alerts.ts";
import type { HostedSessions } from "../owner/sessions/hosted.ts";
import type { OwnSessions } from "../caller/sessions/own.ts";
import { dismiss } from "../shared/peers/acts.ts";
import type { Invite, Invites } from "../owner/access/invites.ts";
import { checkName, nameKey } from "../shared/peers/names.ts";
import { holdsName, type Peer } from "../shared/peers/peer.ts";
import { ANSWER_TIMEOUT_MS, askForTier } from "./calls.ts";
import { describeInvite } from "./describe-invite.ts";
import { describePeer, summarisePeer } from "./describe-peer.ts";
import { checkDealable, checkFree, findExactly, findPeer, findRecipient } from "./find-peer.ts";
import type { OkrParts } from "./okrs.ts";
import { enlist, nameOf } from "./resolve.ts";
import { checkSeen } from "./revisions.ts";

export interface TrustParts extends OkrParts {
  sessions: Pick<HostedSessions, "purge">;
  ownSessions: Pick<OwnSessions, "purge">;
  workspaces: { purge(peer: string): Promise<void> };
  journals: Pick<Journals, "purge">;
  held: Pick<HeldResults, "purge">;
  jobs: Pick<Jobs, "dropHeld">;
  invites: Invites;
  cards: Pick<Cards, "cached" | "forget">;
  catalog: Pick<Catalog, "entries" | "find" | "cardFor" | "nameOf">;
  queue: Pick<CallQueue, "cancelAll">;
}

type Reads = "peers/list" | "peers/names" | `trust/${"show" | "grid" | "card" | "history"}`;

/** `acme-ci` and `Acme 2` are for acme, and `acmeist` is not. */
function isNamedFor({ name }: Invite, peer: Peer): boolean {
  const [whole, start] = [nameKey(name ?? ""), nameKey(peer.name)];
  return whole.startsWith(start) && !/^[\p{L}\p{N}]/u.test(whole.slice(start.length));
}

function isListed({ state, standing }: Peer): boolean {
  return state === "listed" || (state !== "invited" && standing.blocked);
}

export function peerReadHandlers(parts: TrustParts): Handlers<Pick<typeof TRUST_ROUTES, Reads>> {
  const { peers, store, catalog } = parts;
  function awaited(): (peer: Peer) => boolean {
    const ids = parts.invites.accountsAwaited(Date.now());
    return (peer) => peer.state === "invited" && ids.has(peer.id);
  }
  return {
    "peers/list": () => ({
      peers: peers.all().flatMap((peer) => (isListed(peer) ? summarisePeer(parts, peer) : [])),
      invited: peers
        .all()
        .filter(awaited())
        .map((peer) => summarisePeer(parts, peer)),
    }),

    "peers/names": () => ({
      peers: peers
        .inOrder()
        .filter(({ state }) => state !== "stranger")
        .map((peer) => ({ ...nameOf(peer), removed: peer.state === "removed" })),
    }),

    "trust/show": async ({ peer }) => describePeer(parts, await findPeer(parts, peer)),

    "trust/grid"({ search = "", first: wanted = 0, count }) {
      const [part, isAwaited] = [search.trim().toLowerCase(), awaited()];
      const found = peers
        .inOrder()
        .filter((peer) => isListed(peer) || isAwaited(peer))
        .filter(({ name }) => part === "" || name.toLowerCase().includes(part));
      const first = wanted < found.length ? wanted : 0;
      const page = found.slice(first, first + count).map((peer) => describePeer(parts, peer));
      return { peers: page, first, matches: found.length };
    },

    async "trust/card"({ peer: ref }) {
      const peer = peers.ofSender((await findPeer(parts, ref)).id);
      const { standing } = peer;
      // Without a tier or a grant, a peer may not ask for a card at all.
      const card = catalog.cardFor(
        standing.entries.length > 0 ? standing : { ...standing, blocked: true },
      );
      return { ...card, facts: factsOnCard(parts, peer, card) };
    },

    async "trust/history"({ peer: ref }) {
      type Row = Omit<AccessChange, "time" | "until"> & { time: number; until: number | null };
      const only = ref === undefined ? [] : [(await findPeer(parts, ref)).id];
      const where = ref === undefined ? "" : "WHERE peer = ?";
      const rows = store.all<Row>(`SELECT * FROM history ${where} ORDER BY id`, ...only);
      return {
        changes: rows.map(({ time, peer, change, skill, tier, until, cause }) => ({
          time: iso(time),
          peer: peers.get(peer).name,
          peerId: peer,
          change,
          skill: skill && catalog.nameOf(skill),
          tier,
          until: iso(until),
          cause,
        })),
      };
    },
  };
}

export function trustHandlers(
  parts: TrustParts,
): Handlers<Omit<typeof TRUST_ROUTES, Reads | ChangeName>> {
  const { peers, okrs, invites, store } = parts;

  /** An open invite to it would otherwise let its holder straight back in. */
  function remove(peer: Peer): void {
    const left = okrs.of(peer.standing);
    for (const invite of invites.keysTo(peer))
      if (invites.keyedBy(invite) === peer) invites.revoke(invite);
    peers.members.remove("account", peer.id);
    peers.byOwner(peer, dismiss(peer.standing), "removed by the owner");
    peers.enter(peer, peer.name, "removed");
    okrs.forget(peer, left);
  }

  return {
    async "peers/rename"({ peer: ref, name }) {
      const peer = await findPeer(parts, ref);
      if (!holdsName(peer)) checkDealable(parts, peer, ref);
      checkFree(parts, checkName(name), (other) => other !== peer);
      enlist(parts, peer);
      return summarisePeer(parts, peers.enter(peer, name, peer.state));
    },

    async "peers/remove"({ peer: ref, purge }) {
      // Not its account: one member of a team can be taken out alone.
      const peer = await findExactly(parts, ref);
      const used = invites.all().flatMap((one) => (invites.wasUsedBy(one, peer.id) ? one.id : []));
      const members = peers.members.count(peer.id);
      const revoked = invites.openKeysTo(peer, Date.now()).map(({ id }) => id);
      peers.members.remove("inbox", peer.id);
      if (holdsName(peer)) remove(peer);
      parts.cards.forget(peer.id);
      clearAlert(store, "trust_request", peer.id);
      const stillOpen = invites
        .all()
        .filter((one) => used.includes(one.id) || isNamedFor(one, peer))
        .filter((one) => invites.stateOf(one, Date.now()) === "open")
        .map((one) => describeInvite(parts, one));
      if (purge) {
        await parts.queue.cancelAll(peer.id);
        purgeResults(store, peer.id);
        purgeKeys(store, peer.id);
        parts.held.purge(peer.id);
        parts.journals.purge(peer.id);
        parts.jobs.dropHeld(peer.id);
        purgeJobs(store, peer.id);
        parts.sessions.purge(peer.id);
        parts.ownSessions.purge(peer.id);
        await parts.workspaces.purge(peer.id);
        store.shrink();
      }
      return { peer: nameOf(peer), members, revoked, invites: stillOpen };
    },

    async "trust/decline"({ peer: ref, askedAt }) {
      const peer = await findPeer(parts, ref);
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

    async "trust/request"({ peer: ref, tier, reason, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findRecipient(parts, ref);
      const body = { name: parts.agent.name, tier, reason };
      const { tier: now, pending } = await askForTier(parts, peer, {
        type: "trust_request",
        body,
        timeoutMs,
        lasting: true,
      });
      return { peer: nameOf(peer), tier: now, pending };
    },
  };
}
