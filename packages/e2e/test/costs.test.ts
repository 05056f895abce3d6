// P10: what one peer can cost an owner is bounded. The limits on cost are the default ones.
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, MINUTE, SECOND } from "@skapi/protocol/units";
import { startStubModel } from "@skapi/testkit/stub-model";
import { isReview, passingExam } from "@skapi/testkit/stub-reviewer";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { settledStatements } from "../src/statements.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

/** USD for a million tokens. */
const [PRICE, REVIEWERS_PRICE] = [
  { input: 10, output: 50 },
  { input: 1, output: 2 },
];
const LONGEST_ANSWER = 128_000;
const usd = (amount) => ({ amount, currency: "USD" });
const never = () => new Promise(() => {});
const net = new Net();
const peers = new WirePeers(net);
let model, owner, caller;

function answering(said, input, output) {
  const { name, input: given } = said;
  const call = { id: "c", type: "function", function: { name, arguments: JSON.stringify(given) } };
  const message = { role: "assistant", ...(name ? { tool_calls: [call] } : { content: said }) };
  const choices = [{ index: 0, message, finish_reason: name ? "tool_calls" : "stop" }];
  return { body: { choices, usage: { prompt_tokens: input, completion_tokens: output } } };
}

/** The most that a provider bills for a request that is dropped: a token a byte, and a whole answer. */
function worstBill({ user, body }) {
  const output = body.max_tokens ?? LONGEST_ANSWER;
  return (Buffer.byteLength(user) * PRICE.input + output * PRICE.output) / 1e6;
}

const sentSince = (count) => model.requests.slice(count);
const billSince = (count) => sentSince(count).reduce((sum, one) => sum + worstBill(one), 0);
const usageOf = async (peer, by = []) => (await owner.control("usage", { peer, by })).usage;
const warnings = async () =>
  (await owner.control("status", {})).faults.map(({ message }) => message).join("\n");

async function begin(peer, skill, request, fields = {}) {
  const header = requestHeader("call", { skill, ...fields });
  await peer.send(owner.id, wireLine(header, { request }));
  return {
    hasEnded: () => peer.outcomesOf(header.id).length > 0,
    cancel: () => peer.send(owner.id, wireLine({ ...header, type: "cancel" })),
    code: async () => (await peer.outcomeOf(header.id)).header.code ?? "OK",
  };
}

/** Until one is refused. Gives how many were sent to the model. */
async function cancelAgainAndAgain(senders, skill, request) {
  for (let round = 0; ; round++) {
    const before = model.requests.length;
    const call = await begin(senders[round % senders.length], skill, request);
    await waitFor(() => model.requests.length > before || call.hasEnded());
    await call.cancel();
    const code = await call.code();
    if (code === "BUDGET_EXHAUSTED") return round;
    expect([code, round < 50]).toEqual(["CANCELLED", true]);
  }
}

// The limits renew at midnight, which must not come in the middle of a test.
beforeAll(async () => {
  const left = DAY - (Date.now() % DAY);
  if (left < 4 * MINUTE) await sleep(left + SECOND);
}, 5 * MINUTE);
beforeAll(async () => {
  model = await startStubModel();
  const config = {
    model: { name: "stub", url: model.url, price: PRICE },
    guard: { reviewer: "off" },
  };
  [owner, caller] = await Promise.all([net.agent("owner", { config }), net.agent("caller")]);
  const asking = `export default async ({ request }, ctx) => {
    const asked = Array.from({ length: 40 }, () => ctx.llm({ user: request }).catch(() => ""));
    return { result: (await Promise.all(asked)).join("") };
  };`;
  const quick = `export default async ({ request }, ctx) =>
    request === "ask" ? ctx.ask("Is it 42?") : { result: "42" };`;
  await owner.serve([
    ...["free", "paid", "euros"].map((name) => net.skill(name, { body: "Answer." })),
    net.skill("open", { body: "Answer.", skapi: { min_tier: "untrusted" } }),
    net.skill("asking", { handler: asking }),
    net.skill("quick", { handler: quick, skapi: { sessions: true } }),
  ]);
  await owner.control("prices/set", { skill: "paid", price: usd("5") });
  await owner.control("prices/set", { skill: "quick", price: usd("1") });
  await connect(caller, owner);
  await caller.control("discover", { peer: "owner", accept: true });
});
afterAll(async () => {
  await peers.close();
  await Promise.all([net.close(), model.stop()]);
});

describe("a caller that does not pay", () => {
  test("sends a large input and cancels, again and again", async () => {
    model.script = never;
    const [peer, before] = [await peers.add(owner, "KNOWN"), model.requests.length];
    expect(await cancelAgainAndAgain([peer], "free", "7 ".repeat(100_000))).toBeGreaterThan(1);
    expect(billSince(before)).toBeLessThanOrEqual(40);

    const [row] = await usageOf(peer.id);
    expect(Number(row.cost)).toBeGreaterThanOrEqual(billSince(before));
    expect(row.costEstimated).toBe(row.cost);
    expect(row.tokensEstimated).toBe(row.tokensIn + row.tokensOut);
    expect(await warnings()).toMatch(/refused until midnight.*20\.00 USD.*limits\.unpaid_cost/);
    const { entries } = await owner.control("logs", { peer: peer.id });
    expect(entries.filter(({ event }) => event === "limited")).toHaveLength(1);
    // What asks no model is still open to it.
    expect(
      await peer.code(owner, "call", { skill: "quick", price: usd("1") }, { request: "" }),
    ).toBe("OK");
  });

  test("is many strangers, who share a tenth", async () => {
    model.script = never;
    const [senders, before] = [
      await Promise.all([peers.add(), peers.add()]),
      model.requests.length,
    ];
    expect(await cancelAgainAndAgain(senders, "open", "7 ".repeat(7000))).toBeGreaterThan(1);
    expect(billSince(before)).toBeLessThanOrEqual(4);
  });

  test("is a team whose paid calls run side by side, time out, and outlive a crash", async () => {
    model.script = never;
    const { invite } = await owner.control("invites/create", { name: "crew", team: true });
    const members = await Promise.all([peers.add(), peers.add()]);
    for (const member of members) expect(await member.redeem(owner, invite)).toBe("OK");
    const before = model.requests.length;
    const calls = await Promise.all(
      Array.from({ length: 12 }, (_, at) =>
        begin(members[at % 2], "paid", "Go.", { price: usd("5") }),
      ),
    );
    await waitFor(
      async () => sentSince(before).length >= 4 && /crew: .*wait/.test(await warnings()),
    );
    await owner.kill("core");
    await owner.ready();
    expect(Number((await usageOf("crew"))[0].cost)).toBeGreaterThan(25);

    // The provider's gateway gives up on each, and may bill it all the same.
    model.script = () => ({ status: 504, body: {}, headers: { "retry-after-ms": "1" } });
    for (const call of calls) await call.cancel();
    await Promise.all(calls.map((call) => call.code()));
    const last = await begin(members[0], "paid", "Go.", { price: usd("5") });
    expect(await last.code()).toBe("BUDGET_EXHAUSTED");
    expect(billSince(before)).toBeLessThanOrEqual(40);
  });

  test("has a handler ask many times at once, and catch each failure", async () => {
    const [peer, before] = [await peers.add(owner, "KNOWN"), model.requests.length];
    model.script = () => ({ status: 504, body: {}, headers: { "retry-after-ms": "1" } });
    expect(await (await begin(peer, "asking", "Go.")).code()).toBe("BUDGET_EXHAUSTED");
    expect([billSince(before) > 15, billSince(before) <= 20]).toEqual([true, true]);
  });

  test("says of every result that it was not received, or sends no receipt", async () => {
    const peer = await peers.add(owner, "KNOWN");
    const fields = { skill: "quick", price: usd("1") };
    const headers = Array.from({ length: 200 }, () => requestHeader("call", fields));
    const given = () => peer.received.flatMap(({ header }) => header.charge?.job ?? []);
    await peer.send(owner.id, ...headers.map((header) => wireLine(header, { request: "" })));
    await waitFor(async () => {
      const { calls } = await owner.control("calls/live", {});
      const isWaiting = new RegExp(`${peer.id.slice(0, 6)}.*wait`).test(await warnings());
      return isWaiting && given().length >= 100 && given().length + calls.length === 200;
    });
    await peer.code(owner, "receipt", {}, { received: [], missed: given() });
    const outcomes = await Promise.all(headers.map(({ id }) => peer.outcomeOf(id)));
    const codes = new Set(outcomes.map(({ header }) => header.code ?? "OK"));
    expect(codes).toEqual(new Set(["OK", "BUDGET_EXHAUSTED"]));
    // The limit, and those that were running when it was reached.
    expect(given().length).toBeLessThanOrEqual(100 + 64);
    expect(await warnings()).toMatch(/left 100 priced jobs unpaid/);
  });

  test("takes a question for its answer, and never goes on", async () => {
    const peer = await peers.add(owner, "KNOWN");
    const ask = (session, request) =>
      peer.ask(owner, "call", { skill: "quick", price: usd("1"), session }, { request });
    const asked = [];
    for (let round = 0; round < 4; round++)
      asked.push(...(await Promise.all(Array.from({ length: 25 }, () => ask({}, "ask")))));
    expect(asked.every(({ header }) => header.question && !header.charge)).toBe(true);
    expect((await ask({}, "ask")).header.code).toBe("BUDGET_EXHAUSTED");
    // An honest caller answers, pays, and has room again.
    expect((await ask({ id: asked[0].header.next.id }, "Yes")).header.charge).toBeDefined();
    expect((await ask({}, "ask")).header.question).toBe(true);
  });
});

describe("an honest client", () => {
  const call = (skill) =>
    caller.control("call", { peer: "owner", skill, input: { request: "Go." } });
  const READ = { name: "Glob", input: { pattern: "*" } };

  test("has twenty paid jobs at once, which cost twice the two limits, and all finish", async () => {
    // Two steps of 2.01 USD.
    model.script = ({ toolResults }) =>
      answering(toolResults.length > 0 ? "Done." : READ, 1000, 40_000);
    const results = await Promise.all(Array.from({ length: 20 }, () => call("paid")));
    for (const result of results) {
      expect(result).toMatchObject({ output: { result: "Done." }, charged: usd("5.00") });
      expect(result.notes ?? []).toEqual([]);
    }
    await settledStatements(owner, caller);
    expect(await usageOf("caller", ["skill", "version"])).toMatchObject([
      { skill: "paid", version: "0", succeeded: 20, cost: "80.40", earned: [usd("100.00")] },
    ]);
    expect(await warnings()).not.toContain("caller");
  });

  test("never sees the cost, which its owner sees beside the earnings", async () => {
    const [usage, all, own, page] = await Promise.all(
      ["usage --by peer,version", "statement", "statement caller", "statement caller --html"].map(
        (line) => owner.succeed(line.split(" ")),
      ),
    );
    expect(usage.stdout).toMatch(/caller .* 80\.40 USD +100\.00 USD/);
    expect(all.stdout).toMatch(/caller +100\.00 USD +80\.40 USD/);
    expect(own.stderr).toContain("80.40 USD");
    expect(own.stdout + page.stdout + page.stderr).not.toContain("80.4");
  });

  test("gets what a job has so far when that nears its limit", async () => {
    const before = model.requests.length;
    model.script = ({ tools, body }) =>
      answering(
        tools.length > 0 ? READ : "So far.",
        1000,
        Math.min(body.max_tokens ?? Infinity, 30_000),
      );
    expect(await call("paid")).toMatchObject({ output: { result: "So far." }, notes: ["cut_off"] });
    const cost = Number((await usageOf("caller"))[0].cost) - 80.4;
    expect([cost > 17, cost <= 20, sentSince(before).at(-1).tools]).toEqual([true, true, []]);
    expect(await warnings()).toMatch(/caller: .*limits\.job_cost/);
  });
});

test("skill price takes a rate, and says what its lack means", async () => {
  const price = (line) => owner.cli(["skill", "price", ...line.split(" ")]);
  expect(await price("euros 2 --currency EUR")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("skapi skill price --currency EUR --rate"),
  });
  const rated = await price("--currency EUR --rate 1.08");
  expect([rated.stdout, rated.stderr]).toEqual([expect.stringContaining("1.08 USD"), ""]);
  expect((await price("euros 3EUR --rate 1.1 --json")).json.rates).toEqual({ EUR: "1.1" });
  for (const wrong of ["euros 2USD --rate 2", "euros --rate 2", "--currency EUR --rate 1,08"])
    expect((await price(wrong)).code, wrong).not.toBe(0);
});

test("the reviewer's requests count at its own price, in a job and in skill try", async () => {
  const verdict = { name: "Verdict", input: { verdict: "job" } };
  model.script = passingExam((request) =>
    isReview(request)
      ? answering(verdict, 3000, 500)
      : answering("An answer that is long enough to be reviewed. ".repeat(4), 1000, 100),
  );
  const reviewer = { name: "judge", price: REVIEWERS_PRICE };
  owner.configure({ model: { name: "stub", url: model.url, price: PRICE }, guard: { reviewer } });
  await owner.restart();
  const peer = await peers.add(owner, "KNOWN");
  expect(await peer.code(owner, "call", { skill: "free" }, { request: "Go." })).toBe("OK");
  expect(await usageOf(peer.id)).toMatchObject([
    { model: "judge", cost: "0.004" },
    { model: "stub", cost: "0.015" },
  ]);
  const trial = ["skill", "try", "free", "request=Go"];
  expect((await owner.succeed(trial)).stderr).toContain("Cost: 0.019 USD, for 2 model requests");
  const unpriced = await owner.succeed(trial, {
    env: { SKAPI_MODEL: "other", SKAPI_REVIEWER: "off" },
  });
  expect(unpriced.stderr).toMatch(/Cost: unknown[^]*No price was known for 1100 tokens of other/);
});
