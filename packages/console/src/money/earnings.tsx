import { costNotes, costsByPeer, costText, earnedText } from "@skapi/client/words/costs";
import { peerLabels } from "@skapi/client/words/names";
import { daysOfMonth, gapNotes, markNotes, periodText } from "@skapi/client/words/statement";
import type { Statement, StatementTotal } from "@skapi/protocol/control/billing";
import { formatMoney, sumMoney } from "@skapi/protocol/money";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Empty, WhenLoaded, Section, Text, Warnings } from "../ui/parts.tsx";
import { Select } from "../ui/select.tsx";
import { Table } from "../ui/table.tsx";
import { PeerStatement, SIDES } from "./statement.tsx";

const MONTHS_OFFERED = 24;

type Days = ReturnType<typeof daysOfMonth>;

/** As `2027-01`, in UTC, the latest first. */
function recentMonths(now: Date): string[] {
  return Array.from({ length: MONTHS_OFFERED }, (_, back) =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - back)).toJSON().slice(0, 7),
  );
}

function Totals(props: (typeof SIDES)[number] & { totals: StatementTotal[]; days: Days }): VNode {
  const { side, title, totals, days } = props;
  const label = peerLabels(totals);
  const sums = sumMoney(totals.map(({ total, currency }) => ({ amount: total, currency })));
  return (
    <>
      <h3>{`${title} ${sums.map(formatMoney).join(" and ")}`}</h3>
      <Table
        label={title}
        figures
        rows={totals}
        keyOf={({ peerId, currency }) => `${peerId}/${currency}`}
        columns={{
          [side === "earned" ? "Client" : "Owner"]: (total: StatementTotal) => (
            <Text of={label(total)} />
          ),
          Jobs: ({ calls }) => calls.toLocaleString("en"),
          Total: ({ total, currency }) => `${total} ${currency}`,
          Action: (total) => (
            <DialogButton
              title={`Statement for ${label(total)}, ${periodText(days)}`}
              body={
                <PeerStatement
                  peer={total.peerId}
                  side={side}
                  currency={total.currency}
                  {...days}
                />
              }
            >
              Statement…
            </DialogButton>
          ),
        }}
      />
      <Warnings of={markNotes(totals)} />
    </>
  );
}

function Month({ statement, days }: { statement: Statement; days: Days }): VNode {
  const sides = SIDES.filter(({ side }) => statement[side].length > 0);
  if (sides.length === 0) {
    return (
      <Empty title={`Nothing was charged in ${periodText(days)}`}>
        A job of a skill with a price is charged once, when it first gives work. skapi moves no
        money.
      </Empty>
    );
  }
  return (
    <>
      {sides.map((one) => (
        <Totals key={one.side} {...one} totals={statement[one.side]} days={days} />
      ))}
    </>
  );
}

function ModelCosts({ costs = [] }: Statement): VNode | null {
  const [peers, label] = [costsByPeer(costs), peerLabels(costs)];
  if (peers.length === 0) return null;
  return (
    <>
      <h3>{`What your model cost: ${costText(costs)}`}</h3>
      <Table
        label="Cost"
        figures
        rows={peers}
        columns={{
          Client: ([row]) => <Text of={label(row ?? {})} />,
          Earned: earnedText,
          Cost: costText,
        }}
      />
      <Warnings of={costNotes(costs)} />
    </>
  );
}

export function Earnings(): VNode {
  const months = recentMonths(new Date());
  const [month, setMonth] = useState(months[0] ?? "");
  const query = useQuery(async (signal) => {
    const days = daysOfMonth(month);
    return { days, statement: await control("statement", { ...days, costs: true }, signal) };
  }, month);
  const options = months.map((one) => [one, periodText(daysOfMonth(one))] as const);
  const tools = <Select aria-label="Month" options={options} value={month} set={setMonth} />;
  return (
    <Section title="Earnings" tools={tools}>
      <WhenLoaded query={query}>
        {(loaded) => (
          <>
            <Warnings of={gapNotes(loaded.statement)} />
            <Month {...loaded} />
            <ModelCosts {...loaded.statement} />
          </>
        )}
      </WhenLoaded>
    </Section>
  );
}
