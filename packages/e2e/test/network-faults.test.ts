import { readFileSync } from "node:fs";
import { status } from "@grpc/grpc-js";
import { loopbackClient } from "@skapi/host/loopback/client";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FaultProxy } from "../src/fault-proxy.ts";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const TIMEOUT_MS = 170_000;
/** Each of two agents has one for its messages, and one for its marks. */
const STREAMS = 4;
const HANDLER = `import { appendFileSync } from "node:fs";
export default async ({ log, n }) => (appendFileSync(log, n + "\\n"), { n });`;

/** For tests that share agents. */
const IN_TURN = { concurrent: false };

const net = new Net();
const skapi = { input: { log: "str", n: "int" }, output: { n: "int" } };
const skill = net.skill("count", { skapi, handler: HANDLER });
afterAll(() => net.close());

const bridgeOf = (agent) => loopbackClient(agent.home, "bridge");

/** An owner and a caller behind one proxy. The skill writes down each of its runs. */
async function pairBehindProxy(name) {
  const proxy = await FaultProxy.start(await net.relayUrl());
  const start = (role) => net.agent(`${name}-${role}`, { network: proxy.url });
  const [owner, caller] = await Promise.all([start("owner"), start("caller")]);
  await owner.serve([skill], { unsandboxed: true });
  const log = net.file(`${name}.runs`, "");
  let made = 0;

  async function call(from = caller, to = owner) {
    const n = made++;
    const request = { peer: to.name, skill: "count", input: { log, n }, timeoutMs: TIMEOUT_MS };
    expect((await from.control("call", request)).output).toEqual({ n });
  }

  return {
    proxy,
    owner,
    caller,
    call,
    calls: (count) => Promise.all(Array.from({ length: count }, () => call())),
    /** One more call first, so that any repeat still on its way has had its chance to run. */
    async expectEachRanOnce() {
      await call();
      const runs = readFileSync(log, "utf8").trim().split("\n").map(Number);
      expect(runs.toSorted((a, b) => a - b)).toEqual(Array.from({ length: made }, (_, n) => n));
    },
    async close() {
      await Promise.all([owner.stop(), caller.stop()]);
      proxy.close();
    },
  };
}

// The groups run at once, since they mostly wait. Within one, tests share a pair and take turns.
describe.concurrent("P6: one outcome and one run", () => {
  describe("when writes are refused", () => {
    let pair;
    beforeAll(async () => (pair = await pairBehindProxy("writes")));
    afterAll(() => pair?.close());

    test("the first contact is made while the node is down", IN_TURN, async () => {
      const { proxy, owner, caller } = pair;
      proxy.refuse();
      await waitFor(async () => !(await bridgeOf(caller)("identity", {})).connected);
      await expect(connect(caller, owner)).rejects.toMatchObject({ code: "NETWORK_DOWN" });
      await proxy.heal();
      await connect(caller, owner);
      await pair.expectEachRanOnce();
    });

    test("a quick call is two writes", IN_TURN, async () => {
      const { proxy } = pair;
      // On a loaded machine a call may be slow enough to be acknowledged or resent.
      await waitFor(async () => {
        const before = proxy.writes;
        await pair.call();
        return proxy.writes - before === 2;
      });
      await pair.expectEachRanOnce();
    });

    test("a write quota slows the lanes and loses nothing", IN_TURN, async () => {
      const { proxy } = pair;
      const before = { writes: proxy.writes, refused: proxy.dropped.writes };
      proxy.limitWrites(10);
      const worker = async () => {
        for (let round = 0; round < 4; round += 1) await pair.call();
      };
      await Promise.all(Array.from({ length: 64 }, worker));
      const refused = proxy.dropped.writes - before.refused;
      expect(refused).toBeGreaterThan(0);
      expect(proxy.writes - before.writes - refused).toBeLessThan(256);
      await proxy.heal();
      await pair.expectEachRanOnce();
    });

    test("publishes fail for a while and then recover", IN_TURN, async () => {
      const { proxy } = pair;
      const before = proxy.dropped.writes;
      proxy.failWrites();
      const calls = pair.calls(5);
      // Past the SDK's own six tries, after which it holds the message for later.
      await waitFor(() => proxy.dropped.writes - before > 6);
      await proxy.heal();
      await calls;
      await pair.expectEachRanOnce();
    });

    test("the node refuses writes across a restart", IN_TURN, async () => {
      const { proxy, owner, caller } = pair;
      const before = proxy.dropped.writes;
      proxy.failWrites(status.RESOURCE_EXHAUSTED);
      const calls = pair.calls(5);
      await waitFor(() => proxy.dropped.writes > before);
      await Promise.all([caller.kill("bridge"), owner.kill("bridge")]);
      await Promise.all([caller.ready(), owner.ready()]);
      const restarted = proxy.dropped.writes;
      await waitFor(() => proxy.dropped.writes > restarted);
      await proxy.heal();
      await calls;
      await pair.expectEachRanOnce();
    });
  });

  describe("when the stream fails", () => {
    let pair;
    beforeAll(async () => (pair = await pairBehindProxy("stream")));
    afterAll(() => pair?.close());

    test("both peers open a DM at the same moment", IN_TURN, async () => {
      const { proxy, owner, caller } = pair;
      await caller.serve([skill], { unsandboxed: true });
      // Each has made its own DM before it can hear of the other's.
      proxy.failWrites(status.UNAVAILABLE, /SendWelcomeMessages/);
      const connecting = Promise.all([connect(caller, owner), connect(owner, caller)]);
      await waitFor(() => proxy.calls.filter((call) => call === "SendWelcomeMessages").length >= 4);
      await proxy.heal();
      await connecting;
      for (let round = 0; round < 3; round += 1) {
        await Promise.all([pair.call(caller, owner), pair.call(owner, caller)]);
      }
      await pair.expectEachRanOnce();
    });

    test(
      "the connection is cut ten times, and each agent is left with only its own streams",
      IN_TURN,
      async () => {
        const { proxy } = pair;
        const calls = [];
        for (let cut = 0; cut < 10; cut += 1) {
          await waitFor(() => proxy.liveStreams >= STREAMS);
          const before = proxy.writes;
          calls.push(pair.call());
          await waitFor(() => proxy.writes > before);
          proxy.reset();
          await waitFor(() => proxy.liveStreams < STREAMS);
        }
        await Promise.all(calls);
        await pair.expectEachRanOnce();
        await waitFor(() => proxy.liveStreams === STREAMS);
      },
    );

    test("the stream stays open but mute, and is replaced", IN_TURN, async () => {
      const { proxy } = pair;
      proxy.mute();
      await pair.call();
      expect(proxy.dropped.messages).toBeGreaterThan(0);
      await waitFor(async () => {
        const before = proxy.dropped.messages;
        await pair.call();
        return proxy.dropped.messages === before && proxy.liveStreams === STREAMS;
      });
      await pair.expectEachRanOnce();
    });

    test("the stream omits messages", IN_TURN, async () => {
      const { proxy } = pair;
      const before = proxy.dropped.messages;
      let streamed = 0;
      // Far more than the 1% that XMTP reports, so that a short run meets several.
      proxy.omit(() => ++streamed % 11 === 0);
      const worker = async () => {
        for (let round = 0; round < 8; round += 1) await pair.call();
      };
      await Promise.all(Array.from({ length: 8 }, worker));
      expect(proxy.dropped.messages).toBeGreaterThan(before);
      await proxy.heal();
      await pair.expectEachRanOnce();
    });
  });
});
