import type { Statement, StatementLine, StatementTotal } from "@skapi/protocol/control/billing";
import { count } from "./format.ts";
import { type Columns, csv, type Decimal } from "./csv.ts";

const STATUS_WORDS: Record<StatementLine["status"], string> = {
  charged: "",
  unconfirmed: "unconfirmed",
  not_received: "not received",
};

/** Empty for a job that was finished and confirmed. */
export function lineMarks({ status, unfinished }: StatementLine): string {
  return [unfinished && "unfinished", STATUS_WORDS[status]].filter(Boolean).join(", ");
}

/** A column for keys is shown only then. */
export function hasKeys(lines: readonly StatementLine[] = []): boolean {
  return lines.some(({ key }) => key !== undefined);
}

export interface CurrencyPart {
  currency: string;
  lines: StatementLine[];
  totals: StatementTotal[];
}

/** One side in parts that can each be added up, since no currency is converted. */
export function currencyParts(statement: Statement, side: StatementLine["side"]): CurrencyPart[] {
  const lines = statement.lines?.filter((line) => line.side === side) ?? [];
  return [...Map.groupBy(statement[side], ({ currency }) => currency)]
    .map(([currency, totals]) => ({
      currency,
      lines: lines.filter((line) => line.currency === currency),
      totals,
    }))
    .sort((a, b) => a.currency.localeCompare(b.currency));
}

const MONTH = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

/** The first and last day of a month such as `2027-01`. */
export function daysOfMonth(month: string): { since: string; until: string } {
  const [year = 0, number = 0] = month.split("-").map(Number);
  return { since: `${month}-01`, until: new Date(Date.UTC(year, number, 0)).toJSON().slice(0, 10) };
}

export function periodText({ since, until }: Pick<Statement, "since" | "until">): string {
  if (since === null) return `up to ${until}`;
  if (until === null) return `since ${since}`;
  const month = daysOfMonth(since.slice(0, 7));
  const isMonth = month.since === since && month.until === until;
  return isMonth ? MONTH.format(new Date(since)) : `${since} to ${until}`;
}

/** In UTC, so that it reads the same on both sides. */
export function lineTime({ time }: Pick<StatementLine, "time">): string {
  return time.slice(0, 19).replace("T", " ");
}

/** One for each gap in the statement's period. */
export function gapNotes({ gaps = [] }: Statement): string[] {
  return gaps.map(({ since, until }) => {
    const [from, to] = [since, until].map((time) => time && `${lineTime({ time })} UTC`);
    const span = `${from ? `from ${from} ` : ""}up to ${to ?? "now"}`;
    return `Gap: charges ${span} may be missing, since this side's records of that time were lost. The other side's statement has them.`;
  });
}

/** What the marks on a statement mean, for those that it has. */
export function markNotes(totals: readonly StatementTotal[]): string[] {
  const sum = (key: "unfinished" | "unconfirmed" | "notReceived"): number =>
    totals.reduce((all, total) => all + total[key], 0);
  const [unfinished, unconfirmed, missed] = [
    sum("unfinished"),
    sum("unconfirmed"),
    sum("notReceived"),
  ];
  return [
    unfinished > 0 &&
      `Unfinished (${count(unfinished, "job")}, in the total): the client has the work so far. The job is still open, or was cut off.`,
    unconfirmed > 0 &&
      `Unconfirmed (${count(unconfirmed, "job")}, in the total): a result was sent, and the client has not yet said that it arrived.`,
    missed > 0 &&
      `Not received (${count(missed, "job")}, not in the total): the job ended without a result on the client's side.`,
  ].filter((note) => note !== false);
}

type CsvRow = Partial<Omit<StatementLine, "time" | "status">> & {
  time: string | null;
  status: string;
};

/** `charged` is negative for what was spent, and empty for what is in no total, so that it adds up within a currency. */
const CSV_COLUMNS: Columns<CsvRow, Decimal> = {
  side: (line) => line.side,
  peer: (line) => line.peer,
  peer_id: (line) => line.peerId,
  job: (line) => line.job,
  time: (line) => line.time,
  skill: (line) => line.skill,
  currency: (line) => line.currency,
  price: (line) => line.amount,
  charged: ({ status, side, amount }) =>
    status === "not_received" || amount === undefined
      ? null
      : { decimal: side === "spent" ? `-${amount}` : amount },
  status: (line) => line.status,
  unfinished: (line) => line.unfinished?.toString(),
  key: (line) => line.key,
};

/** A gap is two rows, which have only a time and a status. */
export function statementCsv(statement: Statement): string {
  const lines = (["earned", "spent"] as const)
    .flatMap((side) => currencyParts(statement, side))
    .flatMap((part) => part.lines);
  const edges = (statement.gaps ?? []).flatMap(({ since, until }) => [
    { time: since, status: "gap_begins" },
    { time: until, status: "gap_ends" },
  ]);
  return csv<CsvRow>([...lines, ...edges], CSV_COLUMNS);
}
