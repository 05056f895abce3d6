// P10 under the soak: the charges, held against what the caller was given.

import { isDeepStrictEqual } from "node:util";
import type { StatementLine, StatementTotal } from "@skapi/protocol/control/billing";
import type { Money } from "@skapi/protocol/money";
import { sumBy } from "es-toolkit";
import type { Agent } from "./agent.ts";
import { settledStatements, sharedLines } from "./statements.ts";
import { waitFor } from "./wait.ts";

const GRACE_MS = 10_000;

export interface SoakPrice {
  cents: number;
  currency: string;
}

/** Seven cents have no exact binary form, so a sum of floats would drift. */
const CALL_PRICE: SoakPrice = { cents: 7, currency: "USD" };

/** What the statements must say of one job. */
export interface DueJob {
  /** The ids of all its calls. */
  calls: string[];
  /** Unless it gave no work. */
  price: SoakPrice | undefined;
  cutOff: boolean;
}

export interface ChargeReport {
  /** By currency, on the owner's statement. */
  totals: Record<string, string>;
  /** Each of these counts is 0 while the promise holds. */
  faults: {
    workNotChargedOnce: number;
    chargedWithoutWork: number;
    linesOnOneSide: number;
    wrongTotals: number;
    unlearntNotMarked: number;
  };
}

/** A job of one call that gave its result, at the price of `agreeOnPrice`. */
export function plainJob(id: string): DueJob {
  return { calls: [id], price: CALL_PRICE, cutOff: false };
}

export function moneyFrom({ cents, currency }: SoakPrice): Money {
  return { amount: `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`, currency };
}

export async function agreeOnPrice(owner: Agent, caller: Agent, skill: string): Promise<void> {
  await owner.control("prices/set", { skill, price: moneyFrom(CALL_PRICE) });
  await caller.control("discover", { peer: owner.id, accept: true });
}

function byCurrency(totals: StatementTotal[]): Record<string, string> {
  return Object.fromEntries(totals.map(({ currency, total }) => [currency, total]));
}

function totalsDue(jobs: DueJob[]): Record<string, string> {
  const groups = Map.groupBy(
    jobs.flatMap(({ price }) => price ?? []),
    ({ currency }) => currency,
  );
  return Object.fromEntries(
    [...groups].map(([currency, prices]) => [
      currency,
      moneyFrom({ currency, cents: sumBy(prices, ({ cents }) => cents) }).amount,
    ]),
  );
}

function hasItsLine(
  lines: Map<string, StatementLine[]>,
  { calls, price, cutOff }: DueJob,
): boolean {
  const found = calls.flatMap((id) => lines.get(id) ?? []);
  return isDeepStrictEqual(
    found.map((line) => [line.amount, line.currency, line.status, line.unfinished]),
    [[moneyFrom(price!).amount, price!.currency, "charged", cutOff]],
  );
}

/** `unlearnt` has the ids of the calls whose results never arrived. */
export async function checkCharges(
  owner: Agent,
  caller: Agent,
  { jobs, unlearnt }: { jobs: DueJob[]; unlearnt: string[] },
): Promise<ChargeReport> {
  async function oneSided(): Promise<number> {
    const { earned, spent } = await settledStatements(owner, caller);
    return new Set(sharedLines(earned)).symmetricDifference(new Set(sharedLines(spent))).size;
  }
  // The answer to the last receipt may be on its way. A difference that lasts is counted below.
  await waitFor(async () => (await oneSided()) === 0, GRACE_MS).catch(() => {});

  const { earned, spent } = await settledStatements(owner, caller);
  const sides = [earned.lines ?? [], spent.lines ?? []];
  const byCall = sides.map((lines) => Map.groupBy(lines, ({ job }) => job));
  const worked = jobs.filter(({ price }) => price !== undefined);
  const charged = sides.flat().filter(({ status }) => status !== "not_received");
  const totals = [earned.earned, spent.spent].map(byCurrency);
  const isMarked = (id: string): boolean =>
    byCall.every((lines) => lines.get(id)?.[0]?.status === "not_received");
  return {
    totals: byCurrency(earned.earned),
    faults: {
      workNotChargedOnce: worked.filter((job) => !byCall.every((lines) => hasItsLine(lines, job)))
        .length,
      chargedWithoutWork: new Set(charged.map(({ job }) => job)).difference(
        new Set(worked.flatMap(({ calls }) => calls)),
      ).size,
      linesOnOneSide: await oneSided(),
      wrongTotals: totals.filter((total) => !isDeepStrictEqual(total, totalsDue(jobs))).length,
      unlearntNotMarked: unlearnt.filter((id) => !isMarked(id)).length,
    },
  };
}
