import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, type Invite, looksLikeInvite } from "@skapi/protocol/invite";
import { isInboxId } from "@skapi/protocol/wire/envelope";
import type { Entry } from "../catalog/catalog.ts";
import type { Core } from "../core.ts";
import { listAlerts } from "../records/alerts.ts";
import { isAddress, suggestedName } from "../trust/names.ts";
import { type Peer, STRANGERS, TEAM_PREFIX } from "../trust/peers.ts";

export function nameOf({ id, name }: Peer): PeerName {
  return { id, name };
}

export function readInvite(core: Core, text: string): Invite {
  const invite = decodeInvite(text);
  const { network } = core.agent;
  if (invite.network === network) return invite;
  throw new SkapiError(
    "NETWORK_MISMATCH",
    `The invite is for the network ${invite.network}, and this home is on ${network}. ` +
      "Use a new home for it, with: --home <folder>",
  );
}

/** The inbox that the network has for an id or an address. */
export async function lookUp(core: Core, peer: string): Promise<string> {
  const { id } = await core.link.request("lookup", { peer });
  if (id !== null) return id;
  const hint =
    core.agent.network === "local"
      ? " The local network reaches only this machine, and homes that share SKAPI_RELAY_DIR."
      : "";
  throw new SkapiError(
    "NO_SUCH_PEER",
    `Nobody on the network ${core.agent.network} has the identity ${peer}.${hint}`,
  );
}

async function idOf(core: Core, ref: string): Promise<string> {
  if (isInboxId(ref.toLowerCase())) return ref.toLowerCase();
  if (isAddress(ref)) return lookUp(core, ref.toLowerCase());
  if (looksLikeInvite(ref)) return readInvite(core, ref).owner;
  // A removed peer still answers to its name, so that its record can be read.
  const removed = core.peers.all().findLast(({ id, name }) => name === ref || id === ref);
  if (removed !== undefined) return removed.id;
  throw new SkapiError(
    "NO_SUCH_PEER",
    `No peer is called ${ref}. See who there is with: skapi peers`,
  );
}

/** Any peer that a reference can mean, listed or not. */
export async function findPeer(core: Core, ref: string): Promise<Peer> {
  const peer = core.peers.named(ref) ?? core.peers.get(await idOf(core, ref));
  if (peer.id !== core.agent.id) return peer;
  throw new SkapiError(
    "USAGE",
    "That is this agent itself. Run your own skill with `skapi skill try`, or call it from another --home.",
  );
}

/** The peer to act on: for an identity that is known only as a team's member, the team. */
export async function findAccount(core: Core, ref: string): Promise<Peer> {
  const peer = await findPeer(core, ref);
  return peer.listed ? peer : (core.peers.teamOf(peer.id) ?? peer);
}

/** The peer whose standing its messages are judged by. */
export async function findJudged(core: Core, ref: string): Promise<Peer> {
  const peer = await findPeer(core, ref);
  return core.peers.teamOf(peer.id) ?? peer;
}

/** Lists the peer, since the owner is about to give or deny it something. */
export function enlist(core: Core, peer: Peer): Peer {
  // From now on its own standing has to count.
  core.peers.leaveTeam(peer.id);
  if (peer.listed) return peer;
  if (!isInboxId(peer.id)) {
    throw new SkapiError(
      "USAGE",
      `${peer.name} is not a peer that access can be given to. Make one with: skapi invite`,
    );
  }
  const asked = listAlerts(core.store).find(
    (alert) => alert.kind === "trust_request" && alert.peer === peer.id,
  );
  const name = peer.name === peer.id ? suggestedName(asked?.detail.name ?? "", peer.id) : peer.name;
  return core.peers.list(peer.id, name, { suggested: true });
}

export function checkReachable(peer: Peer): Peer {
  if (peer.id === STRANGERS || peer.id.startsWith(TEAM_PREFIX)) {
    throw new SkapiError("USAGE", `${peer.name} is many identities, so nothing can be sent to it.`);
  }
  if (peer.standing.blocked) {
    throw new SkapiError(
      "CONFLICT",
      `${peer.name} is blocked, so its answer would be dropped. See: skapi peers unblock`,
    );
  }
  return peer;
}

export function findSkill(core: Core, name: string): Entry {
  const entry = core.catalog.find(name);
  if (entry !== undefined) return entry;
  throw new SkapiError(
    "NOT_FOUND",
    `This home serves no skill called ${name}. See: skapi skill list`,
  );
}
