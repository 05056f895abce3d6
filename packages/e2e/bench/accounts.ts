// A call's admission and the console's grid, with 5,000 accounts and 200 skills against 500 and 20.

import { hash } from "node:crypto";
import { dirname } from "node:path";
import { DAY, HOUR, SECOND } from "@skapi/protocol/units";
import { summarise } from "@skapi/showcase/bench/statistics";
import type { Agent } from "../src/agent.ts";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { findBrowser } from "../src/find-browser.ts";
import { ECHO } from "../src/firm.ts";
import { connect } from "../src/net.ts";
import { admissionOf } from "./accounts/admission.ts";
import { installedNet } from "./performance/releases.ts";

const SIZES = [
  { accounts: 500, skills: 20 },
  { accounts: 5000, skills: 200 },
];
const AT_ONCE = 100;
const LAST_ROW = ".grid tbody tr:nth-child(20) .cell";
const BUDGETS = { per_peer: { calls: 1e9 }, per_skill: { calls: 1e9 } };
const PRICE = { amount: "0", currency: "USD" };

await using net = await installedNet();
const caller = await net.agent("caller");

/** Each account has a tier for a term of its own, a counted grant and a price. */
async function populate({ accounts, skills }: (typeof SIZES)[number]): Promise<Agent> {
  const owner = await net.agent(`owner-${accounts}`, { config: { budgets: BUDGETS } });
  const files = Array.from({ length: skills }, (_, at) => {
    const folder = `${owner.name}/skill-${at}`;
    net.file(`${folder}/handler.ts`, ECHO);
    return net.file(`${folder}/SKILL.md`, `---\nname: skill-${at}\ndescription: Echoes.\n---\n`);
  });
  await owner.serve([dirname(dirname(files[0] ?? ""))]);
  async function add(at: number): Promise<void> {
    const [peer, skill] = [hash("sha256", String(at)), `skill-${at % skills}`];
    await owner.control("trust/promote", { peer, forMs: HOUR + at * SECOND });
    await owner.control("trust/grant", { peer, skill, calls: 100, forMs: 30 * DAY });
    await owner.control("prices/set", { peer, skill, price: PRICE });
  }
  for (let from = 0; from < accounts; from += AT_ONCE)
    await Promise.all(Array.from({ length: AT_ONCE }, (_, at) => add(from + at)));
  await connect(caller, owner);
  return owner;
}

/** The two sizes take turns, so that a busy machine slows both. */
async function compare(what: string, rounds: number, works: (() => unknown)[]): Promise<void> {
  const samples = works.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, work] of works.entries()) {
      const began = performance.now();
      await work();
      samples[at]?.push(performance.now() - began);
    }
  }
  const [small = 0, large = 0] = samples.map((times) => summarise(times).p50Ms);
  console.log(`${what}: ${small} ms, then ${large} ms; ratio ${(large / small).toFixed(2)}`);
}

const owners: Agent[] = [];
for (const size of SIZES) owners.push(await populate(size));
const each = (work: (owner: Agent) => unknown) => owners.map((owner) => () => work(owner));

const input = { request: "hi" };
const call = ({ name }: Agent) => caller.control("call", { peer: name, skill: "skill-0", input });
await compare("A whole call", 300, each(call));
await compare(
  "A page of the grid",
  30,
  each((one) => one.control("trust/grid", { count: 20 })),
);
await compare(
  "The status behind it",
  30,
  each((one) => one.control("status", {})),
);

const executable = findBrowser();
if (executable !== undefined) {
  await using browser = await launchBrowser(executable);
  const pages = await Promise.all(
    owners.map(async (one) => (await openConsole(browser, one)).page),
  );
  // A reload before the login has been stored would lose it.
  await Promise.all(pages.map((page) => page.waitForSelector(LAST_ROW)));
  const loads = pages.map((page) => async () => {
    await page.reload();
    await page.waitForSelector(LAST_ROW);
  });
  await compare("The grid in a browser, from a reload", 9, loads);
}

await Promise.all(owners.map((owner) => owner.stop()));
const homes = await Promise.all(owners.map(({ home }) => admissionOf(home)));
await compare(
  "1,000 admissions",
  100,
  homes.map((home) => () => home.admit(1000)),
);
await compare(
  "10 admissions, each as a term ends",
  40,
  homes.map((home) => () => home.admitAtEnds(10)),
);
await Promise.all(homes.map((home) => home.close()));
