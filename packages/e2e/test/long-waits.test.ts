// A call that its owner has taken outlasts its deadline, its front end, and either side's absence.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { launcherPath } from "@skapi/host/shipped";
import { HOUR } from "@skapi/protocol/units";
import { connectDaemon } from "@skapi/sdk/connect-daemon";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connect, LIFTED_LIMITS, Net } from "../src/net.ts";
import { release } from "../src/release.ts";
import { waitFor } from "../src/wait.ts";
import { WireFiles } from "../src/wire-files.ts";
import { requestHeader, wireLine, WirePeers } from "../src/wire-peer.ts";

const DEADLINE_MS = 12_000;
const RUNNING = 8;

const model = await startStubModel();
const net = new Net({ env: model.env });
const peers = new WirePeers(net);
const journal = net.file("journal", "");
const limits = (more) => ({ limits: { ...LIFTED_LIMITS, ...more } });
const owner = net.home("owner", { config: limits({ running_per_peer: RUNNING }) });
const caller = net.home("caller", { config: limits({ call_deadline: `${DEADLINE_MS}ms` }) });
const files = new WireFiles({ "notes.txt": "Slow to come." });
const old = net.home("old", { launcher: await release(2) });

/** Runs until there is a file with its request's name. */
const work = net.skill("work", {
  skapi: { workspace: true },
  handler: `import { appendFileSync, existsSync } from "node:fs";
    export default async ({ request }, { signal, progress }) => {
      appendFileSync(${JSON.stringify(journal)}, request + "\\n");
      progress(0.5);
      while (!signal.aborted && !existsSync(${JSON.stringify(net.dir)} + "/" + request))
        await new Promise((done) => setTimeout(done, 50));
      return { result: request };
    };`,
});

const runsOf = (request) =>
  readFileSync(journal, "utf8")
    .split("\n")
    .filter((line) => line === request).length;
const finish = (...requests) => requests.forEach((request) => net.file(request, ""));
const asking = (request, more) => ({ peer: "owner", skill: "work", input: { request }, ...more });
const start = async (request, more) =>
  (await caller.control("jobs/start", asking(request, more))).job;
const jobNow = (job) => caller.control("jobs/watch", { job });
const ending = (job, agent = caller) =>
  agent.control("jobs/wait", { job }).then(
    ({ output }) => output.result,
    ({ code }) => code,
  );
const command = (request) =>
  caller.spawn(["call", "owner", "work", `request=${request}`, "--json"]);
const workflow = (request) =>
  net.file(`${request}.yaml`, JSON.stringify({ steps: { only: asking(request) } }));

/** The newest job, once that is the call with this request and its caller knows that it runs. */
async function taken(request) {
  await waitFor(() => runsOf(request));
  const [{ job }] = (await caller.control("jobs/list", {})).jobs;
  await waitFor(async () => (await jobNow(job)).runningSince);
  return job;
}

/** On a busy machine the caller may give up a moment before its owner's word comes. */
async function ranOutOfTime(job, from, at) {
  expect(await ending(job, from)).toMatch(/^(DEADLINE_EXCEEDED|OUTCOME_UNKNOWN)$/);
  await expect
    .poll(async () => (await at.control("logs", { job })).entries.map(({ outcome }) => outcome))
    .toContainEqual(expect.stringMatching(/^(DEADLINE_EXCEEDED|CANCELLED)$/));
}

async function mcpClient() {
  const client = new Client({ name: "test", version: "1" });
  const args = [launcherPath(), "mcp", "--wait", "1h"];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: caller.env }),
  );
  onTestFinished(() => client.close());
  return client;
}

beforeAll(async () => {
  await Promise.all([owner.start(), caller.start(), old.start()]);
  await Promise.all([owner, old].map((agent) => agent.serve([work], { unsandboxed: true })));
  await Promise.all([connect(caller, owner), connect(caller, old), connect(old, owner)]);
});

afterAll(async () => {
  await peers.close();
  await Promise.all([net.close(), model.stop()]);
});

test("an owner of release 2, which would ignore a key, is sent no call that has one", async () => {
  finish("keyed");
  await expect(
    caller.control("call", asking("keyed", { peer: "old", key: "k" })),
  ).rejects.toMatchObject({
    code: "UNSUPPORTED",
    message: expect.stringContaining("too old to take a key"),
  });
  expect(runsOf("keyed")).toBe(0);
});

test("a job outlasts its deadline and its front end, and only Ctrl-C or a timeout ends it", async () => {
  const interrupted = command("interrupted");
  const cancelled = await taken("interrupted");
  interrupted.child.kill("SIGINT");
  expect((await interrupted.finished).code).toBe(130);
  expect(await ending(cancelled)).toBe("CANCELLED");

  const timed = await start("timed", { timeoutMs: DEADLINE_MS });
  await taken("timed");
  const atOldOwner = await start("at-old-owner", { peer: "old" });
  const oldCall = (request, more) => old.control("jobs/start", asking(request, more));
  const fromOld = await oldCall("from-old", { timeoutMs: DEADLINE_MS });
  const patientOld = await oldCall("patient-old", { async: true });

  const slow = await peers.add(owner, "KNOWN");
  const sending = requestHeader("call", {
    skill: "work",
    lasts: true,
    deadline: Date.now() + DEADLINE_MS,
    workspace: { sent: files.listed },
  });
  await slow.send(owner.id, wireLine(sending, { request: "slow" }));

  const left = {};
  for (const signal of ["SIGHUP", "SIGTERM", "SIGKILL"]) {
    const running = command(signal);
    const job = (left[signal] = await taken(signal));
    await waitFor(() => running.stderr.includes(`skapi jobs wait ${job}`));
    running.child.kill(signal);
    const { json } = await running.finished;
    if (signal !== "SIGKILL") expect(json.error).toMatchObject({ code: "NO_ANSWER", job });
  }

  const [client, told] = [await mcpClient(), []];
  const onprogress = ({ message }) => told.push(message);
  const tool = { name: "owner__work", arguments: { request: "mcp" } };
  const asked = client.callTool(tool, { onprogress, timeout: HOUR }).catch(() => {});
  left.mcp = await taken("mcp");
  await waitFor(() => told.some((message) => message.endsWith(`50%), as job ${left.mcp}`)));
  await Promise.all([client.close(), asked]);

  const agent = await connectDaemon({ home: caller.home.dir });
  const called = agent.call("owner", "work", { request: "library" }, { onStep() {} });
  left.library = await taken("library");
  await Promise.allSettled([agent.close(), called]);

  const unread = command("unread");
  await taken("unread");
  unread.child.stderr.destroy();
  const run = caller.spawn(["run", workflow("step"), "--json"]);
  await taken("step");
  await ranOutOfTime(timed, caller, owner);
  const direct = caller.control("call", asking("direct"));
  await taken("direct");

  const queued = await start("queued");
  const { createdAt } = await waitFor(() => jobNow(queued).then((job) => job.queued && job));
  const [own, theirs] = await Promise.all([caller, owner].map((one) => one.succeed(["status"])));
  expect(own.stdout).toMatch(RegExp(`${left.mcp} +owner +work +accepted \\([\\dms ]+, 50%\\)`));
  expect(own.stdout).toMatch(RegExp(`${queued} +owner +work +accepted \\(queued, `));
  expect(theirs.stdout).toMatch(RegExp(`${left.mcp} +caller +work +[\\dms ]+, 50%`));
  expect(theirs.stdout).toContain("Waiting to run here: 2 jobs.");

  // With release 2 on either end, the one deadline limits the whole call.
  await ranOutOfTime(atOldOwner, caller, old);
  await ranOutOfTime(fromOld.job, old, owner);

  await waitFor(() => Date.now() > Date.parse(createdAt) + DEADLINE_MS + 3000);
  const requests = [
    ...Object.keys(left),
    "unread",
    "step",
    "direct",
    "queued",
    "patient-old",
    "slow",
  ];
  finish(...requests);
  slow.answer = files.answer;
  const wants = slow.received.filter(({ header }) => header.type === "want");
  const [fields, piece] = files.answer(wants.at(-1));
  await slow.send(owner.id, wireLine({ ...fields, id: sending.id }, piece));
  await waitFor(() => slow.received.some(({ body }) => body?.result === "slow"));
  expect(await Promise.all(Object.values(left).map((job) => ending(job)))).toEqual(
    Object.keys(left),
  );
  expect((await unread.finished).json.output).toEqual({ result: "unread" });
  expect((await run.finished).json.ok).toBe(true);
  expect((await direct).output).toEqual({ result: "direct" });
  expect(await ending(queued)).toBe("queued");
  expect(await ending(patientOld.job, old)).toBe("patient-old");
  expect(requests.map(runsOf)).toEqual(requests.map(() => 1));
  await old.stop();
}, 360_000);

test("a wait in the foreground ends when the owner is silent, and its job outlives both sides' absence", async () => {
  caller.configure(limits({ owner_silence: "3s" }));
  await caller.restart();
  const client = await mcpClient();
  const jobs = {};
  const waiting = command("night");
  jobs.night = await taken("night");
  const run = caller.spawn(["run", workflow("night-step"), "--json"]);
  jobs.step = await taken("night-step");
  const tool = { name: "owner__work", arguments: { request: "night-mcp" } };
  const asked = client.callTool(tool, { timeout: HOUR });
  jobs.mcp = await taken("night-mcp");
  const direct = caller.control("call", asking("night-direct")).catch((error) => error);
  jobs.direct = await taken("night-direct");

  const vanishing = await peers.add();
  const result = [{ type: "result", changes: files.listed }, { result: "fetched" }];
  vanishing.answer = ({ header }) => (header.type === "call" ? result : undefined);
  const fetching = await start("x", {
    peer: vanishing.id,
    unchecked: true,
    workspace: { root: net.dir },
  });

  const thaw = await owner.freeze("core");
  try {
    const { code, json } = await waiting.finished;
    expect([code, json.error]).toMatchObject([1, { code: "NO_ANSWER", job: jobs.night }]);
    expect(json.error.message).toContain(`skapi jobs wait ${jobs.night}`);
    expect(await direct).toMatchObject({ code: "NO_ANSWER", job: jobs.direct });
    expect((await asked).content[0].text).toMatch(RegExp(`^STILL_RUNNING.*silent.*${jobs.mcp}`));
    await run.finished;
    await waitFor(async () => (await jobNow(fetching)).error?.code === "NO_ANSWER");
    const patient = caller.spawn(["jobs", "wait", jobs.night]);
    await waitFor(() => /owner does not answer.*silent for/.test(patient.stderr));
    patient.child.kill();
    await patient.finished;
    expect((await caller.succeed(["stop"])).stdout).toMatch(
      RegExp(`stay open[^]*${jobs.night}: work at owner`),
    );
  } finally {
    thaw();
  }

  finish("night", "night-step", "night-mcp", "night-direct");
  await waitFor(async () => (await owner.control("status", {})).running.length === 0);
  vanishing.answer = (message) => files.answer(message) ?? result;
  const { json } = await caller.succeed(["jobs", "wait", jobs.night, "--json"]);
  expect(json.output).toEqual({ result: "night" });
  expect(await ending(jobs.step)).toBe("night-step");
  const [, id] = /--resume (\w+)/.exec((await run.finished).json.error.message);
  expect((await caller.succeed(["run", "--resume", id, "--json"])).json.ok).toBe(true);
  expect(runsOf("night-step")).toBe(1);
  const { changes } = await caller.control("jobs/wait", { job: fetching });
  expect(changes).toMatchObject([{ path: "notes.txt" }]);
});

test("an owner answers for a call hours past its deadline, and takes no copy of it again", async () => {
  const peer = await peers.add(owner, "KNOWN");
  const header = requestHeader("call", { skill: "work", lasts: true });
  finish("late");
  await peer.ask(owner, "call", header, { request: "late" });
  const deadline = Date.now() - 5 * HOUR;
  const again = await peer.ask(owner, "call", { id: header.id, deadline, followUp: true });
  expect(again.body).toEqual({ result: "late" });

  const forgotten = requestHeader("call", { skill: "work", lasts: true, deadline });
  await peer.send(owner.id, wireLine(forgotten, { request: "late" }));
  const asked = await peer.ask(owner, "call", { ...forgotten, followUp: true });
  expect([asked.header.type, runsOf("late")]).toEqual(["missing", 1]);
});

test("a call that has to be built again after its wait in a queue has its time to be taken again", async () => {
  const changing = await peers.add();
  const job = await start("x", { peer: changing.id, unchecked: true });
  const calls = () => changing.received.filter(({ body }) => body?.request === "x");
  const { id, deadline } = (await waitFor(() => calls()[0])).header;
  await changing.send(caller.id, wireLine({ type: "accepted", id, leftMs: HOUR, keptMs: HOUR }));
  await waitFor(async () => (await jobNow(job)).queued);
  changing.answer = ({ header }) =>
    header.id === id ? undefined : [{ type: "error", code: "FORBIDDEN" }];
  await changing.send(caller.id, wireLine({ type: "error", id, code: "STALE_CARD" }));
  expect(await ending(job)).toBe("FORBIDDEN");
  expect(calls().at(-1).header.deadline).toBeGreaterThan(deadline);
});

test("a result that is made while the relay is down arrives", async () => {
  const job = await start("outage");
  await taken("outage");
  await net.killRelay();
  finish("outage");
  expect(await ending(job)).toBe("outage");
});

test("stop says what becomes of each call, and run_time ends one that is too long", async () => {
  const cut = await start("cut");
  await taken("cut");
  await owner.serve([net.skill("think", { body: "Think." })]);
  const glob = { name: "Glob", input: { pattern: "*" } };
  model.script = ({ toolResults }) =>
    toolResults.length < 2 ? { calls: [glob] } : new Promise(() => {});
  const resumed = await start("x", { skill: "think" });
  await waitFor(async () => (await jobNow(resumed)).steps === 2);
  expect((await caller.succeed(["jobs", "list"])).stdout).toMatch(/accepted \([\dms ]+, step 2\)/);
  expect((await owner.succeed(["stop"])).stdout).toMatch(
    RegExp(
      `will resume.*\n +${resumed}: think for caller .*step 2.*\n.*cannot resume.*\n +${cut}: work for caller`,
    ),
  );
  expect(await ending(cut)).toBe("INTERRUPTED");

  model.script = () => "Thought.";
  await owner.start();
  expect(await ending(resumed)).toBe("Thought.");

  owner.configure(limits({ run_time: "2s" }));
  await owner.restart();
  expect(await ending(await start("endless"))).toBe("DEADLINE_EXCEEDED");
});
