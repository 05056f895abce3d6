import { SkapiError } from "@skapi/protocol/errors";
import { type Ceiling, formatMoney } from "@skapi/protocol/money";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { asAmount, asCurrency, withCurrency } from "../money-values.ts";

interface Flags {
  currency?: string;
  unset?: true;
}

export function capCommand(cli: Cli): Command {
  return command(
    "cap <peer>",
    "Limit what you spend with a peer in a calendar month (UTC), or with no amount show the cap.",
    "skapi peers cap acme 200 --currency USD",
    "skapi peers cap acme --unset",
  )
    .argument("[amount]", "for each month", asAmount)
    .option("--currency <code>", "a price in any other is refused", asCurrency)
    .option("--unset", "lift the cap")
    .action(async (peer: string, amount: Ceiling | undefined, { currency, unset }: Flags) => {
      if (amount ? unset : currency)
        throw new SkapiError("USAGE", "Give either an amount or --unset.");
      const before = await cli.request("peers/cap", { peer });
      const cap = amount ? withCurrency(amount, currency, before.cap?.currency) : unset && null;
      const after = cap === undefined ? before : await cli.request("peers/cap", { peer, cap });
      const { name } = after.peer;
      cli.print(after, () => [
        after.cap === null
          ? `Nothing caps what you spend with ${name}.`
          : `You spend at most ${formatMoney(after.cap)} a month with ${name}. ${after.cap.nearMonthEnd ? "Of the months on either side of midnight, the fuller" : "This month"} has used ${after.cap.used}.`,
        ...(after.cap?.inDoubt
          ? ["Its records have a gap, so the cap refuses every price until you set it again."]
          : []),
      ]);
    });
}
