import { z } from "zod";
import { route } from "../route.ts";
import { Nothing, Time } from "./shapes.ts";

/** A time of which a home has lost its records, or in which another copy of it ran. */
export const Gap = z.object({
  since: Time.nullable().describe(
    "Null if the home has no record from before, or lost some of any age.",
  ),
  until: Time.nullable().describe("Null while the home is halted."),
});
export type Gap = z.infer<typeof Gap>;

export const Halt = z.object({
  cause: z
    .enum(["earlier_copy", "second_copy", "lost_records", "damaged_records"])
    .describe("`second_copy` is one that was seen while this one served."),
  since: Gap.shape.since,
  problem: z.string().describe("What is wrong, and the command that deals with it."),
});
export type Halt = z.infer<typeof Halt>;

export const RECOVERY_ROUTES = {
  halt: route(
    "Halt a home that came from a backup and has not noticed, as if it had.",
    z.strictObject({ since: z.iso.date().describe("The day of the backup, in UTC.") }),
    Nothing,
  ),
  recover: route(
    "Let a halted home serve again, with the access that it has. Any other copy is cut off.",
    Nothing,
    z.object({ gap: Gap, warnings: z.array(z.string()) }),
  ),
};
