import type { SetPrice } from "@skapi/protocol/control/billing";
import type { SkillPrice } from "@skapi/protocol/control/calls";
import type { OkrInfo } from "@skapi/protocol/control/trust";
import { formatMoney, isFree, type Money } from "@skapi/protocol/money";
import { count } from "./format.ts";
import { peerLabels } from "./names.ts";

export function priceText(price: Money | undefined): string {
  return price === undefined || isFree(price) ? "free" : `${formatMoney(price)} a job`;
}

/** Whom each of these prices is for. */
export function payerLabels(
  prices: readonly SetPrice[],
): (price: Pick<SetPrice, "peer" | "removed">) => string {
  const named = ({ peer }: Pick<SetPrice, "peer">) => ({ peer: peer?.name, peerId: peer?.id });
  const label = peerLabels(prices.map(named));
  return (price) =>
    price.peer === null ? "all clients" : label(named(price)) + (price.removed ? ", removed" : "");
}

/** For a model, which must not take it for its own choice. */
export function priceSentence(price: SkillPrice): string {
  const cost = `Each job that gives a result costs the user ${formatMoney(price)}.`;
  return price.accepted
    ? cost
    : `${cost} Calls fail until the user has accepted that price, which is not yours to do.`;
}

/** Empty if this home has ordered nothing for it. */
export function okrWorkText({ calls, spent }: Pick<OkrInfo, "calls" | "spent">): string {
  const cost = spent.length > 0 ? `for ${spent.map(formatMoney).join(" and ")}` : "at no cost";
  return calls === 0 ? "" : `${count(calls, "call")}, ${cost}`;
}
