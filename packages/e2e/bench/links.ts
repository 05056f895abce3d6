// Usage: node packages/e2e/bench/links.ts [bytes|cut|slow ...]
// What a transfer of random bytes puts on the two agents' links, and whether slow links carry it.

import { KIB, MIB, SECOND } from "@skapi/protocol/units";
import { type Carriers, startCarriers, type Carriage, WAYS } from "../src/carriers.ts";
import { waitFor } from "../src/wait.ts";
import { installedNet } from "./performance/releases.ts";
import { figure, tableLine } from "./performance/report.ts";

const MOST_COPIES = 4.3;

async function report(what: string, pair: Carriers, way: Carriage, bytes: number): Promise<void> {
  const [began, connections] = [performance.now(), pair.link.connections];
  const copies = await pair.carry(way, bytes);
  const seconds = figure((performance.now() - began) / SECOND);
  const measured = `**${copies.toFixed(2)} ×** in ${seconds} s; ${pair.link.connections - connections} new connections`;
  const target: [string, boolean] = [`at most ${MOST_COPIES} ×`, copies <= MOST_COPIES];
  console.log(
    tableLine({ what: `${figure(bytes / MIB)} MiB of ${way}, ${what}`, measured, target }),
  );
  if (copies > MOST_COPIES) process.exitCode = 1;
}

async function bytes(): Promise<void> {
  await using net = await installedNet();
  for (const relay of ["embedded", "public"] as const) {
    using pair = await startCarriers(net, relay);
    for (const way of WAYS) await report(`${relay} relay`, pair, way, 8 * MIB);
  }
}

async function cut(): Promise<void> {
  await using net = await installedNet();
  using pair = await startCarriers(net, "public");
  const { link } = pair;
  link.rate = { up: 1e6, down: 1e6 };
  // Half of the file, in base64 and on two links.
  const middle = link.bytes + (4 / 3) * 50 * MIB;
  const cutting = waitFor(() => link.bytes > middle, 600 * SECOND).then(() => link.cut());
  await Promise.all([report("1 MB a second, cut half-way", pair, "files", 50 * MIB), cutting]);
}

/** The cases wait side by side. A fast sender makes messages that a slow receiver takes minutes over. */
async function slow(): Promise<void> {
  const rates = [
    { up: 10_000, down: 10_000 },
    { up: 1e7, down: 10_000 },
  ];
  const cases = rates.flatMap((rate) => WAYS.map((way) => ({ rate, way })));
  const run = async ({ rate, way }: (typeof cases)[number]): Promise<void> => {
    await using net = await installedNet();
    using pair = await startCarriers(net, "public");
    pair.link.rate = rate;
    const what = `${figure(rate.up / 1000)} KB a second up and ${rate.down / 1000} down`;
    await report(what, pair, way, (way === "input" ? 3584 : 2048) * KIB);
  };
  await Promise.all(cases.map(run));
}

const SCENARIOS = new Map(Object.entries({ bytes, cut, slow }));
for (const name of process.argv.length > 2 ? process.argv.slice(2) : SCENARIOS.keys()) {
  const scenario = SCENARIOS.get(name);
  if (scenario === undefined)
    throw new Error(`The scenarios are: ${[...SCENARIOS.keys()].join(", ")}.`);
  await scenario();
}
