import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import { count, formatEnd, fromNow } from "./format.ts";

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

export function tierText({ tier, until }: PeerSummary): string {
  return until === null ? tier : `${tier} until ${formatEnd(until)}`;
}

/** What a change of access leaves open, since that is what the owner wanted to decide. */
export function openSkills({ name, access }: PeerDetail): string {
  const open = access.filter((skill) => skill.open);
  if (open.length === 0) return `No skill is open to ${name}.`;
  const texts = open.map((one) => {
    const end = one.why === "grant" && ending(one, (until) => `ends ${fromNow(until)}`);
    return end ? `${one.skill} (${end})` : one.skill;
  });
  return `Open to ${name}: ${texts.join(", ")}`;
}
