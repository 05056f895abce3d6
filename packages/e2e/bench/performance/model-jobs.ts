// Many jobs that wait on their model, and a small call beside them.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MIB, MINUTE, SECOND } from "@skapi/protocol/units";
import { connectDaemon } from "@skapi/sdk/index";
import { summarise } from "@skapi/showcase/bench/statistics";
import { startStubModel } from "@skapi/testkit/stub-model";
import { LIFTED_LIMITS } from "../../src/agent.ts";
import { connect } from "../../src/net.ts";
import { read } from "../../src/play.ts";
import { waitFor } from "../../src/wait.ts";
import { BODY, TEXT, times } from "./contenders.ts";
import { memory } from "./memory.ts";
import { installedNet } from "./releases.ts";
import { figure, type Findings, type Row } from "./report.ts";
import { median, ratioRow, repeat } from "./runs.ts";

const FILES = 20;
const SMALL_CALLS = 100;

/** An owner and two clients. A job reads a file at each step, which takes its model `stepMs` on average. */
async function startCrowd(stack: AsyncDisposableStack, stepMs: number, limits: object = {}) {
  const model = stack.use(await startStubModel());
  const net = stack.use(await installedNet());
  const config = { limits: { ...LIFTED_LIMITS, ...limits } };
  const [owner, ...clients] = await Promise.all([
    net.agent("owner", { env: model.env, config }),
    net.agent("one"),
    net.agent("two"),
  ]);
  const handler = "export default ({ request }) => ({ result: request });";
  await owner.serve([
    net.skill("work", { body: BODY }),
    net.skill("echo", { body: BODY, handler }),
  ]);
  for (const client of clients) await connect(client, owner);
  const [one, two] = await Promise.all(
    clients.map(({ home }) => connectDaemon({ home: home.dir })),
  );
  for (let at = 0; at < FILES; at++) net.file(`repo/${at}.txt`, `Line of file ${at}\n`.repeat(250));
  const workspace = { dir: join(net.dir, "repo") };

  const jobs: Promise<unknown>[] = [];
  const atModel = new Set<string>();
  let ending = Promise.withResolvers<string>();
  model.script = ({ user, toolResults }) => {
    model.requests.length = 0;
    atModel.add(user);
    const step = { calls: [read(`${toolResults.length % FILES}.txt`)] };
    const ms = stepMs * (0.1 + 1.8 * Math.random());
    return Promise.race([ending.promise, sleep(ms, step, { ref: false })]);
  };
  return {
    core: await owner.pid("core"),
    smallCalls: times(SMALL_CALLS, () => one!.call("owner", "echo", { request: TEXT })),
    /** Resolves once that many have asked their model. */
    async growTo(count: number): Promise<void> {
      while (jobs.length < count) {
        const client = jobs.length % 2 === 0 ? one! : two!;
        jobs.push(client.call("owner", "work", { request: `Job ${jobs.length}` }, { workspace }));
        if (jobs.length % 50 > 0 && jobs.length < count) continue;
        await waitFor(() => atModel.size === jobs.length, 5 * MINUTE);
      }
    },
    async end(): Promise<void> {
      ending.resolve("Done");
      await Promise.all(jobs.splice(0));
      ending = Promise.withResolvers();
      atModel.clear();
    },
  };
}

/** The usual time is taken before the jobs and after them, since the machine's speed drifts. */
export async function jobs(): Promise<Findings> {
  await using stack = new AsyncDisposableStack();
  const crowd = await startCrowd(stack, 5 * SECOND);
  await crowd.smallCalls();
  const got = await repeat(async () => {
    const before = await crowd.smallCalls();
    await crowd.growTo(100);
    const beside = [...(await crowd.smallCalls()), ...(await crowd.smallCalls())];
    await crowd.end();
    return { beside: median(beside), usual: median([...before, ...(await crowd.smallCalls())]) };
  });
  const what = "A small call beside 100 model jobs";
  return { rows: [ratioRow(what, [got.beside, "ms"], [got.usual, "alone"], { atMost: 2 })] };
}

/** With the limits on calls and their cost lifted, it adds jobs until the small call takes twice its usual time. */
export async function capacity(): Promise<Findings> {
  await using stack = new AsyncDisposableStack();
  const crowd = await startCrowd(stack, 10 * SECOND, {
    running: 9999,
    running_per_peer: 9999,
    unpaid_cost: "unlimited",
  });
  await crowd.smallCalls();
  const usual = median(await crowd.smallCalls());
  const rows: Row[] = [];
  for (const count of [100, 250, 500, 1000, 2000, 3000, 4000, 6000, 8000]) {
    await crowd.growTo(count);
    const { p50Ms, p95Ms } = summarise(await crowd.smallCalls());
    const files = readdirSync(`/proc/${crowd.core}/fd`).length;
    const core = `the owner's core has ${figure(memory(crowd.core) / MIB)} MiB and ${files} open files`;
    const measured = `a small call takes **${(p50Ms / usual).toFixed(2)} ×** its ${figure(usual)} ms, and one in 20 over ${figure(p95Ms)} ms; ${core}`;
    rows.push({ what: `${figure(count)} model jobs at once`, measured });
    if (p50Ms > 2 * usual) break;
  }
  await crowd.end();
  return { rows };
}
