// What idle sessions cost an owner's core, beside the same calls with no session.

import { MIB } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { connect } from "../src/net.ts";
import { memory } from "./performance/memory.ts";
import { installedNet } from "./performance/releases.ts";

const SESSIONS = 1000;
const AT_ONCE = 8;
const TEXT = "A few words of a request or an answer. ".repeat(100);

await using model = await startStubModel(() => {
  model.requests.length = 0;
  return TEXT;
});
await using net = await installedNet();
const [owner, caller] = await Promise.all([
  net.agent("owner", {
    env: model.env,
    config: { limits: { ...LIFTED_LIMITS, unpaid_cost: "unlimited" } },
  }),
  net.agent("caller"),
]);
await owner.serve([net.skill("chat", { body: "Help." })]);
await connect(caller, owner);
const core = await owner.pid("core");

async function mebibytesAfter(session: boolean): Promise<number> {
  const call = { peer: "owner", skill: "chat", input: { request: TEXT }, session };
  for (let made = 0; made < SESSIONS; made += AT_ONCE)
    await Promise.all(Array.from({ length: AT_ONCE }, () => caller.control("call", call)));
  return memory(core) / MIB;
}

// The heap takes a few thousand calls to reach its working size.
for (let round = 0; round < 3; round++) await mebibytesAfter(false);
const warm = memory(core) / MIB;
let before = await mebibytesAfter(false);
console.log(`${SESSIONS} calls with no session: ${(before - warm).toFixed(1)} MiB more`);
// A cost of each session shows in every round, and a step in the heap's size in only one.
for (let round = 0; round < 2; round++) {
  const now = await mebibytesAfter(true);
  const { sessions } = await owner.control("sessions/list", {});
  console.log(`${sessions.length} idle sessions: ${(now - before).toFixed(1)} MiB more`);
  before = now;
}
