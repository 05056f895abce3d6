import { SkapiError } from "@skapi/protocol/errors";
import { type Ceiling, CURRENCY, type Money, parseMoney } from "@skapi/protocol/money";
import { InvalidArgumentError } from "commander";

export function asAmount(text: string): Ceiling {
  const money = parseMoney(text);
  if (money !== undefined) return money;
  throw new InvalidArgumentError(
    "Give an amount such as 2.50 or 2.50USD: with a point, at most 6 decimals, and no comma or symbol.",
  );
}

export function asCurrency(text: string): string {
  const code = text.trim().toUpperCase();
  if (CURRENCY.test(code)) return code;
  throw new InvalidArgumentError("Give a code of 3 to 5 letters, such as USD.");
}

/** The currency comes with the amount or from `--currency`. `usual` is for when neither gives one. */
export function withCurrency(given: Ceiling, option: string | undefined, usual?: string): Money {
  const { amount, currency = option ?? usual } = given;
  if (currency === undefined)
    throw new SkapiError("USAGE", "Name the currency, as in: --currency USD");
  if (option === undefined || option === currency) return { amount, currency };
  throw new SkapiError("USAGE", `The amount is in ${currency}, and --currency says ${option}.`);
}
