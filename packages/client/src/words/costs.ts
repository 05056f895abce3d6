import type { UsageRow } from "@skapi/protocol/control/records";
import { costIn, ONE_USD } from "@skapi/protocol/cost";
import { formatMoney, isFree, type Money, sumMoney } from "@skapi/protocol/money";

type Costed = Pick<
  UsageRow,
  "cost" | "costEstimated" | "tokensUnpriced" | "tokensEstimated" | "model"
>;

/** To the cent, or for less than a dollar to three figures. */
function amountOf(cost: number): string {
  const usd = cost / ONE_USD;
  const decimals = usd === 0 ? 2 : Math.min(6, Math.max(2, 2 - Math.floor(Math.log10(usd))));
  return usd.toFixed(decimals).replace(/(\.\d\d\d*?)0+$/, "$1");
}

function rounded(cost: number): string {
  return `${amountOf(cost)} USD`;
}

function total(rows: readonly Costed[], key: "cost" | "costEstimated"): number {
  return rows.reduce((sum, row) => sum + costIn(row[key] ?? "0"), 0);
}

/** Without the worst case of the requests whose usage was not reported. */
export function reportedCost(rows: readonly Costed[]): number {
  return total(rows, "cost") - total(rows, "costEstimated");
}

/** Of the rows together. */
export function costText(rows: readonly Costed[]): string {
  const [least, most] = [reportedCost(rows), total(rows, "cost")];
  if (rows.some(({ tokensUnpriced }) => tokensUnpriced > 0))
    return least === 0 ? "unknown" : `over ${rounded(least)}`;
  if (rounded(least) === rounded(most)) return rounded(most);
  return least === 0 ? `at most ${rounded(most)}` : `${amountOf(least)} to ${rounded(most)}`;
}

/** `figure` counts tokens of the rows. */
export function tokensText(rows: readonly Costed[], figure: number | string): string {
  return `${rows.some(({ tokensEstimated }) => tokensEstimated > 0) ? "at most " : ""}${figure}`;
}

/** Empty for nothing. */
export function earnedText(rows: readonly Pick<UsageRow, "earned">[]): string {
  return sumMoney(rows.flatMap(({ earned }) => earned))
    .map(formatMoney)
    .join(" and ");
}

/** What the rows' cost leaves out, and how much of it is not exact. */
export function costNotes(rows: readonly Costed[]): string[] {
  const unpriced = rows.filter(({ tokensUnpriced }) => tokensUnpriced > 0);
  const tokens = unpriced.reduce((sum, { tokensUnpriced }) => sum + tokensUnpriced, 0);
  const models = [...new Set(unpriced.map(({ model }) => model))].join(", ");
  const estimated = total(rows, "costEstimated");
  return [
    tokens > 0 &&
      `No price was known for ${tokens} tokens of ${models}, so the cost leaves them out, and the limits count a million tokens as 1 USD. Give one as model.price in config.yaml.`,
    estimated > 0 &&
      `Some requests were cut short, or their usage was not reported. They cost at most ${rounded(estimated)}, and maybe far less. Your provider's bill has the true figure.`,
  ].filter((note) => note !== false);
}

/** Each peer's rows, if any of them has asked a model. */
export function costsByPeer(rows: readonly UsageRow[] = []): UsageRow[][] {
  const hasCost = rows.some(({ tokensIn }) => tokensIn > 0);
  return hasCost ? [...Map.groupBy(rows, ({ peerId }) => peerId).values()] : [];
}

/** The currencies whose prices pay for no cost, since the owner has not said what they are worth. */
export function unrated(prices: readonly Money[], rates: Record<string, string> = {}): string[] {
  const currencies = prices.filter((price) => !isFree(price)).map(({ currency }) => currency);
  return [...new Set(currencies)].filter((one) => one !== "USD" && rates[one] === undefined);
}

export function unratedNote(currency: string): string {
  return `${currency} has no rate, so what your model costs for a job that is priced in it counts as unpaid, towards limits.unpaid_cost.`;
}
