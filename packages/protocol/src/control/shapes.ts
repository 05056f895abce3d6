import { z } from "zod";
import { type ErrorCode, LOCAL_ERROR_CODES, PEER_ERRORS } from "../errors.ts";
import { TIERS } from "../tier.ts";
import { LONGEST_DURATION } from "../units.ts";

export const Nothing = z.strictObject({});
export const Time = z.iso.datetime();
export const AnyTier = z.enum(TIERS);
export const Millis = z.int().positive().max(LONGEST_DURATION);

export const PeerRef = z
  .string()
  .min(1)
  .describe("A local name, an inbox id, a wallet address or an invite.");

export const Seen = z
  .string()
  .optional()
  .describe("The `revision` that was shown. If it has changed, the answer is `CONFLICT`.");

export const PeerName = z.object({ id: z.string(), name: z.string() });
export type PeerName = z.infer<typeof PeerName>;

export const ErrorBody = z.object({
  code: z.enum([...Object.keys(PEER_ERRORS), ...LOCAL_ERROR_CODES] as ErrorCode[]),
  message: z.string(),
  job: z
    .string()
    .optional()
    .describe("For a call that was sent. With `HELD` or `NO_ANSWER`, that job is still open."),
  resumable: z
    .boolean()
    .optional()
    .describe("`job` stopped partway, and `jobs/resume` carries it on."),
});
