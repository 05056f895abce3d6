import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { KIB } from "@skapi/protocol/units";
import { startStubModel, type StubModel } from "@skapi/testkit/stub-model";
import { sumBy } from "es-toolkit";
import fc from "fast-check";
import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";
import { loseOutcome, outcomeOf, PATIENCE_MS, workSource } from "./soak-calls.ts";
import { agreeOnPrice, type ChargeReport, checkCharges, plainJob } from "./soak-charges.ts";
import { JobClient, serveJobs } from "./soak-jobs.ts";
import {
  type Fault,
  linkFaults,
  type NetworkKind,
  type SoakNetwork,
  startNetwork,
} from "./soak-networks.ts";
import { serveLogKeeper, Talker } from "./soak-sessions.ts";
import { waitFor } from "./wait.ts";

export interface SoakPlan {
  seed: number;
  calls: number;
  /** How many jobs of several calls each of the clients orders beside them. */
  jobsPerClient: number;
  /** Both agents are on all of them. */
  networks: NetworkKind[];
  /** Each round kills each core, bridge and relay once. */
  killRounds: number;
  /** Each round resets, black-holes and refuses each link once. */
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
  /** How the calls of those jobs ended, and the ones that ended otherwise than planned. */
  jobs: { calls: Record<string, number>; surprises: string[] };
  turns: {
    ranScripts: boolean;
    outcomes: Record<string, number>;
    damagedFolders: number;
    wrongHistories: number;
  };
  /** The most that either home had, as each fault struck. */
  peakMebibytes: Record<keyof typeof FOLDERS, number>;
}

const IN_FLIGHT = 16;
const TALKERS = 2;
const JOB_CLIENTS = 3;
const CALLS_FOR_A_TURN = 40;
const FOLDERS = {
  bridge: "bridge",
  caches: "workspaces/*/{sent,from-*}",
  changes: "workspaces/*/jobs",
};

function tally(names: string[]): Record<string, number> {
  const groups = Map.groupBy(names.toSorted(), (name) => name);
  return Object.fromEntries(groups.entries().map(([name, all]) => [name, all.length]));
}

function mebibytesIn(cwd: string, pattern: string): number {
  // Files come and go as it counts, of which it complains.
  const sizeOf = (dir: string): number =>
    Number.parseInt(spawnSync("du", ["-sk", dir], { cwd, encoding: "utf8" }).stdout || "0");
  return Math.round(sumBy(globSync(pattern, { cwd }), sizeOf) / KIB);
}

async function joinAll(
  net: Net,
  networks: SoakNetwork[],
  { env }: StubModel,
): Promise<[Agent, Agent]> {
  const owner = await net.agent("owner", { network: networks[0]?.link, env });
  const caller = net.home("caller");
  for (const { link, proxy } of networks) {
    await owner.succeed(["network", "add", link]);
    const { invite } = await owner.control("invites/create", {
      name: "caller",
      network: proxy.url,
    });
    await caller.succeed(["connect", invite, "--as", "owner"]);
  }
  caller.id = (await caller.control("status", {})).id;
  return [owner, caller];
}

function faultsFor(plan: SoakPlan, networks: SoakNetwork[], agents: Agent[]): Fault[] {
  const kills: Fault[] = [
    ...networks.map((one): Fault => [`kill ${one.kind}`, () => one.kill()]),
    ...agents.flatMap((agent) =>
      (["core", "bridge"] as const).map((which): Fault => [
        `kill ${agent.name} ${which}`,
        () => agent.kill(which),
      ]),
    ),
  ];
  const cuts = linkFaults(networks, plan.lingeringHoles);
  const all = [
    ...Array<Fault[]>(plan.killRounds).fill(kills),
    ...Array<Fault[]>(plan.linkRounds).fill(cuts),
  ].flat();
  const shuffled = fc.shuffledSubarray(all, { minLength: all.length });
  return fc.sample(shuffled, { seed: plan.seed, numRuns: 1 }).flat();
}

/** Calls through real processes while they are killed and their link is broken. */
export async function soak(net: Net, plan: SoakPlan): Promise<SoakReport> {
  await using stack = new AsyncDisposableStack();
  const networks: SoakNetwork[] = [];
  for (const kind of plan.networks) networks.push(stack.use(await startNetwork(net, kind)));
  const model = stack.use(await startStubModel());
  const [owner, caller] = await joinAll(net, networks, model);
  const journal = net.file("journal", "");
  await owner.serve([net.skill("work", { handler: workSource(journal) })], { unsandboxed: true });
  const ranScripts = await serveLogKeeper(net, owner);
  const clients = Array.from(
    { length: JOB_CLIENTS },
    (_, at) =>
      new JobClient(
        [owner, caller],
        `jobs-${at}`,
        plan.seed * JOB_CLIENTS + at,
        plan.jobsPerClient,
      ),
  );
  await serveJobs(net, owner, model, clients);
  await agreeOnPrice(owner, caller, "work");

  const faults = faultsFor(plan, networks, [owner, caller]);
  const talkers = Array.from({ length: TALKERS }, (_, at) => new Talker(net, caller, `talk-${at}`));
  const peakMebibytes = { bridge: 0, caches: 0, changes: 0 };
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

  async function talk(talker: Talker): Promise<void> {
    while (outcomes.size < plan.calls) {
      await talker.takeTurn();
      const due = Math.min(plan.calls, talker.outcomes.length * CALLS_FOR_A_TURN * TALKERS);
      await waitFor(() => outcomes.size >= due, PATIENCE_MS);
    }
  }

  async function orderJobs(client: JobClient): Promise<void> {
    while (!client.isDone) {
      const due = (client.due.length * plan.calls) / plan.jobsPerClient;
      await waitFor(() => outcomes.size >= due, PATIENCE_MS);
      await client.orderJob();
    }
  }

  function measureDisk(): void {
    for (const part of ["bridge", "caches", "changes"] as const) {
      const sizes = [owner, caller].map(({ home }) => mebibytesIn(home.dir, FOLDERS[part]));
      peakMebibytes[part] = Math.max(peakMebibytes[part], ...sizes);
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
      measureDisk();
      caused++;
      await waitFor(() => outcomes.size >= due + IN_FLIGHT, PATIENCE_MS);
      await cause();
    }
  }

  const callers = Array.from({ length: IN_FLIGHT }, callInTurn);
  await Promise.all([causeFaults(), ...callers, ...talkers.map(talk), ...clients.map(orderJobs)]);
  await Promise.all([owner.ready(), caller.ready()]);

  let changedOutcomes = 0;
  for (const [number, outcome] of outcomes) {
    if ((await outcomeOf(caller, number, results)) !== outcome) changedOutcomes++;
  }
  const unlearnt = [await loseOutcome(caller, networks, journal)];
  const runs = readFileSync(journal, "utf8").split("\n").filter(Boolean);
  const ran = new Set(runs.map(Number));
  const { peers } = await owner.control("peers/list", {});
  const kept = peers.filter(({ id, tier }) => promoted.includes(id) && tier === "INTERNAL");
  const jobs = [...[...results].map(plainJob), ...clients.flatMap(({ due }) => due)];
  return {
    faults: tally(faults.map(([name]) => name)),
    outcomes: tally([...outcomes.values()]),
    changedOutcomes,
    ranTwice: runs.length - ran.size,
    answeredWithoutRunning: [...outcomes].filter(
      ([number, outcome]) => outcome === "OK" && !ran.has(number),
    ).length,
    tierChanges: { confirmed: promoted.length, lost: promoted.length - kept.length },
    charges: await checkCharges(owner, caller, { jobs, unlearnt }),
    jobs: {
      calls: tally(clients.flatMap(({ beats }) => beats)),
      surprises: clients.flatMap(({ surprises }) => surprises),
    },
    turns: {
      ranScripts,
      outcomes: tally(talkers.flatMap((one) => one.outcomes)),
      damagedFolders: talkers.filter((one) => one.damaged > 0).length,
      wrongHistories: talkers.reduce((sum, one) => sum + one.wrongHistories, 0),
    },
    peakMebibytes,
  };
}
