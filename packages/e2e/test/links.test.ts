// What large calls put on the links between agents and their relay, and what slow links do to them.
import { KIB, MIB, SECOND } from "@skapi/protocol/units";
import { toLines } from "@skapi/protocol/wire/parts";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCarriers, WAYS } from "../src/carriers.ts";
import { Net } from "../src/net.ts";
import { release } from "../src/release.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const MOST_COPIES = 4.3;
/** Base64 alone would make it 2.67. */
const MOST_COPIES_UNCUT = 2.5;
const net = new Net();
const peers = new WirePeers(net);
const pairs: Record<string, any> = {};

beforeAll(async () => {
  [pairs.embedded, pairs.public] = await Promise.all([
    startCarriers(net, "embedded"),
    startCarriers(net, "public"),
  ]);
});

afterAll(async () => {
  await peers.close();
  await net.close();
  for (const pair of Object.values(pairs)) pair[Symbol.dispose]();
});

describe.each(["embedded", "public"])("through the %s relay", (relay) => {
  test.each(WAYS)("%s of random bytes cross each link once", async (way) => {
    expect(await pairs[relay].carry(way, 1.5 * MIB)).toBeLessThan(MOST_COPIES_UNCUT);
  });
});

test("a transfer that is cut half-way goes on from there", async () => {
  const { link, carry } = pairs.public;
  const [middle, connections] = [link.bytes + 4 * MIB, link.connections];
  link.rate = { up: 2e6, down: 2e6 };
  const cutting = waitFor(() => link.bytes > middle).then(() => link.cut());
  const [copies] = await Promise.all([carry("files", 4 * MIB), cutting]);
  expect(link.connections).toBeGreaterThan(connections);
  expect(copies).toBeLessThan(MOST_COPIES);
});

describe.concurrent("time limits follow progress", () => {
  // One message takes longer than a bridge waits for a silent node, or a core for a piece.
  test.each([
    ["embedded", { up: 7500, down: Infinity }],
    ["public", { up: Infinity, down: 7500 }],
  ])("on a slow link to the %s relay, nothing is sent twice", async (relay, rate) => {
    const { link, carry, owner, caller } = pairs[relay];
    link.rate = rate;
    expect(await carry("files", 150 * KIB)).toBeLessThan(3.6);
    expect(owner.log() + caller.log()).not.toMatch(/no answer in/);
  });

  test("a call that lasts is in time if its first part was, unless it was reported missing", async () => {
    const owner = await net.agent("patient");
    const handler = 'export default () => ({ result: "ran" });';
    await owner.serve([net.skill("echo", { handler })], { unsandboxed: true });
    const peer = await peers.add(owner, "KNOWN");
    const deadline = Date.now() + 12 * SECOND;
    const body = JSON.stringify({ request: "x".repeat(300 * KIB) });
    const [lasting, limited, missed] = [true, undefined, true].map((lasts) => {
      const header = { skapi: 1, ...requestHeader("call", { skill: "echo", deadline, lasts }) };
      return { header, parts: toLines({ header, body }) };
    });
    const calls = [lasting, limited, missed];
    const typesOf = ({ header }) =>
      peer.received.flatMap(({ header: { id, type, code } }) =>
        id === header.id && type !== "accepted" ? [code ?? type] : [],
      );
    await peer.send(owner.id, ...calls.map(({ parts }) => parts[0]));
    expect(await peer.code(owner, "ping")).toBe("OK");
    const readAt = Date.now();
    await waitFor(() => Date.now() > Math.max(deadline, readAt + 10 * SECOND) + SECOND);

    await peer.send(owner.id, wireLine({ ...missed.header, followUp: true }));
    await peer.send(owner.id, ...calls.flatMap(({ parts }) => parts.slice(1)), missed.parts[0]);
    await waitFor(() => calls.every((call) => typesOf(call).length === 2));
    expect(calls.map(typesOf)).toEqual([
      ["receiving", "result"],
      ["receiving", "DEADLINE_EXCEEDED"],
      ["missing", "DEADLINE_EXCEEDED"],
    ]);
  });
});

test.each(["owner", "caller"])(
  "release 2 as the %s carries each of them with ours",
  async (side) => {
    await using own = new Net();
    using pair = await startCarriers(own, "embedded", { [side]: { launcher: await release(2) } });
    for (const way of WAYS) expect(await pair.carry(way, 300 * KIB)).toBeGreaterThan(2);
  },
);
