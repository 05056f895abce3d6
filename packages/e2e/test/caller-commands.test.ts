// P8 and P10: a skill runs what its caller named, and the first changed files charge the job.

import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseFrame } from "@skapi/protocol/wire/envelope";
import { connectDaemon } from "@skapi/sdk/index";
import { startStubModel } from "@skapi/testkit/stub-model";
import { passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { CHECK, commandJobs, runAtCaller as run } from "../src/caller-commands.ts";
import { whyNoJail } from "../src/find-jail.ts";
import { insisting, serveTemplate } from "../src/holding.ts";
import { filesClient } from "../src/mcp-client.ts";
import { connect, Net } from "../src/net.ts";
import { write } from "../src/play.ts";
import { ask, decline } from "../src/scripted-jobs.ts";
import { settledStatements } from "../src/statements.ts";
import { textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const { model, asked, job } = await commandJobs(net);
const reviewer = await startStubModel(
  passingExam(({ user }) => verdictReply(user.includes("RULES"))),
);
const guard = { reviewer: { name: "judge", url: reviewer.env.SKAPI_MODEL_URL } };
const PRICE = { amount: "2.00", currency: "USD" };
const RUNS = 12;
const fix = write("notes.txt", "two\n");
let owner, caller;

const start = async (call, from = caller) => (await from.control("jobs/start", call)).job;
const watch = (id, isThere, from = caller) =>
  waitFor(async () => isThere(await from.control("jobs/watch", { job: id })));
const isRunning = ({ commands }) => commands?.some(({ ms }) => ms === undefined);
const exitCodes = ({ commands }) => commands.map(({ exitCode }) => exitCode);

/** The charges for these calls, which are the same on both sides. */
async function chargesFor(...ids) {
  const [earned, spent] = Object.values(await settledStatements(owner, caller)).map(({ lines }) =>
    lines!
      .filter((line) => ids.includes(line.job))
      .map(({ status, unfinished }) => ({ status, unfinished })),
  );
  expect(spent).toEqual(earned);
  return earned;
}
const WHOLE = [{ status: "charged", unfinished: false }];
const UNFINISHED = [{ status: "charged", unfinished: true }];

describe.skipIf(await whyNoJail())("with a jail", () => {
  beforeAll(async () => {
    const limits = { ...LIFTED_LIMITS, job_commands: RUNS, job_command_output: "40 KiB" };
    [owner, caller] = await Promise.all([
      net.agent("owner", { env: { ...model.env, SKAPI_REVIEWER: "" }, config: { guard } }),
      net.agent("caller", { config: { limits } }),
    ]);
    await owner.serve([
      net.skill("tdd", { body: "Test first." }),
      net.skill("echo", { handler: "export default (input) => input", skapi: { workspace: true } }),
    ]);
    await owner.control("prices/set", { skill: "tdd", price: PRICE });
    await connect(caller, owner);
    await caller.control("discover", { peer: "owner", accept: true });
  });

  test("a skill sees the tests fail and then pass, and the caller sees each command", async () => {
    const { cue, dir, told } = job("tdd", [run(), fix, run(`${CHECK} 'a b' '$HOME;'`)]);
    const { json, stderr } = await caller.succeed([
      "call",
      "owner",
      "tdd",
      `request=${cue}`,
      "--dir",
      dir,
      "--run",
      CHECK,
      "--json",
    ]);
    expect(asked(cue)[0]!.user).toContain(`with more arguments: ["${CHECK}"]`);
    expect(JSON.stringify(asked(cue)[0]!.body.tools) + asked(cue)[0]!.system).not.toContain(CHECK);
    expect(told()[0]).toBe("notes: one, arguments:\n[Exit code 1.]");
    expect(told()[2]).toBe("notes: two, arguments: a b $HOME;\n[Exit code 0.]");
    expect(stderr).toMatch(/Command 1: sh check.sh\n[^]*Command 1: exit code 1/);
    expect(json).toMatchObject({ charged: PRICE, changes: [{ path: "notes.txt" }] });
    expect([textAt(dir, "notes.txt"), existsSync(join(dir, "left-behind.txt"))]).toEqual([
      "one\n",
      false,
    ]);
    expect(await chargesFor(json.job)).toEqual(WHOLE);

    expect((await caller.succeed(["jobs", "log", json.job, "1"])).stdout).toContain("notes: one");
    const { events } = await owner.control("logs/steps", { job: json.job });
    expect(events).toContainEqual(
      expect.objectContaining({ name: "RunAtCaller", text: told()[0] }),
    );
  });

  test("a small change costs one message each way, and a large one is fetched", async () => {
    const large = write("large.txt", randomBytes(60_000).toString("base64"));
    const { call, told } = job("tdd", [fix, run(), large, run()]);
    const tap = await caller.tap();
    await caller.control("call", call);
    const all = tap.messages
      .flatMap(({ text }) => [...parseFrame(text)])
      .map(({ header }) => header);
    const types = all
      .filter(({ id, type }) => id === all.at(-1)!.id && /command|piece/.test(type))
      .map(({ type }) => type);
    expect(types.slice(0, 3)).toEqual(["command", "command", "piece"]);
    expect(told()[3]).toContain("[Exit code 0.]");
  });

  test("what cannot work is refused before anything is sent, and --dry-run lists the rest", async () => {
    const { cue, dir, call } = job("tdd", []);
    const refusal = (more, workspace = {}) =>
      caller.control("call", { ...call, ...more, workspace: { ...call.workspace, ...workspace } });
    await expect(refusal({ skill: "echo" })).rejects.toThrow("echo cannot use --run");
    await expect(refusal({}, { dir: undefined })).rejects.toThrow("needs --dir");
    await expect(refusal({}, { run: { commands: ["make && make test"] } })).rejects.toThrow("&&");
    const dry = await caller.succeed([
      "call",
      "owner",
      "tdd",
      "--dir",
      dir,
      "--run",
      CHECK,
      "--dry-run",
    ]);
    expect(dry.stdout).toMatch(/more arguments:\n {2}sh check\.sh\n.*count as sent:\n {2}\/usr/);
    expect(asked(cue)).toEqual([]);
  });

  test("the model is told what it may not run, and commands on unchanged files are few", async () => {
    const wrong = [run("sh other.sh"), run(`${CHECK} | tail`), run(`${CHECK} ${"x".repeat(1000)}`)];
    const { call, told } = job("tdd", [...wrong, ...Array(11).fill(run()), decline("cannot")]);
    const outcome = await caller.control("call", call);
    expect(told().slice(0, 3).join()).toMatch(/runs only these.*cannot have \|.*at most 1000/);
    expect(told().at(-1)).toContain("only 10 commands on unchanged files");
    expect([outcome.commands!.length, outcome.charged]).toEqual([10, undefined]);
    expect(await chargesFor(outcome.job)).toEqual([]);
  });

  test("the limits on runs and output hold for a whole job, which is charged once", async () => {
    const before = [fix, ...Array(RUNS - 1).fill(run())];
    const { cue, call, told } = job("tdd", [...before, ask("More?"), run(), run()]);
    const first = await caller.control("call", { ...call, session: true });
    expect(first).toMatchObject({
      question: "More?",
      charged: PRICE,
      changes: [{ path: "notes.txt" }],
    });
    const answer = { peer: "owner", skill: "tdd", input: { request: cue }, session: first.session };
    const second = await caller.control("call", answer);
    expect(told().slice(-2).join()).toMatch(/Runs left in this job: 0.*no more runs/);
    expect(await chargesFor(first.job, second.job)).toEqual(WHOLE);

    const loud = job("tdd", Array(3).fill(run(`${CHECK} loud`)));
    const { job: id } = await caller.control("call", loud.call);
    expect(loud.told().join("").length).toBeLessThan(41 * 1024);
    expect(loud.told()[2]).toContain("no more output");
    expect((await caller.control("jobs/log", { job: id })).log).toContain("\n50000\n");
  });

  test("a caller that cancels has paid for the changes, and can apply them", async () => {
    const { cue, dir } = job("tdd", [fix, run(`${CHECK} hang`)]);
    const running = caller.spawn([
      "call",
      "owner",
      "tdd",
      `request=${cue}`,
      "--dir",
      dir,
      "--run",
      CHECK,
    ]);
    let said = "";
    running.child.stderr.on("data", (text) => (said += text));
    await waitFor(() => said.includes("the job is charged: 2.00 USD"));
    for (const agent of [owner, caller]) {
      const { stdout } = await agent.succeed(["statement", "--since", "2000-01-01"]);
      expect(stdout).toMatch(/^Unfinished \(1 job.*still open/m);
    }
    running.child.kill("SIGINT");
    const [, id] = /charged 2\.00 USD for them\. Apply them with: skapi jobs apply (\w+)/.exec(
      (await running.finished).stderr,
    )!;
    await caller.control("jobs/apply", { job: id });
    expect(textAt(dir, "notes.txt")).toBe("two\n");
    expect(await chargesFor(id)).toEqual(UNFINISHED);
  });

  test("a throwaway identity is handed them, since it keeps no job", async () => {
    const { invite } = await owner.control("invites/create", { name: "guest" });
    const { cue, dir } = job("tdd", [fix, run(), () => ({ status: 400, error: "no" })]);
    const { code, stdout } = await net
      .home("guest")
      .cli(["call", "tdd", `request=${cue}`, "--dir", dir, "--run", CHECK, "--max-price", "2"], {
        env: { SKAPI_INVITE: invite },
      });
    expect([code, stdout]).toEqual([1, expect.stringContaining("-one\n+two")]);
  });

  test("a job that fails after a command is resumed with its commands, for nothing more", async () => {
    const outage = (tries) => (tries === 1 ? { status: 400, error: "no" } : run());
    const { dir, call } = job("tdd", [fix, run(), outage, write("notes.txt", "two more\n")]);
    const { job: id, resumable } = await caller.control("call", call).catch((error) => error);
    expect(resumable).toBe(true);
    await caller.control("jobs/apply", { job: id });
    const resumed = await caller.control("jobs/resume", { job: id });
    expect(exitCodes(await caller.control("jobs/wait", { job: resumed.job }))).toEqual([0]);
    await caller.control("jobs/apply", { job: resumed.job });
    expect(textAt(dir, "notes.txt")).toBe("two more\n");
    expect(await chargesFor(id, resumed.job)).toEqual(WHOLE);
  });

  test("what the guard would hold does not leave with a command", async () => {
    const { name, clause } = await serveTemplate(net, owner);
    await owner.control("prices/set", { skill: name, price: PRICE });
    const inWords = run(`${CHECK} ${clause.replaceAll(/\W+/g, " ")}`);
    const steps = [fix, run(), inWords, inWords, ...insisting("terms.txt", clause), run()];
    const { call, told } = job(name, steps);
    const held = await caller.control("call", { ...call, maxPrice: PRICE }).catch((error) => error);
    expect(held).toMatchObject({
      code: "HELD",
      message: expect.stringContaining("charged 2.00 USD"),
    });
    expect([told()[3], told()[6]]).toEqual(
      Array(2).fill(expect.stringContaining("cannot leave until")),
    );
    const paths = async () =>
      (await caller.control("jobs/changes", { job: held.job })).changes.map(({ path }) => path);
    expect(await paths()).toEqual(["notes.txt"]);
    await owner.control("held/release", { job: held.job });
    expect(exitCodes(await caller.control("jobs/wait", { job: held.job }))).toEqual([0]);
    expect(await paths()).toEqual(["notes.txt", "terms.txt"]);
    expect(await chargesFor(held.job)).toEqual(WHOLE);
  });

  test("nor does what the reviewer stops, and that is not charged", async () => {
    const { call, told } = job("tdd", [write("notes.txt", "The RULES, retold. ".repeat(9)), run()]);
    const { code, job: id } = await caller.control("call", call).catch((error) => error);
    expect([code, told()[1]]).toEqual(["HELD", expect.stringContaining("cannot leave until")]);
    expect(reviewer.requests.at(-1)!.user).toMatch(/wordsThatTheCallerGets">\n\["sh","check.sh"]/);
    await expect(caller.control("jobs/changes", { job: id })).rejects.toThrow("not finished");
    expect(await chargesFor(id)).toEqual([]);
  });

  test("a subagent can run commands, and the library hears of them", async () => {
    const inner = job("tdd", [fix, run()]);
    const { cue, dir } = job("tdd", [{ name: "Agent", input: { prompt: inner.cue } }]);
    await using sdk = await connectDaemon({ home: caller.home.dir });
    const heard: unknown[] = [];
    const options = {
      workspace: { dir, run: [CHECK] },
      onCommand: (one) => heard.push(exitCodes(one)),
    };
    await sdk.call("owner", "tdd", { request: cue }, options);
    expect(inner.told()[1]).toContain("notes: two");
    expect(heard.at(-1)).toEqual([0]);
  });

  test("an installed skill runs what its user named, and its agent can name nothing", async () => {
    const skills = join(net.dir, "installed");
    const { cue, dir, told } = job("tdd", [fix, run()]);
    const start = (...more) =>
      caller.cli([
        "installed",
        join(skills, "owner-tdd"),
        "--",
        "job",
        "start",
        `request=${cue}`,
        "--price",
        "2",
        "--dir",
        dir,
        ...more,
      ]);
    await caller.succeed(["install", "owner", "--to", skills, "--run", CHECK]);
    expect((await start("--run", "sh")).stderr).toContain("unknown option '--run'");
    expect((await start()).stderr).toContain("Command 1: exit code 0");
    expect(told()[1]).toContain("notes: two");
  });

  test("an MCP server runs what its user named, and one that names nothing takes over no session's", async () => {
    const { cue, dir, told } = job("tdd", [run(), ask("More?"), run()]);
    const [named, plain] = await Promise.all([
      filesClient(caller, dir, "--run", CHECK),
      filesClient(caller, dir),
    ]);
    await using _ = named,
      __ = plain;
    const { text } = await named.use("owner__tdd", { request: cue, skapi_files: ["."] });
    expect(text).toContain("1 command on this machine, the last: exit code 1");
    const [, session] = /"session": ?"(\w+)"/.exec(text)!;
    await plain.use("skapi_reply", { session, message: cue });
    expect(told()[2]).toContain("There is no such tool");
  });

  test("a restart on either side loses nothing, and a command that is answered runs once", async () => {
    const slow = write("check.sh", "sleep 2; cat notes.txt");
    const { cue, call, told } = job("tdd", [slow, fix, run(), run(`${CHECK} again`)]);
    const id = await start(call);
    await watch(id, (one) => isRunning(one) && one.charged);
    await owner.kill("core");
    await watch(id, ({ commands }) => commands?.length === 2);
    await caller.kill("core");
    await caller.ready();
    const outcome = await caller.control("jobs/wait", { job: id });
    expect(exitCodes(outcome)).toEqual([0, 0]);
    expect(told().slice(2)).toEqual(Array(2).fill("two\n[Exit code 0.]"));
    expect([asked(cue).length, outcome.charged]).toEqual([5, PRICE]);
    expect(await chargesFor(id)).toEqual(WHOLE);
  });

  describe("a caller that is away", () => {
    let gate;
    const atGate = (step) => () => gate.promise.then(() => ({ calls: [step] }));
    async function leave(made, more = {}, from = caller) {
      const id = await start({ ...made.call, ...more }, from);
      await waitFor(() => asked(made.cue).length === 2);
      await from.stop();
      return id;
    }

    test("is replaced by another that has the job's key", async () => {
      gate = Promise.withResolvers();
      const { invite } = await owner.control("invites/create", { name: "ci", team: true });
      const runners = await Promise.all(["first", "second"].map((name) => net.agent(name)));
      for (const runner of runners) await runner.control("connect", { invite, name: "owner" });
      const made = job("tdd", [fix, atGate(run())]);
      const keyed = { key: "commit-1", maxPrice: PRICE };
      const first = await leave(made, keyed, runners[0]);
      gate.resolve();
      const outcome = await runners[1]!.control("call", { ...made.call, ...keyed });
      expect(outcome).toMatchObject({ paidAs: first, commands: [{ exitCode: 0 }] });
      expect(made.told()[1]).toContain("notes: two");
    });

    test("is waited for, and then the model is told; it pays when it gets the result", async () => {
      gate = Promise.withResolvers();
      owner.configure({ guard, limits: { ...LIFTED_LIMITS, caller_silence: "1s" } });
      await owner.restart();
      const made = job("tdd", [fix, atGate(run()), run()]);
      const id = await leave(made);
      gate.resolve();
      await waitFor(() => made.told().length === 3);
      expect(made.told().slice(1)).toEqual(
        Array(2).fill(expect.stringContaining("does not answer")),
      );
      await caller.start();
      expect(await caller.control("jobs/wait", { job: id })).toMatchObject({ charged: PRICE });
      expect(await chargesFor(id)).toEqual(WHOLE);
    });
  });
});

afterAll(async () => {
  await Promise.all([net.close(), model.stop(), reviewer.stop()]);
});
