import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, type Invite, looksLikeInvite } from "@skapi/protocol/invite";
import { formatLink } from "@skapi/protocol/network";
import { shellWord } from "@skapi/protocol/shell";
import { isInboxId } from "@skapi/protocol/wire/envelope";
import type { Catalog } from "../catalog/catalog.ts";
import type { Entry } from "../catalog/entry.ts";
import type { BridgeLink } from "../link/bridge-link.ts";
import { listAlerts } from "../records/alerts.ts";
import type { Store } from "../store/store.ts";
import { isAddress, suggestedName } from "../trust/names.ts";
import { type Peer, STRANGERS, TEAM_PREFIX, type Peers } from "../trust/peers.ts";

/** What it takes to find the peer that a command names. */
export interface Directory {
  agent: { id: string; name: string };
  link: Pick<BridgeLink, "request">;
  peers: Peers;
  store: Store;
}

export function nameOf({ id, name }: Peer): PeerName {
  return { id, name };
}

/** Puts the home on the invite's network, if it is not, and gives it the invite's key there. */
export async function followInvite(parts: Directory, text: string): Promise<Invite> {
  const invite = decodeInvite(text);
  await parts.link.request("join", { link: formatLink(invite), inviter: invite.owner });
  return invite;
}

/** The inbox that one of the home's networks has for an id or an address. */
export async function lookUp(parts: Directory, peer: string): Promise<string> {
  const { id } = await parts.link.request("lookup", { peer });
  if (id !== null) return id;
  const names = (await parts.link.request("identity", {})).networks.map(({ network }) => network);
  const hint = names.includes("local")
    ? " The local network reaches only this machine, and homes that share SKAPI_RELAY_DIR."
    : "";
  throw new SkapiError(
    "NO_SUCH_PEER",
    `Nobody on the network ${names.join(" or ")} has the identity ${peer}.${hint}`,
  );
}

async function idOf(parts: Directory, ref: string): Promise<string> {
  if (isInboxId(ref.toLowerCase())) return ref.toLowerCase();
  if (isAddress(ref)) return lookUp(parts, ref.toLowerCase());
  if (looksLikeInvite(ref)) return decodeInvite(ref).owner;
  // A removed peer still answers to its name, so that its record can be read.
  const removed = parts.peers.all().findLast(({ id, name }) => name === ref || id === ref);
  if (removed !== undefined) return removed.id;
  throw new SkapiError(
    "NO_SUCH_PEER",
    `No peer is called ${ref}. See who there is with: skapi peers`,
  );
}

/** The very identity that a reference means, listed or not, and never the team that it is in. */
export async function findIdentity(parts: Directory, ref: string): Promise<Peer> {
  const peer = parts.peers.named(ref) ?? parts.peers.get(await idOf(parts, ref));
  if (peer.id !== parts.agent.id) return peer;
  throw new SkapiError(
    "USAGE",
    "That is this agent itself. Run your own skill with `skapi skill try`, or call it from another --home.",
  );
}

/** Whose standing the owner's act changes: the team's, if the identity is known only as its member. */
export async function findPeerToChange(parts: Directory, ref: string): Promise<Peer> {
  const peer = await findIdentity(parts, ref);
  return peer.listed ? peer : (parts.peers.teamOf(peer.id) ?? peer);
}

/** Whose standing its messages are judged by now: a member's team, even if it is listed itself. */
export async function findPeerInForce(parts: Directory, ref: string): Promise<Peer> {
  const peer = await findIdentity(parts, ref);
  return peer.standing.blocked ? peer : (parts.peers.teamOf(peer.id) ?? peer);
}

/** Lists the peer, since the owner is about to give or deny it something. */
export function enlist(parts: Directory, peer: Peer): Peer {
  // From now on its own standing has to count.
  parts.peers.leaveTeam(peer.id);
  if (peer.listed) return peer;
  if (!isInboxId(peer.id)) {
    throw new SkapiError(
      "USAGE",
      `${peer.name} is not a peer that access can be given to. Make one with: skapi invite`,
    );
  }
  const asked = listAlerts(parts.store).find(
    (alert) => alert.kind === "trust_request" && alert.peer === peer.id,
  );
  const name = peer.name === peer.id ? suggestedName(asked?.detail.name ?? "", peer.id) : peer.name;
  return parts.peers.list(peer.id, name, { suggested: true });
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

export function findSkill({ catalog }: { catalog: Pick<Catalog, "find"> }, name: string): Entry {
  const entry = catalog.find(name);
  if (entry !== undefined) return entry;
  throw new SkapiError(
    "NOT_FOUND",
    `This home serves no skill called ${name}. See: skapi skill list`,
  );
}

/** For a grant, an invite or a price. Approving a rename drops those that stood under the new name. */
export function checkOfferable(parts: { catalog: Pick<Catalog, "find"> }, name: string): void {
  const former = findSkill(parts, name).claim?.continues?.name ?? name;
  if (former === name) return;
  throw new SkapiError(
    "CONFLICT",
    `${name} was called ${former}, and its new name waits for approval. First run: skapi skill approve ${shellWord(name)}`,
  );
}
