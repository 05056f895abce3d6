import { z } from "zod";
import { Reach } from "../network-state.ts";
import { route } from "../route.ts";
import { Outlook } from "./access.ts";
import { Millis, Nothing, PeerName, Seen, Time } from "./shapes.ts";

export const InviteOffer = z.object({
  name: z.string().nullable(),
  skills: z.array(z.string()).nullable().describe("Null if it gives the tier KNOWN."),
  accessMs: z.int().nullable().describe("How long the access lasts; null for no end."),
  calls: z.int().nullable().describe("How many calls it gives to each skill; null for no limit."),
  team: z.boolean(),
  uses: z.int().nullable().describe("Null for no limit."),
  expiresAt: Time,
  given: z
    .boolean()
    .describe("The team has had its skills, time and calls, so a redeemer only joins it."),
  outlook: Outlook.nullable().describe(
    "All that a new identity would have if it redeemed it now. Null unless it is open.",
  ),
});
export type InviteOffer = z.infer<typeof InviteOffer>;

export const InviteInfo = InviteOffer.extend({
  id: z.string(),
  peer: PeerName.nullable().describe("The peer that it is a key to. Null if it makes a new one."),
  hasMore: z.boolean().describe("That peer has access of its own, which a redeemer shares."),
  used: z.int(),
  usedBy: z.array(PeerName),
  createdAt: Time,
  state: z
    .enum(["open", "used", "expired", "revoked", "ended", "void"])
    .describe(
      "`ended` while the access of its team has run out. `void` if its peer was demoted after it was made.",
    ),
});
export type InviteInfo = z.infer<typeof InviteInfo>;

export const INVITE_ROUTES = {
  "invites/create": route(
    "Make an invite. Only its digest is stored, so it is shown once.",
    z.strictObject({
      name: z.string().optional().describe("The peer that it is a key to, which is made if new."),
      skills: z.array(z.string()).min(1).optional(),
      accessMs: Millis.optional(),
      calls: z.int().positive().optional().describe("For each of `skills`."),
      team: z.boolean().optional(),
      uses: z.int().positive().optional(),
      expiresMs: Millis.optional(),
      seen: Seen.describe("The `revision` that the named peer was shown with."),
      network: z.string().optional().describe("By default, the one that others can best reach."),
    }),
    InviteInfo.extend({
      invite: z.string(),
      owner: z.string(),
      network: z.string(),
      reach: Reach.describe("Who can use it: anyone, this machine, or those already on its relay."),
      install: z.string().nullable().describe("The `invites.install` setting."),
      nameTaken: z.boolean().describe("A peer that has connected has the name."),
      warnings: z.array(z.string()).describe("Why it may not do what its maker expects."),
    }),
  ),
  "invites/list": route("List invites.", Nothing, z.object({ invites: z.array(InviteInfo) })),
  "invites/revoke": route(
    "Revoke an invite. A team loses the members that joined by it.",
    z.strictObject({ invite: z.string().describe("Its id, whom it is for, or the invite.") }),
    z.object({ invites: z.array(InviteInfo), warnings: z.array(z.string()) }),
  ),
};
