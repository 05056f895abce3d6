import type { Config } from "@skapi/host/home/config-schema";
import type { CALL_ROUTES, Discovery } from "@skapi/protocol/control/calls";
import { errorInfo } from "@skapi/protocol/errors";
import { decodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import type { Handlers } from "@skapi/protocol/route";
import type { Tier } from "@skapi/protocol/tier";
import { SECOND } from "@skapi/protocol/units";
import { parseBody, TierResult } from "@skapi/protocol/wire/bodies";
import { present, type Cards } from "../outbound/cards.ts";
import { badReply, type PeerRequest, type Exchanges } from "../outbound/exchanges.ts";
import type { Jobs } from "../outbound/jobs.ts";
import { suggestedName } from "../trust/names.ts";
import type { Peer } from "../trust/peers.ts";
import {
  checkReachable,
  findIdentity,
  followInvite,
  lookUp,
  nameOf,
  type Directory,
} from "./resolve.ts";

export interface CallParts extends Directory {
  config: Pick<Config, "limits">;
  exchanges: Pick<Exchanges, "ask">;
  cards: Cards;
  jobs: Jobs;
}

/** For requests that an owner answers at once. It allows for a few resends. */
export const ANSWER_TIMEOUT_MS = 20 * SECOND;

export async function askForTier(
  parts: Pick<CallParts, "exchanges">,
  peer: Peer,
  request: PeerRequest,
): Promise<{ tier: Tier; pending: boolean }> {
  const result = parseBody(TierResult, (await parts.exchanges.ask(peer, request)).body);
  if (result === undefined) throw badReply(peer, "an unreadable answer");
  return result;
}

async function redeem(
  parts: CallParts,
  text: string,
  name: string | undefined,
  timeoutMs: number,
): Promise<{ peer: Peer; tier: Tier } & Pick<Discovery, "skills" | "prices">> {
  const invite = decodeInvite(text);
  const owner = checkReachable(await findIdentity(parts, invite.owner));
  if (name !== undefined) parts.peers.checkFree(name, owner.id);
  await followInvite(parts, text);
  if (!owner.listed) await lookUp(parts, owner.id);

  const wanted = name ?? (owner.listed ? owner.name : suggestedName(invite.name, owner.id));
  const body = { invite: invite.secret, name: parts.agent.name };
  const redeeming = askForTier(
    parts,
    { ...owner, name: wanted },
    { type: "trust_request", body, timeoutMs },
  );
  // In the same message, which saves a round trip. It is refused if the two are read out of order.
  const early = parts.cards.refresh(owner, timeoutMs).catch(() => undefined);
  const { tier } = await redeeming;

  const peer = parts.peers.list(owner.id, wanted, { suggested: name === undefined });
  if (name !== undefined) parts.peers.rename(peer, name);
  const fetched =
    (await early) ??
    (await parts.cards.refresh(peer, timeoutMs).catch((error: unknown) => {
      // The invite was good, but the access that it gave has already ended.
      if (errorInfo(error).code === "FORBIDDEN") return undefined;
      throw error;
    }));
  const { skills = [], prices = [] } = fetched ? present(fetched.card) : {};
  return { peer, tier, skills, prices };
}

export async function findRecipient(parts: Directory, ref: string): Promise<Peer> {
  return checkReachable(await findIdentity(parts, ref));
}

const lastInvite = new WeakMap<Peer, string>();

/** For a request that needs access: an invite that stands for the peer is redeemed on the way. */
async function findOwner(parts: CallParts, ref: string): Promise<Peer> {
  const peer = await findRecipient(parts, ref);
  if (!looksLikeInvite(ref) || lastInvite.get(peer) === ref) return peer;
  const owner = await redeem(parts, ref, undefined, ANSWER_TIMEOUT_MS).then(
    (redeemed) => redeemed.peer,
    (error: unknown) => {
      // A spent invite still names an owner that this home knows.
      if (peer.listed && errorInfo(error).code === "INVALID_INVITE") return peer;
      throw error;
    },
  );
  lastInvite.set(owner, ref);
  return owner;
}

export function callHandlers(parts: CallParts): Handlers<typeof CALL_ROUTES> {
  const { cards, jobs, config } = parts;
  return {
    async connect({ invite, name, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const { peer, ...rest } = await redeem(parts, invite, name, timeoutMs);
      return { peer: nameOf(peer), ...rest };
    },

    async ping({ peer: ref, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findRecipient(parts, ref);
      if (looksLikeInvite(ref)) await followInvite(parts, ref);
      const began = performance.now();
      await parts.exchanges.ask(peer, { type: "ping", body: {}, timeoutMs });
      return { peer: nameOf(peer), ms: Number((performance.now() - began).toFixed(1)) };
    },

    async discover({ peer: ref, accept, cached, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findOwner(parts, ref);
      const known = cached ? cards.cached(peer.id) : undefined;
      const { card, ...how } = known
        ? { card: known, unchanged: true, throttled: false }
        : await cards.refresh(peer, timeoutMs);
      const listed = parts.peers.list(peer.id, suggestedName("", peer.id), { suggested: true });
      return { peer: nameOf(listed), ...present(accept ? cards.accept(peer.id) : card), ...how };
    },

    async call(request) {
      const peer = await findOwner(parts, request.peer);
      const { id, ...named } = await jobs.start(peer.id, request, config.limits.call_deadline);
      return jobs.outcome(id).then((outcome) => ({ ...outcome, ...named }));
    },

    async "jobs/start"(request) {
      const peer = await findOwner(parts, request.peer);
      const { async_deadline: long, call_deadline: short } = config.limits;
      const { id, ...named } = await jobs.start(peer.id, request, request.async ? long : short);
      const job = await jobs.checked(id);
      if (request.async) await parts.store.synced();
      return { ...job, ...named };
    },

    "jobs/watch": ({ job, revision }) => jobs.watch(job, revision),
    "jobs/wait": ({ job }) => jobs.outcome(job),
    "jobs/cancel": ({ job }) => jobs.cancel(job),
    "jobs/list": () => ({ jobs: jobs.list() }),
  };
}
