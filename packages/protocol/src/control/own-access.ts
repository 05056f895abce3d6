// Where this home stands with the peers that it calls.

import { z } from "zod";
import { Time } from "./shapes.ts";

export const OwnAccess = z.object({
  skill: z.string(),
  until: Time.nullable().describe("When access ends or ended, if its owner has said."),
  callsLeft: z.int().nullable().describe("As its owner last said."),
  goneAt: Time.nullable().describe("When this home found that the skill is no longer open to it."),
});
export type OwnAccess = z.infer<typeof OwnAccess>;
