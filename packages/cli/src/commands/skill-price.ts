import { unrated, unratedNote } from "@skapi/client/words/costs";
import { payerLabels, priceText } from "@skapi/client/words/prices";
import type { SetPrice } from "@skapi/protocol/control/billing";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { type Ceiling, parseMoney } from "@skapi/protocol/money";
import { type Command, InvalidArgumentError } from "commander";
import { type Cli, command } from "../cli.ts";
import { asAmount, asCurrency, withCurrency } from "../money-values.ts";
import { Prompt } from "../prompt.ts";
import { table } from "../table.ts";
import { type Line, note } from "../terminal.ts";

interface Flags {
  currency?: string;
  peer?: string;
  rate?: string;
  unset?: true;
}

interface Priced {
  prices: SetPrice[];
  rates?: Record<string, string> | undefined;
}

function priceLines({ prices, rates = {} }: Priced, skill: string | undefined): Line[] {
  if (prices.length === 0) return [`${skill ?? "Every skill here"} is free.`];
  const used = Object.entries(rates).filter(([code]) =>
    prices.some((one) => one.currency === code),
  );
  return [
    ...table(prices, { SKILL: (price) => price.skill, FOR: payerLabels(prices), PRICE: priceText }),
    ...used.map(([code, usd]) => `1 ${code} pays for ${usd} USD of cost.`),
  ];
}

function show(cli: Cli, priced: Priced, skill: string | undefined): void {
  cli.print(priced, () => priceLines(priced, skill));
  if (cli.json) return;
  for (const code of unrated(priced.prices, priced.rates))
    note(`${unratedNote(code)} Give it with: skapi skill price --currency ${code} --rate <USD>`);
}

function asRate(text: string): string {
  const { amount, currency = "USD" } = parseMoney(text) ?? {};
  if (amount !== undefined && currency === "USD") return amount;
  throw new InvalidArgumentError("Give what one unit is worth in USD, such as 1.08.");
}

/** Undefined with no terminal, or no answer. */
async function askRate(cli: Cli, currency: string): Promise<string | undefined> {
  if (cli.json || !process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  using prompt = new Prompt();
  for (;;) {
    const answer = await prompt.next(`What is 1 ${currency} worth in USD? (Enter to skip) `);
    if (!answer?.trim()) return undefined;
    try {
      return asRate(answer);
    } catch (error) {
      note(messageOf(error));
    }
  }
}

async function price(
  cli: Cli,
  skill: string | undefined,
  amount: Ceiling | undefined,
  flags: Flags,
): Promise<void> {
  const { currency, peer, unset, rate } = flags;
  const control = await cli.control();
  const ofSkill = (all: Priced): Priced => ({
    ...all,
    prices: all.prices.filter((one) => skill === undefined || one.skill === skill),
  });
  const listed = ofSkill(await control("prices/list", {}));
  const current = listed.prices;
  if (rate !== undefined && amount === undefined) {
    if (currency === undefined || unset || peer !== undefined)
      throw new SkapiError("USAGE", "Give --rate with an amount, or with --currency alone.");
    const rated = ofSkill(await control("prices/rate", { currency, usd: rate }));
    return show(cli, rated, skill);
  }
  if (amount === undefined && !unset && (currency ?? peer) === undefined) {
    const { skills } = await control("skills/list", {});
    if (skill !== undefined && current.length === 0 && !skills.some(({ name }) => name === skill))
      throw new SkapiError(
        "NOT_FOUND",
        `This home serves no skill called ${skill}. See: skapi skill list`,
      );
    return show(cli, listed, skill);
  }
  if (skill === undefined || (amount === undefined) !== (unset === true))
    throw new SkapiError("USAGE", "Give the skill, and either an amount or --unset.");
  const [usual, other] = new Set(current.map((one) => one.currency));
  const set = amount ? withCurrency(amount, currency, other ? undefined : usual) : null;
  if (rate !== undefined && set?.currency === "USD")
    throw new SkapiError("USAGE", "A price in USD needs no rate.");
  const after = await control("prices/set", { skill, peer, price: set });
  const [lacking] = unrated(set ? [set] : [], after.rates);
  const usd = rate ?? (lacking && (await askRate(cli, lacking)));
  const rated = set && usd ? await control("prices/rate", { currency: set.currency, usd }) : after;
  show(cli, { ...rated, prices: after.prices }, skill);
  if (set && !cli.json) note("A client that has not accepted this much is refused until it does.");
}

export function priceCommand(cli: Cli): Command {
  return command(
    "price [skill]",
    "Set what a job that gives work costs, or with no amount list the prices. skapi records " +
      "each charge, and moves no money.",
    "skapi skill price code-review 2.50 --currency USD",
    "skapi skill price code-review 0 --peer friend",
    "skapi skill price code-review 2.50 --currency EUR --rate 1.08",
    "skapi skill price code-review --unset",
  )
    .argument("[amount]", "for each job", asAmount)
    .option("--currency <code>", "such as USD (default: the one that the skill has)", asCurrency)
    .option("--peer <peer>", "only for this peer or team, which need not have connected yet")
    .option(
      "--rate <usd>",
      "what one unit of the currency is worth in USD, to set against your costs",
      asRate,
    )
    .option("--unset", "take the price away")
    .action((skill: string | undefined, amount: Ceiling | undefined, flags: Flags) =>
      price(cli, skill, amount, flags),
    );
}
