// Amounts are decimal text everywhere, and are added as whole millionths, so nothing is rounded.

const DECIMALS = 6;
const SCALE = 10n ** BigInt(DECIMALS);

export const AMOUNT = /^\d{1,12}(\.\d{1,6})?$/;
export const CURRENCY = /^[A-Z]{3,5}$/;

export interface Money {
  amount: string;
  currency: string;
}

/** The most that a caller pays. With no currency it is in the one that the caller knows. */
export interface Ceiling {
  amount: string;
  currency?: string | undefined;
}

export function millionths(amount: string): bigint {
  const [whole = "", fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(DECIMALS, "0"));
}

const usualDecimals = new Map<string, number>();

function decimalsOf(currency: string): number {
  if (currency.length !== 3) return 2;
  let decimals = usualDecimals.get(currency);
  if (decimals === undefined) {
    const format = new Intl.NumberFormat("en", { style: "currency", currency });
    usualDecimals.set(currency, (decimals = format.resolvedOptions().maximumFractionDigits ?? 2));
  }
  return decimals;
}

/** Codes that are in use for payments, beside those of ISO 4217. */
const OTHER_CURRENCIES = ["BTC", "DAI", "ETH", "EURC", "SATS", "SOL", "USDC", "USDT"];

export function isKnownCurrency(code: string): boolean {
  return OTHER_CURRENCIES.includes(code) || Intl.supportedValuesOf("currency").includes(code);
}

/** Whether it has a fraction, in a currency that has no smaller unit. */
export function splitsWholeUnit({ amount, currency }: Money): boolean {
  return decimalsOf(currency) === 0 && millionths(amount) % SCALE !== 0n;
}

/** With the currency's usual decimals, and as many more as it takes: `2.50`, `300`, `0.004`. */
export function moneyOf(units: bigint, currency: string): Money {
  const digits = String(units % SCALE).padStart(DECIMALS, "0");
  const fraction = digits.replace(/0+$/, "").padEnd(decimalsOf(currency), "0");
  return { amount: `${units / SCALE}${fraction && "."}${fraction}`, currency };
}

export function tidyMoney({ amount, currency }: Money): Money {
  return moneyOf(millionths(amount), currency);
}

export function isFree({ amount }: Ceiling): boolean {
  return millionths(amount) === 0n;
}

/** No amount in one currency covers any in another. */
export function covers(most: Money | undefined, price: Money): boolean {
  return most?.currency === price.currency && millionths(most.amount) >= millionths(price.amount);
}

/** One sum for each currency. */
export function sumMoney(amounts: readonly (Money & { times?: number })[]): Money[] {
  const sums = new Map<string, bigint>();
  for (const { amount, currency, times = 1 } of amounts)
    sums.set(currency, (sums.get(currency) ?? 0n) + millionths(amount) * BigInt(times));
  return [...sums].map(([currency, units]) => moneyOf(units, currency));
}

export function formatMoney({ amount, currency }: Ceiling): string {
  return currency === undefined ? amount : `${amount} ${currency}`;
}

/** Reads `2.50`, `.5`, `2.50 USD` or `2.5usd`. A comma could mean either of two amounts. */
export function parseMoney(text: string): Ceiling | undefined {
  const [, digits = "", code = ""] = /^([\d.]+) ?([a-z]*)$/i.exec(text.trim()) ?? [];
  const [amount, currency] = [digits.replace(/^\./, "0."), code.toUpperCase()];
  if (!AMOUNT.test(amount)) return undefined;
  if (currency === "") return { amount };
  return CURRENCY.test(currency) ? { amount, currency } : undefined;
}
