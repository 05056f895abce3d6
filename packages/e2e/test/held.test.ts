// A held result waits, whole and uncharged, for its owner, and then reaches its caller once.
import { globSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { docxOf, wordParagraph } from "@skapi/testkit/documents";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { answering, insisting, serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { edit, read } from "../src/play.ts";
import { settledStatements, sharedLines } from "../src/statements.ts";
import { repositoryOf, textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";
import { overhear } from "../src/wire-files.ts";

const model = await startStubModel();
const net = new Net();
const PRICE = { amount: "2.50", currency: "USD" };
const ASK = { name: "AskUserQuestion", input: { question: "For whom?" } };
let owner, caller;

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  await connect(caller, owner);
});
afterEach(async () => {
  for (const { id } of await listed()) await owner.control("held/discard", { job: id });
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const listed = async () => (await owner.control("held/list", {})).held;
const stateOf = async (job) => (await caller.control("jobs/watch", { job })).state;
const logOf = async (job) => (await owner.control("logs", { job })).entries;
const linesOf = async (job) => {
  const { earned, spent } = await settledStatements(owner, caller);
  return [earned, spent].map((side) => sharedLines(side).filter((line) => line.startsWith(job)));
};
const capUsed = async () => Number((await caller.control("peers/cap", { peer: "acme" })).cap.used);
const setCap = (amount) =>
  caller.control("peers/cap", { peer: "acme", cap: { amount: `${amount}`, currency: "USD" } });

async function template({ priced = false } = {}) {
  const made = await serveTemplate(net, owner);
  if (priced) await owner.control("prices/set", { skill: made.name, price: PRICE });
  await caller.control("discover", { peer: "acme", accept: true });
  model.script = answering(made.clause);
  return made;
}

const call = ({ name }, more = {}) =>
  caller.control("call", { peer: "acme", skill: name, input: { request: "Draft." }, ...more });

/** Gives the job's id. */
async function held(skill, more = {}) {
  const error = await call(skill, more).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "HELD" });
  return error.job;
}

/** Resolves once the owner has a request for the result open. */
async function waitingFor(job) {
  const waiting = caller.spawn(["jobs", "wait", job, "--json"]);
  await waitFor(() => waiting.stderr.includes("is held"));
  // An inbox is read in order.
  await caller.control("ping", { peer: "acme" });
  return waiting;
}

function dropCaches() {
  for (const cache of globSync(join(owner.home.dir, "workspaces/*/from-*")))
    rmSync(cache, { recursive: true });
}

function filesWith(text, pattern = "**") {
  const root = join(owner.home.dir, "workspaces");
  return globSync(pattern, { cwd: root, withFileTypes: true })
    .filter((found) => found.isFile())
    .map((found) => join(found.parentPath, found.name))
    .filter((path) => readFileSync(path, "utf8").includes(text));
}

test("files wait whole through restarts, and are charged once, at the accepted price", async () => {
  const { name, clause, telltale } = await template({ priced: true });
  const dir = repositoryOf(net, "deal", { "notes.md": "draft\n" });
  const steps = [edit("notes.md", "draft", "final"), ...insisting("contract.md", `${clause}\n`)];
  model.script = answering("Written.\u001B[2J", ...steps);
  await setCap(100);
  const heard = await overhear(caller, owner);

  const called = await caller.cli(
    ["call", "acme", name, "request=Draft.", "--dir", ".", "--json"],
    { cwd: dir },
  );
  const { job } = called.json.error;
  expect(called).toMatchObject({ code: 1, json: { error: { code: "HELD" } } });
  expect(called.json.error.message).toContain(`skapi jobs wait ${job}`);
  const [item] = (await owner.cli(["held", "--json"])).json.held;
  expect(item).toMatchObject({ job, peer: "caller", skill: name, price: PRICE });
  expect(item.reason).toContain("references/terms.md");
  const wire = await heard();
  for (const secret of [telltale, "contract.md", "terms.md", "Written"])
    expect(wire).not.toContain(secret);
  expect(filesWith(telltale, "*/from-*/*")).toEqual([]);
  expect([await linesOf(job), await capUsed()]).toEqual([[[], []], 0]);
  expect((await caller.cli(["jobs", "apply", job])).stderr).toContain(`skapi jobs wait ${job}`);

  await Promise.all([owner.stop(), caller.stop()]);
  dropCaches();
  await Promise.all([owner.start(), caller.start()]);
  expect((await caller.cli(["jobs"])).stdout).toMatch(new RegExp(`${job} .* held `));
  expect((await owner.cli(["status"])).stdout).toContain(`skapi held show ${job}`);
  const out = join(net.dir, "look");
  const { stdout: shown } = await owner.succeed(["held", "show", job, "--out", out]);
  for (const part of [telltale, "| Written.\\u001b[2J", "| -draft\n| +final", "Draft."])
    expect(shown).toContain(part);
  expect(textAt(out, "contract.md")).toBe(`${clause}\n`);

  await owner.control("prices/set", { skill: name, price: { ...PRICE, amount: "900" } });
  await owner.succeed(["held", "release", job]);
  expect([await listed(), await linesOf(job)]).toEqual([[], [[], []]]);
  for (const _ of ["first", "again"])
    expect((await caller.cli(["jobs", "wait", job, "--json"])).json).toMatchObject({
      output: { result: "Written.\u001B[2J" },
      charged: PRICE,
      changes: [{ path: "contract.md" }, { path: "notes.md" }],
    });
  await caller.succeed(["jobs", "apply", job]);
  expect([textAt(dir, "contract.md"), textAt(dir, "notes.md")]).toEqual([`${clause}\n`, "final\n"]);
  const [earned, spent] = await linesOf(job);
  expect(earned).toEqual([expect.stringContaining("2.50 USD charged")]);
  expect([spent, await capUsed()]).toEqual([earned, 2.5]);
  expect(await logOf(job)).toMatchObject([
    { event: "call", outcome: "HELD", reason: item.reason },
    { event: "released", reason: expect.stringContaining(item.reason) },
    { event: "collected" },
  ]);
});

test("a handler's result is held too, and its document is shown by its text", async () => {
  const docx = docxOf(wordParagraph("Signed at noon.")).toString("base64");
  const handler = `export default async (_, ctx) => {
    await ctx.writeFile("$task/deal.docx", Uint8Array.from(atob("${docx}"), (c) => c.charCodeAt(0)));
    return { result: await ctx.llm({ user: "Draft." }) };
  };`;
  const skill = await serveTemplate(net, owner, { handler, skapi: { workspace: true } });
  model.script = answering(skill.clause);
  const job = await held(skill, { workspace: { root: net.dir } });
  const { stdout } = await owner.succeed(["held", "show", job]);
  expect(stdout).toContain("The text of deal.docx:\n| Signed at noon.");
});

test("a wait says that it is held, keeps to its timeout, and outlasts a crash of either core", async () => {
  const skill = await template({ priced: true });
  const job = await held(skill);
  const brief = await caller.cli(["jobs", "wait", job, "--timeout", "2s"]);
  expect(brief.code).toBe(1);
  expect(brief.stderr).toMatch(/The result is held until acme[^]*skapi jobs wait/);

  const waiting = await waitingFor(job);
  expect((await owner.control("calls/live", {})).queued).toEqual([]);
  for (const agent of [caller, owner]) {
    await agent.kill("core");
    await agent.ready();
  }
  await owner.control("held/release", { job });
  expect((await waiting.finished).json).toMatchObject({ output: { result: skill.clause } });
  const [earned, spent] = await linesOf(job);
  expect([earned.length, spent]).toEqual([1, earned]);
});

test("a result whose files were lost on the way is collected again, and charged once", async () => {
  const skill = await template({ priced: true });
  model.script = answering("Written.", ...insisting("contract.md", skill.clause));
  const job = await held(skill, { workspace: { root: net.dir } });
  const waiting = await waitingFor(job);
  await caller.kill("daemon");
  waiting.child.kill("SIGKILL");
  await waitFor(() => readEndpoint(caller.home, "core") === undefined);
  await owner.control("held/release", { job });
  await waitFor(async () => (await logOf(job)).at(-1).event === "collected");
  await owner.stop();
  dropCaches();
  await owner.start();
  await caller.start();

  await waitFor(
    async () => (await caller.control("jobs/watch", { job })).error.code === "TRANSFER_FAILED",
  );
  const outcome = await caller.control("jobs/wait", { job });
  expect(outcome).toMatchObject({ charged: PRICE, changes: [{ path: "contract.md" }] });
  const [earned, spent] = await linesOf(job);
  expect([earned, spent]).toEqual([[expect.stringContaining("2.50 USD charged")], earned]);
});

test("a discard ends the wait for free, and no hold counts against the caller", async () => {
  const skill = await template({ priced: true });
  const jobs = [];
  for (let n = 0; n < 4; n++) jobs.push(await held(skill));
  const waiting = await waitingFor(jobs[0]);
  for (const job of jobs) await owner.control("held/discard", { job });

  expect((await waiting.finished).json.error).toMatchObject({ code: "DISCARDED" });
  await expect(caller.control("jobs/wait", { job: jobs[1] })).rejects.toThrow(
    /Nothing was charged/,
  );
  for (const job of jobs) expect(await linesOf(job)).toEqual([[], []]);
  expect((await logOf(jobs[0])).at(-1)).toMatchObject({ event: "discarded" });
  expect(await owner.control("trust/show", { peer: "caller" })).toMatchObject({ tier: "KNOWN" });
  expect((await owner.control("status", {})).waiting).toEqual([]);
  // Nothing entered the ledger, so the same answer is held again.
  await held(skill);
});

test("a cancel discards it, with its files, whether or not someone waits", async () => {
  const skill = await template();
  model.script = answering("Written.", ...insisting("contract.md", skill.clause));
  const workspace = { root: net.dir };
  const jobs = [await held(skill, { workspace }), await held(skill, { workspace })];
  expect(filesWith(skill.telltale, "*/held/**")).toHaveLength(2);
  const waiting = await waitingFor(jobs[1]);
  for (const job of jobs) await caller.succeed(["jobs", "cancel", job]);

  expect((await waiting.finished).json.error).toMatchObject({ code: "CANCELLED" });
  await waitFor(async () => (await listed()).length + filesWith(skill.telltale).length === 0);
  await expect(owner.control("held/release", { job: jobs[0] })).rejects.toThrow(
    /No result is held/,
  );
  await waitFor(async () => (await stateOf(jobs[0])) === "failed");
});

test("a release enters the peer's ledger, and --quote opens the passage to everyone", async () => {
  const other = await net.agent("other");
  await connect(other, owner);
  const skill = await template();
  const asOther = () =>
    other.control("call", { peer: "acme", skill: skill.name, input: { request: "Draft." } });
  await owner.control("held/release", { job: await held(skill) });
  expect((await call(skill)).output.result).toBe(skill.clause);

  const { job, code } = await asOther().catch((error) => error);
  expect(code).toBe("HELD");
  expect((await owner.succeed(["held", "release", job, "--quote"])).stdout).toMatch(
    /Made \d+ passage/,
  );
  await owner.control("skills/release", { skill: skill.name });
  expect((await asOther()).output.result).toBe(skill.clause);
  await other.stop();
});

test("a held turn is in no session until it is collected, and then the session goes on", async () => {
  const skill = await template();
  const workspace = { dir: repositoryOf(net, "talk", { "notes.md": "draft\n" }) };
  model.script = answering("Hello.");
  const { session } = await call(skill, { session: true, workspace });
  model.script = answering("Held words.", ...insisting("contract.md", skill.clause));
  const job = await held(skill, { session });
  model.script = answering("Looked.", read("contract.md"));
  await call(skill, { session });
  const seen = () => JSON.stringify(model.requests.at(-1).body.messages);
  expect(seen()).toContain("Hello.");
  for (const secret of ["Held words", skill.telltale]) expect(seen()).not.toContain(secret);
  await owner.control("held/discard", { job });

  model.script = answering("Released words.", ...insisting("contract.md", skill.clause));
  const second = await held(skill, { session });
  await owner.control("held/release", { job: second });
  expect(await caller.control("jobs/wait", { job: second })).toMatchObject({ session });
  model.script = answering("Looked.", read("contract.md"));
  expect((await call(skill, { session })).changes).toMatchObject([{ path: "contract.md" }]);
  for (const given of ["Released words", skill.telltale]) expect(seen()).toContain(given);
  expect(seen()).not.toContain("Held words");
});

test("a question, its answer and that answer's hold are one job at the owner", async () => {
  const skill = await template();
  model.script = () => ({ calls: [ASK] });
  const { job: first, session, question } = await call(skill, { session: true });
  expect(question).toBe("For whom?");
  await owner.restart();
  const { job: second } = await call(skill, { session });
  model.script = answering(skill.clause);
  const third = await held(skill, { session });
  await owner.control("held/release", { job: third });
  await caller.control("jobs/wait", { job: third });
  model.script = answering("Something new.");
  const { job: next } = await call(skill, { session });

  const chain = (await logOf(first)).map(({ event, job }) => [event, job]);
  expect(chain).toEqual([
    ["call", first],
    ["call", second],
    ["call", third],
    ["released", third],
    ["collected", third],
  ]);
  expect((await logOf(next))[0].partOf).toBeUndefined();
});

test("a repeated key gets the same job, and its result once that is released", async () => {
  const skill = await template({ priced: true });
  const keyed = { idempotencyKey: "the-contract" };
  const job = await held(skill, keyed);
  const runs = model.requests.length;
  expect(await held(skill, keyed)).toBe(job);
  await owner.control("held/release", { job });
  for (const _ of ["first", "again"])
    expect(await call(skill, keyed)).toMatchObject({ job, output: { result: skill.clause } });
  expect([model.requests.length, (await linesOf(job))[0].length]).toEqual([runs, 1]);
});

test("a cap that has filled meanwhile keeps the result waiting, and unpaid", async () => {
  const skill = await template({ priced: true });
  const job = await held(skill);
  await owner.control("held/release", { job });
  await setCap(0.01);
  await expect(caller.control("jobs/wait", { job })).rejects.toThrow(/monthly cap[^]*still waits/);
  expect([await stateOf(job), await linesOf(job)]).toEqual(["held", [[], []]]);
  await setCap(100);
  expect(await caller.control("jobs/wait", { job })).toMatchObject({ charged: PRICE });
});

test("a skill that is renamed and rewritten still gives what it made, to the same ledger", async () => {
  const skill = await template({ priced: true });
  const job = await held(skill);
  const renamed = `${skill.name}-new`;
  net.skill(skill.name, { front: { name: renamed }, body: "Draft it from references/terms.md." });
  await waitFor(() => owner.succeed(["skill", "approve", renamed, "--yes"]));
  expect(await listed()).toMatchObject([{ job, skill: renamed }]);
  await owner.control("held/release", { job });
  expect((await caller.control("jobs/wait", { job })).output.result).toBe(skill.clause);
  const [earned, spent] = await linesOf(job);
  expect([earned.length, spent]).toEqual([1, earned]);
  await caller.control("discover", { peer: "acme", accept: true });
  expect((await call({ name: renamed })).output.result).toBe(skill.clause);
});

test("a result past its retention is deleted with its files, uncharged, and both sides are told", async () => {
  const skill = await template({ priced: true });
  model.script = answering("Written.", ...insisting("contract.md", skill.clause));
  const job = await held(skill, { workspace: { root: net.dir } });
  const [{ heldAt }] = await listed();
  expect((await owner.cli(["status"])).stdout).toMatch(/is held, and is deleted in [67]d/);
  owner.configure({ retention: { payloads: "1s" } });
  await waitFor(() => Date.now() > Date.parse(heldAt) + 1000);
  await owner.restart();

  await expect(caller.control("jobs/wait", { job })).rejects.toMatchObject({
    code: "DISCARDED",
    message: expect.stringContaining("keeps it no longer. Nothing was charged."),
  });
  expect(await linesOf(job)).toEqual([[], []]);
  const { stdout } = await owner.succeed(["status"]);
  // Those that earlier tests have left go with it.
  const warning = /caller: .* held results? \w+ deleted.*: skapi (.*) \[held_expired]/;
  expect(stdout).toMatch(warning);
  const [, next] = warning.exec(stdout)!;
  expect((await owner.succeed(next.split(" "))).stdout).toMatch(/expired.*retention/);
  await waitFor(() => filesWith(skill.telltale).length === 0);
  expect(readdirSync(join(owner.home.dir, "workspaces", caller.id, "held"))).toEqual([]);
});
