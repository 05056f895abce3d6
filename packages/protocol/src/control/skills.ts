import { z } from "zod";
import { route } from "../route.ts";
import { Audience } from "./access.ts";
import { PermissionChange, Permissions, Readiness } from "./permissions.ts";
import { MeantForCallers, QuotableShare, QUOTING_ROUTES } from "./quoting.ts";
import { Authority } from "../authority.ts";
import { Nothing, PeerName, PeerRef, AnyTier } from "./shapes.ts";

export const SkillStatus = z.object({
  name: z.string(),
  path: z.string().nullable(),
  state: z.enum(["served", "unapproved", "broken"]),
  problem: z.string().nullable().describe("Why it is not served, or cannot run, with the fix."),
  edit: z
    .object({ state: z.enum(["unapproved", "broken"]), note: z.string() })
    .nullable()
    .describe(
      "Set while the approved version is served in place of an edit. The other fields then describe what is served.",
    ),
  kind: z.enum(["prompt", "handler", "closure", "mcp"]).nullable(),
  sandboxed: z.boolean(),
  hidden: z.boolean(),
  minTier: AnyTier.nullable(),
  version: z.string().nullable(),
  edited: z.boolean().describe("Whether it has changed since this version was first called."),
  warnings: z.array(z.string()),
  meantForCallers: MeantForCallers,
  quotable: QuotableShare.nullable(),
  permissions: Permissions.describe("Those that are in force."),
  readiness: Readiness,
});
export type SkillStatus = z.infer<typeof SkillStatus>;

const SkillList = z.object({ skills: z.array(SkillStatus) });
const Named = z.strictObject({ skill: z.string() });

export const Approval = z.object({
  skill: z.string(),
  needed: z.boolean(),
  approvedIsServed: z
    .boolean()
    .describe("Whether the version that was approved last is served meanwhile."),
  digest: z.string(),
  authority: Authority,
  previous: Authority.nullable().describe("What was approved last."),
  audience: Audience.describe("Who could call it once it is approved."),
  previousAudience: Audience.pick({ from: true })
    .nullable()
    .describe("As it was approved last, if that is known."),
  programs: Permissions.pick({
    scripts: true,
    shell: true,
    python: true,
    npm: true,
    share: true,
  }).describe(
    "What its owner has allowed, which would then hold for these files. `python` has its own packages too.",
  ),
  files: z.object({
    added: z.array(z.string()),
    changed: z.array(z.string()),
    removed: z.array(z.string()),
  }),
  claim: z
    .object({
      path: z.string(),
      continues: z
        .object({ name: z.string(), path: z.string().nullable() })
        .nullable()
        .describe("The skill whose grants, denials and settings it would take over."),
      unsandboxed: z.boolean(),
      headers: z.array(z.string()).describe("The origins of the secrets that it would be given."),
    })
    .nullable()
    .describe("Set when it asks for a name that is not tied to its path."),
});
export type Approval = z.infer<typeof Approval>;

export const SKILL_ROUTES = {
  "skills/serve": route(
    "Serve the skills at these absolute paths, now and after a restart.",
    z.strictObject({ paths: z.array(z.string()), unsandboxed: z.boolean().optional() }),
    SkillList,
  ),
  "skills/list": route("List this home's skills.", Nothing, SkillList),
  "skills/remove": route(
    "Stop serving a skill, or all under an absolute path.",
    Named,
    z.object({ removed: z.array(z.string()) }),
  ),
  "skills/hide": route(
    "Hide or expose a skill, whatever its front matter says. Give its name or its path.",
    Named.extend({ hidden: z.boolean() }),
    SkillStatus,
  ),
  "skills/approval": route(
    "Show what approving a skill would allow. Give its name or its path.",
    Named,
    Approval,
  ),
  "skills/approve": route(
    "Approve a skill's authority, if its folder still has the digest that was shown.",
    Named.extend({
      digest: z.string(),
      seen: z.string().optional().describe("The `revision` of the audience that was shown."),
    }),
    SkillStatus,
  ),
  "skills/allow": route(
    "Allow a skill more. To open anything, give the digest of its approval, which this renews.",
    PermissionChange.extend({ digest: z.string().optional() }),
    SkillStatus,
  ),
  "skills/disallow": route("Take back what a skill is allowed.", PermissionChange, SkillStatus),
  ...QUOTING_ROUTES,
  "skills/release": route(
    "Lift a skill's quarantines and clear its leak ledger, for one peer or all.",
    Named.extend({ peer: PeerRef.optional() }),
    z.object({ released: z.array(PeerName) }),
  ),
};
