import type { InviteInfo } from "@skapi/protocol/control/trust";
import { shellWord } from "@skapi/protocol/shell";
import { count, formatDuration } from "./format.ts";

export type NewInvite = InviteInfo & {
  invite: string;
  owner: string;
  network: string;
  install: string | null;
};

function installLines({ install }: NewInvite): string[] {
  if (install !== null) {
    return ["1. Install skapi, with Node.js 24.11 or later from nodejs.org:", `     ${install}`];
  }
  return [
    "1. Get skapi from me, as a .tgz file or a git URL. (The npm package of that name is",
    "   another project.) With Node.js 24.11 or later, from nodejs.org:",
    "     npm install --global <the file or URL>",
  ];
}

function terms({ team, uses, expiresAt, accessMs, calls }: NewInvite): string {
  const times = uses === 1 ? "once" : `${uses === null ? "any number of" : uses} times`;
  const lasts = accessMs === null ? "" : ` Access lasts ${formatDuration(accessMs)}.`;
  const gives = calls === null ? "" : ` It gives ${count(calls, "call")} to each skill.`;
  const expiry = `${expiresAt.slice(0, 16).replace("T", " ")} UTC`;
  return `Keep the invite ${team ? "within your team" : "private"}. It works ${times}, until ${expiry}.${lasts}${gives}`;
}

/** For a chat, and for a reader who has heard of neither skapi nor XMTP. */
export function invitationLines(made: NewInvite, ownerName: string): string[] {
  const { invite, skills, team } = made;
  const name = shellWord(ownerName);
  const skill = skills?.[0] === undefined ? "<skill>" : shellWord(skills[0]);
  const what =
    skills === null ? "my skills" : `${count(skills.length, "skill")} (${skills.join(", ")})`;
  return [
    `You are invited to use ${what} through skapi.`,
    "You send input and get the answer back, end-to-end encrypted. I can read what you send.",
    "You need no account, no wallet and no open port.",
    "",
    ...installLines(made),
    "2. Connect:",
    `     skapi connect ${invite} --as ${name}`,
    "3. See what each skill takes, and call one:",
    `     skapi discover ${name}`,
    `     skapi call ${name} ${skill} key=value key=@file`,
    "",
    ...(team
      ? [
          "In CI, put the invite (skapi1.…) in the secret SKAPI_INVITE, skip step 2, and run:",
          `     skapi call ${skill} key=value key=@file`,
          "",
        ]
      : []),
    terms(made),
  ];
}
