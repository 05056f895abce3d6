// What a model costs its owner is counted in whole billionths of a US dollar, so that sums are exact.

import { millionths } from "./money.ts";

export const ONE_USD = 1e9;
/** What each USD of a limit stands for, where a model has no known price. */
export const TOKENS_A_USD = 1e6;

export function costIn(usd: string): number {
  return Number(millionths(usd)) * (ONE_USD / 1e6);
}

/** As an amount of money, to the millionth. */
export function usdOf(cost: number): string {
  return (cost / ONE_USD).toFixed(6).replace(/0{1,4}$/, "");
}
