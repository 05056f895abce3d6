// A change of access in two steps: the daemon says what it will do, and then does exactly that.

import { z } from "zod";
import { route } from "../route.ts";
import { AccessEntry, Audience, Outlook } from "./access.ts";
import { INVITE_ROUTES, InviteOffer } from "./invites.ts";
import { RECOVERY_ROUTES } from "./recovery.ts";
import { PeerName, AnyTier } from "./shapes.ts";
import { SKILL_ROUTES } from "./skills.ts";
import { OKR_ROUTES, TRUST_ROUTES } from "./trust.ts";

/** The routes that can be previewed. */
export const CHANGES = {
  "trust/promote": TRUST_ROUTES["trust/promote"],
  "trust/demote": TRUST_ROUTES["trust/demote"],
  "trust/grant": TRUST_ROUTES["trust/grant"],
  "trust/deny": TRUST_ROUTES["trust/deny"],
  "trust/revoke": TRUST_ROUTES["trust/revoke"],
  "peers/block": TRUST_ROUTES["peers/block"],
  "trust/okr-done": OKR_ROUTES["trust/okr-done"],
  "okr/accept": OKR_ROUTES["okr/accept"],
  "invites/create": INVITE_ROUTES["invites/create"],
  "invites/revoke": INVITE_ROUTES["invites/revoke"],
  "skills/hide": SKILL_ROUTES["skills/hide"],
  "skills/release": SKILL_ROUTES["skills/release"],
  recover: RECOVERY_ROUTES.recover,
};
export type ChangeName = keyof typeof CHANGES;
export type ChangeRequest<Name extends ChangeName> = z.output<(typeof CHANGES)[Name]["input"]>;
export type ChangeAnswer<Name extends ChangeName> = z.output<(typeof CHANGES)[Name]["output"]>;

export const PeerPreview = PeerName.extend({
  members: z.int().nullable().describe("How many identities the change is for; null for one."),
  openInvites: z.int().describe("By which more can come to count as this peer."),
  blocked: z.boolean(),
  from: AnyTier.describe("Its tier before."),
  opened: z.array(z.string()),
  closed: z.array(z.string()),
  removed: z.array(AccessEntry).describe("The grants that the change takes away."),
  outlook: Outlook,
});
export type PeerPreview = z.infer<typeof PeerPreview>;

export const Preview = z.object({
  id: z.string().describe("For `changes/commit`, within 10 minutes."),
  peers: z.array(PeerPreview).describe("Each peer that it changes, as it will be."),
  invite: InviteOffer.nullable().describe("The invite that it makes."),
  skill: Audience.extend({ name: z.string() }).nullable().describe("Who will be able to call it."),
  notes: z.array(z.string()).describe("What else it does."),
  warnings: z.array(z.string()).describe("Why it may not do what its maker expects."),
});
export type Preview = z.infer<typeof Preview>;

export const CHANGE_ROUTES = {
  "changes/preview": route(
    "Say what a request to another route would do to access. Nothing changes yet.",
    z.strictObject({
      route: z.enum(Object.keys(CHANGES) as [ChangeName]),
      input: z.unknown().describe("An input of that route."),
    }),
    Preview,
  ),
  "changes/commit": route(
    "Do what a preview showed, or answer `CONFLICT`. A repeat gets the first answer, and does nothing.",
    z.strictObject({ preview: z.string().describe("Its `id`.") }),
    z.object({ answer: z.unknown().describe("The answer of the route that was previewed.") }),
  ),
};
