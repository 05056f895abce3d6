import { shellWord } from "@skapi/protocol/shell";
import type { CatalogEntry } from "../owner/catalog/entry.ts";
import { opensByTier } from "../shared/peers/outlook.ts";
import { grantsOf, type Standing, tierOf } from "../shared/peers/standing.ts";

/** Why the newest grant for a skill in this standing does not open it, or is no limit. */
export function limitWarnings(standing: Standing, skill: CatalogEntry): string[] {
  const { id, name, state } = skill;
  const [newest, ...others] = grantsOf(standing, id).toReversed();
  if (standing.denied.includes(id)) {
    return [
      `${name} is denied to this peer, so it stays closed. Lift that with: skapi trust revoke <peer> ${shellWord(name)}`,
    ];
  }
  if (standing.quarantined.includes(id)) {
    return [
      `${name} is quarantined for this peer, so it stays closed. See: skapi skill release ${shellWord(name)}`,
    ];
  }
  if (state !== "served") return [`${name} is ${state}, so it is not open yet. See: skapi status`];
  if (opensByTier(standing, skill)) {
    return [
      `As ${tierOf(standing)} it can call ${name} without the grant too. Hide the skill, or demote the peer, for the grant to be a limit.`,
    ];
  }
  const isUncounted = newest?.callsLeft !== null && others.some((one) => one.callsLeft === null);
  return isUncounted
    ? [
        `It has another grant for ${name} with no number of calls. While that lasts, none is counted.`,
      ]
    : [];
}
