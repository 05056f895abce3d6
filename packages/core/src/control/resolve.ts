import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";
import { decodeInvite, type InviteCode } from "@skapi/protocol/invite";
import { formatLink } from "@skapi/protocol/network";
import { shellWord } from "@skapi/protocol/shell";
import { isInboxId } from "@skapi/protocol/wire/envelope";
import type { Continuity } from "../continuity.ts";
import type { Catalog } from "../owner/catalog/catalog.ts";
import type { CatalogEntry } from "../owner/catalog/entry.ts";
import type { BridgeLink } from "../shared/link/bridge-link.ts";
import { listAlerts } from "../owner/records/alerts.ts";
import type { Store } from "../shared/store/store.ts";
import { suggestedName } from "../shared/peers/names.ts";
import { holdsName, type Peer } from "../shared/peers/peer.ts";
import type { Peers } from "../shared/peers/peers.ts";

/** What it takes to find the peer that a command names. */
export interface Directory {
  agent: { id: string; name: string };
  link: Pick<BridgeLink, "request">;
  continuity: Pick<Continuity, "checkRunning">;
  peers: Peers;
  store: Store;
}

export function nameOf({ id, name }: PeerName): PeerName {
  return { id, name };
}

/** Puts the home on the invite's network, if it is not, and gives it the invite's key there. */
export async function followInvite(parts: Directory, text: string): Promise<InviteCode> {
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

/** What a peer is called once the owner has given or denied it something. */
export function listedName({ peers, store }: Directory, peer: Peer): string {
  if (holdsName(peer)) return peer.name;
  if (!isInboxId(peer.id)) {
    throw new SkapiError(
      "USAGE",
      `${peer.name} is not a peer that access can be given to. Make one with: skapi invite`,
    );
  }
  if (peer.name !== peer.id) return peers.nameFor(peer.id, peer.name, "peer");
  const asked = listAlerts(store).find(
    (alert) => alert.kind === "trust_request" && alert.peer === peer.id,
  );
  return peers.nameFor(peer.id, suggestedName(asked?.detail.name ?? "", peer.id), "peer");
}

/** Makes a stranger or a removed peer a peer. */
export function enlist(parts: Directory, peer: Peer): Peer {
  return holdsName(peer) ? peer : parts.peers.enter(peer, listedName(parts, peer), "listed");
}

export function findSkill(
  { catalog }: { catalog: Pick<Catalog, "find"> },
  name: string,
): CatalogEntry {
  const entry = catalog.find(name);
  if (entry !== undefined) return entry;
  throw new SkapiError(
    "NOT_FOUND",
    `This home serves no skill called ${name}. See: skapi skill list`,
  );
}

/** Also for a skill that is no longer served, whose records outlast it. */
export function skillIdOf({ catalog }: { catalog: Catalog }, name: string): string {
  return catalog.find(name)?.id ?? catalog.registry.ties.idOf(name);
}

/** For a grant, an invite or a price, which under a new name would count for the old one at once. */
export function findOfferable(
  parts: { catalog: Pick<Catalog, "find"> },
  name: string,
): CatalogEntry {
  const entry = findSkill(parts, name);
  const former = entry.claim?.continues?.name ?? name;
  if (former === name) return entry;
  throw new SkapiError(
    "CONFLICT",
    `${name} was called ${former}, and its new name waits for approval. First run: skapi skill approve ${shellWord(name)}`,
  );
}
