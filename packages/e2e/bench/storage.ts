// Usage: node packages/e2e/bench/storage.ts [MiB of traffic]
// Echoes calls of 1 MiB, and reports the largest that each bridge's databases became meanwhile.

import { randomBytes } from "node:crypto";
import { databaseBytes } from "@skapi/bridge/xmtp/database";
import { MIB } from "@skapi/protocol/units";
import { connect, Net } from "../src/net.ts";

const TRAFFIC_MIB = Number(process.argv[2] ?? 2048);
const LIMIT_MIB = 300;
const IN_FLIGHT = 4;

await using net = new Net();
const [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
const handler = "export default async ({ request }) => ({ result: request });";
await owner.serve([net.skill("echo", { handler })], { unsandboxed: true });
await connect(caller, owner);

const peaks: Record<string, number> = {};
function measure(): void {
  for (const { name, home } of [owner, caller]) {
    for (const database of ["xmtp", "inbox"] as const) {
      const key = `${name} ${database}.db`;
      const size = Math.round(databaseBytes(home[database]) / MIB);
      peaks[key] = Math.max(peaks[key] ?? 0, size);
    }
  }
}

const began = performance.now();
let calls = 0;
async function callInTurn(): Promise<void> {
  while (2 * calls < TRAFFIC_MIB) {
    const number = ++calls;
    const request = randomBytes(MIB / 2).toString("hex");
    const { output } = await caller.control("call", {
      peer: "owner",
      skill: "echo",
      input: { request },
    });
    if (output["result"] !== request) throw new Error("An answer differs from its request.");
    measure();
    if (number % 64 === 0) console.error(`After ${2 * number} MiB:`, Object.values(peaks));
  }
}
await Promise.all(Array.from({ length: IN_FLIGHT }, callInTurn));

console.log({ calls, peakMiB: peaks, seconds: Math.round((performance.now() - began) / 1000) });
if (Math.max(...Object.values(peaks)) >= LIMIT_MIB) process.exitCode = 1;
