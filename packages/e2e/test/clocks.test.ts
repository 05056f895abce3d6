// Calls between machines whose clocks differ from the node's, and from each other's.
import { DAY, MINUTE } from "@skapi/protocol/units";
import { afterAll, expect, test } from "vitest";
import { withClock } from "../src/clocks.ts";
import { connect, Net } from "../src/net.ts";

const net = new Net();
afterAll(() => net.close());

test("the first call after a clock went 10 minutes wrong runs once, on either side", async () => {
  const network = await net.relayUrl();
  const [owner, caller] = await Promise.all(
    ["owner", "caller"].map((name) => net.agent(name, { network })),
  );
  const handler = "export default async ({ request }) => ({ result: request });";
  await owner.serve([net.skill("echo", { handler })]);
  await connect(caller, owner);

  // A short deadline fails with a caller that is behind, and the longest with one that is ahead.
  for (const [callers, owners, timeoutMs] of [
    [-10, 10, MINUTE],
    [10, -10, DAY],
  ]) {
    await Promise.all([
      withClock(net, caller, callers * MINUTE),
      withClock(net, owner, owners * MINUTE),
    ]);
    const input = { request: `${callers}` };
    const call = { peer: "owner", skill: "echo", input, timeoutMs };
    const { output } = await caller.control("call", call);
    expect(output).toEqual({ result: input.request });
  }
  const { entries } = await owner.control("logs", { skill: "echo", limit: 20 });
  expect(entries.filter(({ event }) => event === "call")).toHaveLength(2);
});
