// Usage: node packages/e2e/bench/soak.ts [seed]

import { soak } from "../src/soak.ts";

const CALLS = 5000;
const began = performance.now();
const seed = Number(process.argv[2] ?? 1);
const report = await soak({
  seed,
  calls: CALLS,
  killRounds: 10,
  linkRounds: 5,
  lingeringHoles: true,
});
console.log({ seed, ...report, seconds: Math.round((performance.now() - began) / 1000) });

const { OK = 0, INTERRUPTED = 0 } = report.outcomes;
const broken =
  report.changedOutcomes +
  report.ranTwice +
  report.answeredWithoutRunning +
  report.tierChanges.lost +
  Object.values(report.charges.faults).reduce((sum, count) => sum + count);
if (broken > 0 || OK + INTERRUPTED !== CALLS) process.exitCode = 1;
