import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { launcherPath } from "@skapi/host/shipped";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pullPlug } from "../src/backups.ts";
import { hurried } from "../src/clocks.ts";
import { connect, Net } from "../src/net.ts";
import { isAlive, run } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const HANDLER = `
  import { writeFileSync } from "node:fs";
  export default async ({ spinAt }) => {
    if (spinAt) for (writeFileSync(spinAt, ""); ; );
    return { done: true };
  };`;
const DONE = { done: true };

const net = new Net();
let owner, caller;
let clients = 0;
afterAll(() => net.close());

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
  const skapi = { input: { spinAt: "str?" }, output: { done: "bool" } };
  const skill = net.skill("work", { skapi, handler: HANDLER });
  await owner.serve([skill], { unsandboxed: true });
  await connect(caller, owner);
});

async function newClientsCall() {
  const client = await net.agent(`client-${++clients}`);
  await connect(client, owner);
  const { output } = await client.control("call", { peer: "owner", skill: "work", input: {} });
  await client.stop();
  return output;
}

test("after a power cut, the process that has the old ids is neither trusted nor signalled", async () => {
  await pullPlug(owner);
  using stranger = run("sleep", ["600"]).child;
  for (const name of ["daemon.json", "core.json", "bridge.json"]) {
    const path = join(owner.home.run, name);
    const note = JSON.parse(readFileSync(path, "utf8"));
    writeFileSync(path, JSON.stringify({ ...note, pid: stranger.pid }));
  }
  writeFileSync(join(owner.home.run, "core.down"), `{"pid":${stranger.pid},"cause":"old"}`);

  expect((await owner.cli(["status"])).stderr).toContain("skapi is not running");
  expect((await owner.succeed(["stop"])).stdout).toContain("was not running");
  await owner.succeed(["serve", "--detach"]);
  expect(isAlive(stranger.pid)).toBe(true);
  expect(await newClientsCall()).toEqual(DONE);
});

test("no command in a copy of a running home acts on the original", async () => {
  const copy = net.home("copy");
  execFileSync("cp", ["-a", `${owner.home.dir}/.`, copy.home.dir]);
  const core = await owner.pid("core");
  const [removed, stopped] = await Promise.all([
    copy.cli(["peers", "remove", "caller"]),
    copy.cli(["stop"]),
  ]);
  expect([removed.code, removed.stderr]).toEqual([3, expect.stringContaining("is not running")]);
  expect(stopped.stdout).toContain("was not running");
  expect((await owner.control("status", {})).pids.core).toBe(core);
  const { output } = await caller.control("call", { peer: "owner", skill: "work", input: {} });
  expect(output).toEqual(DONE);
});

test("a daemon whose files in run/ are deleted or damaged writes them again", async () => {
  const daemon = await owner.pid("daemon");
  const areFound = () => ["core", "bridge"].every((one) => readEndpoint(owner.home, one));
  renameSync(owner.home.run, join(net.dir, "old-run"));
  await waitFor(areFound);
  writeFileSync(join(owner.home.run, "core.json"), "");
  await waitFor(areFound);
  await owner.ready();
  expect(await owner.pid("daemon")).toBe(daemon);
  expect(await newClientsCall()).toEqual(DONE);
});

test("a daemon whose home is moved ends, and starts again from a damaged lock", async () => {
  const { dir, run: locks } = owner.home;
  const daemon = await owner.pid("daemon");
  renameSync(dir, `${dir}-moved`);
  await waitFor(() => !isAlive(daemon)).finally(() => renameSync(`${dir}-moved`, dir));
  writeFileSync(join(locks, "daemon.lock"), "junk".repeat(500));
  await owner.succeed(["serve", "--detach"]);
  expect(await newClientsCall()).toEqual(DONE);
});

const SANDBOX = ["--ro-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--dev", "/dev"];
const hasSandbox = spawnSync("bwrap", [...SANDBOX, "--unshare-net", "true"]).status === 0;

describe.runIf(hasSandbox || process.env.SKAPI_TEST_JAIL)("in a sandbox with its own pids", () => {
  function inSandbox(agent, more, ...args) {
    const command = [process.execPath, launcherPath(), ...args];
    return run("bwrap", [...SANDBOX, ...more, ...command], { env: agent.env }).finished;
  }

  test("a read-only home is seen to run, takes a call, and cannot be stopped", async () => {
    const [status, doctor, call, stop] = await Promise.all([
      inSandbox(owner, [], "status"),
      inSandbox(caller, [], "doctor", "--json"),
      inSandbox(caller, [], "call", "owner", "work", "--json"),
      inSandbox(owner, [], "stop"),
    ]);
    expect(status.stdout).toContain("owner is running");
    expect(doctor.json.checks.filter(({ state }) => state === "fault")).toEqual([]);
    expect(doctor.json.checks.find(({ name }) => name === "daemon").detail).toMatch(/^running/);
    expect(call.json.output).toEqual(DONE);
    expect([stop.code, stop.stderr]).toEqual([1, expect.stringContaining("where skapi was")]);
  });

  test("with no network, each command says that it runs and is out of reach", async () => {
    const writable = ["--bind", caller.home.dir, caller.home.dir];
    const all = await Promise.all([
      inSandbox(caller, ["--unshare-net"], "status"),
      inSandbox(caller, ["--unshare-net"], "doctor"),
      inSandbox(caller, ["--unshare-net", ...writable], "call", "owner", "work"),
    ]);
    for (const { code, stdout, stderr } of all) {
      expect(code).not.toBe(0);
      expect(stdout + stderr).toMatch(/skapi is running in .*outside the sandbox/);
    }
  });

  test("a read-only home that is stopped is not taken for a full disk", async () => {
    const { stderr } = await inSandbox(net.home("stopped"), [], "peers");
    expect(stderr).toMatch(/is read-only here\. In a sandbox/);
  });

  test("a stopped home is not started where loopback cannot be used", async () => {
    const { env } = net.home("cut-off");
    const command = ["--map-root-user", "--net", process.execPath, launcherPath(), "peers"];
    const { stderr } = await run("unshare", command, { env }).finished;
    expect(stderr).toMatch(/may not use 127\.0\.0\.1 .*In a sandbox/);
  });
});

test("a stopped core, bridge and relay are continued", async () => {
  const [{ pids }, relay] = await Promise.all([owner.control("status", {}), net.relayPid()]);
  for (const pid of [...Object.values(pids), relay]) process.kill(pid, "SIGSTOP");
  expect(await newClientsCall()).toEqual(DONE);
  expect((await owner.control("status", {})).pids).toEqual(pids);
  expect(await net.relayPid()).toBe(relay);
});

test("with the supervisor stopped too, every command ends with the cause, and stop works", async () => {
  await caller.freeze("core");
  const env = hurried(net, "skapi.cjs", 10);
  const commands = [["status"], ["doctor"], ["call", "owner", "work", "--timeout", "3s"]];
  for (const ended of await Promise.all(commands.map((args) => caller.cli(args, { env })))) {
    expect(ended.code).not.toBe(0);
    expect(ended.stdout + ended.stderr).toMatch(/core has not answered.*skapi stop && skapi serve/);
  }
  await caller.succeed(["stop"], { env });
  await caller.start();
});

test("doctor does not take a daemon that lacks its core for one that is stopped", async () => {
  const [daemon, core] = await Promise.all([caller.pid("daemon"), caller.pid("core")]);
  process.kill(daemon, "SIGSTOP");
  process.kill(core, "SIGKILL");
  const { stdout } = await waitFor(() => !readEndpoint(caller.home, "core"))
    .then(() => caller.cli(["doctor"]))
    .finally(() => process.kill(daemon, "SIGCONT"));
  await caller.ready();
  expect(stdout).toMatch(/^fault +daemon .*skapi stop && skapi serve/m);
});

test("a core that is stuck is replaced", async () => {
  Object.assign(owner.env, hurried(net, "daemon.js", 12));
  await owner.restart();
  const input = { spinAt: join(net.dir, "spinning") };
  await caller.control("jobs/start", { peer: "owner", skill: "work", input });
  await waitFor(() => existsSync(input.spinAt));
  await waitFor(() => owner.log().includes("restarting: The core was stuck for 60 s"));
  await owner.ready();
  expect(await newClientsCall()).toEqual(DONE);
});

test("an embedded relay whose folder is moved makes way for a new one", async () => {
  const relay = await net.relayPid();
  const returns = owner.log().split("relay: is back").length;
  renameSync(net.relayDir, join(net.dir, "old-relay"));
  await waitFor(() => !isAlive(relay));
  await waitFor(() => owner.log().split("relay: is back").length > returns);
  expect(await net.relayPid()).not.toBe(relay);
});
