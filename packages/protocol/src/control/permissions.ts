import { z } from "zod";

/** What the owner has allowed a skill, without editing it. Stored as JSON, so each has a default. */
export const Permissions = z.object({
  workspace: z.boolean().default(true),
  sessions: z.boolean().default(true),
  fetch: z.array(z.string()).default([]),
});
export type Permissions = z.infer<typeof Permissions>;

/** The permissions that are given by name. */
export const SWITCHES = ["workspace", "sessions"] as const;

/** Those to allow, or to disallow. */
export const PermissionChange = z.strictObject({
  skill: z.string(),
  switches: z.array(z.enum(SWITCHES)).default([]),
  fetch: z.array(z.string()).default([]).describe("URL prefixes, as in `skapi.authority.fetch`."),
});
export type PermissionChange = z.infer<typeof PermissionChange>;
