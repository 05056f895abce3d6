// skapi's share of a step that writes nothing, early and late in a job, with the journal on.

import { globSync, readFileSync } from "node:fs";
import { startStubModel } from "@skapi/testkit/stub-model";
import { mean, sumBy } from "es-toolkit";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { connect } from "../src/net.ts";
import { read } from "../src/play.ts";
import { folderOf } from "../src/trees.ts";
import { installedNet } from "./performance/releases.ts";
import { figure } from "./performance/report.ts";
import { median } from "./performance/runs.ts";

const [EARLY, LATE] = [10, 1000];
const [ROUNDS, STEPS_A_ROUND] = [10, 10];
const NONE = "unlimited";
const TEXT = "A line of a small file.\n".repeat(8);

/** A job whose model answers only when it is told to. */
class SteeredJob {
  steps = 0;
  requestBytes = 0;
  #asked = Promise.withResolvers<void>();
  #answer = Promise.withResolvers<void>();

  get asked(): Promise<void> {
    return this.#asked.promise;
  }

  /** It never ends by itself. */
  fail(error: unknown): void {
    this.#asked.reject(error);
  }

  /** For the model. */
  takeRequest(bytes: number): Promise<void> {
    this.requestBytes = bytes;
    this.#asked.resolve();
    return this.#answer.promise;
  }

  /** From the model's answer to its next request. */
  step(): Promise<void> {
    this.steps += 1;
    this.#answer.resolve();
    [this.#asked, this.#answer] = [Promise.withResolvers(), Promise.withResolvers()];
    return this.asked;
  }
}

/** Of all its threads. */
function processorMs(pid: number): number {
  const nanoseconds = (path: string): number => Number.parseInt(readFileSync(path, "utf8"));
  return sumBy(globSync(`/proc/${pid}/task/*/schedstat`), nanoseconds) / 1e6;
}

async function measure(contextTokens: number): Promise<void> {
  const jobs: SteeredJob[] = [];
  await using model = await startStubModel(async ({ user, body, headers }) => {
    model.requests.length = 0;
    if (JSON.stringify(body.messages.at(-1)).includes("nearly full")) return "I have been reading.";
    const job = jobs[Number(/job-(\d+)/.exec(user)?.[1])]!;
    await job.takeRequest(Number(headers["content-length"]));
    return { calls: [read(`${job.steps % 10}.txt`)] };
  });
  await using net = await installedNet();
  const config = {
    model: { name: "stub", url: model.url, context_tokens: contextTokens },
    limits: {
      ...LIFTED_LIMITS,
      steps: 2 * LATE,
      call_tokens: NONE,
      job_cost: NONE,
      unpaid_cost: NONE,
    },
  };
  const [owner, caller] = await Promise.all([
    net.agent("owner", { config, env: { SKAPI_REVIEWER: "off" } }),
    net.agent("caller"),
  ]);
  await owner.serve([net.skill("read", { body: "Read the files." })]);
  await connect(caller, owner);
  const core = await owner.pid("core");
  const files = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [`${at}.txt`, TEXT]));
  const workspace = { dir: folderOf(net, "project", files) };

  async function jobAt(step: number): Promise<SteeredJob & { id: string }> {
    const job = new SteeredJob();
    const input = { request: `job-${jobs.push(job) - 1}` };
    const call = { peer: "owner", skill: "read", input, workspace };
    const { job: id } = await caller.control("jobs/start", call);
    caller.control("jobs/wait", { job: id }).catch((error: unknown) => job.fail(error));
    await job.asked;
    while (job.steps < step) await job.step();
    return Object.assign(job, { id });
  }

  async function timedStep(
    job: SteeredJob,
  ): Promise<Record<"processor" | "clock" | "bytes", number>> {
    const [before, own, began] = [processorMs(core), process.cpuUsage(), performance.now()];
    await job.step();
    // This process is the model, which takes time to read each request.
    const { user, system } = process.cpuUsage(own);
    const clock = performance.now() - began - (user + system) / 1000;
    return { processor: processorMs(core) - before, clock, bytes: job.requestBytes };
  }

  const late = await jobAt(LATE);
  const samples = { [EARLY]: [], [LATE]: [] } as Record<
    number,
    Awaited<ReturnType<typeof timedStep>>[]
  >;
  for (let round = 0; round < ROUNDS; round++) {
    const early = await jobAt(EARLY);
    for (let turn = 0; turn < STEPS_A_ROUND; turn++) {
      samples[EARLY]!.push(await timedStep(early));
      samples[LATE]!.push(await timedStep(late));
    }
    await caller.control("jobs/cancel", { job: early.id });
  }
  console.log(`A context of ${contextTokens} tokens`);
  for (const [step, all] of Object.entries(samples)) {
    const times = all.map(({ processor }) => processor);
    const processor = `${figure(median(times))} ms of processor time (mean ${figure(mean(times))})`;
    const clock = `${figure(median(all.map((one) => one.clock)))} ms by the clock`;
    const size = `${figure(median(all.map(({ bytes }) => bytes)) / 1024)} KiB`;
    console.log(`  From step ${step}: ${processor}, ${clock}, requests of ${size}`);
  }
}

for (const contextTokens of [32_000, 400_000]) await measure(contextTokens);
