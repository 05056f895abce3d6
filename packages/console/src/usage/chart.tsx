import type { VNode } from "preact";
import { axisTop, type Measure, type Series, sum } from "./tally.ts";

const MOST_LABELS = 4;
const compact = new Intl.NumberFormat("en", { notation: "compact" });
const shortDay = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** Stacked bars by day. The table below the charts has the same figures for a screen reader. */
export function Chart(props: {
  title: string;
  days: string[];
  series: Series[];
  measure: Measure;
}): VNode {
  const { title, days, series, measure } = props;
  const byDay = series.map(({ rows }) => Map.groupBy(rows, (row) => row.day));
  const bars = days.map((day) => {
    const amounts = byDay.map((rows) => sum(rows.get(day) ?? [], measure));
    return { day, amounts, total: amounts.reduce((a, b) => a + b, 0) };
  });
  const top = axisTop(Math.max(...bars.map((bar) => bar.total)));
  const total = bars.reduce((all, bar) => all + bar.total, 0).toLocaleString("en");
  const labelEvery = Math.ceil(days.length / MOST_LABELS);
  return (
    <figure class="panel card">
      <figcaption>
        <span class="muted">{title}</span>
        <strong>{total}</strong>
      </figcaption>
      <div class="chart" role="img" aria-label={`${title} by day and client: ${total} in all`}>
        <div class="axis-y">
          {[top, top / 2, 0].map((tick) => (
            <span key={tick}>{compact.format(tick)}</span>
          ))}
        </div>
        <div class="bars">
          {bars.map(({ day, amounts }) => (
            <div
              key={day}
              title={[
                day,
                ...series.flatMap(({ name }, at) => (amounts[at] ? `${name}: ${amounts[at]}` : [])),
              ].join("\n")}
            >
              {amounts.map((amount, at) => (
                <i key={at} class={`series-${at}`} style={{ height: `${(100 * amount) / top}%` }} />
              ))}
            </div>
          ))}
        </div>
        <div class="axis-x">
          {days.map((day, at) => (
            <span key={day}>
              {(days.length - 1 - at) % labelEvery === 0 && shortDay.format(new Date(day))}
            </span>
          ))}
        </div>
      </div>
    </figure>
  );
}
