// The one place where what an owner typed becomes a peer.

import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, looksLikeInvite } from "@skapi/protocol/invite";
import { shortId } from "@skapi/protocol/peer-id";
import { shellWord } from "@skapi/protocol/shell";
import { isInboxId } from "@skapi/protocol/wire/envelope";
import { payersFrom } from "../shared/records/statement.ts";
import { isAddress, nameKey } from "../shared/peers/names.ts";
import { holdsName, type Peer } from "../shared/peers/peer.ts";
import { type Directory, lookUp } from "./resolve.ts";

/** Which of the peers that have had a name it can mean. If none does, it can mean any. */
type MayMean = (peer: Peer) => boolean;

/** `1a2b3c4d`, or as lists show it: `acme (1a2b3c4d)` and `Stranger 1a2b3c4d`. */
const SHORT_ID = /^(?:(.+) \(|Stranger )?([0-9a-f]{8,63})\)?$/;
const STATES = {
  listed: "a peer now",
  invited: "invited",
  removed: "removed",
  stranger: "a stranger",
};

function byShortId({ peers, store }: Directory, ref: string): Peer[] {
  const [, name, start] = SHORT_ID.exec(ref) ?? [];
  if (start === undefined) return [];
  const ids =
    name === undefined
      ? new Set([...peers.all().map(({ id }) => id), ...payersFrom(store, start)])
      : peers.named(name).map(({ id }) => id);
  return [...ids].filter((id) => shortId(id, start.length) === start).map((id) => peers.get(id));
}

function theOne(ref: string, found: readonly Peer[], mayMean: MayMean): Peer | undefined {
  const [only, ...others] = found.some(mayMean) ? found.filter(mayMean) : found;
  if (only === undefined || others.length === 0) return only;
  const choices = [only, ...others].map(({ id, state }) => `${shortId(id)} (${STATES[state]})`);
  throw new SkapiError(
    "CONFLICT",
    `${ref} could mean ${choices.join(" or ")}. Give that id in place of the name.`,
  );
}

/** The peer that has a name now, if any. */
export function holderOf({ peers }: Pick<Directory, "peers">, name: string): Peer | undefined {
  return theOne(name, peers.named(name).filter(holdsName), holdsName);
}

async function lookFor(parts: Directory, ref: string, mayMean: MayMean): Promise<Peer> {
  const { peers } = parts;
  if (isInboxId(ref.toLowerCase())) return peers.get(ref.toLowerCase());
  if (isAddress(ref)) return peers.get(await lookUp(parts, ref.toLowerCase()));
  if (looksLikeInvite(ref)) return peers.get(decodeInvite(ref).owner);
  if (peers.has(ref)) return peers.get(ref);
  const found =
    theOne(ref, peers.named(ref), mayMean) ?? theOne(ref, byShortId(parts, ref), () => true);
  if (found !== undefined) return found;
  throw new SkapiError(
    "NO_SUCH_PEER",
    `No peer is called ${ref}. See who there is with: skapi peers`,
  );
}

/** What a reference names itself. For a member's inbox id that is the one identity. */
export async function findExactly(
  parts: Directory,
  ref: string,
  mayMean: MayMean = holdsName,
): Promise<Peer> {
  const peer = await lookFor(parts, ref, mayMean);
  if (peer.id !== parts.agent.id) return peer;
  throw new SkapiError(
    "USAGE",
    "That is this agent itself. Run your own skill with `skapi skill try`, or call it from another --home.",
  );
}

/** An identity with no account of its own means the one that it is in. */
function accountMeant({ peers }: Directory, peer: Peer): Peer {
  return peer.state === "stranger" && !peer.standing.blocked ? peers.accountOf(peer.id) : peer;
}

export async function findPeer(parts: Directory, ref: string): Promise<Peer> {
  return accountMeant(parts, await findExactly(parts, ref));
}

/** For a record that outlasts a peer. Whoever is in it can be meant, though removed or a stranger. */
export async function findPeerInRecord(
  parts: Directory,
  ref: string,
  isIn: MayMean,
): Promise<Peer> {
  const peer = await findExactly(parts, ref, (one) => holdsName(one) || isIn(one));
  return isIn(peer) ? peer : accountMeant(parts, peer);
}

/** One that a message can be sent to. */
export async function findRecipient(parts: Directory, ref: string): Promise<Peer> {
  parts.continuity.checkRunning();
  const peer = await findExactly(parts, ref, ({ state }) => state === "listed");
  if (!isInboxId(peer.id)) {
    const cause = peer.state === "invited" ? "has not connected yet" : "is many identities";
    throw new SkapiError("USAGE", `${peer.name} ${cause}, so nothing can be sent to it.`);
  }
  if (!peer.standing.blocked) return peer;
  throw new SkapiError(
    "CONFLICT",
    `${peer.name} is blocked, so its answer would be dropped. See: skapi peers unblock`,
  );
}

/** Refuses a peer for which access or a price would not count, or was hardly meant. */
export function checkDealable({ peers }: Pick<Directory, "peers">, peer: Peer, ref: string): void {
  const account = peers.accountOf(peer.id);
  if (account.id !== peer.id) {
    throw new SkapiError(
      "CONFLICT",
      `${peer.name} counts as ${account.name} now. Name that, or first take it out with: skapi peers remove ${peer.id}`,
    );
  }
  if (peer.state !== "removed" || (isInboxId(peer.id) && nameKey(ref) !== nameKey(peer.name)))
    return;
  throw new SkapiError(
    "CONFLICT",
    `${peer.name} has been removed. Invite it again with: skapi invite --for ${shellWord(peer.name)}`,
  );
}

export function checkFree({ peers }: Pick<Directory, "peers">, name: string, among: MayMean): void {
  const holder = peers.named(name).find((other) => holdsName(other) && among(other));
  if (holder === undefined) return;
  const who = holder.state === "invited" ? "A peer that you have invited" : "Another peer";
  throw new SkapiError(
    "CONFLICT",
    `${who} is called ${name}. Choose another name, or free it with: skapi peers remove ${shellWord(name)}`,
  );
}
