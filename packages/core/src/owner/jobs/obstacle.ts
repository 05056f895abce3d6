import { access } from "../../shared/peers/access.ts";
import { hasUsedUp } from "../../shared/peers/history.ts";
import { STRANGERS } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { HostedJob } from "./pauses.ts";

export interface ObstacleParts {
  store: Tables;
  peers: Pick<Peers, "ofSender" | "inForce">;
  catalog: Pick<Catalog, "find" | "nameOf">;
}

/**
 * Why a job may not go on now, nor its held result leave, in words for the owner. Only access that
 * was withdrawn or has run out of time stops it: a grant's calls count jobs.
 */
export function obstacleTo(
  { store, peers, catalog }: ObstacleParts,
  job: HostedJob,
): string | undefined {
  const { terms } = job;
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
  const wasCounted = terms.callsLeft !== null && (standing.demotedAt ?? 0) < terms.admittedAt;
  return wasCounted && Date.now() < (terms.until ?? Infinity) && hasUsedUp(store, id, job.skill)
    ? undefined
    : "its caller's access to the skill has ended";
}
