// P10 on the caller's side: what a call may cost is agreed before it is sent.

import type { Cap } from "@skapi/protocol/control/billing";
import { SkapiError } from "@skapi/protocol/errors";
import { type Ceiling, covers, formatMoney, type Money, sumMoney } from "@skapi/protocol/money";
import { shellWord } from "@skapi/protocol/shell";

export interface Quote {
  peer: string;
  skill: string;
  price: Money;
  /** What `discover --accept` took. Until then it is nothing, in the currency that was first shown. */
  accepted: Money | undefined;
  /** Given with this call. It stands in place of `accepted`, whether it is higher or lower. */
  maxPrice: Ceiling | undefined;
  cap: Cap | undefined;
}

function acceptanceFault({ peer, price, accepted, maxPrice }: Quote): string | undefined {
  if (maxPrice === undefined) {
    if (covers(accepted, price)) return undefined;
    return `and you have not accepted that price. Nothing was charged. Whoever pays can accept it with: skapi discover ${shellWord(peer)} --accept`;
  }
  const most = { ...maxPrice, currency: maxPrice.currency ?? accepted?.currency ?? "" };
  if (covers(most, price)) return undefined;
  return `and this call may cost at most ${formatMoney(most)}. Nothing was charged.`;
}

function capFault({ peer, price, cap }: Quote): string | undefined {
  if (cap === undefined) return undefined;
  const see = `Nothing was charged. Whoever pays can change the cap with: skapi peers cap ${shellWord(peer)}`;
  if (cap.inDoubt)
    return `but this home's records have a gap, so it cannot tell how much of your monthly cap of ${formatMoney(cap)} is used. Nothing was charged. Ask that peer for its statement, and then set the cap again, less what your own lacks: skapi peers cap ${shellWord(peer)} <amount>`;
  if (cap.currency !== price.currency)
    return `but your monthly cap for that peer is in ${cap.currency}. ${see}`;
  const after = sumMoney([{ ...cap, amount: cap.used }, price]);
  if (after.every((sum) => covers(cap, sum))) return undefined;
  const both = cap.nearMonthEnd
    ? " Within minutes of a month's end, a job must fit in both months."
    : "";
  return `and ${cap.used} of your monthly cap of ${formatMoney(cap)} for that peer is used.${both} ${see}`;
}

export function isAgreed(quote: Quote): boolean {
  return (acceptanceFault(quote) ?? capFault(quote)) === undefined;
}

export function checkAgreed(quote: Quote): void {
  const fault = acceptanceFault(quote) ?? capFault(quote);
  if (fault === undefined) return;
  const { peer, skill, price } = quote;
  throw new SkapiError(
    "PRICE_NOT_ACCEPTED",
    `${peer} charges ${formatMoney(price)} for a job of ${skill}, ${fault}`,
  );
}
