import type { Config } from "@skapi/host/home/config-schema";
import type { CALL_ROUTES, CallRequest, Discovery } from "@skapi/protocol/control/calls";
import { errorInfo, SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import type { Handlers } from "@skapi/protocol/route";
import { SECOND } from "@skapi/protocol/units";
import { parseBody, TierResult } from "@skapi/protocol/wire/bodies";
import { hasCharges } from "../shared/records/statement.ts";
import { present, type Cards } from "../caller/cards/cards.ts";
import { badReply, type PeerRequest, type Exchanges } from "../caller/exchanges/exchanges.ts";
import type { Jobs } from "../caller/jobs/jobs.ts";
import { viewFor } from "../caller/jobs/payloads.ts";
import { checkName, suggestedName } from "../shared/peers/names.ts";
import type { Peer } from "../shared/peers/peer.ts";
import { wasEverGiven } from "../shared/peers/standing.ts";
import type { Okrs } from "../owner/access/okrs.ts";
import { noteOkrJob, noteOkrResumption } from "./okr-jobs.ts";
import { checkFree, findRecipient } from "./find-peer.ts";
import { type Directory, enlist, followInvite, lookUp, nameOf } from "./resolve.ts";

export interface CallParts extends Directory {
  config: Pick<Config, "limits">;
  exchanges: Pick<Exchanges, "ask">;
  cards: Cards;
  jobs: Jobs;
  okrs: Pick<Okrs, "find">;
}

/** For requests that an owner answers at once. It allows for a few resends. */
export const ANSWER_TIMEOUT_MS = 20 * SECOND;

export async function askForTier(
  parts: Pick<CallParts, "exchanges">,
  peer: Peer,
  request: PeerRequest,
): Promise<TierResult> {
  const result = parseBody(TierResult, (await parts.exchanges.ask(peer, request)).body);
  if (result === undefined) throw badReply(peer, "an unreadable answer");
  return result;
}

async function redeem(
  parts: CallParts,
  text: string,
  asked: string | undefined,
  timeoutMs: number,
): Promise<
  { peer: Peer } & Omit<TierResult, "pending"> &
    Pick<Discovery, "skills" | "facts" | "prices" | "access">
> {
  const invite = decodeInvite(text);
  const owner = await findRecipient(parts, invite.owner);
  // The text that comes with an invite has its `--as`, so a peer could rename itself that way.
  const isInBooks =
    owner.state !== "stranger" &&
    (wasEverGiven(owner.standing) || hasCharges(parts.store, owner.id));
  const name = isInBooks ? undefined : asked;
  if (name !== undefined)
    checkFree(parts, checkName(name), ({ id, state }) => id !== owner.id && state === "listed");
  await followInvite(parts, text);
  if (owner.state !== "listed") await lookUp(parts, owner.id);

  const isKnown = isInBooks || owner.state === "listed";
  const wanted = name ?? (isKnown ? owner.name : suggestedName(invite.name, owner.id));
  const body = { invite: invite.secret, name: parts.agent.name };
  const redeeming = askForTier(
    parts,
    { ...owner, name: wanted },
    { type: "trust_request", body, timeoutMs },
  );
  // In the same message, which saves a round trip. It is refused if the two are read out of order.
  const early = parts.cards.refresh(owner, timeoutMs).catch(() => undefined);
  const { tier, inviteExpiresAt } = await redeeming;

  const { peers } = parts;
  const peer = peers.get(owner.id);
  if (name !== undefined || peer.state !== "listed")
    peers.enter(peer, peers.nameFor(peer.id, wanted, name ? "owner" : "peer"), "listed");
  const fetched =
    (await early) ??
    (await parts.cards.refresh(peer, timeoutMs).catch((error: unknown) => {
      // The invite was good, but the access that it gave has already ended.
      if (errorInfo(error).code === "FORBIDDEN") return undefined;
      throw error;
    }));
  parts.cards.noteMention(peer.id);
  const {
    skills = [],
    facts = [],
    prices = [],
    access = [],
  } = fetched ? present(fetched.card) : {};
  return { peer, tier, skills, facts, prices, access, ...(inviteExpiresAt && { inviteExpiresAt }) };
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
      if (peer.state === "listed" && errorInfo(error).code === "INVALID_INVITE") return peer;
      throw error;
    },
  );
  lastInvite.set(owner, ref);
  return owner;
}

async function startJob(
  parts: CallParts,
  request: CallRequest,
  takeWithinMs: number,
): ReturnType<Jobs["start"]> {
  const peer = await findOwner(parts, request.peer);
  const { okr: name, skill } = request;
  const named = name === undefined ? undefined : parts.okrs.find(name, "open");
  if (name !== undefined && named === undefined)
    throw new SkapiError("NOT_FOUND", `No open OKR is called ${name}, so nothing was sent.`);
  const okrs = named ? [named.id] : peer.standing.parts.map(({ okr }) => okr);
  const started = await parts.jobs.start(peer.id, request, takeWithinMs);
  noteOkrJob(parts.store, okrs, { id: started.id, peer: peer.id, skill });
  return started;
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

    async discover({ peer: ref, accept, cached, background, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findOwner(parts, ref);
      const known = cached ? cards.cached(peer.id) : undefined;
      const { card, ...how } = known
        ? { card: known, unchanged: true, throttled: false }
        : await cards.refresh(peer, timeoutMs);
      const listed = nameOf(enlist(parts, parts.peers.get(peer.id)));
      if (accept) return { peer: listed, ...present(cards.accept(listed)), ...how };
      if (background) cards.noteMention(peer.id);
      else cards.noteLook(peer.id, card);
      return { peer: listed, ...present(card), ...how };
    },

    async "cards/output"({ peer: ref, skill }) {
      const peer = await findRecipient(parts, ref);
      const card = cards.cached(peer.id) ?? (await cards.refresh(peer, ANSWER_TIMEOUT_MS)).card;
      return { schema: viewFor(card, peer, skill, undefined).outputSchema };
    },

    async call(request) {
      const { id, ...named } = await startJob(parts, request, config.limits.call_deadline);
      return jobs.outcome(id).then((outcome) => ({ ...outcome, ...named }));
    },

    async "jobs/start"(request, signal) {
      const { async_deadline: long, call_deadline: short } = config.limits;
      const { id, ...named } = await startJob(parts, request, request.async ? long : short);
      jobs.rejoins.watch(id, signal);
      const job = await jobs.checked(id);
      if (request.async) await parts.store.synced();
      return { ...job, ...named };
    },

    async "jobs/resume"(request) {
      const job = await jobs.checked(await jobs.carryOn(request, config.limits.call_deadline));
      noteOkrResumption(parts.store, request.job, job.job);
      await parts.store.synced();
      return job;
    },

    "jobs/watch"({ job, revision }, signal) {
      jobs.rejoins.watch(job, signal);
      return jobs.watch(job, revision);
    },
    "jobs/wait": ({ job }, signal) => jobs.rejoins.hand(job, jobs.outcome(job, signal), signal),
    "jobs/unread"({ job }) {
      jobs.rejoins.markUnread(job);
      return {};
    },
    "jobs/cancel": ({ job, forAll }) => jobs.cancel(job, forAll),
    "jobs/list": () => ({ jobs: jobs.list() }),
  };
}
