// Usage: node packages/e2e/bench/performance.ts [--write] [scenario ...]
// With no scenario it runs all. With --write it also updates docs/performance.md.

import { parseArgs } from "node:util";
import { contact, distant, hot, refusals, released } from "./performance/calls.ts";
import { commands, endurance, idle, large, scale } from "./performance/footprint.ts";
import { tableLine, writeReport } from "./performance/report.ts";
import { steps } from "./performance/steps.ts";

const SCENARIOS = new Map(
  Object.entries({
    hot,
    released,
    distant,
    contact,
    steps,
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

for (const name of chosen.length > 0 ? chosen : SCENARIOS.keys()) {
  const scenario = SCENARIOS.get(name);
  if (scenario === undefined)
    throw new Error(`The scenarios are: ${[...SCENARIOS.keys()].join(", ")}.`);
  const found = await scenario();
  console.log(found.rows.map(tableLine).join("\n"));
  if (values.write) writeReport(found);
}
