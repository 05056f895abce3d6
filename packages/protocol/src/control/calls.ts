import { z } from "zod";
import { Payload } from "../json-shape.ts";
import { route } from "../route.ts";
import { DeclineReason, JobKey, Price } from "../wire/charges.ts";
import { SkillFacts } from "../wire/facts.ts";
import { CommandRun } from "./commands.ts";
import { OwnAccess } from "./own-access.ts";
import { SkillView } from "../view.ts";
import { ErrorBody, Millis, Nothing, PeerName, PeerRef, AnyTier, Time } from "./shapes.ts";
import { Change, LeftOut, Transfer, WorkspaceRequest } from "./workspaces.ts";

export const CardChange = z.object({
  skill: z.string(),
  field: z.enum(["description", "whenToUse", "schema", "version", "reach"]),
  before: z.string(),
  after: z.string(),
});
export type CardChange = z.infer<typeof CardChange>;

/** Whether the schemas that a call is held to have words that the user has not accepted. */
export function hasNewSchema(changes: CardChange[], skill: string): boolean {
  return changes.some((change) => change.skill === skill && change.field === "schema");
}

export const SkillPrice = Price.extend({ skill: z.string(), accepted: z.boolean() });
export type SkillPrice = z.infer<typeof SkillPrice>;

export const Discovery = z.object({
  peer: PeerName,
  cardHash: z.string(),
  skills: z.array(SkillView).describe("With the texts that were accepted, not those in `changes`."),
  changes: z.array(CardChange).describe("Changed texts that wait for `accept`."),
  facts: z.array(SkillFacts).describe("What holds for your calls, for each skill that has any."),
  prices: z.array(SkillPrice).describe("For each skill that is not free."),
  access: z.array(OwnAccess).describe("For each skill that is open to you, or was."),
  refused: z.array(z.object({ skill: z.string(), reason: z.string() })),
  unchanged: z.boolean().describe("The cached card was still right."),
  throttled: z.boolean().describe("The peer's rate limit delayed the answer."),
});
export type Discovery = z.infer<typeof Discovery>;

export const CallRequest = z.strictObject({
  peer: PeerRef,
  skill: z.string().min(1),
  input: Payload.optional(),
  fields: z
    .array(z.tuple([z.string(), z.string()]))
    .optional()
    .describe("Keys and texts to add to `input`, each read as the type that the schema gives it."),
  version: z.string().optional(),
  hash: z
    .string()
    .optional()
    .describe("Refuse the call if the skill's view no longer has this hash."),
  answer: z
    .literal("findings")
    .optional()
    .describe(
      "For a skill whose facts have `findings`: it takes `{request}`, and gives `{findings}`.",
    ),
  timeoutMs: Millis.optional().describe(
    "Limits the whole call. Without it, one that its owner has taken may run for as long as the owner allows.",
  ),
  okr: z
    .string()
    .optional()
    .describe("The open OKR that it counts for. By default, each one that its peer takes part in."),
  unchecked: z.boolean().optional(),
  maxPrice: Price.partial({ currency: true })
    .optional()
    .describe("Accepts a price up to this, for this job alone, and no higher one."),
  idempotencyKey: z.string().min(1).max(256).optional(),
  key: JobKey.optional().describe(
    "Names the job within your account at the peer. Whoever repeats the call with it gets that job, and pays nothing more.",
  ),
  origins: z
    .record(z.string(), z.string())
    .optional()
    .describe("JSON pointer into the input, to the id of the peer whose output the value is."),
  workspace: WorkspaceRequest.optional(),
  session: z
    .union([z.boolean(), z.string().min(1).max(64)])
    .optional()
    .describe(
      "`true` opens one, if the skill takes them. An id, or `last`, goes on with one, and sends its files again as they are now.",
    ),
  keepSchema: z
    .boolean()
    .optional()
    .describe("In a session: a model may not ask a question in place of a structured output."),
});
export type CallRequest = z.infer<typeof CallRequest>;

export const Rejoin = z.strictObject({
  which: z
    .enum(["abandoned", "unread", "recent"])
    .describe(
      "`unread`: one whose outcome `jobs/wait` has not given. `abandoned`: only if its starter has also hung up. `recent`: also one that was first read within an hour.",
    ),
  after: z
    .string()
    .optional()
    .describe(
      "For a follow-up: the job that it follows. All answers to one question count as the same call.",
    ),
  despiteFiles: z
    .boolean()
    .optional()
    .describe(
      "Also one whose files have changed since, if it is unread and ended less than an hour ago or not at all.",
    ),
});
export type Rejoin = z.infer<typeof Rejoin>;

const CommandRuns = z.array(CommandRun).optional().describe("What it has run on this machine.");
const Suggested = z
  .array(LeftOut)
  .optional()
  .describe("From `jobs/start`, and after commands: folders that they may need in `with`.");

export const Job = z.object({
  job: z.string(),
  peer: PeerName,
  skill: z.string(),
  key: z.string().optional().describe("Set while a call that has a `key` is open."),
  state: z
    .enum(["checking", "sending", "accepted", "held", "cancelling", "done", "failed"])
    .describe("`held`: its result waits for the skill's owner, or to be collected by `jobs/wait`."),
  revision: z.int().describe("Changes whenever the job does."),
  progress: z.number().nullable(),
  steps: z.int().optional().describe("How many steps the skill's model has taken."),
  queued: z.boolean().optional().describe("Its owner has taken it, and it waits there to run."),
  runningSince: Time.optional().describe(
    "When its run began, plus the time that its owner was down.",
  ),
  silentSince: Time.optional().describe("Set while an owner that has taken it does not answer."),
  delayedBy: z.enum(["RATE_LIMITED", "BUSY"]).nullable(),
  ignored: z.array(z.string()).describe("Input keys that the skill does not have, so not sent."),
  transfer: Transfer.optional().describe("Set while its files are on their way."),
  leftOut: z.array(LeftOut).optional().describe("From `jobs/start`: files that are not sent."),
  rejoined: z.boolean().optional().describe("From `jobs/start`: it is an earlier call's job."),
  suggested: Suggested,
  commands: CommandRuns,
  charged: Price.optional().describe("Set on an open job once a command has brought changes."),
  resumable: z
    .boolean()
    .optional()
    .describe("It stopped partway, and `jobs/resume` carries it on."),
  asks: z.boolean().optional().describe("It ended with a question that has had no answer."),
  goesOnAs: z
    .string()
    .optional()
    .describe("The id of its latest call, once it has been answered or resumed."),
  createdAt: Time,
  acceptedAt: Time.nullable(),
  finishedAt: Time.nullable(),
  deadline: Time.describe("By when it must be taken, or once it has been, have ended."),
  error: ErrorBody.optional().describe(
    "An open job has one while it is held, and `NO_ANSWER` once its owner has been silent for long.",
  ),
});
export type Job = z.infer<typeof Job>;

/** What a result says beside its output and its changes. */
export const Remarks = z.object({
  session: z.string().optional().describe("Set while the call can be followed up."),
  question: z
    .string()
    .optional()
    .describe("The skill asks this. The output is then the same in words, or else empty."),
  options: z.array(z.string()).optional().describe("Answers that the question suggests."),
  notes: z.array(z.enum(["withheld", "cut_off", "declined", "left_out"])).optional(),
  declined: DeclineReason.optional().describe("Why, with the note `declined`."),
  unanswered: z
    .boolean()
    .optional()
    .describe(
      "It was declined, or cut off before it had an answer. The output says so in words, or else is empty.",
    ),
  resumable: z.boolean().optional().describe("It was cut off, and `jobs/resume` carries it on."),
  paidAs: z
    .string()
    .optional()
    .describe("It cost nothing, since the job that its key names is charged under this id."),
  ending: OwnAccess.pick({ until: true, callsLeft: true })
    .optional()
    .describe("Set when your access to the skill ends soon."),
  commands: CommandRuns,
  suggested: Suggested,
});
export type Remarks = z.infer<typeof Remarks>;

export const Outcome = z.object({
  job: z.string(),
  output: Payload,
  ...Remarks.shape,
  charged: Price.optional(),
  changes: z.array(Change).optional().describe("Set if the call sent files, or got some."),
  leftOut: z.array(LeftOut).optional().describe("From `call`: files that were not sent."),
});
export type Outcome = z.infer<typeof Outcome>;

/** For `POST /v1/call-batch`, which is beside the table because it answers with a stream of lines. */
export const BatchRequest = z.strictObject({
  calls: z.array(z.unknown().describe("An input of `call`.")).min(1),
});
export const BatchAnswer = z.union([
  Outcome.extend({ index: z.int() }),
  z.object({ index: z.int(), error: ErrorBody }),
]);
export type BatchAnswer = z.infer<typeof BatchAnswer>;

const OneJob = z.strictObject({ job: z.string() });
const Asking = z.strictObject({ peer: PeerRef, timeoutMs: Millis.optional() });

export const CALL_ROUTES = {
  connect: route(
    "Redeem an invite and fetch its owner's card.",
    z.strictObject({
      invite: z.string(),
      name: z.string().optional().describe("A peer that is in your books keeps its name."),
      timeoutMs: Millis.optional(),
    }),
    z.object({
      peer: PeerName,
      tier: AnyTier.describe("Your tier there."),
      skills: z.array(SkillView),
      facts: z.array(SkillFacts),
      prices: z.array(SkillPrice),
      access: z.array(OwnAccess),
      inviteExpiresAt: Time.optional().describe("Set when a team's invite expires soon."),
    }),
  ),
  ping: route("Time a round trip to a peer.", Asking, z.object({ peer: PeerName, ms: z.number() })),
  discover: route(
    "Fetch a peer's card, or confirm the cached one by its hash.",
    Asking.extend({
      accept: z
        .boolean()
        .optional()
        .describe(
          "Accept its changed texts and its prices. If they have changed since they were last shown, the answer is `CONFLICT`.",
        ),
      background: z
        .boolean()
        .optional()
        .describe("The card is for a program's own use, and does not count as shown."),
      cached: z.boolean().optional().describe("Do not ask the peer if a card is cached."),
    }),
    Discovery,
  ),
  "cards/output": route(
    "Get the schema that a peer's skill now answers by, with any words of it that are not accepted.",
    z.strictObject({ peer: PeerRef, skill: z.string() }),
    z.object({ schema: Payload }),
  ),
  call: route(
    "Call a peer's skill and wait for the outcome, which may take hours. The job goes on if the request is closed.",
    CallRequest,
    Outcome,
  ),
  "jobs/start": route(
    "Start a call. Fails at once if the peer's card shows that it is wrong.",
    CallRequest.extend({
      async: z.boolean().optional().describe("Wait longer for the owner to take it."),
      rejoin: Rejoin.optional().describe(
        "Give the job of an earlier call with `rejoin` and the same input and files, unless it has failed.",
      ),
    }),
    Job,
  ),
  "jobs/resume": route(
    "Carry on a job that was cut off, as a new call that adds no charge. Gives that call, also if it was made before.",
    OneJob.extend(CallRequest.pick({ timeoutMs: true, idempotencyKey: true }).shape),
    Job,
  ),
  "jobs/watch": route(
    "Get a job: at once, or with `revision` when it has changed or ended.",
    OneJob.extend({ revision: z.int().optional() }),
    Job,
  ),
  "jobs/wait": route(
    "Wait for a job's output, and collect it if it is held. Fails with the job's error.",
    OneJob,
    Outcome,
  ),
  "jobs/unread": route(
    "Say that an outcome from `jobs/wait` did not reach its reader, so that `rejoin` finds the job again.",
    OneJob,
    z.object({}),
  ),
  "jobs/cancel": route(
    "Cancel a job, and give the owner a moment to confirm. One that has a `key` is only left: its owner goes on with it.",
    OneJob.extend({
      forAll: z.boolean().optional().describe("Also end a job that this call began under a `key`."),
    }),
    Job,
  ),
  "jobs/list": route(
    "List unfinished jobs and the latest finished ones, newest first.",
    Nothing,
    z.object({ jobs: z.array(Job) }),
  ),
};
