// P6: a long job through the real processes, first in peace and then under every fault.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "@skapi/protocol/control/calls";
import { prose, secretWords, seeded } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { passingExam } from "@skapi/testkit/stub-reviewer";
import { withTimeout } from "es-toolkit";
import { type Agent, LIFTED_LIMITS } from "./agent.ts";
import { connect, type Net } from "./net.ts";
import { breachesOf, type FinishedJob, repeatsIn, unknownIn } from "./ordeal-breaches.ts";
import { PATIENCE_MS, type SeenRequest, Site, WorkingModel } from "./ordeal-servers.ts";
import { POST_EVERY, PROJECT, workFor } from "./ordeal-work.ts";
import { agreeOnPrice, checkCharges, plainJob } from "./soak-charges.ts";
import { type Fault, type SoakNetwork, startNetwork } from "./soak-networks.ts";
import { folderOf, treeOf } from "./trees.ts";
import { waitFor } from "./wait.ts";

export interface OrdealReport {
  seed: number;
  /** In the order in which they struck. */
  faults: string[];
  counts: Record<"requests" | "repeats" | "summaries" | "reviews" | "posts" | "unknown", number>;
  /** Empty while the promise holds. */
  breaches: string[];
}

interface Setting {
  net: Net;
  owner: Agent;
  caller: Agent;
  network: SoakNetwork;
  site: Site;
  model: WorkingModel;
  steps: number;
}

const OUTAGE_MS = 1000;
/** So that a job which has waited for the next fault is at work again when it strikes. */
const RUN_UP = 3;
const LONGEST_AIM_MS = 150;
const KILL = "kill the owner's core";
const KILL_IN_POST = `${KILL} in a POST`;
const KILL_AT_END = `${KILL} after the last step`;
const RESTART = "restart the owner";

function faultsOf({ owner, caller, network, model }: Setting): Fault[] {
  return [
    [KILL, () => owner.kill("core")],
    [KILL_IN_POST, () => owner.kill("core")],
    ["kill the owner's bridge", () => owner.kill("bridge")],
    ["kill the caller's core", () => caller.kill("core")],
    ["kill the caller's bridge", () => caller.kill("bridge")],
    [RESTART, () => owner.restart()],
    ["restart the caller", () => caller.restart()],
    [
      "relay outage",
      async () => {
        network.proxy.refuse();
        await network.kill();
        await sleep(OUTAGE_MS);
        await network.proxy.heal();
      },
    ],
    [
      "model outage",
      async () => {
        model.isDown = true;
        model.mayReach += 1;
        await waitFor(() => model.seen.at(-1)?.wasRefused, PATIENCE_MS);
        await sleep(OUTAGE_MS);
        model.isDown = false;
      },
    ],
  ];
}

/** Resolves with the job once it has ended or is held, whatever befalls its caller meanwhile. */
async function endOf(caller: Agent, job: string): Promise<Job> {
  let seen: Job | undefined;
  while (!/done|failed|held/.test(seen?.state ?? "")) {
    const watch = { job, ...(seen && { revision: seen.revision }) };
    seen = await waitFor(() => caller.control("jobs/watch", watch), PATIENCE_MS);
  }
  return seen!;
}

/** Gives the names of the faults. The model holds the job back, so that it meets them all. */
async function disturb(setting: Setting, end: Promise<Job>, seed: number): Promise<string[]> {
  const { owner, caller, site, model, steps } = setting;
  const next = seeded(seed * 104_729);
  const pool = faultsOf(setting);
  const slot = Math.floor((steps - RUN_UP) / pool.length);
  if (slot <= POST_EVERY) throw new Error(`${steps} steps are too few for all the faults.`);
  const schedule = [...pool].map((_, at) => ({
    fault: pool.splice(next(pool.length), 1)[0]!,
    due: RUN_UP + at * slot + next(slot - POST_EVERY),
  }));
  schedule.push({ fault: [KILL_AT_END, () => owner.kill("core")], due: steps });

  const struck: string[] = [];
  let hasEnded = false;
  void Promise.allSettled([end]).then(() => (hasEnded = true));
  for (const [at, { fault, due }] of schedule.entries()) {
    const [name, cause] = fault;
    const reaches = (isDue: () => boolean): Promise<boolean> =>
      waitFor(() => isDue() || hasEnded, PATIENCE_MS).then(isDue);
    const limit = (schedule[at + 1]?.due ?? Infinity) - RUN_UP;
    if (name === KILL_IN_POST) {
      model.mayReach = due;
      if (!(await reaches(() => model.steps >= due))) break;
      site.swallowsNext = true;
      model.mayReach = Math.max(limit, due + POST_EVERY);
      if (!(await reaches(() => !site.swallowsNext))) break;
    } else {
      model.mayReach = limit;
      if (!(await reaches(() => model.steps >= due))) break;
    }
    await sleep(next(LONGEST_AIM_MS));
    model.era = struck.push(name);
    await cause();
    await Promise.all([owner.ready(), caller.ready()]);
  }
  [model.mayReach, site.swallowsNext] = [Infinity, false];
  return struck;
}

async function finish(setting: Setting, end: Promise<Job>): Promise<FinishedJob> {
  const { net, caller, model, site } = setting;
  async function outcomeOf(): Promise<object> {
    const { job, state, error } = await withTimeout(() => end, PATIENCE_MS);
    if (state !== "done") return { error: `${state}, ${error?.code}` };
    const { output, notes } = await caller.control("jobs/wait", { job });
    const out = join(net.dir, "out", job);
    const { changes } = await caller.control("jobs/apply", { job, out, yes: true });
    return { output, notes, changes, files: treeOf(out) };
  }
  return { outcome: await outcomeOf(), seen: model.seen, posts: site.posts.splice(0) };
}

/** Runs the same job once for each seed, which orders the faults and picks their moments. */
export async function* ordeal(
  net: Net,
  steps: number,
  seeds: number[],
): AsyncGenerator<OrdealReport> {
  using site = new Site();
  const origin = await site.start();
  const work = workFor(steps, origin);
  let model = new WorkingModel(work);
  await using stub = await startStubModel(
    passingExam((request) => {
      stub.requests.length = 0;
      return model.answer(request);
    }),
  );
  await using network = await startNetwork(net, "node");
  const config = {
    model: { name: "stub", url: stub.url, context_tokens: 16_000 },
    limits: { ...LIFTED_LIMITS, unpaid_cost: "unlimited" },
  };
  const [owner, caller] = await Promise.all([
    net.agent("owner", { network: network.link, config }),
    net.agent("caller", { network: network.link }),
  ]);
  const skapi = { authority: { fetch: [`${origin}/`] } };
  await owner.serve([net.skill("work", { body: prose(secretWords(600, 1_000_003)), skapi })]);
  await owner.succeed(["skill", "approve", "work", "--yes"]);
  await owner.succeed(["skill", "allow", "work", "shell", "--yes"]);
  await connect(caller, owner);
  await agreeOnPrice(owner, caller, "work");

  const workspace = { dir: folderOf(net, "project", PROJECT) };
  const call = { peer: "owner", skill: "work", input: { request: "Do the work." }, workspace };
  const setting = (): Setting => ({ net, owner, caller, network, site, model, steps });
  const results = [(await caller.control("jobs/start", call)).job];
  const calm = await finish(setting(), endOf(caller, results[0]!));
  if ("error" in calm.outcome)
    throw new Error(`The undisturbed job is ${String(calm.outcome.error)}.`);

  for (const seed of seeds) {
    model = new WorkingModel(work);
    model.mayReach = 0;
    const { job } = await caller.control("jobs/start", call);
    const end = endOf(caller, job);
    const faults = await disturb(setting(), end, seed);
    const finished = await finish(setting(), end);
    const { outcome, seen, posts } = finished;
    if (!("error" in outcome)) results.push(job);
    const charges = await checkCharges(owner, caller, {
      jobs: results.map(plainJob),
      unlearnt: [],
    });
    const stops = faults.map((name) => name.startsWith(KILL) || name === RESTART);
    const taken = (...kinds: SeenRequest["kind"][]): number =>
      seen.filter(({ kind, wasRefused }) => !wasRefused && kinds.includes(kind)).length;
    yield {
      seed,
      faults,
      counts: {
        requests: taken("step", "summary", "review"),
        repeats: repeatsIn(seen).length,
        summaries: taken("summary"),
        reviews: taken("review"),
        posts: posts.length,
        unknown: unknownIn(seen).size,
      },
      breaches: [
        ...breachesOf(calm, finished, stops),
        ...Object.entries(charges.faults).flatMap(([what, n]) => (n > 0 ? `${what}: ${n}` : [])),
      ],
    };
  }
}
