// Usage: node packages/e2e/bench/soak.ts [--calls N] [--jobs N] [--long N] [--rounds N] [--seed N] [node] [door]
// --jobs is for each of three clients. --long jobs have 100 steps each. Each of the --rounds kills
// every process twice and breaks every link. With no network named, both agents are on both.

import { parseArgs } from "node:util";
import { LIFTED_LIMITS } from "../src/agent.ts";
import type { Peaks } from "../src/soak-footprint.ts";
import type { NetworkKind } from "../src/soak-networks.ts";
import { soak } from "../src/soak.ts";
import { installedNet } from "./performance/releases.ts";

const LONG_STEPS = 100;
const PROCESS_MIB = 600;
const BRIDGE_MIB = 300;
/** So small that a long run fills it, and files are dropped among the faults. */
const CACHE_MIB = 32;

const { values, positionals } = parseArgs({
  options: {
    calls: { type: "string", default: "5000" },
    jobs: { type: "string", default: "100" },
    long: { type: "string", default: "10" },
    rounds: { type: "string", default: "5" },
    seed: { type: "string", default: "1" },
  },
  allowPositionals: true,
});
const [calls, seed] = [Number(values.calls), Number(values.seed)];
const networks = (positionals.length > 0 ? positionals : ["node", "door"]) as NetworkKind[];
const began = performance.now();
const limits = { ...LIFTED_LIMITS, workspace_cache: `${CACHE_MIB} MiB` };
await using net = await installedNet("this", { config: { limits } });
const plan = {
  seed,
  calls,
  jobsPerClient: Number(values.jobs),
  long: { jobs: Number(values.long), steps: LONG_STEPS },
  networks,
  killRounds: 2 * Number(values.rounds),
  linkRounds: Number(values.rounds),
  lingeringHoles: true,
};
const report = await soak(net, plan);
console.dir(
  { seed, ...report, seconds: Math.round((performance.now() - began) / 1000) },
  { depth: 3 },
);

const { outcomes, turns, memory, disk } = report;
const most = (peaks: Peaks, part = ""): number =>
  Math.max(...Object.entries(peaks).flatMap(([name, both]) => (name.endsWith(part) ? both : [])));
const counts = [
  report.changedOutcomes,
  report.ranTwice,
  report.answeredWithoutRunning,
  report.tierChanges.lost,
  report.jobs.surprises.length,
  report.long.surprises.length,
  report.leftovers.length,
  turns.damagedFolders,
  turns.wrongHistories,
  ...Object.values(report.charges.faults),
];
const endings = Object.keys({ ...outcomes, ...turns.outcomes });
if (
  counts.some((count) => count > 0) ||
  endings.some((ending) => ending !== "OK" && ending !== "INTERRUPTED") ||
  report.long.repeatedRequests > plan.killRounds ||
  most(memory) > PROCESS_MIB ||
  most(disk, "bridge") > BRIDGE_MIB ||
  most(disk, "caches") > CACHE_MIB
)
  process.exitCode = 1;
