import { csv, usageColumns } from "@skapi/client/words/csv";
import type { UsageRow } from "@skapi/protocol/control/records";
import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { Empty, Loaded, Section, Text } from "../ui/parts.tsx";
import { Table } from "../ui/table.tsx";
import { Chart } from "./chart.tsx";
import { byPeer, capped, type Measure, periods, type Series, sum } from "./tally.ts";

/** As many as there are colours in the style sheet. */
const MOST_SERIES = 6;

type Group = "day" | "peer" | "skill";

async function usageOn(days: string[], by: Group[], signal?: AbortSignal): Promise<UsageRow[]> {
  const { usage } = await control("usage", { by, since: days[0] }, signal);
  return usage.filter(({ day = "" }) => days.includes(day));
}

async function download(days: string[]): Promise<undefined> {
  const by: Group[] = ["day", "peer", "skill"];
  const rows = await usageOn(days, by);
  const text = `${csv(rows, usageColumns(rows, by))}\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `skapi-usage-${days[0]}-to-${days.at(-1)}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

function figure(measure: Measure): (series: Series) => string {
  return ({ rows }) => sum(rows, measure).toLocaleString("en");
}

function Report({ days, peers }: { days: string[]; peers: Series[] }): VNode {
  const chart = { days, series: capped(peers, MOST_SERIES) };
  return (
    <>
      <div class="charts">
        <Chart title="Calls" {...chart} measure={(row) => row.calls} />
        <Chart title="Model tokens" {...chart} measure={(row) => row.tokensIn + row.tokensOut} />
      </div>
      <ul class="legend" aria-label="Colours">
        {chart.series.map(({ name }, index) => (
          <li key={index}>
            <i class={`series-${index}`} /> <Text of={name} />
          </li>
        ))}
      </ul>
      <Table
        label="Usage by peer"
        figures
        rows={peers}
        columns={{
          Peer: ({ name }) => <Text of={name} />,
          Calls: figure((row) => row.calls),
          Succeeded: figure((row) => row.succeeded),
          Failed: figure((row) => row.failed),
          "Tokens in": figure((row) => row.tokensIn),
          "Tokens out": figure((row) => row.tokensOut),
        }}
      />
      <p class="muted">
        Days are in UTC. The export has a row for each day, peer, skill and model.
      </p>
    </>
  );
}

export function Usage(): VNode {
  const [period, setPeriod] = useState("Last 30 days");
  const choices = periods(new Date());
  const days = choices[period] ?? [];
  const query = useQuery(
    async (signal) => ({ days, peers: byPeer(await usageOn(days, ["day", "peer"], signal)) }),
    days.join(),
    10 * SECOND,
  );
  const tools = (
    <>
      <select
        aria-label="Period"
        value={period}
        onChange={(event) => setPeriod(event.currentTarget.value)}
      >
        {Object.keys(choices).map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <Action label="Export CSV" run={() => download(days)} />
    </>
  );
  return (
    <Section title="Usage" tools={tools}>
      <Loaded query={query}>
        {(report) =>
          report.peers.length === 0 ? (
            <Empty title="No calls in this period">
              Choose another period, or invite a peer from the <a href="#overview">overview</a>.
            </Empty>
          ) : (
            <Report {...report} />
          )
        }
      </Loaded>
    </Section>
  );
}
