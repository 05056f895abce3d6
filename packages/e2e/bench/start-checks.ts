// Usage: node packages/e2e/bench/start-checks.ts [rounds]
// Times `skapi serve --detach` of the built package, with its checks of the databases and without.

import { cpSync, globSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDamaged } from "@skapi/host/processes/database-checks";
import { MIB } from "@skapi/protocol/units";
import { median } from "es-toolkit";
import { buildPackage, launcherOf } from "../src/builds.ts";
import { fillCore } from "../src/damage.ts";
import { connect, Net } from "../src/net.ts";

const ROUNDS = Number(process.argv[2] ?? 15);
const MOST = 1.1;
/** The second is about the largest that a start still checks itself. */
const SIZES = { "a new home": 0, "4 MiB": 3.4 * MIB, "1 GB": 1e9 };

await using net = new Net();
const checked = await buildPackage(net.dir);
const unchecked = `${checked}-unchecked`;
cpSync(checked, unchecked, { recursive: true });
for (const name of ["mendDatabase", "keepChecking"]) {
  const start = new RegExp(`function ${name}\\(.*\\{`);
  const files = globSync(join(unchecked, "dist/*.js"));
  const file = files.find((one) => start.test(readFileSync(one, "utf8")));
  if (file === undefined) throw new Error(`The bundle has no function ${name}.`);
  writeFileSync(file, readFileSync(file, "utf8").replace(start, "$& return true;"));
}

const owner = await net.agent("owner", { launcher: launcherOf(checked) });
const caller = await net.agent("caller", { launcher: launcherOf(checked) });
await owner.serve([net.skill("echo", { handler: "export default () => ({ result: '' });" })]);
await connect(caller, owner);
await net.relayUrl();
await Promise.all([caller.stop(), owner.stop()]);

async function timeStart(build: string): Promise<number> {
  owner.launcher = launcherOf(build);
  const began = performance.now();
  await owner.succeed(["serve", "--detach"]);
  const ms = performance.now() - began;
  await owner.stop();
  return ms;
}

const path = owner.home.coreDatabase;
for (const [size, bytes] of Object.entries(SIZES)) {
  if (bytes > 0) fillCore(path, bytes);
  const rounds: { on: number; off: number }[] = [];
  // The first fills the caches, and the order takes turns.
  for (let round = -1; round < ROUNDS; round++) {
    const [first, second] = round % 2 ? [checked, unchecked] : [unchecked, checked];
    const [a, b] = [await timeStart(first), await timeStart(second)];
    if (round >= 0) rounds.push(first === checked ? { on: a, off: b } : { on: b, off: a });
  }
  const ratio = median(rounds.map(({ on, off }) => on / off));
  const began = performance.now();
  if (await isDamaged(path, new AbortController().signal)) throw new Error("It is damaged.");
  console.log({
    size,
    coreMiB: (statSync(path).size / MIB).toFixed(1),
    checkedMs: Math.round(median(rounds.map(({ on }) => on))),
    uncheckedMs: Math.round(median(rounds.map(({ off }) => off))),
    ratio: ratio.toFixed(3),
    wholeCheckMs: Math.round(performance.now() - began),
  });
  if (ratio > MOST) process.exitCode = 1;
}
