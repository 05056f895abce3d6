import { payerLabels, priceText } from "@skapi/client/words/prices";
import type { SetPrice } from "@skapi/protocol/control/billing";
import { SkapiError } from "@skapi/protocol/errors";
import type { Ceiling } from "@skapi/protocol/money";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { asAmount, asCurrency, withCurrency } from "../money-values.ts";
import { table } from "../table.ts";
import { type Line, note } from "../terminal.ts";

interface Flags {
  currency?: string;
  peer?: string;
  unset?: true;
}

function priceLines(prices: SetPrice[], skill: string | undefined): Line[] {
  if (prices.length === 0) return [`${skill ?? "Every skill here"} is free.`];
  return table(prices, {
    SKILL: (price) => price.skill,
    FOR: payerLabels(prices),
    PRICE: priceText,
  });
}

async function price(
  cli: Cli,
  skill: string | undefined,
  amount: Ceiling | undefined,
  flags: Flags,
): Promise<void> {
  const { currency, peer, unset } = flags;
  const control = await cli.control();
  const current = (await control("prices/list", {})).prices.filter(
    (one) => skill === undefined || one.skill === skill,
  );
  if (amount === undefined && !unset && (currency ?? peer) === undefined) {
    const { skills } = await control("skills/list", {});
    if (skill !== undefined && current.length === 0 && !skills.some(({ name }) => name === skill))
      throw new SkapiError(
        "NOT_FOUND",
        `This home serves no skill called ${skill}. See: skapi skill list`,
      );
    return cli.print({ prices: current }, () => priceLines(current, skill));
  }
  if (skill === undefined || (amount === undefined) !== (unset === true))
    throw new SkapiError("USAGE", "Give the skill, and either an amount or --unset.");
  const [usual, other] = new Set(current.map((one) => one.currency));
  const set = amount ? withCurrency(amount, currency, other ? undefined : usual) : null;
  const { prices } = await control("prices/set", { skill, peer, price: set });
  cli.print({ prices }, () => priceLines(prices, skill));
  if (set && !cli.json) note("A caller that has not accepted this much is refused until it does.");
}

export function priceCommand(cli: Cli): Command {
  return command(
    "price [skill]",
    "Set what a call that gives a result costs, or with no amount list the prices. skapi records " +
      "each charge, and moves no money.",
    "skapi skill price code-review 2.50 --currency USD",
    "skapi skill price code-review 0 --peer friend",
    "skapi skill price code-review --unset",
  )
    .argument("[amount]", "for each call", asAmount)
    .option("--currency <code>", "such as USD (default: the one that the skill has)", asCurrency)
    .option("--peer <peer>", "only for this peer or team, which need not have connected yet")
    .option("--unset", "take the price away")
    .action((skill: string | undefined, amount: Ceiling | undefined, flags: Flags) =>
      price(cli, skill, amount, flags),
    );
}
