import { toLines } from "@skapi/protocol/wire/parts";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const MIB = 2 ** 20;
const net = new Net();
const peers = new WirePeers(net);
let model, owner, pids;

async function callInParts(peer, body, parts = Infinity) {
  const header = { skapi: 1, ...requestHeader("call", { skill: "echo" }) };
  const lines = toLines({ header, body }).slice(0, parts);
  while (lines.length > 0) await peer.send(owner.id, ...lines.splice(0, 7));
  return (await peer.outcomeOf(header.id)).header.code;
}

async function burst(peer, count, type, fields, body) {
  const headers = Array.from({ length: count }, () => requestHeader(type, fields));
  await peer.send(owner.id, ...headers.map((header) => wireLine(header, body)));
  const outcomes = await Promise.all(headers.map(({ id }) => peer.outcomeOf(id)));
  return Object.groupBy(outcomes, ({ header }) => header.code ?? "OK");
}

beforeAll(async () => {
  model = await startStubModel(() => "one two three four five");
  const config = {
    limits: {},
    retention: { log_entries: 100 },
    peers: { thrifty: { budget: { calls: 3 } } },
    skills: { think: { budget: { tokens: 5 } }, score: { round: 1 } },
  };
  owner = await net.agent("owner", {
    config,
    env: { ...model.env, NODE_OPTIONS: "--max-old-space-size=512" },
  });
  await owner.serve(
    [
      net.skill("echo", {
        skapi: { min_tier: "untrusted", input: { data: "dict?" } },
        handler: 'export default () => ({ result: "" });',
      }),
      net.skill("score", {
        skapi: { input: {}, output: { score: "float" } },
        handler: "export default () => ({ score: 0.4567 });",
      }),
      net.skill("think", { body: "Think." }),
      net.skill("wordy", {
        skapi: { input: {} },
        handler: 'export default () => ({ result: "x".repeat(900_000) });',
      }),
    ],
    { unsandboxed: true },
  );
  ({ pids } = await owner.control("status", {}));
});

afterAll(async () => {
  await peers.close();
  await net.close();
  await model.stop();
});

test("oversized and over-deep requests are refused under a 512 MB heap", async () => {
  const [stranger, peer] = [await peers.add(), await peers.add(owner, "PRIVILEGED")];
  const sized = (bytes) => `{"data":{"text":"${"x".repeat(bytes - 20)}"}}`;
  expect(await stranger.code(owner, "call", { skill: "echo" }, sized(16 * 1024))).toBe("OK");
  expect(await stranger.code(owner, "call", { skill: "echo" }, sized(16 * 1024 + 1))).toBe(
    "TOO_LARGE",
  );
  expect(await callInParts(stranger, sized(2 * MIB), 1)).toBe("TOO_LARGE");
  expect(await callInParts(peer, sized(16 * MIB + 1), 1)).toBe("TOO_LARGE");

  const nested = (depth) => `${'{"data":'.repeat(depth - 1)}{}${"}".repeat(depth - 1)}`;
  expect(await peer.code(owner, "call", { skill: "echo" }, nested(64))).toBe("OK");
  expect(await peer.code(owner, "call", { skill: "echo" }, nested(65))).toBe("TOO_LARGE");
  expect(await callInParts(peer, `{"data":{"a":[${"{},".repeat(5 * MIB)}{}]}}`)).toBe("TOO_LARGE");
  expect((await owner.control("status", {})).pids).toEqual(pids);
});

test("requests past a tier's rate are postponed, cost no trust, and hold up nobody else", async () => {
  const [flooder, other] = [await peers.add(owner, "KNOWN"), await peers.add(owner, "KNOWN")];
  const { OK, RATE_LIMITED } = await burst(flooder, 300, "call", { skill: "echo" }, {});
  // The bucket refills while the burst is read.
  expect(OK.length).toBeGreaterThanOrEqual(120);
  expect(OK.length).toBeLessThan(150);
  expect(RATE_LIMITED[0].header.retryAfterMs).toBeLessThanOrEqual(500);
  expect(await other.code(owner, "ping")).toBe("OK");
  expect(await owner.control("trust/show", { peer: flooder.id })).toMatchObject({
    tier: "KNOWN",
    failures: 0,
  });

  const { id } = RATE_LIMITED[0].header;
  await waitFor(
    async () => (await flooder.code(owner, "call", { id, skill: "echo" }, {})) === "OK",
  );
});

test("thousands of repeats of a large result do not exhaust the heap", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const { id } = (await peer.ask(owner, "call", { skill: "wordy" }, {})).header;
  const repeat = wireLine(requestHeader("call", { id, followUp: true }));
  await peer.send(owner.id, ...Array(5000).fill(repeat));
  expect(await peer.code(owner, "ping")).toBe("OK");
  expect((await owner.control("status", {})).pids).toEqual(pids);
});

test("daily budgets of calls and tokens hold, also for calls sent at once", async () => {
  const peer = await peers.add(owner, "KNOWN");
  await owner.control("peers/rename", { peer: peer.id, name: "thrifty" });
  const { OK, BUDGET_EXHAUSTED } = await burst(peer, 10, "call", { skill: "echo" }, {});
  expect([OK.length, BUDGET_EXHAUSTED.length]).toEqual([3, 7]);
  expect(await peer.code(owner, "call", { skill: "missing" }, {})).toBe("UNKNOWN_SKILL");

  const [first, second] = [await peers.add(owner, "KNOWN"), await peers.add(owner, "KNOWN")];
  expect(await first.code(owner, "call", { skill: "think" }, { request: "x" })).toBe("OK");
  expect(await second.code(owner, "call", { skill: "think" }, { request: "x" })).toBe(
    "BUDGET_EXHAUSTED",
  );
  expect((await second.ask(owner, "call", { skill: "score" }, {})).body).toEqual({ score: 0.5 });
});

test("a flood of strangers is cut off, an invite still gets in, and the log stays bounded", async () => {
  const flood = await Promise.all(Array.from({ length: 14 }, () => peers.add()));
  for (const stranger of flood) {
    await stranger.send(
      owner.id,
      ...Array.from({ length: 10 }, () => wireLine(requestHeader("discover"))),
    );
  }
  const codes = () => flood.flatMap(({ received }) => received.map(({ header }) => header.code));
  await waitFor(() => codes().length === 140);
  expect(new Set(codes())).toEqual(new Set(["FORBIDDEN", "RATE_LIMITED"]));
  const guest = await peers.add();
  expect(await guest.redeem(owner, (await owner.control("invites/create", {})).invite)).toBe("OK");

  await owner.restart();
  const { entries } = await owner.control("logs", { limit: 1000 });
  const ids = new Set(flood.map(({ id }) => id));
  expect(entries).toHaveLength(100);
  expect(entries.filter(({ peer }) => ids.has(peer))).toHaveLength(10);
  expect((await owner.control("peers/list", {})).peers.filter(({ id }) => ids.has(id))).toEqual([]);
});
