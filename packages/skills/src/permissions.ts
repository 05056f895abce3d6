import type { Permissions } from "@skapi/protocol/control/permissions";
import type { Skill } from "./skill.ts";

/** Whether they open anything, and so hold only for the folder as the owner saw it. */
export function pinsFolder({ fetch }: Permissions): boolean {
  return fetch.length > 0;
}

/** The skill as it runs with what its owner has allowed and disallowed. */
export function withPermissions(skill: Skill, permissions: Permissions): Skill {
  const fetch = [...new Set([...skill.authority.fetch, ...permissions.fetch])];
  return {
    ...skill,
    authority: { ...skill.authority, fetch },
    needsApproval: skill.needsApproval || pinsFolder(permissions),
    takesWorkspace: skill.suits.workspace && permissions.workspace,
    takesSessions: skill.suits.sessions && permissions.sessions,
  };
}
