import type { Statement, StatementLine } from "@skapi/protocol/control/billing";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { formatMoney } from "@skapi/protocol/money";
import { escapeUTF8 } from "entities/escape";
import { count } from "./format.ts";
import { oneLine } from "./printable.ts";
import {
  type CurrencyPart,
  currencyParts,
  gapNotes,
  lineMarks,
  lineTime,
  markNotes,
  periodText,
} from "./statement.ts";

const STYLE = `
  @page { margin: 18mm }
  body { max-width: 48rem; margin: 2rem auto; padding: 0 1rem; color: #111; background: #fff;
    font: 10.5pt/1.45 system-ui, sans-serif }
  h1 { margin: 0 0 1.5rem; font-size: 18pt }
  section + section { break-before: page; margin-top: 3rem }
  dl { display: grid; grid-template-columns: 4rem 1fr; gap: .5rem 1rem; margin: 0 0 1.5rem }
  dd { margin: 0 }
  dd code, .key { display: block; overflow-wrap: anywhere }
  code { font-size: 8.5pt }
  dt, dd code, thead, p { color: #555 }
  table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
  table + table { margin-top: 2rem }
  th, td { padding: .3rem .5rem; border-bottom: 1px solid #ddd; text-align: left }
  tr { break-inside: avoid }
  tr > :last-child { text-align: right; white-space: nowrap }
  .total > * { border: 0; border-top: 2px solid #111; font-weight: 600 }
  .not_received > :last-child { text-decoration: line-through }
  p { font-size: 9pt }
`;

function text(value: string): string {
  return `<bdi>${escapeUTF8(oneLine(value))}</bdi>`;
}

function party(role: string, { id, name }: PeerName): string {
  return `<dt>${role}</dt><dd>${name === id ? "" : text(name)}<code>${text(id)}</code></dd>`;
}

function row(line: StatementLine): string {
  const cells = [
    lineTime(line),
    `<code>${text(line.job)}</code>${line.key ? `<code class="key">Key: ${text(line.key)}</code>` : ""}`,
    text(line.skill),
    lineMarks(line),
    formatMoney(line),
  ];
  return `<tr class="${line.status}">${cells.map((cell) => `<td>${cell}</td>`).join("")}</tr>`;
}

function table({ lines, totals }: CurrencyPart): string {
  const sums = totals.map(
    ({ calls, total, currency }) =>
      `<tr class="total"><td colspan="4">Total for ${count(calls, "job")}</td><td>${total} ${currency}</td></tr>`,
  );
  return `<table>
<thead><tr><th>Time</th><th>Job</th><th>Skill</th><th>Note</th><th>Amount</th></tr></thead>
<tbody>
${[...lines.map(row), ...sums].join("\n")}
</tbody>
</table>`;
}

function section(statement: Statement, side: StatementLine["side"]): string {
  const totals = statement[side];
  const [first] = totals;
  if (first === undefined) return "";
  const peer = { id: first.peerId, name: first.peer };
  const [from, to] = side === "earned" ? [statement.agent, peer] : [peer, statement.agent];
  const notes = [
    ...gapNotes(statement),
    ...markNotes(totals),
    "Times are in UTC. Each line has the same job id on the other side's statement.",
  ];
  return `<section>
<h1>Statement, ${periodText(statement)}</h1>
<dl>${party("From", from)}${party("To", to)}</dl>
${currencyParts(statement, side).map(table).join("\n")}
${notes.map((note) => `<p>${note}</p>`).join("\n")}
</section>`;
}

/** One peer's statement, as a page that loads nothing and runs nothing. */
export function statementPage(statement: Statement): string {
  const title = `Statement, ${periodText(statement)}`;
  const body = section(statement, "earned") + section(statement, "spent");
  const empty = ["Nothing was charged.", ...gapNotes(statement)];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
${body || `<h1>${title}</h1>${empty.map((note) => `<p>${note}</p>`).join("")}`}
</html>`;
}
