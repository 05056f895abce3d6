import { csv, usageColumns } from "@skapi/client/words/csv";
import type { UsageRow } from "@skapi/protocol/control/records";
import { type Command, InvalidArgumentError } from "commander";
import { type Cli, command } from "../cli.ts";
import { table } from "../table.ts";
import type { Line } from "../terminal.ts";
import { asDay, asList } from "../values.ts";

const GROUPS = ["day", "peer", "skill"] as const;
type Group = (typeof GROUPS)[number];

function asGroups(text: string): Group[] {
  return asList(text.toLowerCase()).map((name) => {
    const group = GROUPS.find((known) => known === name);
    if (group === undefined) throw new InvalidArgumentError("Choose from day, peer and skill.");
    return group;
  });
}

function usageTable(usage: UsageRow[], by: Group[]): Line[] {
  if (usage.length === 0) return ["No calls have run here in that time."];
  const columns = Object.entries(usageColumns(usage, by)).map(
    ([name, cell]) => [name.toUpperCase().replace("_", " "), cell] as const,
  );
  const sum = (key: "calls" | "tokensIn" | "tokensCached" | "tokensOut"): number =>
    usage.reduce((total, row) => total + row[key], 0);
  const cached = sum("tokensCached") > 0 ? ` (${sum("tokensCached")} from a cache)` : "";
  return [
    ...table(usage, Object.fromEntries(columns)),
    "",
    `Total: calls ${sum("calls")}, tokens in ${sum("tokensIn")}${cached}, tokens out ${sum("tokensOut")}`,
  ];
}

export function usageCommand(cli: Cli): Command {
  return command(
    "usage",
    "Count the calls that ran here, and their model tokens. It is never pruned.",
    "skapi usage --by peer --since 2027-01-01 --until 2027-01-31 --csv > january.csv",
  )
    .option("--by <columns>", "any of day, peer and skill (default: peer,skill)", asGroups)
    .option("--since <day>", "from this day in UTC, or a duration back such as 30d", asDay)
    .option("--until <day>", "up to and with this day", asDay)
    .option("--csv", "print CSV")
    .action(async (flags: { by?: Group[]; since?: string; until?: string; csv?: true }) => {
      const { by = ["peer", "skill"], since, until } = flags;
      const { usage } = await cli.request("usage", { by, since, until });
      cli.print({ usage }, () =>
        flags.csv ? [csv(usage, usageColumns(usage, by))] : usageTable(usage, by),
      );
    });
}
