// Usage: node packages/e2e/bench/soak.ts [--calls N] [--seed N] [node] [door]
// With no network named, both agents are on both.

import { parseArgs } from "node:util";
import type { NetworkKind } from "../src/soak-networks.ts";
import { soak } from "../src/soak.ts";
import { installedNet } from "./performance/releases.ts";

const MOST_MEBIBYTES = 300;

const { values, positionals } = parseArgs({
  options: { calls: { type: "string", default: "5000" }, seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const [calls, seed] = [Number(values.calls), Number(values.seed)];
const networks = (positionals.length > 0 ? positionals : ["node", "door"]) as NetworkKind[];
const began = performance.now();
await using net = await installedNet();
const plan = { seed, calls, networks, killRounds: 10, linkRounds: 5, lingeringHoles: true };
const report = await soak(net, plan);
console.dir(
  { seed, ...report, seconds: Math.round((performance.now() - began) / 1000) },
  { depth: 3 },
);

const { outcomes, turns } = report;
const counts = [
  report.changedOutcomes,
  report.ranTwice,
  report.answeredWithoutRunning,
  report.tierChanges.lost,
  turns.damagedFolders,
  turns.wrongHistories,
  ...Object.values(report.charges.faults),
];
const endings = Object.keys({ ...outcomes, ...turns.outcomes });
if (
  counts.some((count) => count > 0) ||
  endings.some((ending) => ending !== "OK" && ending !== "INTERRUPTED") ||
  Math.max(...Object.values(report.peakMebibytes)) > MOST_MEBIBYTES
)
  process.exitCode = 1;
