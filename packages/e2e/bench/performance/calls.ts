import { SECOND } from "@skapi/protocol/units";
import { inFlight, timed } from "@skapi/showcase/bench/statistics";
import fc from "fast-check";
import { FaultProxy } from "../../src/fault-proxy.ts";
import {
  bareFirstContact,
  interleave,
  startBare,
  startBareServer,
  startMcp,
  startOwner,
  startPair,
  TEXT,
  times,
} from "./contenders.ts";
import { startHollow } from "./floor.ts";
import { installedNet } from "./releases.ts";
import { figure, type Findings, versus } from "./report.ts";
import { amountRow, median, ratioRow, repeat } from "./runs.ts";

const IN_FLIGHT = 64;
const PROBES = 1000;

function rate(count: number, call: () => Promise<unknown>): () => Promise<number[]> {
  return async () => [(count * SECOND) / (await timed(() => inFlight(count, IN_FLIGHT, call)))];
}

async function startContenders(stack: AsyncDisposableStack) {
  const net = stack.use(await installedNet());
  const [pair, bare, mcp] = await Promise.all([
    startPair(net, "hot"),
    startBare(stack, net),
    startMcp(stack),
  ]);
  const hollow = await startHollow(stack, net, pair);
  return { pair, bare, mcp, hollow, coalesced: () => bare.call(TEXT, "coalesced") };
}

export async function hot(): Promise<Findings> {
  const got = await repeat(async () => {
    await using stack = new AsyncDisposableStack();
    const { pair, bare, mcp, hollow, coalesced } = await startContenders(stack);
    for (const call of [() => pair.call(), hollow.call, coalesced])
      await inFlight(2560, IN_FLIGHT, call);
    return await interleave(10, {
      call: times(15, () => pair.call()),
      bare: times(15, () => bare.call(TEXT, "alone")),
      reconnect: times(15, () => pair.library.discover(pair.owner.name)),
      floor: times(15, hollow.call),
      reconnectFloor: times(15, hollow.reconnect),
      mcp: times(15, mcp),
    });
  });
  return {
    rows: [
      ratioRow("Hot call", [got.call, "ms"], [got.bare, "bare"], { atMost: 1.4 }),
      ratioRow("Hot call, floor", [got.floor, "ms"], [got.bare, "bare"]),
      ratioRow("Hot reconnect", [got.reconnect, "ms"], [got.bare, "bare"], { atMost: 1.4 }),
      ratioRow("Hot reconnect, floor", [got.reconnectFloor, "ms"], [got.bare, "bare"]),
    ],
    panels: [
      {
        title: "One call, in ms",
        bars: [
          ["skapi", median(got.call)],
          ["Bare XMTP SDK", median(got.bare)],
          ["MCP, plain HTTP", median(got.mcp)],
        ],
      },
    ],
  };
}

export async function flight(): Promise<Findings> {
  const got = await repeat(async () => {
    await using stack = new AsyncDisposableStack();
    const { pair, mcp, hollow, coalesced } = await startContenders(stack);
    const perSecond = await interleave(3, {
      rate: rate(1920, () => pair.call()),
      coalescedRate: rate(1920, coalesced),
      floor: rate(1920, hollow.call),
      mcpRate: rate(1280, mcp),
    });
    const slow = await timed(() => inFlight(16, 16, () => pair.call("slow")));
    return { ...perSecond, slowSeconds: slow / SECOND };
  });
  const calls: [number[], string] = [got.rate, "a second"];
  return {
    rows: [
      ratioRow("64 calls in flight", calls, [got.coalescedRate, "bare"], { atLeast: 0.5 }),
      ratioRow("64 calls in flight, floor", [got.floor, "a second"], [got.coalescedRate, "bare"]),
      ratioRow("64 calls in flight, beside MCP", calls, [got.mcpRate, "MCP"], { atLeast: 1 }),
      amountRow("16 one-second calls at once", got.slowSeconds, "s", { atMost: 1.3 }),
    ],
    panels: [
      {
        title: "Calls a second, 64 in flight",
        bars: [
          ["skapi", median(got.rate)],
          ["Bare XMTP SDK, coalesced", median(got.coalescedRate)],
          ["MCP, plain HTTP", median(got.mcpRate)],
        ],
      },
    ],
  };
}

export async function released(): Promise<Findings> {
  let runs = 0;
  const got = await repeat(async () => {
    // Each goes first in every other run.
    const [first, second] = runs++ % 2 === 0 ? (["this", 2] as const) : ([2, "this"] as const);
    await using one = await installedNet(first);
    await using other = await installedNet(second);
    const pairs = [await startPair(one, "one"), await startPair(other, "other")] as const;
    await Promise.all(pairs.map((pair) => inFlight(1000, IN_FLIGHT, () => pair.call())));
    const { a, b } = await interleave(40, {
      a: times(10, () => pairs[0].call()),
      b: times(10, () => pairs[1].call()),
    });
    return first === "this" ? { now: a, before: b } : { now: b, before: a };
  });
  const what = "Hot call, beside release 2";
  return { rows: [ratioRow(what, [got.now, "ms"], [got.before, "release 2"], { atMost: 1 })] };
}

export async function distant(): Promise<Findings> {
  await using stack = new AsyncDisposableStack();
  const net = stack.use(await installedNet());
  const proxy = stack.use(await FaultProxy.start(await net.relayUrl()));
  const [pair, bare] = await Promise.all([
    startPair(net, "distant", proxy.url),
    startBare(stack, net, proxy.url),
  ]);
  await Promise.all([inFlight(2000, IN_FLIGHT, () => pair.call()), bare.call(TEXT, "alone")]);

  proxy.delayMs = 100;
  const ms = await interleave(4, {
    call: times(8, () => pair.call()),
    bare: times(8, () => bare.call(TEXT, "alone")),
    reconnect: times(8, () => pair.library.discover(pair.owner.name)),
  });
  const before = proxy.writes;
  await times(20, () => pair.call())();
  const writes = (proxy.writes - before) / 20;

  proxy.delayMs = 0;
  proxy.limitWrites(10);
  const { limited } = await repeat(async () => {
    const [perSecond = 0] = await rate(2560, () => pair.call())();
    return { limited: perSecond };
  });
  return {
    rows: [
      {
        what: "Hot call, 100 ms each way to the relay",
        measured: `${versus(ms.call, ms.bare, "ms", "bare")}; ${figure(writes)} writes a call`,
        target: ["at most 1.1 ×, 2 writes", ms.call <= 1.1 * ms.bare && writes <= 2],
      },
      {
        what: "Hot reconnect, the same",
        measured: versus(ms.reconnect, ms.bare, "ms", "bare"),
        target: ["at most 1.1 ×", ms.reconnect <= 1.1 * ms.bare],
      },
      amountRow("64 in flight, writes held to 10 a second", limited, "a second", { atLeast: 200 }),
    ],
  };
}

/** Both contenders are new processes, and meet a server that has had other callers. */
export async function contact(): Promise<Findings> {
  const got = await repeat(async () => {
    await using stack = new AsyncDisposableStack();
    const net = stack.use(await installedNet());
    const owner = await startOwner(net, "owner");
    const server = await startBareServer(stack, net);
    const call = { peer: "owner", skill: "echo", input: { request: TEXT } };
    let callers = 0;
    return await interleave(3, {
      async skapi() {
        const caller = await net.agent(`caller-${callers++}`);
        const { invite } = await owner.control("invites/create", {});
        const ms = await timed(() =>
          caller.control("connect", { invite }).then(() => caller.control("call", call)),
        );
        await caller.stop();
        return [ms];
      },
      bare: async () => [await bareFirstContact(net, server)],
    });
  });
  const what = "First contact, from `connect` to the first result";
  return { rows: [ratioRow(what, [got.skapi, "ms"], [got.bare, "bare"], { atMost: 2 })] };
}

/** How often the best single threshold tells two equally large samples apart. */
function bestAccuracy(a: number[], b: number[]): number {
  const marked = [...a.map((ms) => [ms, 1] as const), ...b.map((ms) => [ms, -1] as const)];
  let [lead, widest] = [0, 0];
  for (const [, side] of marked.toSorted(([x], [y]) => x - y))
    widest = Math.max(widest, Math.abs((lead += side)));
  return 50 + (50 * widest) / a.length;
}

export async function refusals(): Promise<Findings> {
  await using net = await installedNet();
  const { owner, caller, library } = await startPair(net, "probed");
  await owner.serve([
    net.skill("skill-h", { skapi: { hidden: true } }),
    net.skill("skill-f", { skapi: { min_tier: "internal" } }),
  ]);
  const samples = {
    "skill-h": [] as number[],
    "skill-f": [] as number[],
    "skill-n": [] as number[],
  };
  const names = Object.keys(samples) as (keyof typeof samples)[];

  for (const skill of fc
    .sample(fc.shuffledSubarray(names, { minLength: 3 }), { seed: 1, numRuns: PROBES })
    .flat()) {
    await owner.control("trust/promote", { peer: caller.name, to: "KNOWN" });
    const began = performance.now();
    const code = await library
      .call(owner.name, skill, { request: TEXT }, { unchecked: true })
      .catch((error) => error.code);
    if (code !== "UNKNOWN_SKILL") throw new Error(`A probe ended ${JSON.stringify(code)}.`);
    samples[skill].push(performance.now() - began);
  }
  const [hidden = [], forbidden = [], missing = []] = Object.values(samples);
  const best = Math.max(
    bestAccuracy(hidden, forbidden),
    bestAccuracy(hidden, missing),
    bestAccuracy(forbidden, missing),
  );
  return {
    rows: [
      {
        what: "Telling hidden, forbidden and nonexistent apart by time",
        measured: `right ${best.toFixed(1)}% of the time`,
        target: ["at most 55%", best <= 55],
      },
    ],
  };
}
