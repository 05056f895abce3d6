import { peerLabels } from "@skapi/client/words/names";
import type { UsageRow } from "@skapi/protocol/control/records";
import { DAY } from "@skapi/protocol/units";

export type Measure = (row: UsageRow) => number;

export function sum(rows: readonly UsageRow[], measure: Measure): number {
  return rows.reduce((total, row) => total + measure(row), 0);
}

/** Each period's days, in UTC as the usage is kept, oldest first. */
export function periods(now: Date): Record<string, string[]> {
  const month = (offset: number): number =>
    Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + offset);
  const tomorrow = (Math.floor(now.getTime() / DAY) + 1) * DAY;
  const days = (from: number, to: number): string[] =>
    Array.from({ length: (to - from) / DAY }, (_, index) =>
      new Date(from + index * DAY).toISOString().slice(0, 10),
    );
  return {
    "Last 7 days": days(tomorrow - 7 * DAY, tomorrow),
    "Last 30 days": days(tomorrow - 30 * DAY, tomorrow),
    "Last 90 days": days(tomorrow - 90 * DAY, tomorrow),
    "This month": days(month(0), tomorrow),
    "Last month": days(month(-1), month(0)),
  };
}

/** The top of an axis: round, at least `peak`, and even so that its half is whole. */
export function axisTop(peak: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => step * unit);
  return tops.find((top) => top >= peak && top % 2 === 0) ?? peak;
}

export interface Series {
  name: string;
  rows: UsageRow[];
}

/** Each peer's rows, the busiest first. */
export function byPeer(rows: UsageRow[]): Series[] {
  const calls = (series: Series): number => sum(series.rows, (row) => row.calls);
  const label = peerLabels(rows);
  return [...Map.groupBy(rows, (row) => row.peerId).values()]
    .map((own) => ({ name: label(own[0] ?? {}), rows: own }))
    .toSorted((a, b) => calls(b) - calls(a));
}

/** The rows of each version of each skill. "0" is that of a skill which declares none. */
export function byVersion(rows: UsageRow[]): Series[] {
  const nameOf = ({ skill = "", version }: UsageRow): string =>
    version && version !== "0" ? `${skill} ${version}` : skill;
  return [...Map.groupBy(rows, nameOf)]
    .map(([name, own]) => ({ name, rows: own }))
    .toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
}

/** The rows of each day that has any, the latest first. */
export function byDay(rows: UsageRow[]): Series[] {
  return [...Map.groupBy(rows, (row) => row.day ?? "")]
    .map(([name, own]) => ({ name, rows: own }))
    .toSorted((a, b) => b.name.localeCompare(a.name));
}

/** At most `most` series: the last stands for all that did not fit. */
export function capped(series: Series[], most: number): Series[] {
  if (series.length <= most) return series;
  const rest = series.slice(most - 1);
  const others = { name: `${rest.length} others`, rows: rest.flatMap(({ rows }) => rows) };
  return [...series.slice(0, most - 1), others];
}
