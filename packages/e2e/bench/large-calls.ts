// Usage: node packages/e2e/bench/large-calls.ts [calls] [MiB each]
// Starts many large echoes at once, and times one-byte calls from the same peer until they end.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { MIB, SECOND } from "@skapi/protocol/units";
import { connect } from "../src/net.ts";
import { memory } from "./performance/memory.ts";
import { installedNet } from "./performance/releases.ts";
import { timedEcho } from "./performance/timed-echo.ts";

const CALLS = Number(process.argv[2] ?? 64);
const SIZE = Number(process.argv[3] ?? 8) * MIB;
const TARGETS = { peakMiB: 500, smallCallMs: 2 * SECOND };

await using net = await installedNet();
const [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
const handler = "export default async ({ request }) => ({ result: request });";
await owner.serve([net.skill("echo", { handler })]);
await connect(caller, owner);

const services = [owner, caller].flatMap((agent) =>
  (["core", "bridge"] as const).map(
    async (service) => [`${agent.name} ${service}`, await agent.pid(service)] as const,
  ),
);
const pids = [...(await Promise.all(services)), ["relay", await net.relayPid()] as const];
await timedEcho(caller.control, "x");
const aloneMs = await timedEcho(caller.control, "x");

// In its own thread, since writing the large requests blocks this one for over a second.
const smallCalls = new Worker(new URL("performance/small-calls.ts", import.meta.url), {
  workerData: caller.home.dir,
});
await once(smallCalls, "message");
const small: number[] = [];
smallCalls.on("message", (ms: number) => small.push(ms));

const text = randomBytes(SIZE / 2).toString("hex");
const began = performance.now();
const large = Array.from({ length: CALLS }, () => timedEcho(caller.control, text));
// A small call that fails is thrown here, so that the agents are still stopped.
await Promise.race([Promise.all(large), once(smallCalls, "exit")]);
// The call that is under way may be the slowest.
await once(smallCalls, "message");
await smallCalls.terminate();

const peaks = Object.fromEntries(
  pids.map(([name, pid]) => [name, Math.round(memory(pid, "VmHWM") / MIB)]),
);
const sorted = small.toSorted((a, b) => a - b);
const [median, p95, slowest = 0] = [0.5, 0.95, 1].map(
  (share) => sorted[Math.floor(share * (sorted.length - 1))],
);
console.log({
  seconds: Math.round((performance.now() - began) / SECOND),
  smallCallMs: { alone: aloneMs, count: small.length, median, p95, slowest },
  peakMiB: peaks,
});
if (slowest > TARGETS.smallCallMs || Math.max(...Object.values(peaks)) > TARGETS.peakMiB)
  process.exitCode = 1;
