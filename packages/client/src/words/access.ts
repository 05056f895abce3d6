import type { AccessEnding, AccessEntry, Way } from "@skapi/protocol/control/access";
import type { PeerDetail, PeerSummary, SkillAccess } from "@skapi/protocol/control/trust";
import { firstFew } from "@skapi/protocol/first-few";
import { count, formatEnd } from "./format.ts";

const MOST_NAMED = 5;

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

function untilDate(time: string): string {
  return `until ${formatEnd(time)}`;
}

/** Such as `until 2027-01-08 14:30 (in 7d) or until the OKR q3 ends`. Empty if nothing ends it. */
export function untilText(
  { until, okrs }: Pick<Way, "until" | "okrs">,
  format = untilDate,
): string {
  const names = okrs.join(" and ");
  const finish = okrs.length === 1 ? `the OKR ${names} ends` : `the OKRs ${names} have ended`;
  return [until && format(until), names && `until ${finish}`].filter(Boolean).join(" or ");
}

/** Such as `no end, 2 calls left`. */
export function limitsText(limits: Omit<Way, "by">, format = untilDate): string {
  const calls = limits.callsLeft === null ? "" : `, ${count(limits.callsLeft, "call")} left`;
  return (untilText(limits, format) || "no end") + calls;
}

export function entryLimits({ okr, ...limits }: AccessEntry, format = untilDate): string {
  return limitsText({ ...limits, okrs: okr === null ? [] : [okr] }, format);
}

/** How long an open skill stays so. Grants that each end in their own way are never summed up. */
export function endings(access: SkillAccess, format = untilDate): string[] {
  const { open, byTier, grants } = access;
  if (!open) return [];
  if (byTier || grants.length < 2) return [limitsText(access, format)];
  return grants.map((grant) => entryLimits(grant, format));
}

export function sourceText({ invite }: AccessEntry): string {
  return invite === null ? "you" : `the invite ${invite}`;
}

/** Such as `ends 2027-01-08 14:30 (in 2d), and has 3 calls left`. */
export function endsText({ until, callsLeft }: Pick<Way, "until" | "callsLeft">): string {
  const left = callsLeft !== null && `has ${count(callsLeft, "call")} left`;
  return [until && `ends ${formatEnd(until)}`, left].filter(Boolean).join(", and ");
}

/** A warning to the owner. */
export function endingSentence({ peer, skills, until, callsLeft, invite }: AccessEnding): string {
  const what = firstFew(skills, MOST_NAMED);
  if (invite !== null && until !== null)
    return `The last invite of ${peer.name} expires ${formatEnd(until)}. After that no new member or CI run can call ${what}.`;
  return `The access of ${peer.name} to ${what} ${endsText({ until, callsLeft })}.`;
}

export function tierText({ tier, until }: PeerSummary): string {
  return until === null ? tier : `${tier} until ${formatEnd(until)}`;
}

export function recordText({ record: { calls, failures, finishedOkrs } }: PeerDetail): string {
  return `${count(calls, "call")}, ${count(failures, "failure")}, ${count(finishedOkrs, "finished OKR")}`;
}
