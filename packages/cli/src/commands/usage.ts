import { costNotes, costText, earnedText, tokensText } from "@skapi/client/words/costs";
import { countColumns, csv, usageColumns } from "@skapi/client/words/csv";
import { UsageColumn, type UsageRow } from "@skapi/protocol/control/records";
import { type Command, InvalidArgumentError } from "commander";
import { type Cli, command } from "../cli.ts";
import { table } from "../table.ts";
import { type Line, styled } from "../terminal.ts";
import { asDay, asList } from "../values.ts";

function asGroups(text: string): UsageColumn[] {
  return asList(text.toLowerCase()).map((name) => {
    const group = UsageColumn.safeParse(name).data;
    if (group === undefined)
      throw new InvalidArgumentError("Choose from day, peer, skill and version.");
    return group;
  });
}

function usageTable(usage: UsageRow[], by: UsageColumn[]): Line[] {
  if (usage.length === 0) return ["No calls have run here in that time."];
  const counts = Object.entries(countColumns(usage, by)).map(
    ([name, cell]) => [name.toUpperCase(), cell] as const,
  );
  const sum = (key: "calls" | "tokensIn" | "tokensCached" | "tokensOut"): number =>
    usage.reduce((total, row) => total + row[key], 0);
  const cached = sum("tokensCached") > 0 ? ` (${sum("tokensCached")} from a cache)` : "";
  return [
    ...table(usage, {
      ...Object.fromEntries(counts),
      "TOKENS IN": (row) => tokensText([row], row.tokensIn),
      "TOKENS OUT": (row) => tokensText([row], row.tokensOut),
      COST: (row) => costText([row]),
      EARNED: (row) => earnedText([row]),
    }),
    "",
    `Total: calls ${sum("calls")}, tokens in ${tokensText(usage, sum("tokensIn"))}${cached}, tokens out ${tokensText(usage, sum("tokensOut"))}`,
    `Cost: ${costText(usage)}. Earned: ${earnedText(usage) || "nothing"}.`,
    ...costNotes(usage).map((note) => styled("yellow", note)),
  ];
}

export function usageCommand(cli: Cli): Command {
  return command(
    "usage",
    "Count the calls that ran here, their model tokens, and what they cost and earned. It is never pruned.",
    "skapi usage --by peer --since 2027-01-01 --until 2027-01-31 --csv > january.csv",
    "skapi usage --by skill,version",
  )
    .option("--by <columns>", "any of day, peer, skill and version (default: peer,skill)", asGroups)
    .option("--since <day>", "from this day in UTC, or a duration back such as 30d", asDay)
    .option("--until <day>", "up to and with this day", asDay)
    .option("--csv", "print CSV")
    .action(async (flags: { by?: UsageColumn[]; since?: string; until?: string; csv?: true }) => {
      const { by = ["peer", "skill"], since, until } = flags;
      const { usage } = await cli.request("usage", { by, since, until });
      cli.print({ usage }, () =>
        flags.csv ? [csv(usage, usageColumns(usage, by))] : usageTable(usage, by),
      );
    });
}
