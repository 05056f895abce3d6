import { z } from "zod";

/** What the owner has allowed a skill, without editing it. Stored as JSON, so each has a default. */
export const Permissions = z.object({
  workspace: z.boolean().default(true),
  sessions: z.boolean().default(true),
  scripts: z.boolean().default(false),
  shell: z.boolean().default(false),
  web: z.boolean().default(false),
  python: z.array(z.string()).default([]),
  npm: z.array(z.string()).default([]),
  share: z.array(z.string()).default([]),
  skills: z.array(z.string()).default([]),
  fetch: z.array(z.string()).default([]),
  tools: z.array(z.string()).default([]),
});
export type Permissions = z.infer<typeof Permissions>;

/** The permissions that are given by name. */
export const SWITCHES = ["workspace", "sessions", "scripts", "shell", "web"] as const;

/** One that a job wanted, and `skill` was not allowed. */
export const WantedPermission = z.union([
  z.strictObject({ skill: z.string(), what: z.enum(SWITCHES) }),
  z.strictObject({
    skill: z.string(),
    what: z.enum(["python", "npm", "share", "skills", "fetch", "tools"]),
    value: z.string(),
  }),
]);
export type WantedPermission = z.infer<typeof WantedPermission>;

/** Those to allow, or to disallow. */
export const PermissionChange = z.strictObject({
  skill: z.string(),
  switches: z.array(z.enum(SWITCHES)).default([]),
  python: z.array(z.string()).default([]).describe("Packages, such as `pypdf` or `pypdf>=5`."),
  npm: z.array(z.string()).default([]).describe("Packages, such as `docx` or `docx@9`."),
  share: z.array(z.string()).default([]).describe("Files and folders within the skill's folder."),
  skills: z
    .array(z.string())
    .default([])
    .describe("Served skills that its model may bring in. `plugin:*` names all of a plugin's."),
  fetch: z.array(z.string()).default([]).describe("URL prefixes, as in `skapi.authority.fetch`."),
  tools: z.array(z.string()).default([]).describe("Your MCP servers' tools, as `server/tool`."),
});
export type PermissionChange = z.infer<typeof PermissionChange>;

/** Something that a skill seems to need, judged from its text. */
export const Need = z.object({
  what: z.enum(["scripts", "shell", "web", "network", "tools", "skills", "toolchain", "share"]),
  why: z.string(),
  values: z.array(z.string()).describe("The tools, the skills, or the paths to share."),
});
export type Need = z.infer<typeof Need>;

export const Readiness = z.object({
  ready: z
    .boolean()
    .describe("Whether it can run here, and nothing is known to be missing. See `unjudged`."),
  needs: z.array(Need).describe("Those that it has not been allowed."),
  lacks: z.array(z.string()).describe("What this machine lacks for it, each with the fix."),
  command: z.string().nullable().describe("The command that allows what it needs."),
  helps: z.array(Need).describe("What it does its job without, but would use."),
  helpsCommand: z.string().nullable().describe("The command that allows those too."),
  senseless: z.string().nullable().describe("Why it makes no sense for a remote caller."),
  unjudged: z.boolean().describe("No model has judged this version, so it may need more."),
});
export type Readiness = z.infer<typeof Readiness>;
