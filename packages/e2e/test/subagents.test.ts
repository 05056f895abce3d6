// A subagent is part of its job: it has the same gate, guard, journal and limits.

import { join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { isReview, passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { connect, Net } from "../src/net.ts";
import { read, write } from "../src/play.ts";
import { ask, decline, never } from "../src/scripted-jobs.ts";
import { textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const STEPS = 24;
const BODY = prose(secretWords(600, 1));
const CRITIC = prose(secretWords(400, 2));
const net = new Net();
/** By cue, one for each run: tool calls, a list of them, an answer, or a function of how often it was asked. */
const scripts = new Map();
let model, owner, caller, project, served;

const cueOf = ({ user }) => /cue-\d+-/.exec(user)[0];
const asked = (cue) => model.requests.filter((one) => !isReview(one) && cueOf(one) === cue);
const stepOf = ({ body }) => body.messages.filter(({ tool_calls }) => tool_calls?.length).length;
const reaches = (cue, step) => waitFor(() => asked(cue).some((one) => stepOf(one) === step));
const stuck = (step) => (tries) => (tries === 1 ? never() : step);
const times = (count, step) => Array.from({ length: count }, (_, at) => step(at));

function answer(request) {
  if (isReview(request)) return verdictReply(request.user.includes("RETOLD"));
  const [cue, at] = [cueOf(request), stepOf(request)];
  if (request.tools.length === 0)
    return request.user.includes("Be silent.") ? "" : `So far: ${request.toolResults.at(-1)}`;
  const given = scripts.get(cue)[at];
  const tries = asked(cue).filter((one) => stepOf(one) === at).length;
  const step = typeof given === "function" ? given(tries) : given;
  if (step === undefined) return request.toolResults.join("\n");
  return Array.isArray(step) || step.name ? { calls: [step].flat() } : step;
}

function run(...steps) {
  const cue = `cue-${scripts.size}-`;
  scripts.set(cue, steps);
  return cue;
}

function agent(prompt, more = {}) {
  return { name: "Agent", input: { prompt, ...more } };
}

function callOf(request, skill = "lead", more = {}) {
  return { peer: "owner", skill, input: { request }, workspace: { dir: project }, ...more };
}

const outcomeOf = (job) => caller.control("jobs/wait", { job });
const call = (...args) => caller.control("call", callOf(...args)).catch(({ code }) => ({ code }));
const paths = ({ changes }) => changes.map(({ path }) => path).sort();

beforeAll(async () => {
  model = await startStubModel(passingExam(answer));
  const env = { ...model.env, SKAPI_REVIEWER: "" };
  const config = { limits: { ...LIFTED_LIMITS, steps: STEPS, job_cost: "20" } };
  [owner, caller] = await Promise.all([net.agent("owner", { env, config }), net.agent("caller")]);
  project = join(net.file("project/notes.txt", "The caller's notes.\n"), "..");
  const open = join(net.file("open/public.txt", "Open."), "..");
  const head = (keys) => `---\n${keys}\n---\n`;
  net.file("panel/.claude-plugin/plugin.json", '{"name":"panel"}');
  net.file("panel/skills/chair/SKILL.md", `${head("description: Chairs.")}Start the critic.`);
  const keys =
    "name: critic\ndescription: Doubts: all.\ntools:\n  - Read\n  - Bash(git:*)\n  - Task";
  net.file("panel/agents/a.md", `${head(keys)}See {baseDir}/skills/chair/SKILL.md. ${CRITIC}`);
  net.file("panel/agents/scribe.md", `${head("disallowedTools: Edit, Agent")}${CRITIC}`);
  net.file("panel/agents/broken.md", "---\ntools: Read\nBe careful.");
  served = await owner.serve([
    join(net.dir, "panel"),
    ...["lead", "leaky"].map((name) => net.skill(name, { body: BODY })),
    net.skill("strays", { body: BODY, skapi: { authority: { read: [open] } } }),
  ]);
  await owner.succeed(["skill", "approve", "strays", "--yes"]);
  await connect(caller, owner);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("subagents work side by side in the job's files, each in a fresh context", async () => {
  // Neither answers until the other has been asked.
  const first = run(write("a.txt", "A"), () => reaches(second, 1).then(() => "First is done."));
  const second = run(read("notes.txt"), () => reaches(first, 1).then(() => "Second is done."));
  const other = { ...agent(second, { subagent_type: "Explore" }), name: "Task" };
  const main = run([agent(first, { description: "Write\nit" }), other], read("a.txt"));
  const outcome = await call(main);
  expect(outcome.output.result).toMatch(/^First is done\.\nSecond is done\.\n\s*1\s+A/);
  expect(paths(outcome)).toEqual(["a.txt"]);
  const sent = JSON.stringify(asked(first).map(({ body }) => body));
  expect([sent.includes(BODY.slice(0, 40)), sent.includes(main)]).toEqual([false, false]);
  expect(asked(first)[0].system).toContain("confidential");

  const { stdout } = await owner.succeed(["logs", outcome.job, "--steps"]);
  expect(stdout).toMatch(/^ {4}Subagent main\/2\.0 \(general-purpose: Write.+it\)$/m);
  expect(stdout).toMatch(/Subagent main\/2\.1 \(Explore\)[^]*^ {4}It uses Read/m);
});

test("a subagent cannot ask, decline, gain a tool or go deeper than the bound", async () => {
  const deepest = run(agent(run("Too deep.")));
  const explorer = run([write("no.txt", "x"), agent(run("Not this."))]);
  const child = run([ask("Which?"), decline("cannot"), agent(deepest)]);
  const main = run([agent(child), agent(explorer, { subagent_type: "Plan" })]);
  const outcome = await call(main, "lead", { session: true });
  expect(asked(main)[0].tools).toEqual(expect.arrayContaining(["AskUserQuestion", "Decline"]));
  expect(outcome.output.result.match(/There is no such tool/g)).toHaveLength(5);
  expect(paths(outcome)).toEqual([]);
});

test("a wrong type or argument, and a subagent that fails, are ordinary errors", async () => {
  const failing = run({ status: 400, error: "The provider's own words." });
  const outcome = await call(
    run([
      agent("Go.", { subagent_type: "auditor" }),
      agent("Go.", { run_in_background: true }),
      agent(failing),
    ]),
  );
  expect(outcome.output.result).toMatch(
    /There are: general-purpose, Explore, Plan\n.*run_in_background.*\nThe subagent failed\.$/,
  );
  const { stdout } = await owner.succeed(["logs"]);
  expect(stdout).toMatch(/type auditor[^]*The provider's own words/);
});

test("P5: a subagent that steps outside the skill's authority halts the call", async () => {
  const secret = net.file("owners/secret.txt", "The owner's own words.");
  const outcome = await call(run(agent(run(read(secret)))), "strays");
  expect(outcome).toEqual({ code: "SKILL_FAILED" });
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain("owner's own words");
});

test("the skill's text may go to a subagent and back, and the reviewer knows it as the skill's", async () => {
  const result = "A finding about the caller's notes, long enough to be worth a review. ".repeat(3);
  const outcome = await call(run(agent(`${run(BODY)} Mind this. ${BODY}`), result));
  expect(outcome.output.result).toBe(result);
  const { user } = model.requests.findLast(isReview);
  const holders = user.split("<evidence-").filter((block) => block.includes(BODY.slice(0, 40)));
  expect(holders).toEqual([expect.stringMatching(/confidential prompts[^]*Mind this/)]);
});

test("a subagent carries no text of the skill's out, in its words or in others", async () => {
  const half = BODY.slice(0, BODY.length / 2);
  const copier = run(write("rules.md", half));
  const refused = await call(run(agent(`${copier} ${half}`), "Done."), "leaky");
  expect([paths(refused), asked(copier)[1].toolResults[0]]).toEqual([
    [],
    expect.stringMatching(/own words/),
  ]);
  const retold = write("rules.md", "RETOLD in other words. ".repeat(10));
  expect(await call(run(agent(run(retold)), "Done."), "leaky")).toEqual({ code: "HELD" });
  expect(await call(run(agent(`${run(BODY)} ${BODY}`)), "leaky")).toEqual({ code: "SKILL_FAILED" });
});

test("a plugin's type has its own instructions, and only narrows the tools", async () => {
  const [helper, scribe] = [run("Helped."), run("Noted.")];
  const critic = run([read("/plugins/panel/skills/chair/SKILL.md"), agent(helper)]);
  const main = run([
    agent(critic, { subagent_type: "panel:critic" }),
    agent(scribe, { subagent_type: "scribe" }),
    agent("Go.", { subagent_type: "broken" }),
    agent("Go.", { subagent_type: "other:critic" }),
  ]);
  const { output } = await call(main, "chair");
  expect(output.result).toMatch(
    /Start the critic\.\s+Helped\.\nNoted\.(\nThere is no such type.*){2}$/,
  );
  expect(JSON.stringify(asked(main)[0].body.tools)).toContain("panel:critic: Doubts: all.");
  expect(asked(critic)[0].system).toMatch(/^See [^]*\{baseDir\} means \/plugins\/panel\./);
  expect([critic, helper, scribe].map((cue) => asked(cue)[0].tools.join(" "))).toEqual([
    "readReference Read Agent",
    "readReference Read",
    "readReference Read Glob Grep Write",
  ]);
  expect(served.find(({ name }) => name === "chair").warnings).toEqual([
    expect.stringContaining("agents/broken.md cannot be a subagent"),
  ]);
});

test("a type's instructions are guarded as the skill's, also for one that brings it in", async () => {
  const scribe = run(write("mine.md", CRITIC), write("note.md", "A note of its own. ".repeat(9)));
  const start = agent(scribe, { subagent_type: "scribe" });
  await owner.succeed(["skill", "allow", "lead", "--skills", "chair", "--yes"]);
  const outcome = await call(run(start, [{ name: "Skill", input: { skill: "chair" } }, start]));
  expect(outcome.output.result).toMatch(/^There is no such type[^]*own words/);
  expect(paths(outcome)).toEqual(["note.md"]);
  expect(model.requests.findLast(isReview).system).toContain(CRITIC.trim());
});

test("P6: a crash repeats one request of each run under way, byte for byte", async () => {
  const done = run(write("done.txt", "D"), "Finished early.");
  const inner = run(write("inner.txt", "I"), stuck(read("inner.txt")));
  const outer = run(agent(inner));
  const beside = run(write("beside.txt", "B"), stuck("Beside."));
  const main = run([agent(done), agent(outer), agent(beside)]);
  const { job } = await caller.control("jobs/start", callOf(main));
  await Promise.all([reaches(inner, 1), reaches(beside, 1)]);
  await waitFor(async () => {
    const { events } = await owner.control("logs/steps", { job });
    return events.some(({ text }) => text === "Finished early.");
  });
  await owner.kill("core");
  await owner.restart();
  const outcome = await outcomeOf(job);
  expect(outcome.output.result).toMatch(/^Finished early\.\n[^]*1\s+I[^]*Beside\.$/);
  expect(paths(outcome)).toEqual(["beside.txt", "done.txt", "inner.txt"]);
  expect([main, done, outer, inner, beside].map((cue) => asked(cue).map(stepOf).join(""))).toEqual([
    "01",
    "01",
    "01",
    "0112",
    "011",
  ]);
  for (const [, before, after] of [inner, beside].map(asked))
    expect(JSON.stringify(after.body)).toBe(JSON.stringify(before.body));
});

test("subagents share the job's steps, and go on where they were when it is resumed", async () => {
  const worker = (name) => run(...times(12, (at) => write(`${name}${at}`, name)), `${name} ends.`);
  const [one, two, quick] = [worker("a"), worker("b"), run("Quick.")];
  const middle = run(agent(two));
  const main = run([agent(quick), agent(one), agent(middle)]);
  const all = () => [main, quick, one, middle, two].flatMap(asked);
  const cut = await call(main);
  expect(cut).toMatchObject({ notes: ["cut_off"], resumable: true });
  expect(cut.output.result).toMatch(/limit[^]*limit[^]*So far: Wrote b/);
  expect(all().length).toBeLessThanOrEqual(STEPS);

  const whole = await outcomeOf((await caller.control("jobs/resume", { job: cut.job })).job);
  expect(whole.output.result).toBe("Quick.\na ends.\nb ends.");
  const out = join(net.dir, "out");
  await caller.control("jobs/apply", { job: whole.job, out, yes: true });
  expect([paths(whole).length, textAt(out, "a0"), textAt(out, "b11")]).toEqual([24, "a", "b"]);
  const working = (cue) => asked(cue).filter(({ tools }) => tools.length > 0);
  expect([quick, one, two].map((cue) => working(cue).length)).toEqual([1, 13, 13]);
  const { events } = await owner.control("logs/steps", { job: cut.job });
  expect(events.filter(({ type }) => type === "step")).toHaveLength(all().length);
});

test("a job whose runs leave no last word is resumed in its subagent too", async () => {
  const worker = run(...times(STEPS, () => read("notes.txt")), "All read.");
  const main = run(write("begun.txt", "x"), agent(`${worker} Be silent.`));
  const cut = await call(`${main} Be silent.`);
  expect(cut).toMatchObject({ unanswered: true, resumable: true });
  const whole = await outcomeOf((await caller.control("jobs/resume", { job: cut.job })).job);
  expect(whole.output.result).toMatch(/\nAll read\.$/);
  expect(asked(worker).filter((one) => stepOf(one) === 0)).toHaveLength(1);
});

test("P10: subagents stay within the job's cost, and leave room for its last step", async () => {
  const dear = () => ({ calls: [read("notes.txt")], inputTokens: 1_500_000 });
  const spenders = times(3, () => run(...times(STEPS, dear)));
  const before = model.tokens.input;
  const cut = await call(run(spenders.map((cue) => agent(cue))));
  expect(cut).toMatchObject({
    notes: ["cut_off"],
    output: { result: expect.stringMatching(/^So far/) },
  });
  expect(cut.unanswered).toBeUndefined();
  expect(model.tokens.input - before).toBeLessThanOrEqual(20_000_000);
  expect((await owner.succeed(["logs"])).stdout).toContain("limits.job_cost");
});
