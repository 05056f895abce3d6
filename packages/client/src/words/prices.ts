import type { SkillPrice } from "@skapi/protocol/control/calls";
import { formatMoney, isFree, type Money } from "@skapi/protocol/money";

export function priceText(price: Money | undefined): string {
  return price === undefined || isFree(price) ? "free" : `${formatMoney(price)} a call`;
}

/** For a model, which must not take it for its own choice. */
export function priceSentence(price: SkillPrice): string {
  const cost = `Each call that gives a result costs the user ${formatMoney(price)}.`;
  return price.accepted
    ? cost
    : `${cost} Calls fail until the user has accepted that price, which is not yours to do.`;
}
