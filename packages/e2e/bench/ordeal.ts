// Usage: node packages/e2e/bench/ordeal.ts [--first N] [--seeds N] [--steps N]

import { parseArgs } from "node:util";
import { countBy, mergeWith, range } from "es-toolkit";
import { ordeal } from "../src/ordeal.ts";
import { installedNet } from "./performance/releases.ts";

const { values } = parseArgs({
  options: {
    first: { type: "string", default: "1" },
    seeds: { type: "string", default: "50" },
    steps: { type: "string", default: "200" },
  },
});
const seeds = range(Number(values.first), Number(values.first) + Number(values.seeds));
const totals: Record<string, number> = {};
await using net = await installedNet();
for await (const { seed, faults, counts, breaches } of ordeal(net, Number(values.steps), seeds)) {
  const seconds = Math.round(performance.now() / 1000);
  console.log(`Seed ${seed}, after ${seconds} s: ${JSON.stringify(counts)}`);
  if (breaches.length > 0) console.log({ faults, breaches });
  const sums = { ...countBy(faults, (name) => name), ...counts, breaches: breaches.length };
  mergeWith(totals, sums, (sum: number | undefined, more: number) => (sum ?? 0) + more);
}
console.log(totals);
if (totals["breaches"] !== 0) process.exitCode = 1;
