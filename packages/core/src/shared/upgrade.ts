// What a peer is told, or what is said of it, when its version lacks what a call needs.

import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";

/** Every release shows this code as advice to upgrade. `reason` is for the owner's log. */
export function upgradeCaller(lacks: string): { code: "UNSUPPORTED"; reason: string } {
  return { code: "UNSUPPORTED", reason: `the caller needs a newer skapi to ${lacks}` };
}

export function upgradeOwner(owner: PeerName, lacks: string): SkapiError {
  const message = `${owner.name} runs a skapi that is too old to ${lacks}. Ask its owner to upgrade.`;
  return new SkapiError("UNSUPPORTED", message);
}
