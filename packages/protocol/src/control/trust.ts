import { z } from "zod";
import { Price } from "../wire/charges.ts";
import { route } from "../route.ts";
import { SkillFacts } from "../wire/facts.ts";
import { AccessEntry, ClosingOkrs } from "./access.ts";
import { InviteInfo } from "./invites.ts";
import { OwnAccess } from "./own-access.ts";
import { SkillView } from "../view.ts";
import { Millis, Nothing, PeerName, PeerRef, Seen, AnyTier, Time } from "./shapes.ts";

export const PeerSummary = PeerName.extend({
  state: z
    .enum(["invited", "listed", "removed", "stranger"])
    .describe("A peer is `invited` until an identity has redeemed its invite."),
  tier: AnyTier.describe("How far this home trusts the peer."),
  until: Time.nullable().describe("When the tier next falls by itself."),
  failures: z.int().describe("Consecutive failures; the third costs a tier."),
  okr: z.string().nullable().describe("The first of `okrs`."),
  okrs: z.array(z.string()),
  grants: z.array(z.string()),
  blocked: z.boolean(),
  members: z.int().nullable().describe("How many identities count as this peer; null for one."),
  memberOf: PeerName.nullable().describe("The other peer that its identity counts as now."),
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
  okrs: ClosingOkrs,
  callsLeft: z
    .int()
    .nullable()
    .describe("Null while nothing counts its calls, or its tier opens the skill."),
  byTier: z
    .boolean()
    .describe("Whether its tier is enough, whatever else opens or closes the skill."),
  grants: z.array(AccessEntry).describe("Also while the skill is closed for another reason."),
  denied: z.boolean(),
  lapsed: z.string().nullable().describe("Why its last grant ended, if it has none now."),
});
export type SkillAccess = z.infer<typeof SkillAccess>;

const Revision = z
  .string()
  .describe("Changes with each act and each fall, but not when a term or a count runs out.");

export const PeerDetail = PeerSummary.extend({
  revision: Revision,
  entries: z.array(AccessEntry).describe("Each tier and grant that it has been given."),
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
  tier: AnyTier.describe("The tier afterwards."),
  until: Time.nullable(),
  cause: z.string(),
});
export type AccessChange = z.infer<typeof AccessChange>;

export const OkrInfo = z.object({
  name: z.string(),
  objective: z.string(),
  keyResults: z.array(z.string()),
  state: z.enum(["proposed", "open", "done"]),
  peers: z.array(PeerName),
  dir: z.string().nullable(),
  deadline: Time.nullable(),
  createdAt: Time,
  finishedAt: Time.nullable(),
  calls: z.int().describe("How many this home has made for it."),
  jobs: z
    .array(
      z.object({ job: z.string(), peer: PeerName, skill: z.string(), charged: Price.optional() }),
    )
    .describe("The latest 20 of them."),
  spent: z.array(Price).describe("On all of them, in each currency."),
  revision: Revision,
});
export type OkrInfo = z.infer<typeof OkrInfo>;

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
  "peers/list": route(
    "List peers.",
    Nothing,
    z.object({
      peers: z.array(PeerSummary),
      invited: z.array(PeerSummary).describe("Those whose invite is open, and not used yet."),
    }),
  ),
  "peers/names": route(
    "Name all who are or were peers.",
    Nothing,
    z.object({ peers: z.array(PeerName.extend({ removed: z.boolean() })) }),
  ),
  "peers/rename": route("Rename a peer.", OnePeer.extend({ name: z.string() }), PeerSummary),
  "peers/remove": route(
    "End a peer's access, revoke its invites, and free its name. Its record stays.",
    OnePeer.extend({ purge: z.boolean().optional().describe("Delete its stored payloads too.") }),
    z.object({
      peer: PeerName,
      members: z.int().describe("How many identities beside its own were taken out with it."),
      revoked: z.array(z.string()).describe("The ids of the open invites that were revoked."),
      invites: z.array(InviteInfo).describe("Open invites and teams that may still let it in."),
    }),
  ),
  "peers/block": route(
    "Drop a peer's messages, or stop doing so.",
    OnePeer.extend({ blocked: z.boolean() }),
    PeerSummary,
  ),
  "trust/show": route("Say why each skill is open or closed to a peer.", OnePeer, PeerDetail),
  "trust/grid": route(
    "Do as `trust/show` for one page of peers, in the order of their names.",
    z.strictObject({
      search: z.string().optional().describe("A part of the name."),
      first: z.int().min(0).optional().describe("How many to pass over."),
      count: z.int().positive().max(100),
    }),
    z.object({ peers: z.array(PeerDetail), first: z.int(), matches: z.int() }),
  ),
  "trust/card": route(
    "Show the exact card that a peer would get.",
    OnePeer,
    z.object({ cardHash: z.string(), skills: z.array(SkillView), facts: z.array(SkillFacts) }),
  ),
  "trust/history": route(
    "List every change of access.",
    z.strictObject({ peer: PeerRef.optional() }),
    z.object({ changes: z.array(AccessChange) }),
  ),
  "trust/promote": route(
    "Raise a peer one tier, or to a given one.",
    SeenPeer.extend({ to: AnyTier.optional(), okr: OkrName.optional(), forMs: Millis.optional() }),
    PeerDetail,
  ),
  "trust/demote": route(
    "Lower a peer one tier, or to a given one.",
    SeenPeer.extend({ to: AnyTier.optional() }),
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
    "Open one skill to one peer. It replaces the skill's other grants, or with `okr` that OKR's.",
    PeerSkill.extend({
      forMs: Millis.optional(),
      calls: z.int().positive().optional(),
      okr: OkrName.optional(),
      replaces: z
        .array(z.int())
        .optional()
        .describe("The `id` of each grant to replace, in place of those. Empty to only add."),
      keep: z
        .array(z.enum(["until", "calls"]))
        .optional()
        .describe("What to take over from the one grant that this replaces. `until` has its OKR."),
    }),
    PeerDetail,
  ),
  "trust/deny": route("Close one skill to one peer, whatever its tier.", PeerSkill, PeerDetail),
  "trust/revoke": route(
    "Take back a skill's grants and its denial.",
    PeerSkill.extend({ grant: z.int().optional().describe("Only the grant with this `id`.") }),
    PeerDetail,
  ),
  "trust/request": route(
    "Ask a peer for a tier. Its owner decides.",
    OnePeer.extend({
      tier: AnyTier.optional(),
      reason: z.string().max(500).optional(),
      timeoutMs: Millis.optional(),
    }),
    z.object({
      peer: PeerName,
      tier: AnyTier.describe("Your tier there now."),
      pending: z.boolean(),
    }),
  ),
};

export const OKR_ROUTES = {
  "trust/okr-done": route(
    "Finish an OKR, or one peer's part in it.",
    z.strictObject({
      target: z.string().describe("An open OKR's name, or a peer."),
      kind: z.enum(["okr", "peer"]).optional().describe("Which of the two the target is."),
      okr: OkrName.optional().describe("For a peer that is in several: in which its part ends."),
      seen: Seen,
    }),
    z.object({ okr: z.string().nullable(), peers: z.array(PeerDetail.extend({ from: AnyTier })) }),
  ),
  "okr/open": route(
    "Open an OKR. It raises nobody's tier.",
    OkrPlan.extend({ peers: z.array(PeerRef).optional(), dir: TaskDir }),
    OkrInfo,
  ),
  "okr/list": route("List OKRs and proposals.", Nothing, z.object({ okrs: z.array(OkrInfo) })),
  "okr/accept": route(
    "Open an OKR that a peer proposed.",
    z.strictObject({ name: OkrName, dir: TaskDir, deadline: Time.optional(), seen: Seen }),
    OkrInfo,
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
    z.object({ peer: PeerName, tier: AnyTier.describe("Your tier there now.") }),
  ),
};
