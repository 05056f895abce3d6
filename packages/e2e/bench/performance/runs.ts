// A figure is the median of several runs, each with processes and a baseline of its own.

import { summarise } from "@skapi/showcase/bench/statistics";
import { figure, type Row } from "./report.ts";

const RUNS = Number(process.env["RUNS"] ?? 5);

/** Each named figure, as each run measured it. */
export async function repeat<Name extends string>(
  once: () => Promise<Record<Name, number>>,
): Promise<Record<Name, number[]>> {
  const all = {} as Record<Name, number[]>;
  for (let run = 0; run < RUNS; run++)
    for (const [name, value] of Object.entries<number>(await once()))
      (all[name as Name] ??= []).push(value);
  return all;
}

export function median(samples: readonly number[]): number {
  return summarise(samples).p50Ms;
}

export type Bound = { atMost: number } | { atLeast: number };

/** A target is for the median. */
function judge(samples: number[], bound: Bound, unit: string): NonNullable<Row["target"]> {
  const isMet = (value: number): boolean =>
    "atMost" in bound ? value <= bound.atMost : value >= bound.atLeast;
  const text = "atMost" in bound ? `at most ${bound.atMost}` : `at least ${bound.atLeast}`;
  return [`${text} ${unit}`, isMet(median(samples))];
}

function spread(samples: number[], unit: string, show: (value: number) => string): string {
  const { p50Ms, minMs, maxMs } = summarise(samples);
  return `**${show(p50Ms)} ${unit}** (${show(minMs)} to ${show(maxMs)})`;
}

export function amountRow(what: string, samples: number[], unit: string, bound: Bound): Row {
  return { what, measured: spread(samples, unit, figure), target: judge(samples, bound, unit) };
}

/** Each run's figure is divided by that same run's baseline. */
export function ratioRow(
  what: string,
  [samples, unit]: [samples: number[], unit: string],
  [baseline, name]: [baseline: number[], name: string],
  bound?: Bound,
): Row {
  const ratios = samples.map((value, run) => value / (baseline[run] ?? Number.NaN));
  const medians = `${figure(median(samples))} ${unit}; ${name} ${figure(median(baseline))}`;
  const measured = `${medians}; ${spread(ratios, "×", (ratio) => ratio.toFixed(2))}`;
  return { what, measured, ...(bound && { target: judge(ratios, bound, "×") }) };
}
