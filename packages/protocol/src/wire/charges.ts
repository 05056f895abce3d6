import { z } from "zod";
import { JOB_KEY, JOB_KEY_FORM } from "../job-key.ts";
import { AMOUNT, CURRENCY } from "../money.ts";

/** So many fit in the small request that a caller whose access has ended may still send. */
export const MAX_RECEIPT_JOBS = 200;

export const Price = z.object({
  amount: z.string().regex(AMOUNT, "expected a decimal such as 2.50, with at most 6 places"),
  currency: z.string().regex(CURRENCY, "expected a code such as USD"),
});

export const JobId = z.string().regex(/^\w[\w-]{0,63}$/);

export const JobKey = z.string().regex(JOB_KEY, `expected ${JOB_KEY_FORM}`);

/** A charge's call: by its job, or by its request's id if it named none. */
export const ChargedId = z.string().regex(/^[\w-]{1,64}$/);

/** What an owner entered for a result. The caller enters the same, so that their lines match. */
export const Charge = Price.extend({ job: ChargedId, time: z.int() });
export type Charge = z.infer<typeof Charge>;

/** A caller says which of its priced calls gave it a result, and which ended without one. */
export const Receipt = z.object({
  received: z.array(ChargedId).max(MAX_RECEIPT_JOBS),
  missed: z.array(ChargedId).max(MAX_RECEIPT_JOBS),
});
export type Receipt = z.infer<typeof Receipt>;

export const ReceiptResult = z.object({
  /** For the missed calls for which the owner had made a result. */
  charges: z.array(Charge).max(MAX_RECEIPT_JOBS),
  /** Those of them that stay charged, since another call with their key was given the result. */
  standing: z.array(ChargedId).max(MAX_RECEIPT_JOBS).optional(),
});
export type ReceiptResult = z.infer<typeof ReceiptResult>;

/** Why a model has ended a job undone, and so unpaid. */
export const DeclineReason = z.enum(["out_of_scope", "missing_input", "cannot"]);
export type DeclineReason = z.infer<typeof DeclineReason>;
