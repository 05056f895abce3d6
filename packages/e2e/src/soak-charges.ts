// P10 under the soak: the charges, held against what the caller was given.

import type { Agent } from "./agent.ts";
import { settledStatements, sharedLines } from "./statements.ts";
import { waitFor } from "./wait.ts";

/** Seven cents have no exact binary form, so a sum of floats would drift. */
const CENTS = 7;
const GRACE_MS = 10_000;

export interface ChargeReport {
  total: string | undefined;
  /** Each of these counts is 0 while the promise holds. */
  faults: {
    resultsNotChargedOnce: number;
    chargedWithoutResult: number;
    linesOnOneSide: number;
    wrongTotals: number;
    unlearntNotMarked: number;
  };
}

export async function agreeOnPrice(owner: Agent, caller: Agent, skill: string): Promise<void> {
  await owner.control("prices/set", { skill, price: { amount: `0.0${CENTS}`, currency: "USD" } });
  await caller.control("discover", { peer: owner.id, accept: true });
}

/** `results` and `unlearnt` are job ids: of the results that arrived, and of those that never did. */
export async function checkCharges(
  owner: Agent,
  caller: Agent,
  { results, unlearnt }: { results: string[]; unlearnt: string[] },
): Promise<ChargeReport> {
  async function oneSided(): Promise<number> {
    const { earned, spent } = await settledStatements(owner, caller);
    return new Set(sharedLines(earned)).symmetricDifference(new Set(sharedLines(spent))).size;
  }
  // The answer to the last receipt may be on its way. A difference that lasts is counted below.
  await waitFor(async () => (await oneSided()) === 0, GRACE_MS).catch(() => {});

  const { earned, spent } = await settledStatements(owner, caller);
  const sides = [earned.lines ?? [], spent.lines ?? []];
  const charged = sides.map((lines) =>
    Map.groupBy(
      lines.filter(({ status }) => status !== "not_received"),
      ({ job }) => job,
    ),
  );
  const cents = results.length * CENTS;
  const due = `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
  const totals = [earned.earned[0]?.total, spent.spent[0]?.total];
  const isMarked = (id: string): boolean =>
    sides.every((lines) => lines.some((line) => line.job === id && line.status === "not_received"));
  return {
    total: totals[0],
    faults: {
      resultsNotChargedOnce: results.filter((id) =>
        charged.some((byJob) => byJob.get(id)?.length !== 1),
      ).length,
      chargedWithoutResult: new Set(charged.flatMap((byJob) => [...byJob.keys()])).difference(
        new Set(results),
      ).size,
      linesOnOneSide: await oneSided(),
      wrongTotals: totals.filter((total) => total !== due).length,
      unlearntNotMarked: unlearnt.filter((id) => !isMarked(id)).length,
    },
  };
}
