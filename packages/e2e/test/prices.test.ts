// P10: a caller pays only for a result, once, at a price that it accepted beforehand.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { launcherPath } from "@skapi/host/shipped";
import { connectDaemon } from "@skapi/sdk/index";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { connect, Net } from "../src/net.ts";
import { release } from "../src/release.ts";
import { settledStatements, sharedLines } from "../src/statements.ts";
import { waitFor } from "../src/wait.ts";
import { WirePeers } from "../src/wire-peer.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const HANDLER = `export default async ({ request }, ctx) => {
  if (request === "fail") throw new Error("planted");
  return { result: await ctx.llm({ user: request }) };
}`;
const net = new Net();
let model, owner, acme, bob;

const usd = (amount) => ({ amount, currency: "USD" });
const setPrice = (skill, price, peer) => owner.control("prices/set", { skill, price, peer });
const accept = (caller) => caller.control("discover", { peer: "owner", accept: true });
const request = (skill, text, more) => ({
  peer: "owner",
  skill,
  input: { request: text },
  ...more,
});
const codeOf = (asked) =>
  asked.then(
    () => "OK",
    ({ code }) => code,
  );
const call = (caller, skill, text = "hello", more = {}) =>
  codeOf(caller.control("call", request(skill, text, more)));

async function cli(agent, line, ...more) {
  const { code, stdout, stderr } = await agent.cli([...line.split(" "), ...more]);
  return { code, text: stdout + stderr };
}

/** The amounts charged for a skill, on which both sides agree. */
async function charges(caller, skill) {
  const { earned, spent } = await settledStatements(owner, caller);
  expect(sharedLines(spent)).toEqual(sharedLines(earned));
  return earned.lines.filter((line) => line.skill === skill).map(({ amount }) => amount);
}

/** Holds the model's answer to "hold" until it is resolved. */
function holdModel() {
  const held = Promise.withResolvers();
  model.script = ({ user }) => (user.includes("hold") ? held.promise : "Fine.");
  return held;
}

beforeAll(async () => {
  model = await startStubModel();
  [owner, acme, bob] = await Promise.all([
    net.agent("owner", {
      env: model.env,
      config: { limits: { ...LIFTED_LIMITS, running_per_peer: 2 } },
    }),
    net.agent("acme"),
    net.agent("bob"),
  ]);
  const names = ["review", "once", "rising", "queued", "flow", "tool", "capped", "library"];
  await owner.serve(names.map((name) => net.skill(name, { handler: HANDLER })));
  await Promise.all([connect(acme, owner), connect(bob, owner)]);
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = () => "Fine.";
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("a price is shown, and nothing runs until it is accepted", async () => {
  expect(await cli(owner, "skill price review 2.5 --currency usd")).toMatchObject({ code: 0 });
  expect(await call(acme, "review")).toBe("PRICE_NOT_ACCEPTED");
  expect((await cli(acme, "discover owner")).text).toContain("2.50 USD a job, not accepted yet");
  const low = await cli(acme, "call owner review request=hi --max-price 2.49");
  expect(low.text).toContain("at most 2.49 USD");
  expect(model.requests).toEqual([]);

  expect(await cli(acme, "call owner review request=hi --max-price 3")).toMatchObject({ code: 0 });
  expect(await call(acme, "review")).toBe("PRICE_NOT_ACCEPTED");
  await cli(acme, "discover owner --accept");
  expect(await call(acme, "review")).toBe("OK");
  expect(await charges(acme, "review")).toEqual(["2.50", "2.50"]);
});

test("one peer's own price is not another's", async () => {
  await setPrice("review", usd("0"), "bob");
  expect(await call(bob, "review")).toBe("OK");
  expect(await charges(bob, "review")).toEqual([]);
  await setPrice("review", null, "bob");
  expect(await call(bob, "review")).toBe("PRICE_NOT_ACCEPTED");
});

test("a failure, a cancelled call and a repeat cost nothing", async () => {
  await setPrice("once", usd("1"));
  await accept(acme);
  expect(await call(acme, "once", "fail")).toBe("SKILL_FAILED");
  const held = holdModel();
  const { job } = await acme.control("jobs/start", request("once", "hold"));
  await waitFor(() => model.requests.length > 0);
  await acme.control("jobs/cancel", { job });
  held.resolve("Late.");
  for (const _ of [1, 2])
    expect(await call(acme, "once", "hi", { idempotencyKey: "k" })).toBe("OK");
  await expect.poll(() => charges(acme, "once")).toEqual(["1.00"]);
});

test("a rise or another currency after discovery refuses the call, and a fall is passed on", async () => {
  await setPrice("rising", usd("2"));
  await accept(acme);
  for (const price of [usd("2.000001"), { amount: "1", currency: "EUR" }]) {
    await setPrice("rising", price);
    expect(await call(acme, "rising")).toBe("PRICE_NOT_ACCEPTED");
    expect(await call(acme, "rising", "hi", { maxPrice: { amount: "2" } })).toBe(
      "PRICE_NOT_ACCEPTED",
    );
  }
  expect(model.requests).toEqual([]);
  await setPrice("rising", usd("1.5"));
  expect(await call(acme, "rising")).toBe("OK");
  expect(await charges(acme, "rising")).toEqual(["1.50"]);
});

test("a rise refuses the calls that are queued, and those that run keep their price", async () => {
  await setPrice("queued", usd("1"));
  await accept(acme);
  const held = holdModel();
  const outcomes = Array.from({ length: 5 }, () => call(acme, "queued", "hold"));
  const { calls, queued } = await waitFor(async () => {
    const live = await owner.control("calls/live", {});
    return live.calls.length === 2 && live.queued.length === 3 && live;
  });
  await setPrice("queued", usd("100"));
  held.resolve("Fine.");
  expect((await Promise.all(outcomes)).toSorted((a, b) => a.localeCompare(b))).toEqual([
    ...calls.map(() => "OK"),
    ...queued.map(() => "PRICE_NOT_ACCEPTED"),
  ]);
  expect(await charges(acme, "queued")).toEqual(calls.map(() => "1.00"));
});

test("a cap holds against calls sent at once, and against --max-price", async () => {
  await setPrice("capped", usd("0.1"));
  await accept(bob);
  await cli(bob, "peers cap owner 0.30 --currency USD");
  const outcomes = await Promise.all(Array.from({ length: 6 }, () => call(bob, "capped")));
  expect(outcomes.filter((code) => code === "OK")).toHaveLength(3);
  const refused = await cli(bob, "call owner capped request=hi --max-price 9");
  expect(refused.text).toContain("0.30 of your monthly cap of 0.30 USD");
  expect(await charges(bob, "capped")).toEqual(["0.10", "0.10", "0.10"]);
});

test("a model is told the price, and has no way to accept it", async () => {
  await setPrice("tool", usd("4"));
  await acme.control("discover", { peer: "owner" });
  const client = new Client({ name: "test", version: "1" });
  const command = { command: process.execPath, args: [launcherPath(), "mcp"], env: acme.env };
  await client.connect(new StdioClientTransport(command));
  try {
    const { tools } = await client.listTools();
    const { name, description } = tools.find((tool) => tool.name.endsWith("_tool"));
    expect(description).toMatch(/costs the user 4\.00 USD.*not yours to do/);
    const levers = tools.flatMap((tool) => [
      tool.name,
      ...Object.keys(tool.inputSchema.properties ?? {}),
    ]);
    expect(levers.filter((word) => /price|accept|_cap$/i.test(word))).toEqual([]);
    const args = { request: "hi", maxPrice: usd("9"), max_price: "9" };
    expect(await client.callTool({ name, arguments: args })).toMatchObject({ isError: true });
  } finally {
    await client.close();
  }
  const installed = await cli(acme, "call owner tool request=hi --accepted-price --max-price 9");
  expect(installed.text).toContain("cannot be used with");
  expect(model.requests).toEqual([]);
});

test("the library's maxPrice accepts a price for one call, and no higher one", async () => {
  await setPrice("library", usd("1.5"));
  await using agent = await connectDaemon({ home: acme.home.dir });
  const ask = (options) => agent.ask("owner", "library", { request: "hi" }, options);
  await agent.discover("owner");
  expect(await codeOf(ask({ maxPrice: usd("1.49") }))).toBe("PRICE_NOT_ACCEPTED");
  expect(await ask({ maxPrice: { amount: "2" } })).toMatchObject({ charged: usd("1.50") });
  expect(await codeOf(ask())).toBe("PRICE_NOT_ACCEPTED");
  expect(await charges(acme, "library")).toEqual(["1.50"]);
});

test("a chat's --max-price holds for its turns", async () => {
  await owner.serve([net.skill("talk", { body: "Answer in a word." })]);
  await setPrice("talk", usd("0.2"));
  const chat = (most) => cli(acme, `chat owner talk request=hi --max-price ${most}`);
  expect((await chat("0.19")).text).toContain("at most 0.19 USD");
  expect((await chat("0.20")).text).toContain("Charged 0.20 USD");
  expect(await charges(acme, "talk")).toEqual(["0.20"]);
});

test("a workflow's dry run gives its total, which is what the run costs", async () => {
  await setPrice("flow", usd("0.35"));
  const step = "{ peer: owner, skill: flow, input: { request: hi } }";
  const flow = net.file("flow.yaml", `steps:\n  one: ${step}\n  two: ${step}\n`);
  expect((await cli(acme, "run --dry-run", flow)).text).toContain("0.70 USD");
  expect((await cli(acme, "run --max-price 0.69", flow)).text).toContain("at most 0.69 USD");
  expect(model.requests).toEqual([]);
  expect(await cli(acme, "run --max-price 0.70", flow)).toMatchObject({ code: 0 });
  expect(await charges(acme, "flow")).toEqual(["0.35", "0.35"]);
});

test("a statement has the client's own job ids as a table, CSV and a page", async () => {
  const { spent } = await settledStatements(owner, acme);
  await owner.control("peers/rename", { peer: "acme", name: MARKUP });
  const [table, csv, page] = await Promise.all(
    [[], ["--csv"], ["--html"]].map((form) =>
      cli(owner, `statement ${acme.id} --since 2000-01-01`, ...form),
    ),
  );
  for (const { job } of spent.lines)
    for (const { text } of [table, csv, page]) expect(text).toContain(job);
  for (const { text } of [table, page]) expect(text).toContain(`${spent.spent[0].total} USD`);
  expect(page.text).not.toContain("<img");
  expect((await cli(owner, "statement --month 2001-01")).text).toContain("Nothing was charged");
  expect(JSON.parse((await cli(owner, "usage --until 2001-01-31 --json")).text).usage).toEqual([]);
});

test.for(["-Bcdefgh12", "_Bcdefgh12", "-".repeat(64)])(
  "a call with the id %s and no job gets its result, and is charged once",
  async (id, { onTestFinished }) => {
    const peers = new WirePeers(net);
    onTestFinished(() => peers.close());
    const peer = await peers.add(owner, "KNOWN");
    const header = { id, skill: "review", price: usd("100") };
    const answer = await peer.ask(owner, "call", header, { request: "hello" });
    expect(answer).toMatchObject({ header: { charge: { job: id } }, body: { result: "Fine." } });
    expect(await peer.code(owner, "receipt", {}, { received: [id], missed: [] })).toBe("OK");
    const { lines } = await owner.control("statement", { peer: peer.id, lines: true });
    expect(lines).toMatchObject([{ job: id, status: "charged" }]);
  },
);

test("a caller of release 1 is told to upgrade, and never charged", async () => {
  const old = await net.agent("old", { launcher: await release(1) });
  await connect(old, owner);
  expect((await cli(old, "call owner review request=hi")).text).toContain("a newer skapi");
  expect(model.requests).toEqual([]);
  expect((await owner.control("statement", { peer: "old" })).earned).toEqual([]);
  const { entries } = await owner.control("logs", { peer: "old", skill: "review" });
  expect(entries.at(-1).reason).toMatch(/price/);
});

test("a caller sees when its access ends, how many calls are left, and why a skill is gone", async () => {
  await owner.serve([net.skill("trial", { handler: HANDLER, skapi: { hidden: true } })]);
  const made = await owner.cli("invite --skills trial --calls 2 --access 14d --json".split(" "));
  await acme.control("connect", { invite: made.json.invite, name: "owner" });
  expect(await call(acme, "trial")).toBe("OK");
  for (const { text } of await Promise.all(
    ["status", "peers list", "discover owner"].map((line) => cli(acme, line)),
  ))
    expect(text).toMatch(/ends \d{4}-.*\(in 1[34]d.*, 1 call left/);
  expect(await call(acme, "trial")).toBe("OK");
  for (const verb of ["call", "chat"])
    expect((await cli(acme, `${verb} owner trial request=hi`)).text).toMatch(/used up/);
});

test("removing a peer revokes its invites, and names others that may let it in again", async () => {
  const made = await Promise.all(
    [{ name: "bob" }, { name: "bob-ci", team: true }, { name: "other" }].map((plan) =>
      owner.control("invites/create", plan),
    ),
  );
  const { text } = await cli(owner, "peers remove bob");
  expect(text).toContain(`Its invite ${made[0].id} stops working.`);
  expect(made.map(({ id }) => text.includes(`invite revoke ${id}`))).toEqual([false, true, false]);
  await expect(bob.control("connect", { invite: made[0].invite })).rejects.toMatchObject({
    code: "INVALID_INVITE",
  });
});
