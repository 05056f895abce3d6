import { access } from "../../shared/peers/access.ts";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { HeldResult } from "./held-results.ts";

/** The cause that a peer's history gives for the end of a grant that counted its calls. */
export const CALLS_USED_UP = "its calls are used up";

export interface ObstacleParts {
  store: Tables;
  peers: Pick<Peers, "ofSender" | "inForce">;
  catalog: Pick<Catalog, "find" | "nameOf">;
}

function hasUsedUp(tables: Tables, peer: string, skill: string): boolean {
  const sql = "SELECT cause FROM history WHERE peer = ? AND skill = ? ORDER BY id DESC LIMIT 1";
  return tables.get<{ cause: string }>(sql, peer, skill)?.cause === CALLS_USED_UP;
}

/**
 * Why a held result may not go to its caller now, in words for the owner. Access that was withdrawn
 * or has run out of time stops it. The skill's own state does not, since nothing runs.
 */
export function obstacleTo(
  { store, peers, catalog }: ObstacleParts,
  { job, terms, heldAt }: Pick<HeldResult, "job" | "terms" | "heldAt">,
): string | undefined {
  const { id, state, standing } = peers.ofSender(job.sender);
  if (standing.blocked) return "its caller is blocked";
  if (id !== job.peer && job.peer !== STRANGERS) return "its caller no longer counts as that peer";

  const entry = catalog.find(catalog.nameOf(job.skill));
  const { hidden, minTier } = entry?.skill && entry.id === job.skill ? entry : terms;
  const offering = { id: job.skill, state: "served", hidden, minTier } as const;
  const { open, why } = access(peers.inForce(standing), offering);
  if (open) return undefined;
  if (state === "removed") return "its caller has been removed";
  if (why === "denied" || why === "quarantined") return `the skill is ${why} for its caller`;
  const wasCounted = terms.callsLeft !== null && (standing.demotedAt ?? 0) < heldAt;
  return wasCounted && hasUsedUp(store, id, job.skill)
    ? undefined
    : "its caller's access to the skill has ended";
}
