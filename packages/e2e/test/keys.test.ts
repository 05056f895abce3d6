// P10: whoever of an account repeats a call with its key gets that one job, and pays nothing more.

import { globSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { connectDaemon } from "@skapi/sdk/index";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { insisting, serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { write } from "../src/play.ts";
import { textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const net = new Net();
const peers = new WirePeers(net);
const PRICE = { amount: "2.00", currency: "USD" };
const STEPS = 4;
const CONFIG = { limits: { steps: STEPS, ...LIFTED_LIMITS } };
/** By key, which is also each job's request. A step is a tool call, the answer, or a promise of one. */
const scripts = new Map();
const model = await startStubModel(async ({ user, tools, toolResults }) => {
  if (tools.length === 0) return "So far.";
  const step = await scripts.get(/key-\d+-/.exec(user)[0])[toolResults.length];
  return step?.name ? { calls: [step] } : (step ?? "Done.");
});
let owner, ann, bob, other, invite;

/** How often the model was asked for a job's first step. */
const runsOf = (key) =>
  model.requests.filter((one) => one.user.includes(key) && one.toolResults.length === 0).length;
const linesOf = async (agent, key) =>
  (await agent.control("statement", { since: "2000-01-01", lines: true })).lines
    .filter((line) => line.key === key)
    .map(({ status, unfinished }) => (unfinished ? `${status}, unfinished` : status));
const billed = (key, lines = ["charged"]) =>
  expect.poll(() => linesOf(owner, key), { timeout: 60_000 }).toEqual(lines);
const paths = ({ changes }) => changes.map(({ path }) => path);

function job(...steps) {
  const key = `key-${scripts.size}-`;
  scripts.set(key, steps);
  const dir = join(net.file(`${key}/notes.txt`, "one\n"), "..");
  const call = { peer: "owner", skill: "work", input: { request: key }, workspace: { dir }, key };
  return { key, dir, call };
}

/** Resolves once its owner has said that it runs. */
async function running(agent, call) {
  const { job: id } = await agent.control("jobs/start", call);
  await waitFor(async () => (await agent.control("jobs/watch", { job: id })).runningSince);
  return { job: id };
}

async function member() {
  const peer = await peers.add();
  await peer.redeem(owner, invite);
  return peer;
}

const onWire = (peer, key, more = {}, request = key) =>
  peer.ask(owner, "call", { skill: "work", key, price: PRICE, ...more }, { request });

beforeAll(async () => {
  [owner, ann, bob, other] = await Promise.all([
    net.agent("owner", { env: model.env, config: CONFIG }),
    ...["ann", "bob", "other"].map((name) => net.agent(name)),
  ]);
  const handler = "export default () => ({ result: crypto.randomUUID() });";
  await owner.serve([
    net.skill("work", { body: "Do as you are asked." }),
    net.skill("dice", { handler, skapi: { min_tier: "untrusted" } }),
    net.skill("hidden", { handler, skapi: { hidden: true } }),
  ]);
  await owner.control("prices/set", { skill: "work", price: PRICE });
  ({ invite } = await owner.control("invites/create", { name: "team", team: true }));
  for (const agent of [ann, bob]) await agent.control("connect", { invite, name: "owner" });
  await connect(other, owner);
  for (const agent of [ann, bob, other])
    await agent.control("discover", { peer: "owner", accept: true });
});
afterAll(async () => {
  await peers.close();
  await Promise.all([net.close(), model.stop()]);
});

test("ten runners, some killed or interrupted, lead to one run and one charge", async () => {
  const answer = Promise.withResolvers();
  const { key, dir, call } = job(write("verdict.txt", "fine\n"), answer.promise);
  const env = { SKAPI_INVITE: invite, TMPDIR: join(net.dir, "runners") };
  mkdirSync(env.TMPDIR);
  const outOf = (at) => join(net.dir, `out-${at}`);
  const start = (at) => {
    const args = `work request=${key} --key ${key} --max-price 2USD --json`.split(" ");
    return net.home(`ci-${at}`).spawn(["call", ...args, "--dir", dir, "--out", outOf(at)], { env });
  };
  const { messages } = await owner.tap();
  const callers = () =>
    new Set(messages.filter(({ text }) => text.includes('"type":"call"')).map(({ from }) => from));

  const first = start(0);
  await waitFor(() => runsOf(key) === 1);
  first.child.kill("SIGKILL");
  const runners = [first];
  for (const wave of [
    [1, 2, 3, 4],
    [5, 6, 7, 8],
  ]) {
    runners.push(...wave.map(start));
    await waitFor(() => callers().size === runners.length, 120_000);
  }
  for (const at of [1, 5]) runners[at].child.kill("SIGKILL");
  runners[2].child.kill("SIGINT");
  expect((await runners[2].finished).json.error.message).toContain("repeat the call with that key");
  answer.resolve("Looks right.");
  await Promise.all(runners.map(({ finished }) => finished));
  runners.push(start(9));

  for (const at of [3, 4, 6, 7, 8, 9]) {
    const { code, json } = await runners[at].finished;
    expect([code, json.output, json.charged]).toEqual([0, { result: "Looks right." }, undefined]);
    expect(textAt(outOf(at), "verdict.txt")).toBe("fine\n");
  }
  expect(runsOf(key)).toBe(1);
  await billed(key);

  scripts.set(key, ["Another's."]);
  const own = await other.control("call", call);
  expect(own).toMatchObject({ output: { result: "Another's." }, changes: [], charged: PRICE });
}, 300_000);

test("calls that come at once make one job, which outlasts a restart", async () => {
  const answer = Promise.withResolvers();
  const { key, call } = job(write("a.txt", "a"), answer.promise);
  const callers = [ann, bob, ann, bob];
  const jobs = await Promise.all(callers.map((agent) => running(agent, call)));
  await waitFor(() => model.requests.some((one) => one.user.includes(key) && one.toolResults[0]));
  await owner.kill("core");
  answer.resolve("Once.");
  const outcomes = await Promise.all(callers.map((one, at) => one.control("jobs/wait", jobs[at])));
  const [payer, ...more] = outcomes.filter(({ charged }) => charged);
  expect([more, runsOf(key)]).toEqual([[], 1]);
  await billed(key);
  expect([...(await linesOf(ann, key)), ...(await linesOf(bob, key))]).toEqual(["charged"]);

  await owner.restart();
  await using sdk = await connectDaemon({ home: bob.home.dir });
  const { input, workspace } = call;
  expect(await sdk.call("owner", "work", input, { key, workspace })).toEqual({ result: "Once." });
  for (const outcome of [...outcomes, await ann.control("call", call)]) {
    expect([outcome.output.result, paths(outcome)]).toEqual(["Once.", ["a.txt"]]);
    expect(outcome.paidAs).toBe(outcome === payer ? undefined : payer.job);
  }
  expect(runsOf(key)).toBe(1);
});

test("other files, another input or another skill never get its result", async () => {
  const answer = Promise.withResolvers();
  const { key, call } = job(answer.promise);
  const dir = join(net.file("next-commit/notes.txt", "two\n"), "..");
  const refuseOthers = async () => {
    for (const change of [
      { workspace: { dir } },
      { workspace: undefined },
      { input: { request: `${key} and more` } },
      { origins: { "/request": other.id } },
      { answer: "findings" },
      { skill: "dice", workspace: undefined },
    ])
      await expect(bob.control("call", { ...call, ...change })).rejects.toMatchObject({
        code: "CONFLICT",
        message: expect.stringContaining("already names a job"),
      });
  };
  const first = await running(ann, call);
  await refuseOthers();
  answer.resolve("For the first commit.");
  await ann.control("jobs/wait", first);
  await refuseOthers();
  expect([runsOf(key), await linesOf(bob, key)]).toEqual([1, []]);
});

test("a sender that never sends its files keeps the key from nobody", async () => {
  const { key, call } = job("Done by another.");
  const sent = { list: { digest: "0".repeat(64), size: 90 }, files: 1, bytes: 4 };
  const dead = await member();
  const header = requestHeader("call", { skill: "work", key, price: PRICE, workspace: { sent } });
  await dead.send(owner.id, wireLine(header, { request: key }));
  await waitFor(() => dead.received.some((one) => one.header.type === "want"));
  expect(await ann.control("call", call)).toMatchObject({ charged: PRICE });
});

test("a job that ends unpaid ends so for all who waited, and frees its key", async () => {
  const decline = { name: "Decline", input: { reason: "cannot", details: "No." } };
  const refused = { status: 400, body: { error: { message: "no" } } };
  for (const [step, end] of [
    [decline, { notes: ["declined"] }],
    [refused, { code: "SKILL_FAILED" }],
    [undefined, { code: "CANCELLED" }],
  ]) {
    const answer = Promise.withResolvers();
    const { key, call } = job(answer.promise);
    const [first, second] = [await running(ann, call), await running(bob, call)];
    if (step) answer.resolve(step);
    else await ann.succeed(["jobs", "cancel", first.job]);
    expect(await bob.control("jobs/wait", second).catch((error) => error)).toMatchObject(end);
    expect(await linesOf(owner, key)).toEqual([]);

    scripts.set(key, ["This time."]);
    const next = await bob.control("call", { ...call, input: { request: `${key} again` } });
    expect(next).toMatchObject({ output: { result: "This time." }, charged: PRICE });
  }
});

test("a caller that times out stops nothing, and the next that gets the result pays for it", async () => {
  const answer = Promise.withResolvers();
  const { key, call } = job(answer.promise);
  await expect(ann.control("call", { ...call, timeoutMs: 10_000 })).rejects.toMatchObject({
    code: "DEADLINE_EXCEEDED",
    message: expect.stringContaining("repeat the call with that key"),
  });
  answer.resolve("Still made.");
  await billed(key, ["not_received"]);
  expect(await bob.control("call", call)).toMatchObject({
    output: { result: "Still made." },
    charged: PRICE,
  });
  await billed(key);
  expect((await ann.control("call", call)).charged).toBeUndefined();
  expect([runsOf(key), await linesOf(ann, key)]).toEqual([1, ["not_received"]]);
});

test("a charge cannot be disowned once its result has gone to another through the key", async () => {
  const { key } = job("Worth something.");
  const [first, second, outsider] = [
    await member(),
    await member(),
    await peers.add(owner, "KNOWN"),
  ];
  const receipt = (peer, lists) =>
    peer.ask(owner, "receipt", {}, { received: [], missed: [], ...lists });
  await onWire(first, key, { job: "first" });
  const copy = await onWire(second, key, { job: "second", price: undefined });
  expect([copy.body.result, copy.header.paidAs]).toEqual(["Worth something.", "first"]);
  expect((await receipt(first, { missed: ["first"] })).body.standing).toEqual(["first"]);
  await receipt(second, { missed: ["first", "second"] });
  await receipt(outsider, { received: ["first"] });
  expect(await linesOf(owner, key)).toEqual(["unconfirmed"]);
  await receipt(second, { received: ["first"] });
  expect(await linesOf(owner, key)).toEqual(["charged"]);

  const disowned = job("Not for nothing.");
  await onWire(first, disowned.key, { job: "third" });
  await receipt(first, { missed: ["third"] });
  const unpaid = await onWire(second, disowned.key, { job: "fourth", price: undefined });
  expect([unpaid.header.code, unpaid.body]).toEqual(["PRICE_NOT_ACCEPTED", undefined]);
});

test("a caller that left, and repeats its key, has the one charge on its statement", async () => {
  const answer = Promise.withResolvers();
  const { key, call } = job(answer.promise);
  await ann.control("jobs/cancel", await running(ann, call));
  const again = await running(ann, call);
  answer.resolve("Here.");
  await ann.control("jobs/wait", again);
  await billed(key);
  await expect.poll(() => linesOf(ann, key), { timeout: 60_000 }).toEqual(["charged"]);
});

test("whoever repeats the key carries on a job that was cut off", async () => {
  const names = Array.from({ length: 2 * STEPS }, (_, at) => `${at}.txt`);
  const { key, call } = job(...names.map((name) => write(name, "x")));
  const first = await ann.control("call", call);
  expect(first).toMatchObject({ notes: ["cut_off"], charged: PRICE });
  await billed(key, ["charged, unfinished"]);
  const second = await bob.control("call", call);
  expect(second).toMatchObject({ notes: ["cut_off"], paidAs: first.job });
  const last = await bob.control("jobs/wait", {
    job: (await bob.control("jobs/resume", { job: second.job })).job,
  });
  expect([last.output.result, last.charged, paths(last)]).toEqual(["Done.", undefined, names]);

  expect(paths(await ann.control("call", call))).toEqual(names);
  expect([runsOf(key), await linesOf(owner, key), await linesOf(ann, key)]).toEqual([
    1,
    ["charged"],
    ["charged"],
  ]);
});

test("a held result is released once for the whole account, and a discarded one frees its key", async () => {
  const { name: skill, clause } = await serveTemplate(net, owner);
  await owner.control("prices/set", { skill, price: PRICE });
  const made = job(...insisting("contract.md", `${clause}\n`));
  const [key, call] = [made.key, { ...made.call, skill, maxPrice: PRICE }];
  async function heldFor(agent) {
    const error = await agent.control("call", call).catch((thrown) => thrown);
    expect(error.code).toBe("HELD");
    return { job: error.job };
  }
  await owner.control("held/discard", await heldFor(ann));
  const [first, second] = [await heldFor(ann), await heldFor(bob)];
  expect([runsOf(key), await linesOf(owner, key)]).toEqual([2, []]);

  await owner.succeed(["held", "release", first.job]);
  const outcomes = [
    await bob.control("call", call),
    await ann.control("jobs/wait", first),
    await bob.control("jobs/wait", second),
    await ann.control("call", call),
  ];
  expect(outcomes.map(paths)).toEqual(outcomes.map(() => ["contract.md"]));
  expect(outcomes.map(({ charged }) => charged)).toEqual([PRICE, undefined, undefined, undefined]);
  await billed(key);
  expect([runsOf(key), await linesOf(ann, key), await linesOf(bob, key)]).toEqual([
    2,
    [],
    ["charged"],
  ]);
});

test("a free skill's job keeps its key, and a stranger's key is its own", async () => {
  const roll = async (peer) => (await onWire(peer, "roll", { skill: "dice" })).body.result;
  const [one, two] = [await peers.add(), await peers.add()];
  const rolls = [await roll(one), await roll(two), await roll(await member())];
  expect(new Set(rolls).size).toBe(3);
  expect([await roll(one), await roll(two), await roll(await member())]).toEqual(rolls);
});

test("each repeater's access is checked, and a closed skill is like one that does not exist", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const answerFor = async (skill) => {
    const { header, body } = await onWire(peer, "mine", { skill });
    const { isTaken } = (await peer.ask(owner, "ping", {}, { key: "mine", skill })).body;
    return { ...header, id: undefined, body, isTaken };
  };
  expect(await answerFor("dice")).toMatchObject({ type: "result", isTaken: true });
  const unknown = await answerFor("nothing");
  expect(unknown).toMatchObject({ code: "UNKNOWN_SKILL", isTaken: false });
  expect(await answerFor("hidden")).toEqual(unknown);
  await owner.succeed(["trust", "deny", peer.id, "dice"]);
  expect(await answerFor("dice")).toEqual(unknown);
});

test("a grant's calls and a cap count the job once", async () => {
  const trial = await net.agent("trial");
  const made = await owner.succeed("invite --for trial --skills work --calls 1 --json".split(" "));
  await trial.control("connect", { invite: made.json.invite, name: "owner" });
  await trial.control("discover", { peer: "owner", accept: true });
  await trial.control("peers/cap", { peer: "owner", cap: PRICE });
  const { key, call } = job(write("a.txt", "a"));
  const first = await trial.control("call", call);
  expect((await trial.control("call", call)).paidAs).toBe(first.job);
  await trial.control("discover", { peer: "owner" }).catch(() => {});
  expect(paths(await trial.control("call", call))).toEqual(["a.txt"]);
  await expect(trial.control("call", { ...call, key: "new" })).rejects.toThrow();
  expect([runsOf(key), await linesOf(trial, key)]).toEqual([1, ["charged"]]);
});

test("the key is on both statements, as text", async () => {
  const key = "=<b>pr/7</b>";
  await other.control("call", { ...job().call, key });
  for (const [agent, peer] of [
    [owner, "other"],
    [other, "owner"],
  ]) {
    const print = async (...format) =>
      (await agent.succeed(["statement", peer, "--since", "2000-01-01", ...format])).stdout;
    expect(await print()).toContain(` ${key} `);
    expect(await print("--json")).toContain(`"${key}"`);
    expect(await print("--csv")).toContain(`,'${key}`);
    expect(await print("--html")).toContain("=&lt;b&gt;pr/7&lt;/b&gt;");
  }
  const spaced = await other.cli(["call", "owner", "work", "request=x", "--key", "a b"]);
  expect([spaced.code, spaced.stderr]).toEqual([2, expect.stringContaining("no space")]);
});

test("a key is free once its changed files have left the cache", async () => {
  const { key, call } = job(write("a.txt", "a"));
  await ann.control("call", call);
  await owner.stop();
  for (const cache of globSync(join(owner.home.dir, "workspaces/*/from-*")))
    rmSync(cache, { recursive: true });
  await owner.start();
  expect([paths(await bob.control("call", call)), runsOf(key)]).toEqual([["a.txt"], 2]);
});

test("a key goes with the payloads", async () => {
  const call = { peer: "owner", skill: "dice", input: { request: "x" }, key: "old" };
  const { output } = await ann.control("call", call);
  owner.configure({ ...CONFIG, retention: { payloads: "1s" } });
  const endedAt = Date.now();
  await waitFor(() => Date.now() > endedAt + 1000);
  await owner.restart();
  const later = await ann.control("call", { ...call, input: { request: "y" } });
  expect(later.output).not.toEqual(output);
});
