// Usage: node packages/e2e/bench/performance.ts [--write] [scenario ...]
// With no scenario it runs all. With --write it also updates docs/performance.md.

import { parseArgs } from "node:util";
import { contact, distant, flight, hot, refusals, released } from "./performance/calls.ts";
import { commands, endurance, idle, large, scale } from "./performance/footprint.ts";
import { capacity, jobs } from "./performance/model-jobs.ts";
import { type Panel, tableLine, writeChart, writeRows } from "./performance/report.ts";
import { steps } from "./performance/steps.ts";

const SCENARIOS = new Map(
  Object.entries({
    hot,
    flight,
    released,
    distant,
    contact,
    steps,
    jobs,
    capacity,
    large,
    commands,
    idle,
    scale,
    endurance,
    refusals,
  }),
);
const { values, positionals: chosen } = parseArgs({
  options: { write: { type: "boolean" } },
  allowPositionals: true,
});

const panels: Panel[] = [];
for (const name of chosen.length > 0 ? chosen : SCENARIOS.keys()) {
  const scenario = SCENARIOS.get(name);
  if (scenario === undefined)
    throw new Error(`The scenarios are: ${[...SCENARIOS.keys()].join(", ")}.`);
  const found = await scenario();
  console.log(found.rows.map(tableLine).join("\n"));
  panels.push(...(found.panels ?? []));
  if (values.write) writeRows(found.rows);
}
// It has one panel from `hot`, and one from `flight`.
if (values.write && panels.length === 2) writeChart(panels);
