import type { ChangeAnswer } from "@skapi/protocol/control/changes";
import type { InviteInfo } from "@skapi/protocol/control/invites";
import { shellWord } from "@skapi/protocol/shell";
import { inUtc } from "@skapi/protocol/units";
import { openTexts } from "./preview.ts";
import { inviteVariable } from "./invite-variable.ts";
import { count, formatDuration } from "./format.ts";

export type NewInvite = ChangeAnswer<"invites/create">;

function installLines({ install }: NewInvite): string[] {
  if (install !== null) {
    return ["1. Install skapi, with Node.js 24.11 or later from nodejs.org:", `     ${install}`];
  }
  return [
    "1. Get skapi from me, as a .tgz file or a git URL. (The npm package of that name is",
    "   another project.) With Node.js 24.11 or later, from nodejs.org:",
    '     npm install --global "$(npm pack -s <the file or URL>)"',
  ];
}

/** A team shares one term and one count, and a member that joins late gets what is left of them. */
function accessSentences({ team, given, accessMs, calls, outlook }: NewInvite): string[] {
  if (given) {
    const tiers = outlook?.tiers.filter(({ tier }) => tier !== "UNTRUSTED") ?? [];
    const grants =
      outlook?.open.flatMap(({ ways }) => ways.filter(({ by }) => by === "grant")) ?? [];
    const ends = [...tiers, ...grants].map(({ until }) => until);
    const last = Math.max(...ends.map((until) => (until === null ? Infinity : Date.parse(until))));
    return Number.isFinite(last)
      ? [`The team's access ends on ${inUtc(new Date(last).toJSON())}.`]
      : [];
  }
  const start = team ? ", counted from when the team first uses it" : "";
  const sharers = team ? ", which the team shares" : "";
  return [
    ...(accessMs === null ? [] : [`Access lasts ${formatDuration(accessMs)}${start}.`]),
    ...(calls === null ? [] : [`It gives ${count(calls, "call")} to each skill${sharers}.`]),
  ];
}

function conditions(made: NewInvite): string {
  const { team, uses, expiresAt } = made;
  const times = uses === 1 ? "once" : `${uses === null ? "any number of" : uses} times`;
  return [
    `Keep the invite ${team ? "within your team" : "private"}.`,
    `It works ${times}, until ${inUtc(expiresAt)}.`,
    ...accessSentences(made),
  ].join(" ");
}

/** For the owner's list: what an open invite lets a redeemer call now, and else what it gave. */
export function givesText({ outlook, peer, skills, accessMs, calls, hasMore }: InviteInfo): string {
  const term = accessMs === null ? "no end" : `for ${formatDuration(accessMs)}`;
  const counted = calls === null ? "" : `, ${count(calls, "call")} each`;
  const gift = `${skills?.join(", ") ?? "the tier KNOWN"} (${term}${counted})`;
  if (outlook === null || peer === null || !hasMore) return gift;
  return `as ${peer.name}: ${openTexts(outlook).join("; ") || "no skill"}`;
}

/** For a chat, and for a reader who has heard of neither skapi nor XMTP. */
export function invitationLines(made: NewInvite, ownerName: string): string[] {
  const { invite, team, given, outlook } = made;
  const open = outlook?.open.map(({ skill }) => skill) ?? [];
  const skills = given && open.length > 0 ? open : made.skills;
  const name = shellWord(ownerName);
  const skill = skills?.[0] === undefined ? "<skill>" : shellWord(skills[0]);
  const what =
    skills === null ? "my skills" : `${count(skills.length, "skill")} (${skills.join(", ")})`;
  return [
    `You are invited to use ${what} through skapi.`,
    "You send a job and get the result back, end-to-end encrypted. I can read what you send.",
    "You need no account, no wallet and no open port.",
    "",
    ...installLines(made),
    "2. Connect:",
    `     skapi connect ${invite} --as ${name}`,
    "3. See what each skill does, its price, and how to send it a job:",
    `     skapi discover ${name}`,
    "",
    ...(team
      ? [
          "In CI, put the invite (skapi1.…) in the secret SKAPI_INVITE, skip step 2, and run:",
          `     skapi call ${skill} key=value key=@file`,
          "If the skill has a price, add the most that you will pay, such as --max-price 3USD.",
          `For skapi review, or beside other owners' invites, name the secret ${inviteVariable(ownerName)}, and call me ${name}.`,
          "",
        ]
      : []),
    conditions(made),
  ];
}
