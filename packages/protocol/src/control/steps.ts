import { z } from "zod";
import { Payload } from "../json-shape.ts";
import { route } from "../route.ts";
import { Time } from "./shapes.ts";

const InJob = z.object({
  time: Time,
  call: z.string().describe("The caller's id for the call that it was part of."),
});
const InRun = InJob.extend({
  run: z.string().describe("`main`, or the key of a nested skill's or a subagent's run."),
  depth: z.int().describe("How deeply that run is nested."),
  subagent: z.string().optional().describe("Its type, and what the model called its task."),
});

export const JobEvent = z.discriminatedUnion("type", [
  InJob.extend({
    type: z.literal("request"),
    version: z.string(),
    input: Payload,
    isResumed: z.boolean().describe("It carries on a job that was cut off, with nothing new."),
  }),
  InRun.extend({
    type: z.literal("prompt"),
    text: z.string().describe("What the model was told."),
  }),
  InRun.extend({
    type: z.literal("step"),
    text: z.string(),
    reasoning: z.string(),
    tools: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })),
  }),
  InRun.extend({
    type: z.literal("result"),
    id: z.string().describe("Of the use of a tool, in the step before."),
    name: z.string(),
    text: z.string().describe("As the model was shown it."),
    isError: z.boolean(),
  }),
  InRun.extend({ type: z.literal("image"), mediaType: z.string(), bytes: z.int() }),
  InRun.extend({
    type: z.literal("summary"),
    text: z.string().describe("What took the place of all the messages before it."),
  }),
  InJob.extend({ type: z.literal("merged") }).describe(
    "Earlier steps were dropped for room. Those that the model still had follow, with this time.",
  ),
  InJob.extend({
    type: z.literal("ending"),
    outcome: z.string().describe("`OK`, or the error code that the caller got."),
    reason: z.string().optional(),
    output: z.string().optional().describe("As JSON, with the middle of a long one left out."),
  }),
]);
export type JobEvent = z.infer<typeof JobEvent>;

export const JobSteps = z.object({
  job: z.string().describe("The caller's id for its first call."),
  id: z.string().describe("This home's own id for the job."),
  peer: z.string(),
  peerId: z.string(),
  skill: z.string(),
  version: z.string(),
  digest: z.string().describe("Of the skill's files. It tells apart edits that share a version."),
  state: z.enum(["running", "question", "hold", "cut_off", "ended"]),
  events: z.array(JobEvent),
});
export type JobSteps = z.infer<typeof JobSteps>;

export const STEP_ROUTES = {
  "logs/steps": route(
    "Read a prompt skill's job from its journal: each request, step and ending, oldest first.",
    z.strictObject({ job: z.string().describe("The id of any of its calls, or its own `id`.") }),
    JobSteps,
  ),
};
