import { costNotes, costsByPeer, costText, earnedText } from "@skapi/client/words/costs";
import type { Columns } from "@skapi/client/words/csv";
import { peerLabels } from "@skapi/client/words/names";
import {
  type CurrencyPart,
  currencyParts,
  daysOfMonth,
  gapNotes,
  hasKeys,
  lineMarks,
  lineTime,
  markNotes,
  periodText,
  statementCsv,
} from "@skapi/client/words/statement";
import { statementPage } from "@skapi/client/words/statement-page";
import type { Statement, StatementLine, StatementTotal } from "@skapi/protocol/control/billing";
import { SkapiError } from "@skapi/protocol/errors";
import { formatMoney } from "@skapi/protocol/money";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type Cli, command } from "../cli.ts";
import { asCurrency } from "../money-values.ts";
import { table } from "../table.ts";
import { type Line, note, styled } from "../terminal.ts";
import { asDay } from "../values.ts";

interface Flags {
  month?: string;
  since?: string;
  until?: string;
  currency?: string;
  csv?: true;
  html?: true;
}

const HEADINGS = { earned: "Earned", spent: "Spent" };
const PARTIES = { earned: "CLIENT", spent: "OWNER" };

function asMonth(text: string): string {
  if (/^[1-9]\d{3}-(0[1-9]|1[0-2])$/.test(text)) return text;
  throw new InvalidArgumentError("Give a month such as 2027-01.");
}

function partLines({ lines, totals }: CurrencyPart, party: Columns<StatementTotal>): Line[] {
  const jobs = table(lines, {
    "TIME (UTC)": lineTime,
    JOB: (line) => line.job,
    ...(hasKeys(lines) && { KEY: (line: StatementLine) => line.key }),
    SKILL: (line) => line.skill,
    AMOUNT: formatMoney,
    NOTE: lineMarks,
  });
  return [
    ...(lines.length > 0 ? [...jobs, ""] : []),
    ...table(totals, {
      ...party,
      JOBS: (total) => total.calls,
      TOTAL: ({ total, currency }) => `${total} ${currency}`,
    }),
    ...markNotes(totals).map((mark) => styled("yellow", mark)),
    "",
  ];
}

function sideLines(statement: Statement, side: StatementLine["side"]): Line[] {
  const [parts, label] = [currencyParts(statement, side), peerLabels(statement[side])];
  return parts.flatMap((part) => {
    const which = parts.length > 1 ? ` in ${part.currency}` : "";
    return [
      styled("bold", `${HEADINGS[side]}${which}, ${periodText(statement)}`),
      ...partLines(part, { [PARTIES[side]]: label }),
    ];
  });
}

function costLines(statement: Statement): Line[] {
  const { costs = [] } = statement;
  const [peers, label] = [costsByPeer(costs), peerLabels(costs)];
  if (peers.length === 0) return [];
  return [
    "",
    styled("bold", `What your model cost, ${periodText(statement)}`),
    ...table(peers, { CLIENT: ([row]) => label(row ?? {}), EARNED: earnedText, COST: costText }),
    ...costNotes(costs).map((one) => styled("yellow", one)),
  ];
}

function statementLines(statement: Statement, { csv, html }: Flags): Line[] {
  if (csv) return [statementCsv(statement)];
  if (html) return [statementPage(statement)];
  const lines = [...sideLines(statement, "earned"), ...sideLines(statement, "spent")].slice(0, -1);
  return [
    ...(lines.length > 0 ? lines : [`Nothing was charged (${periodText(statement)}).`]),
    ...gapNotes(statement).map((gap) => styled("yellow", gap)),
  ];
}

export function statementCommand(cli: Cli): Command {
  return command(
    "statement [peer]",
    "Show what you earned and spent this month (UTC), and what your model cost. With a peer, it lists each job by its " +
      "id, as that peer's own statement does.",
    "skapi statement",
    "skapi statement acme --month 2027-01 --html > acme-january.html",
  )
    .addOption(
      new Option("--month <month>", "such as 2027-01")
        .argParser(asMonth)
        .conflicts(["since", "until"]),
    )
    .option("--since <day>", "from this day in UTC, or a duration back such as 30d", asDay)
    .option("--until <day>", "up to and with this day", asDay)
    .option("--currency <code>", "only the charges in this currency", asCurrency)
    .option("--csv", "print each job as CSV")
    .addOption(new Option("--html", "print one peer's as a page to print or send").conflicts("csv"))
    .action(async (peer: string | undefined, flags: Flags) => {
      if (flags.html && peer === undefined)
        throw new SkapiError(
          "USAGE",
          "A page is for one client or owner: skapi statement <name> --html",
        );
      const { since, until } = flags.month ? daysOfMonth(flags.month) : flags;
      const lines = peer !== undefined || flags.csv === true;
      const { currency } = flags;
      // One peer's statement may be sent to it, so its cost stays out of the output.
      const costs = !flags.csv && !flags.html && (peer === undefined || !cli.json);
      const statement = await cli.request("statement", {
        peer,
        since,
        until,
        currency,
        lines,
        costs,
      });
      const [own, aside] =
        peer === undefined ? [costLines(statement), []] : [[], costLines(statement)];
      cli.print(statement, () => [...statementLines(statement, flags), ...own]);
      note(...aside);
    });
}
