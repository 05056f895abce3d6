// P6: a prompt skill's work survives what happens to its owner.

import { once } from "node:events";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { isExam, isReview, passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import { afterAll, beforeAll, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { bash, read, write } from "../src/play.ts";
import { waitFor } from "../src/wait.ts";

const BODY = prose(secretWords(600, 1));
const hasJail = (await whyNoJail()) === undefined;
const net = new Net();
const never = () => new Promise(() => {});
const posts = [];
const site = createServer((request, response) => {
  posts.push(request.url);
  if (!request.url.includes("slow")) response.end("Taken.");
});
let model, owner, caller, project, origin;
let parts = 0;
/** By cue: the steps that the model takes, each a tool call, a list of them, or a function of how often it was asked. */
const scripts = new Map();

const asked = (cue) => model.requests.filter((one) => !isReview(one) && one.user.includes(cue));
const stepOf = ({ body }) => body.messages.filter(({ role }) => role === "assistant").length;

function answer(request) {
  if (isReview(request)) return verdictReply(request.user.includes("RULES"));
  const cue = /cue-\d+-/.exec(request.user)[0];
  const at = stepOf(request);
  const given = scripts.get(cue)[at];
  const tries = asked(cue).filter((one) => stepOf(one) === at).length;
  const step = typeof given === "function" ? given(tries) : given;
  if (step === undefined) return request.toolResults.join("\n");
  return Array.isArray(step) || step.name ? { calls: [step].flat() } : step;
}

/** The model never answers the first time that it is asked for this step. */
const stuck = (step) => (tries) => (tries === 1 ? never() : step);

async function start(skill, steps, more = {}, from = caller) {
  const cue = `cue-${++parts}-`;
  scripts.set(cue, steps);
  const call = { peer: "owner", skill, input: { request: cue }, workspace: { dir: project } };
  const { job } = await from.control("jobs/start", { ...call, ...more });
  return {
    job,
    requests: () => asked(cue),
    reaches: (step, tries = 1) =>
      waitFor(() => asked(cue).filter((one) => stepOf(one) === step).length >= tries),
    outcome: () => from.control("jobs/wait", { job }).catch(({ code }) => ({ code })),
  };
}

async function filesOf({ job }) {
  const out = join(net.dir, "out", job);
  const { changes } = await caller.control("jobs/apply", { job, out, yes: true });
  return Object.fromEntries(
    changes.map(({ path }) => [path, readFileSync(join(out, path), "utf8")]),
  );
}

/** The daemon is then started anew, since it would wait longer after each crash of its core. */
async function crash() {
  await owner.kill("core");
  await owner.restart();
}

beforeAll(async () => {
  await once(site.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${site.address().port}`;
  model = await startStubModel(passingExam(answer));
  const env = { ...model.env, SKAPI_REVIEWER: "" };
  [owner, caller] = await Promise.all([net.agent("owner", { env }), net.agent("caller")]);
  project = join(net.file("project/notes.txt", "The caller's notes.\n"), "..");
  const counter = `export default async (_, ctx) => ({ result: (await ctx.fetch("${origin}/slow-handler")).status + "" });`;
  const fetches = { authority: { fetch: [`${origin}/`] } };
  await owner.serve([
    net.skill("plain", { body: BODY }),
    net.skill("edited", { body: "Be the first version.", files: { "ref.md": "First." } }),
    net.skill("shell", { body: BODY }),
    net.skill("counter", { handler: counter, skapi: fetches }),
    net.skill("web", {
      body: BODY,
      skapi: { authority: { ...fetches.authority, skills: ["counter", "plain"] } },
    }),
  ]);
  for (const name of ["web", "counter"]) await owner.succeed(["skill", "approve", name, "--yes"]);
  if (hasJail) await owner.succeed(["skill", "allow", "shell", "shell", "--yes"]);
  await connect(caller, owner);
});
afterAll(async () => {
  site.close().closeAllConnections();
  await Promise.all([net.close(), model.stop()]);
});

test.for([
  ["a crash", crash],
  ["a restart", () => owner.restart()],
])("after %s the job goes on, and repeats one request byte for byte", async ([, fault]) => {
  const job = await start("plain", [read("notes.txt"), write("a.txt", "A"), stuck(read("a.txt"))]);
  await job.reaches(2);
  await fault();
  expect((await job.outcome()).output.result).toMatch(/caller's notes[^]*1\s+A/);
  expect(await filesOf(job)).toEqual({ "a.txt": "A" });
  const sent = job.requests();
  expect(sent.map(stepOf)).toEqual([0, 1, 2, 2, 3]);
  expect(JSON.stringify(sent[3].body)).toBe(JSON.stringify(sent[2].body));
  const { entries } = await owner.control("logs", { job: job.job });
  const [{ trace }, ...others] = entries.filter(({ event }) => event === "call");
  expect([trace.filter(({ operation }) => operation === "write").length, others]).toEqual([1, []]);
});

test.runIf(hasJail)("a shell command that was under way is rolled back and repeated", async () => {
  const job = await start("shell", [
    bash("echo one >> log; rm notes.txt"),
    bash("echo two >> log; touch begun; sleep 2; rm begun"),
    bash("cat log; ls"),
  ]);
  await waitFor(() => globSync("workspaces/*/run-*/begun", { cwd: owner.home.dir }).length > 0);
  await crash();
  expect((await job.outcome()).output.result).toMatch(/\none\ntwo\nlog$/);
});

test("an outside effect that was under way is not done again, and one that was over is not forgotten", async () => {
  const post = (path) => ({ name: "fetch", input: { url: `${origin}/${path}`, method: "POST" } });
  const job = await start("web", [post("first"), post("slow"), post("slow"), post("first")]);
  await waitFor(() => posts.includes("/slow"));
  await crash();
  const said = (await job.outcome()).output.result.split("\n");
  expect(said.map((one) => /Taken|may or may not/.exec(one)[0])).toEqual([
    "Taken",
    "may or may not",
    "may or may not",
    "Taken",
  ]);
  expect(posts.splice(0)).toEqual(["/first", "/slow", "/first"]);
});

test("a nested handler runs at most once, and a nested prompt skill goes on from its own step", async () => {
  const inner = `cue-${++parts}-`;
  scripts.set(inner, [write("inner.txt", "I"), stuck(read("inner.txt"))]);
  const nested = (skill) => ({ name: "call", input: { skill, input: { request: inner } } });
  const job = await start("web", [nested("counter"), [write("outer.txt", "O"), nested("plain")]]);
  await waitFor(() => posts.includes("/slow-handler"));
  await crash();
  await waitFor(() => asked(inner).length === 2);
  await crash();
  expect((await job.outcome()).output.result).toContain("may or may not");
  expect(posts.splice(0)).toEqual(["/slow-handler"]);
  expect(asked(inner).map(stepOf)).toEqual([0, 1, 1, 2]);
  expect(await filesOf(job)).toEqual({ "inner.txt": "I", "outer.txt": "O" });
});

test("P9: what the model wrote before a crash is still reviewed", async () => {
  const retold = "In other words, the RULES are these. ".repeat(4);
  const job = await start("plain", [write("retold.md", retold), stuck("Done.")]);
  await job.reaches(1);
  await crash();
  await waitFor(async () => (await owner.control("held/list", {})).held.length === 1);
  expect(model.requests.findLast((one) => isReview(one) && !isExam(one)).user).toContain(retold);
  await owner.control("held/discard", { job: job.job });
});

test("a model's server that is down is waited for", async () => {
  const down = { status: 503, headers: { "retry-after-ms": "10" }, body: "Overloaded" };
  const job = await start("plain", [write("a.txt", "A"), (tries) => (tries <= 8 ? down : "Back.")]);
  expect((await job.outcome()).output).toEqual({ result: "Back." });
});

test("a start from a shell without the model's variables loses no job", async () => {
  const working = await start("plain", [write("a.txt", "A"), stuck("Done.")]);
  const opening = await start("plain", [stuck("Done.")]);
  await Promise.all([working.reaches(1), opening.reaches(0)]);
  const { SKAPI_MODEL, SKAPI_MODEL_URL } = owner.env;
  Object.assign(owner.env, { SKAPI_MODEL: "", SKAPI_MODEL_URL: "" });
  try {
    await owner.restart();
    await waitFor(async () => {
      const logs = JSON.stringify(await owner.control("logs", { skill: "plain" }));
      return logs.match(/waits for a start with a model/g)?.length === 2;
    });
  } finally {
    Object.assign(owner.env, { SKAPI_MODEL, SKAPI_MODEL_URL });
    await owner.restart();
  }
  expect(await filesOf(await working.outcome())).toEqual({ "a.txt": "A" });
  expect((await opening.outcome()).output).toEqual({ result: "Done." });
});

test("a job ends on the version that it began with", async () => {
  const job = await start("edited", [stuck(read("/skill/ref.md"))]);
  await job.reaches(0);
  await owner.stop();
  net.skill("edited", { body: "Be the second version.", files: { "ref.md": "Second." } });
  await owner.start();
  expect((await job.outcome()).output.result).toContain("First.");
  expect(job.requests().at(-1).system).toContain("first version");
});

test("a job whose peer was denied meanwhile fails, and one that spent a grant's last call goes on", async () => {
  const guest = await net.agent("guest");
  await connect(guest, owner);
  await owner.succeed(["skill", "hide", "edited"]);
  await owner.succeed(["trust", "grant", "guest", "edited", "--calls", "1"]);
  await guest.control("discover", { peer: "owner" });
  const granted = await start("edited", [write("a.txt", "A"), stuck("Done.")], {}, guest);
  const denied = await start("plain", [write("a.txt", "A"), stuck("Done.")], {}, guest);
  await Promise.all([granted.reaches(1), denied.reaches(1)]);
  await owner.succeed(["trust", "deny", "guest", "plain"]);
  await crash();
  expect(await denied.outcome()).toEqual({ code: "FORBIDDEN" });
  expect((await granted.outcome()).changes).toMatchObject([{ path: "a.txt" }]);
  expect(denied.requests()).toHaveLength(2);
});

test("a job that makes no step in three resumptions fails", async () => {
  const job = await start("plain", [write("a.txt", "A"), never]);
  for (const tries of [1, 2, 3, 4]) {
    await job.reaches(1, tries);
    await crash();
  }
  expect(await job.outcome()).toEqual({ code: "INTERRUPTED" });
  expect(job.requests()).toHaveLength(5);
});

test("a question keeps the steps before it, also across a restart", async () => {
  const ask = { name: "AskUserQuestion", input: { question: "Which colour?" } };
  const job = await start("plain", [read("notes.txt"), write("a.txt", "A"), ask, read("a.txt")], {
    session: true,
  });
  const { session, question } = await job.outcome();
  expect(question).toBe("Which colour?");
  await owner.restart();
  writeFileSync(join(project, "new.txt"), "New.");
  const call = { peer: "owner", skill: "plain", input: { request: "Blue." }, session };
  const { output, changes } = await caller.control("call", call);
  expect(output.result).toMatch(/caller's notes[^]*1\s+A/);
  expect(changes).toMatchObject([{ path: "a.txt" }]);
  const [before, after] = job.requests().slice(2);
  expect(after.body.messages.slice(0, before.body.messages.length)).toEqual(before.body.messages);
  expect(JSON.stringify(after.body.messages.at(-1))).toMatch(/Blue.*new\.txt/);
});
