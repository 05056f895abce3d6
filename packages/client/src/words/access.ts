import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import { count, formatEnd, fromNow } from "./format.ts";

/** Whether the skill is closed because the grant that opened it is over. */
export function hasLapsed({ open, why: cause, lapsed }: SkillAccess): boolean {
  return !open && lapsed !== null && (cause === "tier" || cause === "hidden");
}

export function why(access: SkillAccess): string {
  const { open, why: cause, lapsed } = access;
  const text = {
    tier: open ? "its tier is enough" : "its tier is too low",
    grant: "granted",
    hidden: "the skill is hidden",
    denied: "denied to this peer",
    quarantined: "quarantined for this peer (skapi skill release)",
    unapproved: "not approved (skapi skill approve)",
    broken: "the skill is broken (skapi status)",
  }[cause];
  return hasLapsed(access) ? `its grant has ended (${lapsed}), and ${text}` : text;
}

export function ending({ until, callsLeft }: SkillAccess, format = formatEnd): string {
  return [until && format(until), callsLeft !== null && `${count(callsLeft, "call")} left`]
    .filter(Boolean)
    .join(", ");
}

/** Each grant that the peer holds for the skill, whether or not it has an effect now. */
export function grantTexts({ grants }: SkillAccess): string[] {
  return grants.map(({ until, callsLeft, okr }) =>
    [
      until ? `until ${formatEnd(until)}` : okr === null && "no end",
      okr !== null && `ends with the OKR ${okr}`,
      callsLeft !== null && `${count(callsLeft, "call")} left`,
    ]
      .filter(Boolean)
      .join(", "),
  );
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
