import { z } from "zod";
import { route } from "../route.ts";
import { Price } from "../wire/charges.ts";
import { UsageRow } from "./records.ts";
import { Gap } from "./recovery.ts";
import { Nothing, PeerName, PeerRef, Time } from "./shapes.ts";

export const SetPrice = Price.extend({
  skill: z.string(),
  peer: PeerName.nullable().describe("Null for every peer that has no price of its own."),
  removed: z.boolean().optional().describe("Set if that peer has been removed."),
});
export type SetPrice = z.infer<typeof SetPrice>;

export const Cap = Price.extend({
  used: z.string().describe("By this month's charges, in UTC, and the jobs that are under way."),
  nearMonthEnd: z
    .boolean()
    .optional()
    .describe(
      "A charge could now be dated in either of two months, and `used` is the fuller one's.",
    ),
  inDoubt: z
    .boolean()
    .optional()
    .describe("This month's records have a gap. It refuses every price until it is set again."),
});
export type Cap = z.infer<typeof Cap>;

const Party = { peer: z.string(), peerId: z.string() };

export const StatementLine = Price.extend({
  side: z.enum(["earned", "spent"]),
  ...Party,
  job: z.string().describe("The caller's id for the call that gave the job's first work."),
  key: z.string().optional().describe("The key that its caller gave the job."),
  time: Time,
  skill: z.string(),
  status: z
    .enum(["charged", "unconfirmed", "not_received"])
    .describe("`unconfirmed` has no receipt yet. `not_received` is in no total."),
  unfinished: z
    .boolean()
    .describe("It was charged for its work so far, and is still open or was cut off."),
});
export type StatementLine = z.infer<typeof StatementLine>;

export const StatementTotal = z.object({
  ...Party,
  currency: z.string(),
  calls: z.int().describe("How many jobs are in `total`."),
  total: z.string(),
  unconfirmed: z.int().describe("How many of `calls` have no receipt yet."),
  unfinished: z.int().describe("How many of `calls` are unfinished."),
  notReceived: z.int().describe("Jobs whose outcome the caller never learnt, beside `calls`."),
});
export type StatementTotal = z.infer<typeof StatementTotal>;

export const Statement = z.object({
  agent: PeerName,
  since: z.string().nullable(),
  until: z.string().nullable(),
  earned: z.array(StatementTotal),
  spent: z.array(StatementTotal),
  lines: z.array(StatementLine).optional(),
  costs: z.array(UsageRow).optional().describe("What each peer's jobs cost this home, by model."),
  gaps: z.array(Gap).optional().describe("Charges from these times are missing."),
});
export type Statement = z.infer<typeof Statement>;

const PriceList = z.object({
  prices: z.array(SetPrice),
  rates: z
    .record(z.string(), z.string())
    .optional()
    .describe("By currency, what one unit is worth in USD. Absent until the owner has given one."),
});

export const BILLING_ROUTES = {
  "prices/list": route("List the prices of this home's skills.", Nothing, PriceList),
  "prices/set": route(
    "Set what a job of a skill costs, for all peers or for one. Gives that skill's prices.",
    z.strictObject({
      skill: z.string(),
      peer: PeerRef.optional(),
      price: Price.nullable().describe("Null takes the price away."),
      seen: Price.nullable()
        .optional()
        .describe("The price that was shown. If it has changed, the answer is `CONFLICT`."),
    }),
    PriceList,
  ),
  "prices/rate": route(
    "Say what a currency is worth, so that a price in it pays for a job's cost. No charge is converted.",
    z.strictObject({
      currency: Price.shape.currency,
      usd: Price.shape.amount.describe("What one unit is worth."),
    }),
    PriceList,
  ),
  "peers/cap": route(
    "Limit what this home spends with a peer in a month.",
    z.strictObject({
      peer: PeerRef,
      cap: Price.nullable().optional().describe("Null lifts it. Leave it out to only look."),
    }),
    z.object({ peer: PeerName, cap: Cap.nullable() }),
  ),
  statement: route(
    "Add up what was earned and spent. With neither day, it is for this month in UTC.",
    z.strictObject({
      peer: PeerRef.optional(),
      since: z.iso.date().optional(),
      until: z.iso.date().optional().describe("The last day that is included."),
      side: StatementLine.shape.side.optional(),
      currency: Price.shape.currency.optional(),
      lines: z.boolean().optional().describe("Also list each job."),
      costs: z
        .boolean()
        .optional()
        .describe("Also give what the jobs cost. That is not for the peer."),
    }),
    Statement,
  ),
};
