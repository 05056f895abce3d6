// P6 and P10: a job that asks, or is cut off, goes on to its end and is charged once.

import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectDaemon } from "@skapi/sdk/index";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { filesClient } from "../src/mcp-client.ts";
import { connect, Net } from "../src/net.ts";
import { edit, read, write } from "../src/play.ts";
import { ask, decline, never, scriptedJobs, writes } from "../src/scripted-jobs.ts";
import { textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const usd = (amount) => ({ amount, currency: "USD" });
const STEPS = 6;
const FINDINGS = {
  type: "object",
  properties: { count: { type: "integer" } },
  required: ["count"],
};
const { model, scripts, asked, job } = await scriptedJobs(net);
let owner, caller, sdk;

const paths = ({ changes }) => changes.map(({ path }) => path);

function costing(tokens, { name, input }) {
  const call = { id: "c", type: "function", function: { name, arguments: JSON.stringify(input) } };
  const message = { role: "assistant", content: "", tool_calls: [call] };
  const usage = { prompt_tokens: tokens, completion_tokens: 1 };
  return {
    body: { id: "r", choices: [{ index: 0, message, finish_reason: "tool_calls" }], usage },
  };
}

async function resume({ job }, from = caller) {
  return from.control("jobs/wait", { job: (await from.control("jobs/resume", { job })).job });
}

/** The charges for these calls, which are the same on both sides. */
async function chargesFor(...calls) {
  const linesOf = async (agent, side) =>
    (await agent.control("statement", { side, since: "2000-01-01", lines: true })).lines
      .filter((line) => calls.some((call) => call.job === line.job))
      .map(({ amount, unfinished }) => ({ amount, unfinished }));
  const [earned, spent] = [await linesOf(owner, "earned"), await linesOf(caller, "spent")];
  expect(spent).toEqual(earned);
  return earned;
}

const CONFIG = { limits: { steps: STEPS, call_tokens: 20_000, ...LIFTED_LIMITS } };

beforeAll(async () => {
  const skills = { thrifty: { budget: { tokens: 5000 } } };
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env, config: { ...CONFIG, skills } }),
    net.agent("caller"),
  ]);
  const names = ["work", "thrifty", "rising", "granted"];
  await owner.serve([
    ...names.map((name) => net.skill(name, { body: "Do as you are asked." })),
    net.skill("counts", { body: "Count.", skapi: { output: FINDINGS } }),
  ]);
  for (const skill of [...names, "counts"])
    await owner.control("prices/set", { skill, price: usd("2") });
  await connect(caller, owner);
  await caller.control("discover", { peer: "owner", accept: true });
  sdk = await connectDaemon({ home: caller.home.dir });
});
afterAll(() => Promise.all([sdk?.close(), net.close(), model.stop()]));

test.for([
  ["steps", "work", writes(STEPS + 2)],
  [
    "tokens",
    "work",
    [write("0.txt", "x"), costing(30_000, write("1.txt", "x")), write("2.txt", "x")],
  ],
  [
    "time",
    "work",
    [write("0.txt", "x"), (tries) => (tries === 1 ? never() : write("1.txt", "x"))],
    // The job is cut off with 15% of this left, in which a busy machine must deliver it.
    40_000,
  ],
  [
    "budget",
    "thrifty",
    [write("0.txt", "x"), costing(6000, write("1.txt", "x")), write("2.txt", "x")],
  ],
])(
  "at the limit on %s the caller gets the changes so far, and resumes",
  async ([limit, skill, steps, timeoutMs]) => {
    const { call } = job(skill, steps, "So far.");
    const first = await caller.control("call", { ...call, timeoutMs });
    expect(first).toMatchObject({ notes: ["cut_off"], resumable: true, charged: usd("2.00") });
    expect(paths(first)).toContain("0.txt");
    expect(paths(first).length).toBeLessThan(steps.length);
    expect(await chargesFor(first)).toEqual([{ amount: "2.00", unfinished: true }]);
    if (limit === "budget") {
      await expect(resume(first)).rejects.toMatchObject({ code: "BUDGET_EXHAUSTED" });
      owner.configure(CONFIG);
      await owner.restart();
    }
    const last = await resume(first);
    expect(last).toEqual({
      job: last.job,
      output: { result: "Done." },
      changes: expect.any(Array),
    });
    expect(paths(last)).toEqual(steps.map((_, at) => `${at}.txt`));
    expect(await chargesFor(first, last)).toEqual([{ amount: "2.00", unfinished: false }]);
  },
);

test("a resumption is made once, however often it is asked for, and the first id leads to the last", async () => {
  const { call, cue } = job("work", writes(2 * STEPS + 1), "So far.");
  const first = await caller.control("call", call);
  const both = await Promise.all([resume(first), resume(first)]);
  expect(both[1]).toEqual(both[0]);
  expect(both[0].resumable).toBe(true);
  await caller.restart();
  const { jobs } = await caller.control("jobs/list", {});
  expect(jobs.filter(({ resumable }) => resumable).map((one) => one.job)).toEqual([both[0].job]);
  const last = await resume(first);
  const requests = asked(cue).length;
  expect([paths(last).length, last.resumable]).toEqual([2 * STEPS + 1, undefined]);
  expect(await resume(first)).toEqual(last);
  await expect(resume(last)).rejects.toMatchObject({ code: "CONFLICT" });
  expect(asked(cue)).toHaveLength(requests);
  expect(await chargesFor(first, both[0], last)).toHaveLength(1);
});

test("changes so far that were applied are carried on from, and those that the job took back are undone", async () => {
  const steps = [
    read("notes.txt"),
    edit("notes.txt", "one", "two"),
    read("own.txt"),
    edit("own.txt", "a", "b"),
    ...writes(2),
  ];
  const { cue, dir } = job("work", [
    ...steps,
    edit("notes.txt", "two", "three"),
    edit("own.txt", "b", "a"),
  ]);
  writeFileSync(join(dir, "own.txt"), "a");
  const texts = () => readdirSync(dir).map((name) => textAt(dir, name).trim());
  const cut = await caller.cli([
    "call",
    "owner",
    "work",
    `request=${cue}`,
    "--dir",
    dir,
    "--apply",
    "--json",
  ]);
  expect(cut).toMatchObject({ code: 1, json: { error: { code: "CUT_OFF" }, notes: ["cut_off"] } });
  expect(texts()).toEqual(["one", "a"]);
  await caller.succeed(["jobs", "apply", cut.json.job]);
  expect(texts().slice(-2)).toEqual(["two", "b"]);
  expect((await caller.succeed(["jobs", "resume", cut.json.job, "--apply"])).stdout).toBe(
    "Done.\n",
  );
  expect(texts()).toEqual(["x", "x", "three", "a"]);
});

test("a job that is cut off with nothing to give is free until it has, at the price that it began with", async () => {
  const { call } = job("rising", [...Array(STEPS).fill(read("notes.txt")), write("a.txt", "A")]);
  const error = await caller.control("call", call).catch((thrown) => thrown);
  expect(error).toMatchObject({
    resumable: true,
    message: expect.stringContaining(`jobs resume ${error.job}`),
  });
  expect(await chargesFor(error)).toEqual([]);
  await owner.control("prices/set", { skill: "rising", price: usd("900") });
  await caller.control("discover", { peer: "owner" });
  expect(await resume(error)).toMatchObject({ charged: usd("2.00"), changes: [{ path: "a.txt" }] });
});

test("a job with two questions costs its price once, and its questions carry no files", async () => {
  const { call } = job("work", [write("a.txt", "A"), ask("Which?"), ask("Sure?")]);
  const first = await caller.control("call", { ...call, session: true });
  const reply = (request) =>
    caller.control("call", { ...call, input: { request }, session: first.session });
  await owner.control("prices/set", { skill: "work", price: usd("900") });
  await caller.control("discover", { peer: "owner" });
  const [second, last] = [await reply("That."), await reply("Yes.")];
  expect([first, second]).toMatchObject([
    { question: "Which?", changes: [] },
    { question: "Sure?", changes: [] },
  ]);
  expect(last).toMatchObject({ charged: usd("2.00"), changes: [{ path: "a.txt" }] });
  expect(await chargesFor(first, second, last)).toEqual([{ amount: "2.00", unfinished: false }]);
  await expect(reply("Now another.")).rejects.toMatchObject({ code: "PRICE_NOT_ACCEPTED" });
  await owner.control("prices/set", { skill: "work", price: usd("2") });
  await caller.control("discover", { peer: "owner", accept: true });
});

test("a grant's last call can ask, be cut off, and finish", async () => {
  const guest = await net.agent("guest");
  await connect(guest, owner);
  await owner.succeed(["skill", "hide", "granted"]);
  await owner.succeed(["trust", "grant", "guest", "granted", "--calls", "1"]);
  await guest.control("discover", { peer: "owner", accept: true });
  const { call } = job("granted", [ask("Which?"), ...writes(STEPS + 1)], "So far.");
  const { session, ending } = await guest.control("call", { ...call, session: true });
  expect(ending).toBeUndefined();
  await guest.control("discover", { peer: "owner" });
  const cut = await guest.control("call", { ...call, input: { request: "That." }, session });
  const last = await resume(cut, guest);
  expect([paths(last).length, last.ending.callsLeft]).toEqual([STEPS + 1, 0]);
  await expect(guest.control("call", { ...call, session })).rejects.toMatchObject({
    code: "UNKNOWN_SKILL",
  });
});

test("a later turn takes the place of a job that was cut off, and resuming it says so", async () => {
  const { call } = job("work", writes(STEPS + 1), "So far.");
  const cut = await caller.control("call", { ...call, session: true });
  scripts.get(call.input.request).steps = [];
  await caller.control("call", { ...call, input: { request: "Leave it." }, session: cut.session });
  await expect(resume(cut)).rejects.toMatchObject({
    code: "NO_SESSION",
    message: expect.stringContaining("later turn"),
  });
  expect((await caller.control("jobs/watch", { job: cut.job })).resumable).toBeUndefined();
});

test("a question is short, and a job has at most ten", async () => {
  const questions = Array.from({ length: 11 }, (_, at) => ask(`Question ${at}?`));
  const { call, cue } = job("work", [
    (tries) => ask(tries === 1 ? "x ".repeat(501) : "Short?"),
    ...questions,
  ]);
  const seen = [];
  let outcome = await caller.control("call", { ...call, session: true });
  while (outcome.question !== undefined && seen.push(outcome.question) < 20)
    outcome = await caller.control("call", {
      ...call,
      input: { request: "Yes." },
      session: outcome.session,
    });
  expect([seen.length, seen.filter((question) => question.length > 20)]).toEqual([10, []]);
  expect(JSON.stringify(asked(cue)[1].body)).toContain("at most 1000 characters");
  expect(outcome.charged).toEqual(usd("2.00"));
});

test("a declined job is free, and its caller gets nothing that the model made", async () => {
  const { call } = job("work", [
    write("a.txt", "The work."),
    decline("missing_input", "The answer is 42."),
  ]);
  const tap = await caller.tap();
  const outcome = await caller.control("call", call);
  expect(outcome).toMatchObject({ notes: ["declined"], declined: "missing_input", changes: [] });
  expect(await chargesFor(outcome)).toEqual([]);
  await waitFor(() => JSON.stringify(tap).includes("missing_input"));
  expect(JSON.stringify([tap, outcome])).not.toMatch(/is 42|a\.txt/);
  expect((await owner.succeed(["logs", outcome.job])).stdout).toContain("The answer is 42.");
});

test("no front end takes a job without an answer for one that has it", async () => {
  const { cue } = job("counts", [decline("out_of_scope")]);
  const said = /declined the job, which is not what it is for/;
  const called = await caller.cli(["call", "owner", "counts", `request=${cue}`]);
  expect(called).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(said) });
  await expect(sdk.call("owner", "counts", { request: cue })).rejects.toMatchObject({
    code: "DECLINED",
  });
  const flow = join(net.dir, "flow.yaml");
  const step = { peer: "owner", skill: "counts", input: { request: cue } };
  writeFileSync(flow, JSON.stringify({ steps: { only: step } }));
  const ran = await caller.cli(["run", flow, "--json"]);
  expect([ran.code, ran.json.steps[0].error.code]).toEqual([1, "DECLINED"]);
});

test("the library, MCP and chat each carry a job on", async () => {
  const steps = writes(STEPS + 1);
  const first = job("work", steps);
  const workspace = { dir: first.dir };
  const error = await sdk
    .call("owner", "work", first.call.input, { workspace })
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "CUT_OFF", resumable: true });
  expect(await sdk.jobs.wait((await sdk.jobs.resume(error.job)).job)).toEqual({ result: "Done." });

  const second = job("work", steps);
  await using client = await filesClient(caller, second.dir);
  const cut = await client.use("owner__work", second.call.input);
  expect(cut.text).toMatch(/^CUT_OFF[^]*skapi_resume/);
  expect((await client.use("skapi_resume", { job: cut.job })).text).toContain("Done.");

  const third = job("work", steps);
  const stdin = `${third.cue}\n/resume\n/apply\n`;
  await caller.succeed(["chat", "owner", "work", "--dir", third.dir], { stdin });
  expect(readdirSync(third.dir)).toHaveLength(STEPS + 2);
});
