import { z } from "zod";
import { route } from "../route.ts";
import { OwnAccess } from "./own-access.ts";
import { Millis, Nothing, PeerName, PeerRef, Tier, Time, View } from "./shapes.ts";
import { Reach } from "../network-state.ts";

export const PeerSummary = PeerName.extend({
  tier: Tier.describe("How far this home trusts the peer."),
  until: Time.nullable().describe("When the tier next falls by itself."),
  failures: z.int().describe("Consecutive failures; the third costs a tier."),
  okr: z.string().nullable(),
  grants: z.array(z.string()),
  blocked: z.boolean(),
  members: z.int().nullable().describe("How many identities a team has; null for others."),
  connected: z.boolean().describe("Whether this home holds the peer's card, to call it."),
  ownAccess: z.array(OwnAccess).describe("This home's access to the peer's skills."),
  lastSeen: Time.nullable(),
});
export type PeerSummary = z.infer<typeof PeerSummary>;

export const SkillAccess = z.object({
  skill: z.string(),
  open: z.boolean(),
  why: z.enum(["tier", "grant", "hidden", "denied", "quarantined", "unapproved", "broken"]),
  until: Time.nullable(),
  callsLeft: z
    .int()
    .nullable()
    .describe("Null while nothing counts its calls, or its tier opens the skill."),
  byTier: z
    .boolean()
    .describe("Whether its tier is enough, whatever else opens or closes the skill."),
  grants: z
    .array(
      z.object({
        until: Time.nullable(),
        callsLeft: z.int().nullable(),
        okr: z.string().nullable(),
      }),
    )
    .describe("Also while the skill is closed for another reason."),
  denied: z.boolean(),
  lapsed: z.string().nullable().describe("Why its last grant ended, if it has none now."),
});
export type SkillAccess = z.infer<typeof SkillAccess>;

const Revision = z.string().describe("Changes with whatever an act on this would depend on.");
const Seen = z
  .string()
  .optional()
  .describe("The `revision` that was shown. If it has changed, the answer is `CONFLICT`.");

export const PeerDetail = PeerSummary.extend({
  revision: Revision,
  access: z.array(SkillAccess),
  record: z.object({ calls: z.int(), failures: z.int(), finishedOkrs: z.int() }),
});
export type PeerDetail = z.infer<typeof PeerDetail>;

export const AccessChange = z.object({
  time: Time,
  peer: z.string(),
  peerId: z.string(),
  change: z.string().describe("Such as `KNOWN -> INTERNAL` or `grant ended`."),
  skill: z.string().nullable(),
  tier: Tier.describe("The tier afterwards."),
  until: Time.nullable(),
  cause: z.string(),
});
export type AccessChange = z.infer<typeof AccessChange>;

export const Okr = z.object({
  name: z.string(),
  objective: z.string(),
  keyResults: z.array(z.string()),
  state: z.enum(["proposed", "open", "done"]),
  peers: z.array(PeerName),
  dir: z.string().nullable(),
  deadline: Time.nullable(),
  createdAt: Time,
  finishedAt: Time.nullable(),
  revision: Revision,
});
export type Okr = z.infer<typeof Okr>;

export const InviteInfo = z.object({
  id: z.string(),
  name: z.string().nullable(),
  skills: z.array(z.string()).nullable(),
  accessMs: z.int().nullable().describe("How long the access lasts; null for no end."),
  calls: z.int().nullable().describe("How many calls it gives to each skill; null for no limit."),
  team: z.boolean(),
  uses: z.int().nullable().describe("Null for no limit."),
  used: z.int(),
  usedBy: z.array(PeerName),
  createdAt: Time,
  expiresAt: Time,
  state: z.enum(["open", "used", "expired", "revoked"]),
});
export type InviteInfo = z.infer<typeof InviteInfo>;

const OnePeer = z.strictObject({ peer: PeerRef });
const SeenPeer = OnePeer.extend({ seen: Seen });
const PeerSkill = SeenPeer.extend({ skill: z.string() });
const OkrName = z.string().min(1).max(128);
const OkrPlan = z.strictObject({
  name: OkrName,
  objective: z.string().max(2000).optional(),
  keyResults: z.array(z.string().max(500)).max(20).optional(),
  deadline: Time.optional(),
});
const TaskDir = z.string().optional().describe("An absolute path: the `$task` of its calls.");

export const TRUST_ROUTES = {
  "peers/list": route("List peers.", Nothing, z.object({ peers: z.array(PeerSummary) })),
  "peers/rename": route("Rename a peer.", OnePeer.extend({ name: z.string() }), PeerSummary),
  "peers/remove": route(
    "End a peer's access and forget its name and card. Its record stays.",
    OnePeer.extend({ purge: z.boolean().optional().describe("Delete its stored payloads too.") }),
    z.object({
      peer: PeerName,
      invites: z.array(InviteInfo).describe("Open invites and teams that may still let it in."),
    }),
  ),
  "peers/block": route(
    "Drop a peer's messages, or stop doing so.",
    OnePeer.extend({ blocked: z.boolean() }),
    PeerSummary,
  ),
  "trust/show": route("Say why each skill is open or closed to a peer.", OnePeer, PeerDetail),
  "trust/card": route(
    "Show the exact card that a peer would get.",
    OnePeer,
    z.object({ cardHash: z.string(), skills: z.array(View) }),
  ),
  "trust/history": route(
    "List every change of access.",
    z.strictObject({ peer: PeerRef.optional() }),
    z.object({ changes: z.array(AccessChange) }),
  ),
  "trust/promote": route(
    "Raise a peer one tier, or to a given one.",
    SeenPeer.extend({ to: Tier.optional(), okr: OkrName.optional(), forMs: Millis.optional() }),
    PeerDetail,
  ),
  "trust/demote": route(
    "Lower a peer one tier, or to a given one.",
    SeenPeer.extend({ to: Tier.optional() }),
    PeerDetail,
  ),
  "trust/decline": route(
    "Dismiss a peer's waiting trust request.",
    OnePeer.extend({
      askedAt: Time.optional().describe("The request's `time`. A later request gives `CONFLICT`."),
    }),
    Nothing,
  ),
  "trust/grant": route(
    "Open one skill to one peer.",
    PeerSkill.extend({
      forMs: Millis.optional(),
      calls: z.int().positive().optional(),
      okr: OkrName.optional(),
      keep: z
        .array(z.enum(["until", "calls"]))
        .optional()
        .describe("What to take over from the grant that this replaces."),
    }),
    PeerDetail,
  ),
  "trust/deny": route("Close one skill to one peer, whatever its tier.", PeerSkill, PeerDetail),
  "trust/revoke": route("Take back a grant or a denial.", PeerSkill, PeerDetail),
  "trust/request": route(
    "Ask a peer for a tier. Its owner decides.",
    OnePeer.extend({
      tier: Tier.optional(),
      reason: z.string().max(500).optional(),
      timeoutMs: Millis.optional(),
    }),
    z.object({ peer: PeerName, tier: Tier.describe("Your tier there now."), pending: z.boolean() }),
  ),
};

export const OKR_ROUTES = {
  "trust/okr-done": route(
    "Finish an OKR, or one peer's part in it.",
    z.strictObject({
      target: z.string().describe("An open OKR's name, or a peer."),
      kind: z.enum(["okr", "peer"]).optional().describe("Which of the two the target is."),
      seen: Seen,
    }),
    z.object({ okr: z.string().nullable(), peers: z.array(PeerDetail.extend({ from: Tier })) }),
  ),
  "okr/open": route(
    "Open an OKR. It raises nobody's tier.",
    OkrPlan.extend({ peers: z.array(PeerRef).optional(), dir: TaskDir }),
    Okr,
  ),
  "okr/list": route("List OKRs and proposals.", Nothing, z.object({ okrs: z.array(Okr) })),
  "okr/accept": route(
    "Open an OKR that a peer proposed.",
    z.strictObject({ name: OkrName, dir: TaskDir, deadline: Time.optional(), seen: Seen }),
    Okr,
  ),
  "okr/decline": route(
    "Dismiss a proposal.",
    z.strictObject({ name: OkrName, seen: Seen }),
    Nothing,
  ),
  "okr/propose": route(
    "Propose an OKR to a peer that trusts you as INTERNAL.",
    OkrPlan.extend({ peer: PeerRef }),
    z.object({ peer: PeerName }),
  ),
  "okr/leave": route(
    "Tell a peer that your part in its OKR is done.",
    OnePeer,
    z.object({ peer: PeerName, tier: Tier.describe("Your tier there now.") }),
  ),
};

export const INVITE_ROUTES = {
  "invites/create": route(
    "Make an invite. Only its digest is stored, so it is shown once.",
    z.strictObject({
      name: z.string().optional().describe("What to call the peer who redeems it."),
      skills: z.array(z.string()).min(1).optional(),
      accessMs: Millis.optional(),
      calls: z.int().positive().optional().describe("For each of `skills`."),
      team: z.boolean().optional(),
      uses: z.int().positive().optional(),
      expiresMs: Millis.optional(),
      network: z.string().optional().describe("By default, the one that others can best reach."),
    }),
    InviteInfo.extend({
      invite: z.string(),
      owner: z.string(),
      network: z.string(),
      reach: Reach.describe("Who can use it: anyone, this machine, or those already on its relay."),
      install: z.string().nullable().describe("The `invites.install` setting."),
      nameTaken: z
        .boolean()
        .describe("A peer has the name. Any other redeemer gets it with a number."),
      warnings: z.array(z.string()).describe("Why it may not do what its maker expects."),
    }),
  ),
  "invites/list": route("List invites.", Nothing, z.object({ invites: z.array(InviteInfo) })),
  "invites/revoke": route(
    "Revoke an invite. A team's members lose their access with it.",
    z.strictObject({ invite: z.string().describe("Its id, whom it is for, or the invite.") }),
    z.object({ invites: z.array(InviteInfo), warnings: z.array(z.string()) }),
  ),
};
