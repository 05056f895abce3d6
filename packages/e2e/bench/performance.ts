// Usage: node packages/e2e/bench/performance.ts [scenario ...]
// With no scenario it runs all, and writes the table and chart of docs/performance.md.

import { contact, distant, hot, refusals } from "./performance/calls.ts";
import { commands, idle, large, scale } from "./performance/footprint.ts";
import { type Findings, tableLine, writeReport } from "./performance/report.ts";

const SCENARIOS = new Map(
  Object.entries({ hot, distant, contact, large, commands, idle, scale, refusals }),
);
const chosen = process.argv.slice(2);

const findings: Findings[] = [];
for (const name of chosen.length > 0 ? chosen : SCENARIOS.keys()) {
  const scenario = SCENARIOS.get(name);
  if (scenario === undefined)
    throw new Error(`The scenarios are: ${[...SCENARIOS.keys()].join(", ")}.`);
  const found = await scenario();
  console.log(found.rows.map(tableLine).join("\n"));
  for (const { title, bars } of found.panels ?? []) console.log(title, Object.fromEntries(bars));
  findings.push(found);
}
if (chosen.length === 0) writeReport(findings);
