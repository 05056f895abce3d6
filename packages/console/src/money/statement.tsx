import { count } from "@skapi/client/words/format";
import {
  gapNotes,
  hasKeys,
  lineMarks,
  lineTime,
  markNotes,
  statementCsv,
} from "@skapi/client/words/statement";
import { statementPage } from "@skapi/client/words/statement-page";
import type { Statement, StatementLine } from "@skapi/protocol/control/billing";
import { formatMoney } from "@skapi/protocol/money";
import { shortId } from "@skapi/protocol/peer-id";
import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { download } from "../ui/download.ts";
import { Badge, WhenLoaded, Text, Warnings } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";

export const SIDES = [
  { side: "earned", title: "Earned" },
  { side: "spent", title: "Spent" },
] as const;

function Charges({ statement }: { statement: Statement }): VNode {
  const { peer, peerId = "", currency } = statement.earned[0] ?? statement.spent[0] ?? {};
  const file = [
    "skapi-statement",
    peer,
    shortId(peerId),
    statement.since?.slice(0, 7),
    currency,
  ].join("-");
  return (
    <>
      <div class="row">
        <Action
          look="primary"
          label="Save as a page"
          run={() => download(`${file}.html`, "text/html", statementPage(statement))}
        />
        <Action
          label="Save as CSV"
          run={() => download(`${file}.csv`, "text/csv", statementCsv(statement))}
        />
      </div>
      <Warnings of={gapNotes(statement)} />
      {SIDES.filter(({ side }) => statement[side].length > 0).map(({ side, title }) => (
        <div key={side} class="stack">
          {statement[side].map(({ total, currency, calls }) => (
            <h3 key={currency}>{`${title} ${total} ${currency} for ${count(calls, "job")}`}</h3>
          ))}
          <Warnings of={markNotes(statement[side])} />
          <Table
            label={`${title}, by job`}
            rows={statement.lines?.filter((line) => line.side === side) ?? []}
            columns={{
              "Time (UTC)": lineTime,
              Skill: ({ skill }) => <Text of={skill} />,
              Amount: (line) => (
                <>
                  {formatMoney(line)}{" "}
                  {lineMarks(line) !== "" && <Badge tone="warn">{lineMarks(line)}</Badge>}
                </>
              ),
              Job: ({ job }) => <code>{job}</code>,
              ...(hasKeys(statement.lines) && {
                Key: ({ key = "" }: StatementLine) => <Text of={key} />,
              }),
            }}
          />
        </div>
      ))}
    </>
  );
}

interface Asked extends Pick<StatementLine, "side" | "currency"> {
  peer: string;
  since: string;
  until: string;
}

export function PeerStatement(asked: Asked): VNode {
  const query = useQuery(
    (signal) => control("statement", { ...asked, lines: true }, signal),
    "",
    10 * SECOND,
  );
  return <WhenLoaded query={query}>{(statement) => <Charges statement={statement} />}</WhenLoaded>;
}
