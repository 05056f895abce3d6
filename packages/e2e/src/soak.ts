import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { errorInfo } from "@skapi/protocol/errors";
import fc from "fast-check";
import type { Agent } from "./agent.ts";
import { FaultProxy } from "./fault-proxy.ts";
import { connect, Net } from "./net.ts";
import { agreeOnPrice, type ChargeReport, checkCharges } from "./soak-charges.ts";
import { waitFor } from "./wait.ts";

export interface SoakPlan {
  seed: number;
  calls: number;
  /** Each round kills each of the five processes once. */
  killRounds: number;
  /** Each round resets, black-holes and refuses the link once. */
  linkRounds: number;
  /** Whether connections that a black hole caught stay dead, to be found out by a timeout. */
  lingeringHoles: boolean;
}

export interface SoakReport {
  faults: Record<string, number>;
  outcomes: Record<string, number>;
  /** Calls whose outcome was another one when it was asked for again. */
  changedOutcomes: number;
  ranTwice: number;
  answeredWithoutRunning: number;
  tierChanges: { confirmed: number; lost: number };
  charges: ChargeReport;
}

const IN_FLIGHT = 16;
const LINK_FAULT_MS = 1000;
const PATIENCE_MS = 20 * 60_000;
const SHORT_DEADLINE_MS = 5000;

/** Notes each run before anything else, and takes long enough for a kill to land within it. */
function handlerSource(journal: string): string {
  return `import { appendFileSync } from "node:fs";
export default async ({ request }) => {
  appendFileSync(${JSON.stringify(journal)}, request + "\\n");
  await new Promise((done) => setTimeout(done, request % 50 === 0 ? 700 : request % 40));
  return { result: request };
};`;
}

/** Asks again, with the same key, for as long as the caller's own core is down. */
function outcomeOf(caller: Agent, number: number, results: Set<string>): Promise<string> {
  const request = String(number);
  const call = { peer: "owner", skill: "work", input: { request }, idempotencyKey: request };
  return waitFor(async () => {
    const outcome = await caller.control("call", { ...call, timeoutMs: PATIENCE_MS }).then(
      ({ job, output }) => {
        results.add(job);
        return output["result"] === request ? "OK" : "WRONG_ANSWER";
      },
      (error: unknown) => errorInfo(error).code,
    );
    return outcome !== "DAEMON_DOWN" && outcome;
  }, PATIENCE_MS);
}

/** Makes a call that runs, and cuts the link from then until past its deadline. Gives its job. */
async function loseOutcome(caller: Agent, proxy: FaultProxy, journal: string): Promise<string> {
  // A multiple of 50, which takes long, and no other call's number.
  const request = "-50";
  const call = { peer: "owner", skill: "work", input: { request }, timeoutMs: SHORT_DEADLINE_MS };
  const { job } = await caller.control("jobs/start", call);
  await waitFor(() => readFileSync(journal, "utf8").includes(request));
  proxy.refuse();
  await caller.control("jobs/wait", { job }).catch(() => {});
  await proxy.heal();
  return job;
}

function tally(names: string[]): Record<string, number> {
  const groups = Map.groupBy(names.toSorted(), (name) => name);
  return Object.fromEntries(groups.entries().map(([name, all]) => [name, all.length]));
}

type Fault = [name: string, cause: () => Promise<unknown>];

function faultsFor(plan: SoakPlan, net: Net, proxy: FaultProxy, agents: Agent[]): Fault[] {
  const outage = async (begin: () => void): Promise<void> => {
    begin();
    await sleep(LINK_FAULT_MS);
    await proxy.heal();
    if (!plan.lingeringHoles) proxy.reset();
  };
  const kills: Fault[] = [
    ["kill relay", () => net.killRelay()],
    ...agents.flatMap((agent) =>
      (["core", "bridge"] as const).map((which): Fault => [
        `kill ${agent.name} ${which}`,
        () => agent.kill(which),
      ]),
    ),
  ];
  const cuts: Fault[] = [
    ["reset", async () => proxy.reset()],
    ["black hole", () => outage(() => proxy.blackHole())],
    ["refuse", () => outage(() => proxy.refuse())],
  ];
  const all = [
    ...Array<Fault[]>(plan.killRounds).fill(kills),
    ...Array<Fault[]>(plan.linkRounds).fill(cuts),
  ].flat();
  const shuffled = fc.shuffledSubarray(all, { minLength: all.length });
  return fc.sample(shuffled, { seed: plan.seed, numRuns: 1 }).flat();
}

/** Calls through real processes while they are killed and their link is broken. */
export async function soak(plan: SoakPlan): Promise<SoakReport> {
  await using net = new Net();
  await using proxy = await FaultProxy.start(await net.relayUrl());
  const [owner, caller] = (await Promise.all(
    ["owner", "caller"].map((name) => net.agent(name, { network: proxy.url })),
  )) as [Agent, Agent];
  const journal = net.file("journal", "");
  await owner.serve([net.skill("work", { handler: handlerSource(journal) })], {
    unsandboxed: true,
  });
  await connect(caller, owner);
  await agreeOnPrice(owner, caller, "work");

  const faults = faultsFor(plan, net, proxy, [owner, caller]);
  const callsPerFault = Math.floor(plan.calls / (faults.length + 1));
  const outcomes = new Map<number, string>();
  const results = new Set<string>();
  const promoted: string[] = [];
  let [started, caused] = [0, 0];

  async function callInTurn(): Promise<void> {
    while (started < plan.calls) {
      const number = started++;
      // Held back, so that every fault meets calls in flight however fast the machine is.
      await waitFor(
        () => number < (caused + 1) * callsPerFault + IN_FLIGHT || caused === faults.length,
        PATIENCE_MS,
      );
      outcomes.set(number, await outcomeOf(caller, number, results));
    }
  }

  async function causeFaults(): Promise<void> {
    for (const [name, cause] of faults) {
      const due = (caused + 1) * callsPerFault;
      await waitFor(() => outcomes.size >= due - IN_FLIGHT, PATIENCE_MS);
      const peer = hash("sha256", `${plan.seed} ${caused}`);
      const changing =
        name.includes("owner") && (await owner.cli(["trust", "promote", peer, "--to", "internal"]));
      if (changing && changing.code === 0) promoted.push(peer);
      caused++;
      await waitFor(() => outcomes.size >= due + IN_FLIGHT, PATIENCE_MS);
      await cause();
    }
  }

  await Promise.all([causeFaults(), ...Array.from({ length: IN_FLIGHT }, callInTurn)]);
  await Promise.all([owner.ready(), caller.ready()]);

  let changedOutcomes = 0;
  for (const [number, outcome] of outcomes) {
    if ((await outcomeOf(caller, number, results)) !== outcome) changedOutcomes++;
  }
  const unlearnt = [await loseOutcome(caller, proxy, journal)];
  const runs = readFileSync(journal, "utf8").split("\n").filter(Boolean);
  const ran = new Set(runs.map(Number));
  const { peers } = await owner.control("peers/list", {});
  const kept = peers.filter(({ id, tier }) => promoted.includes(id) && tier === "INTERNAL");
  return {
    faults: tally(faults.map(([name]) => name)),
    outcomes: tally([...outcomes.values()]),
    changedOutcomes,
    ranTwice: runs.length - ran.size,
    answeredWithoutRunning: [...outcomes].filter(
      ([number, outcome]) => outcome === "OK" && !ran.has(number),
    ).length,
    tierChanges: { confirmed: promoted.length, lost: promoted.length - kept.length },
    charges: await checkCharges(owner, caller, { results: [...results], unlearnt }),
  };
}
