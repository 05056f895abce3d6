import { costNotes, costText, earnedText, tokensText } from "@skapi/client/words/costs";
import { csv, usageColumns } from "@skapi/client/words/csv";
import { peerLabels } from "@skapi/client/words/names";
import type { UsageColumn, UsageRow } from "@skapi/protocol/control/records";
import { SECOND } from "@skapi/protocol/units";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { control } from "../control.ts";
import { useQuery } from "../query.ts";
import { Action } from "../ui/action.tsx";
import { download } from "../ui/download.ts";
import { Empty, WhenLoaded, Section, Text, Warnings } from "../ui/parts.tsx";
import { Select } from "../ui/select.tsx";
import { Table } from "../ui/table.tsx";
import { Chart } from "./chart.tsx";
import {
  byDay,
  byPeer,
  byVersion,
  capped,
  type Measure,
  periods,
  type Series,
  sum,
} from "./tally.ts";

/** As many as there are colours in the style sheet. */
const MOST_SERIES = 6;

const COLUMNS: UsageColumn[] = ["day", "peer", "skill", "version"];

async function usageOn(days: string[], signal?: AbortSignal): Promise<UsageRow[]> {
  return (await control("usage", { by: COLUMNS, since: days[0], until: days.at(-1) }, signal))
    .usage;
}

/** `peer` is an id, or empty for all. */
function ofPeer(rows: UsageRow[], peer: string): UsageRow[] {
  return rows.filter(({ peerId }) => peer === "" || peerId === peer);
}

async function exportCsv(days: string[], peer: string): Promise<undefined> {
  const rows = await usageOn(days);
  const text = csv(ofPeer(rows, peer), usageColumns(rows, COLUMNS));
  return download(`skapi-usage-${days[0]}-to-${days.at(-1)}.csv`, "text/csv", text);
}

function figure(measure: Measure): (series: Series) => string {
  return ({ rows }) => sum(rows, measure).toLocaleString("en");
}

function tokens(measure: Measure): (series: Series) => string {
  return (series) => tokensText(series.rows, figure(measure)(series));
}

function Figures({ by, series }: { by: "Client" | "Skill" | "Day"; series: Series[] }): VNode {
  return (
    <Table
      label={`Usage by ${by.toLowerCase()}`}
      figures
      rows={series}
      columns={{
        [by]: ({ name }: Series) => <Text of={name} />,
        Calls: figure((row) => row.calls),
        Succeeded: figure((row) => row.succeeded),
        Failed: figure((row) => row.failed),
        "Tokens in": tokens((row) => row.tokensIn),
        "Tokens out": tokens((row) => row.tokensOut),
        Cost: ({ rows }: Series) => costText(rows),
        Earned: ({ rows }: Series) => earnedText(rows),
      }}
    />
  );
}

function Report({ days, rows }: { days: string[]; rows: UsageRow[] }): VNode {
  const peers = byPeer(rows);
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
      <Figures by="Client" series={peers} />
      <Figures by="Skill" series={byVersion(rows)} />
      <Figures by="Day" series={byDay(rows)} />
      <Warnings of={costNotes(rows)} />
      <p class="muted">
        Days are in UTC. A call counts from its start. The export has a row for each day, client,
        skill, version and model.
      </p>
    </>
  );
}

export function UsagePage(): VNode {
  const [period, setPeriod] = useState("Last 30 days");
  const [peer, setPeer] = useState("");
  const choices = periods(new Date());
  const days = choices[period] ?? [];
  const query = useQuery(
    async (signal) => ({ days, rows: await usageOn(days, signal) }),
    days.join(),
    10 * SECOND,
  );
  const all = query.data?.rows ?? [];
  const label = peerLabels(all);
  // A peer stays on offer in a period without its calls, or the filter would hold unseen.
  const [names] = useState(new Map<string, string>());
  for (const row of all) names.set(row.peerId ?? "", label(row));
  const rows = ofPeer(all, peer);
  const tools = (
    <>
      <Select aria-label="Client" none="All clients" options={[...names]} set={setPeer} />
      <Select aria-label="Period" options={Object.keys(choices)} value={period} set={setPeriod} />
      <Action label="Export CSV" run={() => exportCsv(days, peer)} />
    </>
  );
  return (
    <Section title="Usage" tools={tools}>
      <WhenLoaded query={query}>
        {(report) =>
          rows.length === 0 ? (
            <Empty title={`No calls ${peer === "" ? "" : "from this client "}in this period`}>
              Choose another period, or invite a client from the <a href="#overview">overview</a>.
            </Empty>
          ) : (
            <Report days={report.days} rows={rows} />
          )
        }
      </WhenLoaded>
    </Section>
  );
}
