import type { Waiting } from "@skapi/protocol/control/records";
import { fromNow } from "./format.ts";

export function headline({ kind, peer, skill, okr, tier, keptUntil }: Waiting): string {
  const who = peer?.name ?? "A client";
  return {
    trust_request: `${who} asks for ${tier ?? "trust"}`,
    proposal: `${who} proposes the OKR ${okr}`,
    approval: `${skill} needs your approval`,
    held: `A result of ${skill} for ${who} is held${keptUntil ? `, and is deleted ${fromNow(keptUntil)}` : ""}`,
    quarantine: `${skill} is quarantined for ${who}`,
    leak: `The leak guard stopped a reply of ${skill} to ${who}`,
    collusion: `Clients together have had all that they may of ${skill}`,
  }[kind];
}
