// What a peer has been given, and what that comes to.

import { z } from "zod";
import { PeerName, AnyTier, Time } from "./shapes.ts";

export const ClosingOkrs = z
  .array(z.string())
  .describe("It also ends once all of these OKRs have. Empty if no OKR ends it.");

export const AccessEntry = z.object({
  id: z.int(),
  tier: AnyTier.nullable(),
  skill: z.string().nullable().describe("Set for a grant, which has no tier."),
  until: Time.nullable(),
  callsLeft: z.int().nullable(),
  okr: z.string().nullable().describe("The OKR that it ends with."),
  invite: z.string().nullable().describe("The id of the invite that gave it."),
});
export type AccessEntry = z.infer<typeof AccessEntry>;

export const Way = z.object({
  by: z.enum(["tier", "grant"]),
  until: Time.nullable(),
  callsLeft: z.int().nullable(),
  okrs: ClosingOkrs,
});
export type Way = z.infer<typeof Way>;

export const Outlook = z.object({
  tiers: z
    .array(z.object({ tier: AnyTier, until: Time.nullable(), okrs: ClosingOkrs }))
    .describe("Its tier now, and each that it will fall to by the clock."),
  okrs: z
    .array(z.object({ name: z.string(), leaves: AnyTier }))
    .describe("Its OKRs, each with the tier that finishing it now would leave."),
  open: z
    .array(z.object({ skill: z.string(), ways: z.array(Way) }))
    .describe("The skills that it can call, with each thing that opens one."),
  held: z
    .array(z.string())
    .describe(
      "The skills that it could call but for a block, a quarantine, a fault or an approval.",
    ),
});
export type Outlook = z.infer<typeof Outlook>;

export const Audience = z.object({
  from: AnyTier.nullable().describe("The least tier that opens the skill. Null when it is hidden."),
  peers: z.int().describe("How many peers can call it, by a tier or a grant."),
  names: z.array(z.string()).describe("The first few of those."),
  revision: z.string().describe("Changes when `from` or those peers do."),
});
export type Audience = z.infer<typeof Audience>;

export const AccessEnding = z.object({
  peer: PeerName,
  skills: z.array(z.string()),
  until: Time.nullable(),
  callsLeft: z.int().nullable(),
  invite: z.string().nullable().describe("Set if what ends is the invite that a team joins by."),
});
export type AccessEnding = z.infer<typeof AccessEnding>;
