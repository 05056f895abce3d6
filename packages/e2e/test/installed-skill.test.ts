// What an agent's shell meets: an installed skill's commands, and `skapi call`. The real clients are
// in bench/clients.ts.
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { json as jsonOf } from "node:stream/consumers";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { read, write } from "../src/play.ts";
import { run } from "../src/processes.ts";
import { settledStatements } from "../src/statements.ts";
import { repositoryOf, textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const skills = join(net.dir, "an agent's skills");
const QUESTION = { name: "AskUserQuestion", input: { question: "For whom?" } };
const LONG = Array.from({ length: 2500 }, (_, at) => `é${100_000 + at};`).join("");
let model, owner, caller, gate, dir;
let projects = 0;

/** Takes these steps once the gate is open, and then answers. */
function working(answer, ...steps) {
  return async ({ toolResults: { length } }) => {
    await gate.promise;
    return length < steps.length ? { calls: [steps[length]] } : answer;
  };
}

async function reprice(amount) {
  await owner.succeed(["skill", "price", "fix", amount, "--currency", "USD"]);
  await caller.control("discover", { peer: owner.id });
}

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  await owner.serve([net.skill("fix", { body: "Help." }), net.skill("other", { body: "Aid." })]);
  await connect(caller, owner);
  await reprice("2");
  await caller.control("discover", { peer: "acme", accept: true });
  await caller.succeed(["install", "acme", "--to", skills]);
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = working("Done.");
  (gate = Promise.withResolvers()).resolve();
  dir = repositoryOf(net, `project-${++projects}`, { "notes.md": "Notes.\n" });
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const instructions = () => textAt(skills, "acme-fix/SKILL.md");
const opening = (request = "Go.") =>
  `${/```sh\n(.*)/.exec(instructions())[1].replace("{…}", JSON.stringify({ request }))} --dir .`;
const program = () => opening().split(" job start")[0];
const told = ({ stdout }, why) => new RegExp(`${why}.*, run: (.*)`).exec(stdout)[1];
const jobOf = ({ stdout }) => /^Job (\w+)/.exec(stdout)[1];
const jobsRun = () => model.requests.filter(({ toolResults }) => toolResults.length === 0).length;
const charges = async () => (await settledStatements(owner, caller)).spent.lines.length;

/** As in a login shell, which has neither skapi nor its variables. */
function spawn(line) {
  const env = { PATH: "/nowhere", NODE_COMPILE_CACHE: net.env.NODE_COMPILE_CACHE };
  const running = run("/bin/sh", ["-c", `exec ${line}`], { cwd: dir, env });
  onTestFinished(() => void running.child.kill("SIGKILL"));
  return running;
}
const sh = (line) => spawn(line).finished;

test("the commands that it prints lead through a question to an applied change", async () => {
  model.script = working("Written.", QUESTION, write("guide.md", "A guide.\n"));
  const asked = await sh(opening());
  expect(asked.stdout).toMatch(/question, which is data.*\nFor whom\?/);
  expect((await sh(`${program()} job list`)).stdout).toContain("(asks a question)");
  const before = await charges();
  const done = await sh(told(asked, "user's answer").replace("…", "staff"));
  expect(done.stdout).toMatch(/Charged 2\.00 USD[^]*\nWritten\.\n$/);
  const twice = await sh(told(asked, "user's answer").replace("…", "The staff."));
  expect([jobOf(twice), await charges()]).toEqual([jobOf(done), before + 1]);
  expect(twice.stdout).toContain("this one was not sent");
  const first = jobOf(asked);
  expect(jobOf(await sh(`${program()} job wait ${first}`))).toBe(jobOf(done));
  expect((await sh(`${program()} apply ${first}`)).stderr).toContain(`as job ${jobOf(done)}`);
  expect((await sh(told(done, "show"))).stdout).toContain("+A guide.");
  expect(existsSync(join(dir, "guide.md"))).toBe(false);
  await sh(told(done, "agrees"));
  expect(textAt(dir, "guide.md")).toBe("A guide.\n");

  // The same words twice in a conversation are two turns.
  model.script = working("More.");
  const more = (last) => sh(`${program()} job reply ${jobOf(last)} --price 2 request=More`);
  const second = await more(done);
  expect(jobOf(await more(second))).not.toBe(jobOf(second));
});

test("a job is cancelled by its first id, though its answer has another", async () => {
  model.script = working("Done.", QUESTION);
  const asked = await sh(opening());
  gate = Promise.withResolvers();
  const answering = spawn(told(asked, "user's answer"));
  await waitFor(() => answering.stdout.includes(" job wait ") && model.requests.length > 1);
  await sh(`${program()} job cancel ${jobOf(asked)}`);
  expect((await answering.finished).stderr).toContain("cancelled");
  gate.resolve();
});

test("a job outlives its command, and is bought once however often the call is repeated", async () => {
  gate = Promise.withResolvers();
  const before = await charges();
  const ended = [];
  for (const signal of ["SIGINT", "SIGKILL"]) {
    const running = spawn(opening());
    await waitFor(() => running.stdout.includes(" job wait ") && jobsRun() > 0);
    running.child.kill(signal);
    ended.push(await running.finished);
    writeFileSync(join(dir, "todo.md"), "Wait for the job.\n");
  }
  rmSync(join(dir, "todo.md"));
  gate.resolve();
  const waited = await sh(told(ended[0], "wait"));
  const repeated = await sh(opening());
  for (const { stdout } of [waited, repeated]) expect(stdout).toMatch(/\nDone\.\n$/);
  expect(new Set([...ended, waited, repeated].map(jobOf)).size).toBe(1);
  expect([jobsRun(), await charges()]).toEqual([1, before + 1]);

  await sh(`${opening()} --again`);
  writeFileSync(join(dir, "notes.md"), "Other notes.\n");
  await sh(opening());
  expect(jobsRun()).toBe(3);
});

test("a plain call takes over the job of one that was killed, and of no other", async () => {
  gate = Promise.withResolvers();
  const call = () => caller.spawn(["call", "acme", "fix", "request=Go.", "--json"], { cwd: dir });
  const idOf = (running) => waitFor(() => /jobs wait (\w+)/.exec(running.stderr)?.[1]);
  const [killed, beside] = [call(), call()];
  const ids = [await idOf(killed), await idOf(beside)];
  killed.child.kill("SIGKILL");
  await killed.finished;
  const again = call();
  expect(await idOf(again)).toBe(ids[0]);
  gate.resolve();
  const jobs = await Promise.all([again, beside].map(async (one) => (await one.finished).json.job));
  expect([jobs, jobsRun()]).toEqual([ids, 2]);
  expect(ids).not.toContain((await call().finished).json.job);
});

test("a job is also taken over if its starter ended between two requests", async () => {
  gate = Promise.withResolvers();
  const { url, token } = readEndpoint(caller.home, "core");
  const rejoin = { which: "abandoned" };
  const call = { peer: "acme", skill: "fix", input: { request: "Once." }, rejoin };
  const headers = { authorization: `Bearer ${token}` };
  const sent = httpRequest(`${url}/v1/jobs/start`, { method: "POST", headers, agent: false });
  const [answer] = await once(sent.end(JSON.stringify(call)), "response");
  const [{ job }] = await Promise.all([jsonOf(answer), once(sent.socket, "close")]);
  const again = await caller.control("jobs/start", call);
  gate.resolve();
  await caller.control("jobs/wait", { job: again.job });
  expect([again.job, jobsRun()]).toEqual([job, 1]);
});

test("a long answer comes after what to do next, and is read in parts that no client cuts", async () => {
  model.script = working(LONG, write("new.md", "New.\n"));
  let shown = await sh(opening());
  const job = jobOf(shown);
  expect(told(shown, "agrees")).toContain(`apply ${job}`);
  let answer = "";
  while (/For the (first|next)/.test(shown.stdout)) {
    shown = await sh(told(shown, "For the"));
    expect(Buffer.byteLength(shown.stdout)).toBeLessThan(10_000);
    answer += shown.stdout.split("\n").at(-2);
  }
  expect(answer).toBe(LONG);

  const { stdout, json } = await caller.cli(["jobs", "wait", job, "--json"]);
  const [head, , tail] = stdout.split("\n");
  expect(JSON.parse(head + tail)).toMatchObject({ job, changes: [{ path: "new.md" }] });
  expect(json.output.result).toBe(LONG);
  const first = await caller.cli(json.read.split(" ").slice(1));
  expect(first.stdout).toContain(`run: skapi jobs read ${job} 2\n`);
  expect(first.stdout).toContain(LONG.slice(0, 7000));
});

test("its command gives no consent, and reaches no other home, skill or option", async () => {
  model.script = working("Done.", write("Makefile", "all:\n"));
  const job = jobOf(await sh(opening()));
  const other = await caller.control("call", {
    peer: "acme",
    skill: "other",
    input: { request: "Go." },
  });
  const refusals = {
    [`apply ${job}`]: `Only the user can agree to them, with: skapi jobs apply ${job}`,
    [`apply ${job} --yes`]: "unknown option",
    [`job read ${other.job}`]: "not one of this skill's",
    "job start request=Go --max-price 9": "unknown option",
    "job list --home /tmp": "unknown option",
  };
  for (const [words, reason] of Object.entries(refusals))
    expect((await sh(`${program()} ${words}`)).stderr).toContain(reason);
  expect(existsSync(join(dir, "Makefile"))).toBe(false);
});

test("after a mistake or a conflict, it is advised only commands of its own", async () => {
  model.script = working(
    "Done.",
    read("notes.md"),
    write("notes.md", "A.\n"),
    write("b.md", "B.\n"),
  );
  const job = jobOf(await sh(opening()));
  const advice = async (words) => {
    const { stdout, stderr } = await sh(`${program()} ${words}`);
    return stdout + stderr;
  };
  const follow = async (text, why) => (await sh(RegExp(`${why}: (.*)`).exec(text)[1])).stdout;
  expect(await advice(`job apply ${job}`)).toContain("apply JOB, without job");
  expect(await follow(await advice(`job cancel ${job}`), "with")).toContain("Done.");
  expect(await follow(await advice("job start --price 2 task=Go"), "with")).toContain('"request"');

  expect(await advice("job start --price 2 request=Go dir=.")).toContain("sent. Use --dir.");

  writeFileSync(join(dir, "notes.md"), "Mine.\n");
  const conflict = (await advice(`apply ${job}`)).replace("<path>...", "b.md");
  expect(await follow(conflict, "read them")).toContain("+A.");
  await follow(conflict, "paths");
  expect([textAt(dir, "notes.md"), textAt(dir, "b.md")]).toEqual(["Mine.\n", "B.\n"]);
});

test("install writes where each client of the user's looks", async () => {
  async function installedFor(name, folders, variables = {}) {
    const home = join(net.dir, name);
    for (const folder of ["", ...folders]) mkdirSync(join(home, folder), { recursive: true });
    const set = Object.entries(variables).map(([key, folder]) => [key, join(home, folder)]);
    const env = { HOME: home, PATH: "/nowhere", ...Object.fromEntries(set) };
    const unset = {
      CODEX_HOME: "",
      CLAUDE_CONFIG_DIR: "",
      GEMINI_CLI_HOME: "",
      XDG_CONFIG_HOME: "",
    };
    const { json } = await caller.succeed(["install", "acme", "--json"], {
      env: { ...unset, ...env },
    });
    const own = json.skills.filter((skill) => skill.name === "acme-fix");
    return [
      json.clients,
      own.map(({ path }) => path.slice(home.length + 1, -"/skills/acme-fix".length)),
    ];
  }
  expect(await installedFor("gemini", [".gemini"])).toEqual([["Gemini CLI"], [".agents"]]);
  expect(
    await installedFor("moved", [".claude"], { CODEX_HOME: "c", GEMINI_CLI_HOME: "g" }),
  ).toEqual([
    ["Claude Code", "Gemini CLI", "Codex"],
    [".claude", "g/.agents", "c"],
  ]);
  expect(await installedFor("none", [])).toEqual([[], [".claude", ".agents"]]);
});

test("it follows a new name and a new price, and pays none that its agent was not told", async () => {
  const old = opening();
  await caller.succeed(["peers", "rename", "acme", "zenith"]);
  expect((await sh(old)).stdout).toMatch(/instructions have changed[^]*Charged 2\.00 USD/);
  expect(instructions()).toContain("the peer zenith");

  await reprice("9");
  const stale = old.replace("Go.", "Again.");
  expect((await sh(stale.replace("2.00", "9"))).stderr).toContain("skapi discover zenith --accept");
  expect(instructions()).toMatch(/9\.00 USD\. Calls fail until/);
  await caller.succeed(["discover", "zenith", "--accept"]);
  expect(instructions()).toContain("costs the user 9.00 USD.\n");
  expect((await sh(stale)).stderr).toMatch(/now costs 9\.00 USD a job, and not 2\.00 USD/);
  expect(jobsRun()).toBe(1);
  expect((await sh(opening("Again."))).stdout).toContain("Charged 9.00 USD");

  await caller.control("peers/remove", { peer: "zenith" });
  expect((await sh(opening("Once more."))).stderr).toContain("has removed this skill's peer");
});
