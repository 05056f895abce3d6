import { z } from "zod";
import { NETWORK_FAULTS } from "./network.ts";

export const NetworkState = z.object({
  network: z.string(),
  connected: z.boolean(),
  fault: z.enum(NETWORK_FAULTS).nullable().describe("The kind of `problem`."),
  problem: z.string().nullable().describe("Why messages are not flowing, with the fix."),
  warning: z.string().nullable(),
  key: z
    .enum(["owner", "guest"])
    .nullable()
    .describe("What this home holds for a public relay. Only an owner's key lets others in."),
});
export type NetworkState = z.infer<typeof NetworkState>;

/** Who can use an invite for a network: anyone, this machine, or those already on its relay. */
export const Reach = z.enum(["anyone", "machine", "members"]);
export type Reach = z.infer<typeof Reach>;
