import type { Store } from "../../shared/store/store.ts";
import { type Peer, STRANGERS } from "../../shared/peers/peer.ts";

/** Asking for a name that it once had is no probe, so it never counts as a peer's failure. */
export function markShown(store: Store, peer: Peer, skill: string): void {
  if (peer.id !== STRANGERS) store.run("INSERT OR IGNORE INTO shown VALUES (?, ?)", peer.id, skill);
}

export function wasShown(store: Store, peer: Peer, skill: string): boolean {
  return (
    store.get("SELECT 1 FROM shown WHERE peer = ? AND skill = ?", peer.id, skill) !== undefined
  );
}
