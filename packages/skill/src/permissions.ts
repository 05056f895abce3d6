import { coversName } from "@skapi/guard/covers";
import type { WantedPackages } from "@skapi/jail/kit";
import { npmName } from "@skapi/jail/node-packages";
import { packageName } from "@skapi/jail/python-packages";
import type { Authority } from "@skapi/protocol/authority";
import type { Permissions } from "@skapi/protocol/control/permissions";
import { type Outreach, reachIn } from "@skapi/protocol/reach";
import type { Skill } from "./skill.ts";

export const NOTHING_PERMITTED: Skill["permitted"] = {
  scripts: false,
  shell: false,
  web: false,
  python: [],
  npm: [],
  tools: [],
  share: [],
  skills: [],
};

/** Whether they open anything, and so hold only for the folder as the owner saw it. */
function fixesFolder({ scripts, shell, web, share, skills, fetch, tools }: Permissions): boolean {
  return scripts || shell || web || [share, skills, fetch, tools].flat().length > 0;
}

export function runsPrograms({ permitted }: Pick<Skill, "permitted">): boolean {
  return permitted.scripts || permitted.shell;
}

/** What its card says, and its callers accept. The skills that it calls get no more. */
export function outreachOf({ permitted }: Pick<Skill, "permitted">): Outreach[] {
  return reachIn({ web: permitted.web, connectors: permitted.tools.length > 0 });
}

/** The Python packages that its programs get. The owner's word on one replaces the skill's. */
export function requirementsOf({ expects, permitted }: Skill): string[] {
  const chosen = new Set(permitted.python.map(packageName));
  const declared = expects.requirements.filter((one) => !chosen.has(packageName(one)));
  return [...declared, ...permitted.python];
}

export function packagesOf(skill: Skill): WantedPackages {
  return { python: requirementsOf(skill), npm: skill.permitted.npm };
}

/** Whether the owner lets a caller have this file of the skill's. */
export function isShared({ permitted, marks }: Skill, name: string): boolean {
  return (
    permitted.share.some((path) => coversName(path, name)) &&
    !marks.private.some((mark) => coversName(mark, name))
  );
}

/** The skill as it runs with what its owner has allowed and disallowed. */
export function withPermissions(skill: Skill, permissions: Permissions): Skill {
  const withFetch = (authority: Authority): Authority => ({
    ...authority,
    fetch: [...new Set([...authority.fetch, ...permissions.fetch])],
  });
  const { scripts, shell, web, python, npm, share, skills, tools } = permissions;
  // The guard would take a mark that names no text for a passage.
  const sharedTexts = share.filter((path) =>
    skill.privateTexts.some(({ source }) => coversName(path, source)),
  );
  return {
    ...skill,
    permitted: { scripts, shell, web, python, npm, share, skills, tools },
    marks: {
      ...skill.marks,
      quotable: [...skill.marks.quotable, ...sharedTexts],
      ...(scripts && { quotableScriptStrings: true }),
    },
    authority: withFetch(skill.authority),
    ...(skill.formerAuthority && { formerAuthority: withFetch(skill.formerAuthority) }),
    needsApproval: skill.needsApproval || fixesFolder(permissions),
    takesWorkspace: skill.suits.workspace && permissions.workspace,
    takesSessions: skill.suits.sessions && permissions.sessions,
  };
}

/** Those that it runs with. `fetch` has the URLs that it declares too. */
export function permissionsIn(skill: Skill): Permissions {
  const { permitted, takesWorkspace: workspace, takesSessions: sessions, authority } = skill;
  return { ...permitted, workspace, sessions, fetch: authority.fetch };
}

/** What an older version keeps: the owner has since allowed things to other files than its own. */
export function stillPermitted(had: Permissions, now: Permissions): Permissions {
  const among = (
    list: "python" | "npm" | "share" | "skills" | "fetch" | "tools",
    keyOf: (one: string) => string,
  ): string[] => had[list].filter((one) => now[list].map(keyOf).includes(keyOf(one)));
  return {
    workspace: had.workspace && now.workspace,
    sessions: had.sessions && now.sessions,
    scripts: had.scripts && now.scripts,
    shell: had.shell && now.shell,
    web: had.web && now.web,
    python: among("python", packageName),
    npm: among("npm", npmName),
    share: among("share", String),
    skills: among("skills", String),
    fetch: among("fetch", String),
    tools: among("tools", String),
  };
}
