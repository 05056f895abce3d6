import type { SkillAccess } from "@skapi/protocol/control/trust";
import { count, formatEnd } from "./format.ts";

export function why({ open, why: cause }: SkillAccess): string {
  return {
    tier: open ? "its tier is enough" : "its tier is too low",
    grant: "granted",
    hidden: "the skill is hidden",
    denied: "denied to this peer",
    quarantined: "quarantined for this peer (skapi skill release)",
    unapproved: "not approved (skapi skill approve)",
    broken: "the skill is broken (skapi status)",
  }[cause];
}

export function ending({ until, callsLeft }: SkillAccess, format = formatEnd): string {
  return [until && format(until), callsLeft !== null && `${count(callsLeft, "call")} left`]
    .filter(Boolean)
    .join(", ");
}
