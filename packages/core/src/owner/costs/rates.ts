import { costIn } from "@skapi/protocol/cost";
import type { Money } from "@skapi/protocol/money";
import type { Tables } from "../../shared/store/store.ts";

/** What one unit of each currency is worth in USD, as the owner has said. */
export function listRates(tables: Tables): Record<string, string> {
  const rows = tables.all<{ currency: string; usd: string }>("SELECT * FROM rates");
  return Object.fromEntries(rows.map(({ currency, usd }) => [currency, usd]));
}

/** How much cost a price pays for. With no rate, none. */
export function worthOf(rates: Record<string, string>, { amount, currency }: Money): number {
  return Math.round(costIn(amount) * Number(currency === "USD" ? 1 : (rates[currency] ?? 0)));
}
