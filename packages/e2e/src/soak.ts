import { hash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startStubModel, type StubModel } from "@skapi/testkit/stub-model";
import fc from "fast-check";
import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";
import { loseOutcome, outcomeOf, PATIENCE_MS, workSource } from "./soak-calls.ts";
import { agreeOnPrice, type ChargeReport, checkCharges, plainJob } from "./soak-charges.ts";
import { Footprint, type Peaks } from "./soak-footprint.ts";
import { JobClient, serveJobs } from "./soak-jobs.ts";
import { LongJobs, type LongJobsReport } from "./soak-long-jobs.ts";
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
  /** They run one after another, and each fault meets one. */
  long: { jobs: number; steps: number };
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
  long: LongJobsReport;
  /** Measured as each fault struck, and at the end. */
  memory: Peaks;
  disk: Peaks;
  leftovers: string[];
}

const IN_FLIGHT = 16;
const TALKERS = 2;
const JOB_CLIENTS = 3;
const CALLS_FOR_A_TURN = 40;
const TIDYING_MS = 30_000;

function tally(names: string[]): Record<string, number> {
  const groups = Map.groupBy(names.toSorted(), (name) => name);
  return Object.fromEntries(groups.entries().map(([name, all]) => [name, all.length]));
}

async function joinAll(
  net: Net,
  networks: SoakNetwork[],
  { env }: StubModel,
): Promise<[Agent, Agent]> {
  const owner = net.home("owner", { network: networks[0]?.link, env });
  const caller = net.home("caller");
  for (const agent of [owner, caller])
    mkdirSync((agent.env["TMPDIR"] = join(agent.home.dir, "tmp")));
  await owner.start();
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
  const replyToClient = await serveJobs(net, owner, clients);
  const long = new LongJobs(net, caller, plan.long, ranScripts);
  await long.serve(owner);
  model.script = (request) => long.reply(request) ?? replyToClient(request);
  await agreeOnPrice(owner, caller, "work");

  const faults = faultsFor(plan, networks, [owner, caller]);
  const talkers = Array.from({ length: TALKERS }, (_, at) => new Talker(net, caller, `talk-${at}`));
  const footprint = new Footprint([owner, caller], networks);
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

  async function causeFaults(): Promise<void> {
    for (const [name, cause] of faults) {
      const due = (caused + 1) * callsPerFault;
      await waitFor(() => outcomes.size >= due - IN_FLIGHT, PATIENCE_MS);
      const peer = hash("sha256", `${plan.seed} ${caused}`);
      const changing =
        name.includes("owner") && (await owner.cli(["trust", "promote", peer, "--to", "internal"]));
      if (changing && changing.code === 0) promoted.push(peer);
      await footprint.measure(caused < faults.length / 2 ? 0 : 1);
      // Its next steps are under way when the fault strikes.
      await long.advanceTo((caused + 1) / (faults.length + 1));
      caused++;
      // Counted from now, since all the calls that were allowed may have ended meanwhile.
      const busy = Math.min(outcomes.size + IN_FLIGHT, due + callsPerFault);
      await waitFor(() => outcomes.size >= busy, PATIENCE_MS);
      long.noteFault();
      await cause();
    }
    await long.advanceTo(1);
  }

  const callers = Array.from({ length: IN_FLIGHT }, callInTurn);
  await Promise.all([
    causeFaults(),
    long.orderAll(),
    ...callers,
    ...talkers.map(talk),
    ...clients.map(orderJobs),
  ]);
  await Promise.all([owner.ready(), caller.ready()]);

  let changedOutcomes = 0;
  for (const [number, outcome] of outcomes) {
    if ((await outcomeOf(caller, number, results)) !== outcome) changedOutcomes++;
  }
  const unlearnt = [await loseOutcome(caller, networks, journal)];
  await footprint.measure(1);
  // What stays is reported below.
  await waitFor(() => footprint.leftovers().length === 0, TIDYING_MS).catch(() => {});
  const runs = readFileSync(journal, "utf8").split("\n").filter(Boolean);
  const ran = new Set(runs.map(Number));
  const { peers } = await owner.control("peers/list", {});
  const kept = peers.filter(({ id, tier }) => promoted.includes(id) && tier === "INTERNAL");
  const jobs = [...[...results].map(plainJob), ...[...clients, long].flatMap(({ due }) => due)];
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
    long: long.report,
    memory: footprint.memory,
    disk: footprint.disk,
    leftovers: footprint.leftovers(),
  };
}
