import type { Authority } from "@skapi/protocol/authority";
import type { Approval } from "@skapi/protocol/control/skills";
import { audienceText, callersSentence } from "./preview.ts";
import { oneLine } from "./printable.ts";

const OPERATIONS = ["read", "write", "fetch", "skills"] as const;

export function permissionsOf(authority: Authority): string[] {
  return OPERATIONS.flatMap((operation) => [
    ...authority[operation].map((target) => `${operation.padEnd(7)}${oneLine(target)}`),
    ...authority.tolerate[operation].map(
      (target) => `${operation.padEnd(7)}${oneLine(target)} (tolerated, and logged)`,
    ),
  ]);
}

/** What approving a skill under a new name or path hands to it. */
function claimSentences(skill: string, claim: Approval["claim"]): string[] {
  if (claim === null) return [];
  const { path, continues, unsandboxed, headers } = claim;
  return [
    `The skill at ${path} would be served as ${skill}.`,
    continues === null
      ? "It gets the grants and settings that you have made for that name."
      : `It takes over the grants, denials, hiding and settings of ${continues.name}` +
        (continues.path === null || continues.path === path ? "." : ` at ${continues.path}.`),
    ...(unsandboxed ? ["Its handler runs outside the sandbox, with all your rights."] : []),
    ...headers.map((origin) => `Its requests to ${origin} carry your secret.`),
  ];
}

function audienceSentences({ audience, previousAudience: before }: Approval): string[] {
  const now = audienceText(audience);
  const isSame = before === null || before.from === audience.from;
  return [
    isSame
      ? `It is ${now}.`
      : `Who can call it changes. It was ${audienceText(before)}. It is now ${now}.`,
    oneLine(callersSentence(audience)),
  ];
}

/** What an approval hands over, beside the authority that the skill declares. */
export function approvalSentences(approval: Approval): string[] {
  const { skill, claim, programs } = approval;
  const { scripts, shell, python, npm, share } = programs;
  const listed = (names: string[]): string => oneLine(names.join(", "));
  return [
    ...(approval.approvedIsServed
      ? [
          "Until you approve this, callers get the version that you approved last, less what the edit narrows.",
        ]
      : []),
    ...claimSentences(skill, claim),
    ...audienceSentences(approval),
    ...(scripts ? ["Its scripts run, in the sandbox."] : []),
    ...(shell ? ["Its model has a shell, in the sandbox."] : []),
    ...(python.length > 0 ? [`These Python packages are built for it: ${listed(python)}.`] : []),
    ...(npm.length > 0 ? [`These npm packages are installed for it: ${listed(npm)}.`] : []),
    ...(share.length > 0 ? [`These of its files may reach a caller: ${listed(share)}.`] : []),
  ];
}
