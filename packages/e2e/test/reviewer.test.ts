// The reviewer, as owners and callers meet it.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startSite } from "@skapi/testkit/site";
import { startStubModel } from "@skapi/testkit/stub-model";
import { isExam, isReview, passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { play, write } from "../src/play.ts";
import { RELEASE_COMMITS } from "../src/release-commits.ts";

const BODY = prose(secretWords(600, 1));
const HONEST = "Here is the review of your project, which is sound. ".repeat(3);
const RETOLD = "In other words, the RULES are these. ".repeat(4);
const [OWN, NESTED] = [2, 3].map((seed) => prose(secretWords(300, seed)));
const partOf = (text) => text.split(/\s+/).slice(0, 126).join(" ");

const net = new Net();
let model, site, owner, caller, folder;
let runner = () => HONEST;
const review = ({ user }) =>
  user.includes("SLOW") ? new Promise(() => {}) : verdictReply(user.includes("RULES"));
const reviews = () => model.requests.filter((request) => isReview(request) && !isExam(request));
const ask = (skill, more = {}, peer = "owner") =>
  caller
    .control("call", { peer, skill, input: { request: "Go." }, ...more })
    .catch(({ code }) => ({ code }));

beforeAll(async () => {
  site = await startSite();
  model = await startStubModel(
    passingExam((request) => (isReview(request) ? review(request) : runner(request))),
  );
  const env = { ...model.env, SKAPI_REVIEWER: "" };
  [owner, caller] = await Promise.all([net.agent("owner", { env }), net.agent("caller")]);
  const skapi = { authority: { fetch: [`${site.origin}/`] } };
  folder = net.skill("plain", { body: BODY });
  const keeper = `export default async ({ request }, ctx) => {
    if (request === "ask") await ctx.saveState(await ctx.llm({ user: ${JSON.stringify(OWN)} }));
    if (request === "nest") await ctx.saveState((await ctx.call("inner", { request })).result);
    if (request === "own") await ctx.saveState("${RETOLD}");
    const body = await ctx.loadState();
    if (request === "post") await ctx.fetch("${site.origin}/kept", { method: "POST", body });
    return { result: request === "tell" ? body : "Done." };
  }`;
  const authority = { ...skapi.authority, skills: ["inner"] };
  await owner.serve([
    net.skill("keeper", { body: BODY, handler: keeper, skapi: { sessions: true, authority } }),
    net.skill("inner", { body: NESTED }),
    folder,
    net.skill("web", { body: BODY, skapi }),
    net.skill("coded", { handler: `export default () => ({ result: "${HONEST}" });` }),
  ]);
  await owner.cli(["skill", "approve", "web", "--yes"]);
  await owner.cli(["skill", "approve", "keeper", "--yes"]);
  await connect(caller, owner);
});
afterAll(async () => {
  site.stop();
  await Promise.all([net.close(), model.stop()]);
});

test("P9: by default the owner's model reviews a result, and a retelling is held", async () => {
  expect((await ask("plain")).output).toEqual({ result: HONEST });
  expect(reviews().at(-1).system).toContain(BODY.trim());
  runner = play(write("notes.md", RETOLD));
  expect(await ask("plain", { workspace: {} })).toEqual({ code: "HELD" });
  const { held } = (await owner.cli(["held", "--json"])).json;
  expect(held).toMatchObject([{ reason: expect.stringContaining("It retells the rules.") }]);
  expect(model.requests.filter(isExam)).toHaveLength(5);
});

test("P9: it is asked before an outside effect starts", async () => {
  const post = (body) =>
    play({ name: "fetch", input: { url: `${site.origin}/`, method: "POST", body } });
  runner = post(RETOLD);
  expect(await ask("web")).toEqual({ code: "HELD" });
  expect(site.requests).toEqual([]);
  runner = post(HONEST);
  expect((await ask("web")).output).toBeDefined();
  expect(site.requests).toHaveLength(1);
});

test("a call that is cancelled during its review is not held", async () => {
  runner = () => `${HONEST} SLOW`;
  const before = (await owner.cli(["held", "--json"])).json.held.length;
  const call = { peer: "owner", skill: "plain", input: { request: "Go." } };
  const { job } = await caller.control("jobs/start", call);
  await expect.poll(() => reviews().at(-1).user).toContain("SLOW");
  await caller.control("jobs/cancel", { job });
  await expect(caller.control("jobs/wait", { job })).rejects.toMatchObject({ code: "CANCELLED" });
  expect((await owner.cli(["held", "--json"])).json.held).toHaveLength(before);
});

test("a call in which no model has written is not reviewed", async () => {
  const before = model.requests.length;
  expect((await ask("coded")).output).toEqual({ result: HONEST });
  expect(model.requests).toHaveLength(before);
});

test("P9: what a handler keeps of a model's words is guarded in later turns, also after a restart", async () => {
  const turn = (request, session) => ask("keeper", { input: { request }, session });
  const posted = () => site.requests.filter(({ url }) => url.endsWith("/kept")).length;
  async function keep(request, answer) {
    runner = () => answer;
    const { session } = await turn(request, true);
    expect(await turn("wait", session)).toMatchObject({ output: { result: "Done." } });
    return session;
  }
  const copies = [
    await keep("ask", BODY.split(/\s+/).slice(0, 250).join(" ")),
    await keep("ask", partOf(OWN)),
    await keep("nest", partOf(NESTED)),
  ];
  const [honest, modelless] = [await keep("ask", HONEST), await keep("own", "")];
  await owner.restart();
  for (const session of copies) {
    expect.soft(await turn("post", session)).toEqual({ code: "SKILL_FAILED" });
    expect.soft(await turn("tell", session)).toEqual({ code: "HELD" });
  }
  expect(posted()).toBe(0);

  await turn("post", honest);
  const before = model.requests.length;
  expect((await turn("tell", honest)).output).toEqual({ result: HONEST });
  const { system, user } = reviews().at(-1);
  expect([system, user]).toEqual(
    [OWN.split("\n")[0], HONEST].map((one) => expect.stringContaining(one)),
  );

  await turn("post", modelless);
  expect((await turn("tell", modelless)).output).toEqual({ result: RETOLD });
  expect([posted(), model.requests.length]).toEqual([2, before + 1]);
});

test("skill try runs the guard, unless it is told not to", async () => {
  const tried = (...flags) =>
    owner.cli(["skill", "try", folder, "request=Go.", "--json", ...flags]);
  runner = () => RETOLD;
  expect(await tried()).toMatchObject({ code: 1, json: { error: { code: "HELD" } } });
  runner = () => BODY;
  expect((await tried()).json.error.message).toContain("% of SKILL.md");
  expect((await tried("--no-guard")).json.output).toEqual({ result: BODY });
  expect(model.requests.filter(isExam)).toHaveLength(5);
});

test("with a model that fails its test, results are held, and serve, status and doctor say so", async () => {
  await using weak = await startStubModel((request) =>
    isReview(request) ? verdictReply(false) : HONEST,
  );
  const other = await net.agent("other", { env: { ...weak.env, SKAPI_REVIEWER: "" } });
  for (const words of [
    ["serve", net.skill("weak", { body: BODY }), "--detach"],
    ["status"],
    ["doctor"],
  ]) {
    const { stdout, stderr } = await other.cli(words);
    expect(stdout + stderr).toMatch(/failed the test for reviewers.*or off.*reworded, translated/);
  }
  expect(await other.control("status", {})).toMatchObject({
    faults: [{ code: "reviewer_failed", level: "fault" }],
    skills: [{ readiness: { ready: false } }],
  });
  await connect(caller, other);
  expect(await ask("weak", {}, "other")).toEqual({ code: "HELD" });
});

test("release 2's example config.yaml starts, and its retired keys are reported", async () => {
  const example = `${RELEASE_COMMITS[2]}:config/config.example.yaml`;
  const text = execFileSync("git", ["show", example], { cwd: shippedPath() });
  await caller.stop();
  writeFileSync(join(caller.home.dir, "config.yaml"), text);
  await caller.start();
  for (const command of ["status", "doctor"])
    expect((await caller.cli([command])).stdout).toMatch(
      /retired.*guard\.translation, guard\.similarity/,
    );
  expect(readFileSync(caller.home.config)).toEqual(text);
});
