import { z } from "zod";
import { Payload } from "../json-shape.ts";
import { route } from "../route.ts";
import { Price } from "../wire/charges.ts";
import { Nothing, Time } from "./shapes.ts";
import { FileDiff } from "./workspaces.ts";

export const Held = z.object({
  job: z.string().describe("The caller's id for the call."),
  id: z.string().describe("This home's own id for the result."),
  ref: z.string().describe("What names it in a command: `job`, or `id` if that leaves a doubt."),
  peer: z.string(),
  peerId: z.string(),
  skill: z.string(),
  reason: z.string().describe("It may quote the skill, and never goes to the caller."),
  state: z.enum(["held", "released", "discarded"]),
  heldAt: Time,
  keptUntil: Time,
  price: Price.optional().describe("What the caller is charged when it collects the result."),
  obstacle: z.string().optional().describe("Why its caller may not have it now."),
});
export type Held = z.infer<typeof Held>;

export const HeldInFull = Held.extend({
  request: z.string().describe("The call's input as JSON, with the middle of a long one left out."),
  output: Payload.describe("With `isQuestion`, it is `{question, options?}`."),
  isQuestion: z.boolean(),
  changes: z.array(FileDiff),
  documents: z
    .array(z.object({ path: z.string(), text: z.string() }))
    .describe("The text of its first PDF and Office files, which a diff cannot show."),
  passages: z
    .array(z.object({ skill: z.string(), source: z.string(), text: z.string() }))
    .describe("The private text that it repeats, which `quote` makes quotable."),
});
export type HeldInFull = z.infer<typeof HeldInFull>;

const OneHeld = z.strictObject({ job: z.string().describe("A held result's `job` or `id`.") });

export const HELD_ROUTES = {
  "held/list": route(
    "List the results that wait for this home's owner, the oldest first.",
    Nothing,
    z.object({ held: z.array(Held) }),
  ),
  "held/show": route(
    "Get a held result, with its request and its changes.",
    OneHeld,
    z.object({ held: z.tuple([HeldInFull]) }),
  ),
  "held/save": route(
    "Write the files that a held result adds or modifies to a new folder.",
    OneHeld.extend({ out: z.string().startsWith("/", "expected an absolute path") }),
    z.object({ paths: z.array(z.string()) }),
  ),
  "held/release": route(
    "Let its caller collect a held result.",
    OneHeld.extend({
      quote: z.boolean().optional().describe("Also make its passages quotable, for every caller."),
    }),
    z.object({ held: z.tuple([Held]), quoted: z.int().describe("How many passages.") }),
  ),
  "held/discard": route(
    "Delete a held result that has not been collected. Its caller pays nothing.",
    OneHeld,
    z.object({ held: z.tuple([Held]) }),
  ),
};
