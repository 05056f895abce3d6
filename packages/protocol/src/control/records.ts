import { z } from "zod";
import { BRIDGE_ROUTES } from "../bridge-api.ts";
import { route } from "../route.ts";
import { Price } from "../wire/charges.ts";
import { AccessEnding } from "./access.ts";
import { Job } from "./calls.ts";
import { HealthFault } from "./faults.ts";
import { OwnAccess } from "./own-access.ts";
import { WantedPermission } from "./permissions.ts";
import { Halt } from "./recovery.ts";
import { Effect } from "../authority.ts";
import { Nothing, PeerName, PeerRef, AnyTier, Time } from "./shapes.ts";
import { SkillStatus } from "./skills.ts";
import { SentFiles, SentHistory } from "./workspaces.ts";
import { NetworkState } from "../network-state.ts";

export const Waiting = z.object({
  kind: z.enum([
    "trust_request",
    "proposal",
    "approval",
    "held",
    "quarantine",
    "leak",
    "collusion",
  ]),
  peer: PeerName.nullable(),
  skill: z.string().nullable(),
  path: z.string().nullable().describe("Of a skill that claims a name. Approve it by this."),
  okr: z.string().nullable(),
  held: z.string().optional().describe("The id of a held result."),
  keptUntil: Time.optional().describe("When a held result is deleted."),
  tier: AnyTier.nullable().describe("The tier that a trust request asks for."),
  time: Time.nullable(),
  evidence: z.string().describe("May hold a peer's own words."),
  trace: z.array(Effect),
  next: z.string().describe("The command that deals with it."),
});
export type Waiting = z.infer<typeof Waiting>;

export const RunningCall = z.object({
  id: z.string(),
  job: z.string().describe("What the log knows it by."),
  peer: PeerName,
  skill: z.string(),
  startedAt: Time,
  ranMs: z.int().describe("How much of `limits.run_time` it has used."),
  willResume: z.boolean().describe("It goes on after a restart."),
  progress: z.number().nullable(),
  steps: z.int(),
});

const Journal = z.string().nullable().describe("What `logs/steps` knows it by, if it has steps.");

export const LiveCall = RunningCall.extend({
  trace: z.array(Effect),
  journal: Journal,
  command: z.string().nullable().describe("What it waits for its caller's machine to run."),
});
export type LiveCall = z.infer<typeof LiveCall>;

const Underway = z.object({
  running: z.array(RunningCall).describe("Peers' calls that run here."),
  queued: z.int().describe("How many more wait to."),
  jobs: z.array(Job).describe("Your own calls that have not ended."),
});
export type Underway = z.infer<typeof Underway>;

export const Status = z.object({
  id: z.string(),
  address: z.string(),
  name: z.string(),
  network: z.string().describe("The first of `networks`."),
  networks: z.array(NetworkState),
  connected: z.boolean().describe("To any network."),
  problem: z.string().nullable().describe("Why messages cannot be carried, with the fix."),
  halted: Halt.nullable().describe("Set while it serves and calls nothing, until `recover`."),
  pids: z.object({ core: z.int(), bridge: z.int() }),
  model: z.string().nullable(),
  faults: z.array(HealthFault).describe("All that is wrong."),
  skills: z.array(SkillStatus),
  peers: z.int(),
  access: z
    .array(OwnAccess.extend({ peer: PeerName }))
    .describe("Yours, at the peers that you call."),
  ending: z.array(AccessEnding).describe("Your peers' access that ends soon, the soonest first."),
  waiting: z.array(Waiting),
  ...Underway.shape,
});
export type Status = z.infer<typeof Status>;

export const LogEntry = z.object({
  id: z.int(),
  time: Time,
  event: z.string(),
  peer: z.string().nullable(),
  peerId: z.string().nullable(),
  skill: z.string().nullable(),
  reason: z.string().nullable(),
  job: z.string().optional().describe("The caller's id for the call."),
  partOf: z.string().optional().describe("For an answer to a question: the job's first call."),
  version: z.string().optional().describe("Of the skill, as the call ran it."),
  outcome: z.string().optional().describe("`OK`, or the error code that the caller got."),
  ms: z.number().optional(),
  guardMs: z.number().optional(),
  trace: z.array(Effect).optional(),
  fields: z
    .array(z.object({ name: z.string(), bytes: z.int(), sha256: z.string() }))
    .optional()
    .describe("What a `sent` call held."),
  workspace: z
    .object({
      files: SentFiles,
      unchanged: z.int().describe("Files that are not listed, since the call before had them."),
      base: SentFiles.optional().describe("The commit's files, where they differ."),
    })
    .optional()
    .describe("The files that a `sent` call offered."),
  history: SentHistory.optional().describe("The commits that it offered."),
  wanted: z.array(WantedPermission).optional().describe("For a `wanted` event."),
});
export type LogEntry = z.infer<typeof LogEntry>;

export const UsageColumn = z.enum(["day", "peer", "skill", "version"]);
export type UsageColumn = z.infer<typeof UsageColumn>;

export const UsageRow = z.object({
  day: z.string().optional(),
  peer: z.string().optional(),
  peerId: z.string().optional().describe("Two peers may have had one name."),
  skill: z.string().optional(),
  version: z.string().optional().describe("Empty for what ran before versions were noted."),
  model: z.string().nullable(),
  calls: z.int(),
  succeeded: z.int(),
  failed: z.int(),
  tokensIn: z.int(),
  tokensOut: z.int(),
  tokensCached: z.int().describe("The part of `tokensIn` that the provider had cached."),
  tokensUnpriced: z.int().describe("The tokens with no known price, which are not in `cost`."),
  tokensEstimated: z.int().describe("The tokens that no provider reported: an upper bound."),
  cost: z
    .string()
    .nullable()
    .describe("In USD, with `costEstimated`. Null if none of its tokens had a known price."),
  costEstimated: z
    .string()
    .describe("The part of `cost` that no provider reported: an upper bound."),
  earned: z.array(Price).describe("One for each currency, on the row of a group's main model."),
});
export type UsageRow = z.infer<typeof UsageRow>;

export const QueuedCall = LiveCall.pick({ id: true, peer: true, skill: true }).extend({
  deadline: Time,
});
export type QueuedCall = z.infer<typeof QueuedCall>;

export const PausedJob = LiveCall.pick({
  job: true,
  peer: true,
  skill: true,
  journal: true,
}).extend({
  pause: z.string().describe("Also the id of a held result."),
  keptUntil: Time.optional().describe("When a held result is deleted."),
  state: z.enum(["question", "hold", "released", "cut_off"]),
  since: Time,
});
export type PausedJob = z.infer<typeof PausedJob>;

export const RECORD_ROUTES = {
  status: route("Who this agent is, and what waits for its owner.", Nothing, Status),
  "network/check": BRIDGE_ROUTES.check,
  logs: route(
    "Read the log, oldest first: its latest entries, or those after a cursor.",
    z.strictObject({
      after: z.int().optional(),
      limit: z.int().positive().max(100_000).optional(),
      sent: z.boolean().optional().describe("Only the calls that this home sent."),
      wanted: z.boolean().optional().describe("Only what skills wanted and were not allowed."),
      peer: PeerRef.optional(),
      skill: z.string().optional(),
      job: z.string().optional(),
      wait: z.boolean().optional().describe("With no entry yet, wait for one."),
    }),
    z.object({ entries: z.array(LogEntry), cursor: z.int() }),
  ),
  usage: route(
    "Count the calls that ran, their tokens, cost and earnings, by model and the given columns.",
    z.strictObject({
      by: z.array(UsageColumn).optional(),
      since: z.iso.date().optional().describe("A day, in UTC."),
      until: z.iso.date().optional().describe("The last day that is included."),
      peer: PeerRef.optional(),
    }),
    z.object({ usage: z.array(UsageRow) }),
  ),
  "calls/live": route(
    "List the calls that run here, those that wait for a place or for files, and the latest paused jobs.",
    Nothing,
    z.object({ calls: z.array(LiveCall), queued: z.array(QueuedCall), paused: z.array(PausedJob) }),
  ),
};
