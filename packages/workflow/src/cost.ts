import { SkapiError } from "@skapi/protocol/errors";
import { type Ceiling, covers, formatMoney, type Money, sumMoney } from "@skapi/protocol/money";
import { shellWord } from "@skapi/protocol/shell";
import type { Step } from "./plan.ts";

type Priced = Pick<Step, "peer" | "price">;

/** The most that a run can cost, in each currency. */
export function costOf(steps: readonly Priced[]): Money[] {
  return sumMoney(steps.flatMap(({ price }) => price ?? []));
}

export function totalsText(cost: readonly Money[]): string {
  return cost.map(formatMoney).join(" and ");
}

/** Why the run may not start, if so. `maxPrice` is for the whole run, and accepts its prices. */
export function costFault(
  steps: readonly Priced[],
  maxPrice: Ceiling | undefined,
): SkapiError | undefined {
  const cost = costOf(steps);
  const refusal = (cause: string): SkapiError =>
    new SkapiError("PRICE_NOT_ACCEPTED", `The run costs ${totalsText(cost)}, ${cause}`);
  if (maxPrice !== undefined) {
    const most = { ...maxPrice, currency: maxPrice.currency ?? cost[0]?.currency ?? "" };
    return cost.every((sum) => covers(most, sum))
      ? undefined
      : refusal(`and may cost at most ${formatMoney(most)}.`);
  }
  const waiting = steps.filter(({ price }) => price?.accepted === false);
  if (waiting.length === 0) return undefined;
  const skills = new Set(waiting.map(({ price }) => price?.skill));
  const commands = new Set(
    waiting.map(({ peer }) => `skapi discover ${shellWord(peer.name)} --accept`),
  );
  return refusal(
    `and you have not accepted the price of ${[...skills].join(" or ")}. Give --max-price for this run, or accept it with: ${[...commands].join(" && ")}`,
  );
}
