import type { Catalog } from "../catalog/catalog.ts";
import { clearAlert } from "../records/alerts.ts";
import { ALL_PEERS, type Ledgers } from "../records/ledgers.ts";
import type { Store } from "../store/store.ts";
import type { Peer, Peers } from "../trust/peers.ts";
import { liftQuarantine } from "../trust/quarantine.ts";

export interface ReleaseParts {
  store: Store;
  peers: Pick<Peers, "all" | "byOwner">;
  ledgers: Pick<Ledgers, "erase">;
  catalog: Pick<Catalog, "find">;
}

/** Lifts quarantines and erases ledgers, for one peer or all. Returns the peers that had either. */
export function releaseSkill(parts: ReleaseParts, skill: string, only: Peer | undefined): Peer[] {
  const { store, peers, ledgers, catalog } = parts;
  // A nested skill's words are in its own ledger, whichever skill was called.
  const reached = new Set([skill]);
  for (const name of reached) {
    const { skills = [], tolerate } = catalog.find(name)?.skill?.authority ?? {};
    for (const nested of [...skills, ...(tolerate?.skills ?? [])]) reached.add(nested);
  }
  if (only === undefined) {
    ledgers.erase(reached, ALL_PEERS);
    clearAlert(store, "collusion", ALL_PEERS, skill);
  }
  return (only ? [only] : peers.all()).filter((peer) => {
    const quarantined = liftQuarantine(parts, peer, skill, "the owner");
    clearAlert(store, "leak", peer.id, skill);
    clearAlert(store, "translation", peer.id, skill);
    return ledgers.erase(reached, peer.id) || quarantined;
  });
}
