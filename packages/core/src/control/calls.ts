import type { CALL_ROUTES } from "@skapi/protocol/control/calls";
import { errorInfo } from "@skapi/protocol/errors";
import { looksLikeInvite } from "@skapi/protocol/invite";
import type { Handlers } from "@skapi/protocol/route";
import type { Tier } from "@skapi/protocol/tier";
import { SECOND } from "@skapi/protocol/units";
import { parseBody, TierResult } from "@skapi/protocol/wire/bodies";
import type { SkillView } from "@skapi/protocol/view";
import type { Core } from "../core.ts";
import { present } from "../outbound/cards.ts";
import { badReply, type Question } from "../outbound/exchanges.ts";
import { suggestedName } from "../trust/names.ts";
import type { Peer } from "../trust/peers.ts";
import { checkReachable, findPeer, lookUp, nameOf, readInvite } from "./resolve.ts";

/** For requests that an owner answers at once. It allows for a few resends. */
export const ANSWER_TIMEOUT_MS = 20 * SECOND;

export async function askForTier(
  core: Core,
  peer: Peer,
  question: Question,
): Promise<{ tier: Tier; pending: boolean }> {
  const result = parseBody(TierResult, (await core.exchanges.ask(peer, question)).body);
  if (result === undefined) throw badReply(peer, "an unreadable answer");
  return result;
}

async function redeem(
  core: Core,
  text: string,
  name: string | undefined,
  timeoutMs: number,
): Promise<{ peer: Peer; tier: Tier; skills: SkillView[] }> {
  const invite = readInvite(core, text);
  const owner = checkReachable(await findPeer(core, invite.owner));
  if (name !== undefined) core.peers.checkFree(name, owner.id);
  if (!owner.listed) await lookUp(core, owner.id);

  const wanted = name ?? (owner.listed ? owner.name : suggestedName(invite.name, owner.id));
  const body = { invite: invite.secret, name: core.agent.name };
  const redeeming = askForTier(
    core,
    { ...owner, name: wanted },
    { type: "trust_request", body, timeoutMs },
  );
  // In the same message, which saves a round trip. It is refused if the two are read out of order.
  const early = core.cards.refresh(owner, timeoutMs).catch(() => undefined);
  const { tier } = await redeeming;

  const peer = core.peers.list(owner.id, wanted, { suggested: name === undefined });
  if (name !== undefined) core.peers.rename(peer, name);
  const fetched =
    (await early) ??
    (await core.cards.refresh(peer, timeoutMs).catch((error: unknown) => {
      // The invite was good, but the access that it gave has already ended.
      if (errorInfo(error).code === "FORBIDDEN") return undefined;
      throw error;
    }));
  return { peer, tier, skills: fetched ? present(fetched.card).skills : [] };
}

export async function findRecipient(core: Core, ref: string): Promise<Peer> {
  return checkReachable(await findPeer(core, ref));
}

const lastInvite = new WeakMap<Peer, string>();

/** For a request that needs access: an invite that stands for the peer is redeemed on the way. */
async function findOwner(core: Core, ref: string): Promise<Peer> {
  const peer = await findRecipient(core, ref);
  if (!looksLikeInvite(ref) || lastInvite.get(peer) === ref) return peer;
  const owner = await redeem(core, ref, undefined, ANSWER_TIMEOUT_MS).then(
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

export function callHandlers(core: Core): Handlers<typeof CALL_ROUTES> {
  const { cards, jobs, config } = core;
  return {
    async connect({ invite, name, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const { peer, ...rest } = await redeem(core, invite, name, timeoutMs);
      return { peer: nameOf(peer), ...rest };
    },

    async ping({ peer: ref, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findRecipient(core, ref);
      const began = performance.now();
      await core.exchanges.ask(peer, { type: "ping", body: {}, timeoutMs });
      return { peer: nameOf(peer), ms: Number((performance.now() - began).toFixed(1)) };
    },

    async discover({ peer: ref, accept, cached, timeoutMs = ANSWER_TIMEOUT_MS }) {
      const peer = await findOwner(core, ref);
      const known = cached ? cards.cached(peer.id) : undefined;
      const { card, ...how } = known
        ? { card: known, unchanged: true, throttled: false }
        : await cards.refresh(peer, timeoutMs);
      const listed = core.peers.list(peer.id, suggestedName("", peer.id), { suggested: true });
      return { peer: nameOf(listed), ...present(accept ? cards.accept(peer.id) : card), ...how };
    },

    async call(request) {
      const peer = await findOwner(core, request.peer);
      const job = jobs.start(peer.id, request, config.limits.call_deadline);
      return jobs.output(job).then((output) => ({ job, output }));
    },

    async "jobs/start"(request) {
      const peer = await findOwner(core, request.peer);
      const { async_deadline: long, call_deadline: short } = config.limits;
      const job = await jobs.checked(jobs.start(peer.id, request, request.async ? long : short));
      if (request.async) await core.store.synced();
      return job;
    },

    "jobs/watch": ({ job, revision }) => jobs.watch(job, revision),
    "jobs/wait": async ({ job }) => ({ job, output: await jobs.output(job) }),
    "jobs/cancel": ({ job }) => jobs.cancel(job),
    "jobs/list": () => ({ jobs: jobs.list() }),
  };
}
