// P6 and P10: a job's pauses lose no work and add no charge, whatever its session does around them.

import { prose, secretWords } from "@skapi/testkit/prose";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { insisting, serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { edit, read, write } from "../src/play.ts";
import { ask, decline, scriptedJobs, writes } from "../src/scripted-jobs.ts";
import { textAt } from "../src/trees.ts";

const net = new Net();
const { model, scripts, asked, job } = await scriptedJobs(net);
const STEPS = 4;
const PRICE = { amount: "2.00", currency: "USD" };
const SECRET = secretWords(200, 29);
const IDLING = Array(STEPS).fill(read("notes.txt"));
const CHANGING = [read("notes.txt"), edit("notes.txt", "one", "two"), ...writes(STEPS - 2)];
let owner, caller;

const failure = (promise) => promise.catch((thrown) => thrown);
const resume = async ({ job }) =>
  caller.control("jobs/wait", { job: (await caller.control("jobs/resume", { job })).job });
const apply = ({ job }) => caller.control("jobs/apply", { job });

/** With `steps`, it is a new job that takes those. */
function turn(call, { session }, steps?, lastWords = "") {
  if (steps) scripts.set(call.input.request, { steps, lastWords });
  return caller.control("call", {
    ...call,
    input: { request: `On. ${call.input.request}` },
    session,
  });
}

beforeAll(async () => {
  const config = { limits: { steps: STEPS, ...LIFTED_LIMITS } };
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env, config }),
    net.agent("caller"),
  ]);
  await owner.serve([
    net.skill("work", { body: "Do it." }),
    net.skill("secret", { body: prose(SECRET) }),
  ]);
  for (const skill of ["work", "secret"])
    await owner.control("prices/set", { skill, price: PRICE });
  await connect(caller, owner);
  await caller.control("discover", { peer: "owner", accept: true });
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("a reader who sees only the start of --json has all but the output", async () => {
  const { cue, dir } = job("work", [ask("Which?")]);
  const words = ["call", "owner", "work", `request=${cue}`, "--dir", dir, "--session", "new"];
  const { json } = await caller.succeed([...words, "--json"]);
  expect(Object.keys(json).slice(0, 4)).toEqual(["job", "session", "question", "changes"]);
  expect(Object.keys(json).at(-1)).toBe("output");
});

test.for([ask("Which?"), decline("cannot")])(
  "a resumption that ends in $name does not undo what was applied",
  async (ending) => {
    const { call } = job("work", [...CHANGING, ending], "So far.");
    const cut = await caller.control("call", { ...call, session: true });
    await apply(cut);
    expect((await resume(cut)).changes).toEqual([]);
  },
);

test("to apply a job's changes so far is no edit that its later ones give way to", async () => {
  const more = [edit("notes.txt", "two", "three"), ask("Which?")];
  const { call, dir } = job("work", [...CHANGING, ...more], "So far.");
  const cut = await caller.control("call", { ...call, session: true });
  await apply(cut);
  await apply(await turn(call, await resume(cut)));
  expect(textAt(dir, "notes.txt")).toBe("three\n");
});

test("nor is it to apply a turn's changes while the next one waits at a question", async () => {
  const { call, dir } = job("work", CHANGING.slice(0, 2));
  const first = await caller.control("call", { ...call, session: true });
  const back = [read("notes.txt"), edit("notes.txt", "two", "one"), ask("Sure?")];
  const question = await turn(call, first, back);
  await apply(first);
  await apply(await turn(call, question));
  expect(textAt(dir, "notes.txt")).toBe("one\n");
});

test("a session has the request of a job that gave nothing until it was resumed", async () => {
  const { call, cue } = job("work", IDLING);
  const input = { request: `${cue} in French` };
  const done = await resume(
    await failure(caller.control("call", { ...call, input, session: true })),
  );
  await turn(call, done, []);
  expect(JSON.stringify(asked(cue).at(-1).body)).toContain("in French");
});

test("a follow-up that gives nothing is not charged for the changes of the turn before", async () => {
  const { call } = job("secret", [write("a.txt", "A"), SECRET.slice(0, 48).join(" ")]);
  const first = await caller.control("call", { ...call, session: true });
  const cut = await failure(turn(call, first, IDLING));
  expect([cut.resumable, cut.charged]).toEqual([true, undefined]);
  const copied = SECRET.slice(100, 110).join(" ");
  const blank = await turn(call, first, [copied], copied);
  expect([blank.notes, blank.charged]).toEqual([["withheld"], undefined]);
  expect(await turn(call, first, [])).toMatchObject({
    charged: PRICE,
    changes: [{ path: "a.txt" }],
  });
});

test("a resumption that was not taken up can itself be resumed, so a workflow pays once", async () => {
  const { cue } = job("work", IDLING);
  const step = { peer: "owner", skill: "work", input: { request: cue } };
  const flow = net.file("flow.yaml", JSON.stringify({ steps: { only: step } }));
  const { json: run } = await caller.cli(["run", flow, "--json"]);
  const again = async () => (await caller.cli(["run", "--resume", run.run, "--json"])).json;
  await caller.succeed(["peers", "cap", "owner", "1", "--currency", "USD"]);
  const refused = (await again()).steps[0].error;
  await caller.succeed(["peers", "cap", "owner", "1000", "--currency", "USD"]);
  expect(refused).toMatchObject({ code: "PRICE_NOT_ACCEPTED", resumable: true });
  expect((await again()).steps[0]).toMatchObject({ state: "done" });
  expect(asked(cue).filter(({ toolResults }) => toolResults.length === 0)).toHaveLength(1);
});

test.for(["released", "later"])(
  "a held result that was cut off is collected after a later one, and the %s job is resumed for nothing",
  async (which) => {
    const template = await serveTemplate(net, owner);
    await owner.control("prices/set", { skill: template.name, price: PRICE });
    await caller.control("discover", { peer: "owner", accept: true });
    const { call } = job(template.name, []);
    const first = await caller.control("call", { ...call, session: true });
    const steps = [...insisting("c.md", template.clause), ...writes(STEPS)];
    const held = await failure(turn(call, first, steps, "So far."));
    expect(held.code).toBe("HELD");
    const later = await turn(call, first, IDLING, "So far.");
    await owner.succeed(["held", "release", held.job]);
    const released = await caller.control("jobs/wait", { job: held.job });
    expect(released).toMatchObject({ resumable: true, charged: PRICE });
    scripts.get(call.input.request).steps = [];
    const last = await resume({ later, released }[which]);
    expect([last.output, last.charged]).toEqual([{ result: "Done." }, undefined]);
  },
);
