import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { startDaemon } from "@skapi/host/processes/daemon";
import { holdRelay, localRelayUrl } from "@skapi/host/processes/local-relay";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { connect, Net } from "../src/net.ts";
import { isAlive } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const HANDLER = `
  import { chmodSync, existsSync, writeFileSync } from "node:fs";
  export default async ({ started, until, spin }) => {
    writeFileSync(started, "");
    if (spin) for (;;);
    while (!existsSync(until)) await new Promise((resolve) => setTimeout(resolve, 20));
    return { done: true };
  };`;

function pids(agent) {
  return Promise.all(["daemon", "core", "bridge"].map((which) => agent.pid(which)));
}

describe("two homes on one embedded relay", () => {
  const net = new Net();
  let owner, caller;
  afterAll(() => net.close());

  beforeAll(async () => {
    [owner, caller] = await Promise.all([net.agent("owner"), net.agent("caller")]);
    const skapi = {
      input: { started: "str", until: "str", spin: "bool" },
      output: { done: "bool" },
    };
    await owner.serve([net.skill("wait", { skapi, handler: HANDLER })], { unsandboxed: true });
    await connect(caller, owner);
  });

  async function startCall(name, spin = false) {
    const input = { started: join(net.dir, `${name}.started`), until: join(net.dir, name), spin };
    const { job } = await caller.control("jobs/start", { peer: "owner", skill: "wait", input });
    await waitFor(() => existsSync(input.started));
    return { job, finish: () => writeFileSync(input.until, "") };
  }

  const ping = () => caller.control("ping", { peer: "owner", timeoutMs: 120_000 });

  test("the home and all that skapi writes in it are private", () => {
    const { dir } = owner.home;
    const open = ["", ...readdirSync(dir, { recursive: true })].filter(
      (entry) => entry !== "config.yaml" && statSync(join(dir, entry)).mode & 0o077,
    );
    expect(open).toEqual([]);
  });

  test.for(["core", "bridge"])("a dead %s is restarted", async (service) => {
    const dead = await owner.kill(service);
    await owner.ready();
    expect(await owner.pid(service)).not.toBe(dead);
    expect(owner.log()).toContain(`The ${service} was ended by SIGKILL`);
    await ping();
  });

  test("a dead relay is restarted on the same port", async () => {
    const url = localRelayUrl(net.relayDir);
    const dead = await net.killRelay();
    await ping();
    expect(await net.relayPid()).not.toBe(dead);
    expect(localRelayUrl(net.relayDir)).toBe(url);
  });

  test("a core that cannot restart tells the user why, and comes back once it can", async () => {
    const good = readFileSync(owner.home.config);
    writeFileSync(owner.home.config, "limts: {}\n");
    await owner.kill("core");
    await waitFor(() => owner.log().includes("limts"));
    const { code, stderr } = await owner.cli(["peers"]);
    expect([code, stderr]).toEqual([3, expect.stringContaining("limts: there is no such setting")]);
    writeFileSync(owner.home.config, good);
    await owner.ready();
  });

  test("SIGTERM lets a running call finish and be answered", async () => {
    const all = await pids(owner);
    const { job, finish } = await startCall("drain");
    process.kill(all[0], "SIGTERM");
    await waitFor(() => owner.log().includes("stopping"));
    finish();
    expect((await caller.control("jobs/wait", { job })).output).toEqual({ done: true });
    await waitFor(() => !all.some(isAlive));
    await owner.start();
  });

  test("a killed supervisor leaves no bridge, and no core even if it is stuck", async () => {
    const [, ...children] = await pids(owner);
    await startCall("stuck", true);
    await owner.kill("daemon");
    await owner.start();
    expect(children.filter(isAlive)).toEqual([]);
    await ping();
  });

  test("a home refuses another network", async () => {
    const { json } = await owner.cli(["serve", "--network", "http://127.0.0.1:1", "--json"]);
    expect(json.error.code).toBe("NETWORK_MISMATCH");
  });
});

test("of two daemons started at once one wins, and the relay ends after its last home", async () => {
  await using net = new Net();
  const [first, second] = [net.home("first"), net.home("second")];
  const starts = await Promise.allSettled([1, 2].map(() => startDaemon(first.home, first)));
  const refused = starts.filter(({ status }) => status === "rejected");
  expect(refused.map(({ reason }) => reason.code)).toEqual(["ALREADY_RUNNING"]);

  const relay = await net.relayPid();
  const foreground = second.spawn(["serve"]);
  await waitFor(() => foreground.stdout.includes("is running"));
  const { name } = await second.control("status", {});
  expect(name).toMatch(/^agent-[0-9a-f]{4}$/);

  await first.stop();
  expect(await second.control("network/check", {})).toMatchObject({ registered: true });
  expect(await net.relayPid()).toBe(relay);

  foreground.child.kill("SIGINT");
  const { code, stdout, stderr } = await foreground.finished;
  expect(code).toBe(0);
  expect(stdout + stderr).not.toMatch(/sqlcipher/i);
  await waitFor(() => !isAlive(relay));
});

test("a first start that fails gives the child's error, and leaves the home new", async () => {
  await using net = new Net();
  const agent = net.home("owner", { config: { limits: { depth: "deep" } } });
  const { code, json } = await agent.cli(["serve", "--detach", "--json"]);
  expect([code, json.error.code]).toEqual([1, "BAD_CONFIG"]);
  expect(json.error.message).toContain("line 2: limits.depth");
  expect(agent.log()).toContain("limits.depth");
  expect([agent.home.agent, agent.home.coreDatabase].filter(existsSync)).toEqual([]);
  expect(readdirSync(agent.home.bridge)).toEqual([]);
  expect((await agent.cli(["status"])).code).toBe(3);
});

test("a folder that others share is refused as a home, and keeps its mode", async () => {
  await using net = new Net();
  const agent = net.home("shared");
  chmodSync(agent.home.dir, 0o1777);
  await expect(agent.start()).rejects.toThrow(/is shared/);
  expect(statSync(agent.home.dir).mode & 0o7777).toBe(0o1777);
});

test("a home uses the relay that the user runs, and takes over when that stops", async () => {
  await using net = new Net();
  const agent = net.home("owner");
  const relay = agent.spawn(["relay"]);
  const pid = await net.relayPid();
  await agent.start();
  expect(await net.relayPid()).toBe(pid);
  const url = localRelayUrl(net.relayDir);
  expect(relay.stdout).toContain(url);

  relay.child.kill("SIGINT");
  expect((await relay.finished).code).toBe(0);
  await waitFor(async () => (await agent.control("network/check", {})).registered);
  expect(localRelayUrl(net.relayDir)).toBe(url);
});

test("an embedded relay that is stuck is replaced by a holder", async () => {
  await using net = new Net();
  const spinning = join(net.dir, "spinning");
  const spins = net.file(
    "spins.cjs",
    `process.on("SIGUSR2", () => { for (require("fs").writeFileSync("${spinning}", ""); ; ); });`,
  );
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const log = vi.fn();
  const hold = await holdRelay({ env: { ...net.env, NODE_OPTIONS: `--require ${spins}` }, log });
  using _hold = { [Symbol.dispose]: () => hold.letGo() };
  const stuck = await net.relayPid();
  process.kill(stuck, "SIGUSR2");
  await waitFor(() => existsSync(spinning));
  vi.advanceTimersByTime(70_000);
  await waitFor(() => log.mock.lastCall[1].startsWith("is back"));
  expect(log.mock.calls[0]).toEqual(["relay", "restarting: The relay was stuck for 60 s"]);
  expect(await net.relayPid()).not.toBe(stuck);
});

test("the embedded relay moves if another program has taken its port", async () => {
  await using net = new Net();
  await using other = createServer().listen(0, "127.0.0.1");
  await once(other, "listening");
  const { port } = other.address();
  net.file("relay/relay.json", JSON.stringify({ format: 1, host: "127.0.0.1", port, pid: 1 }));
  const refused = await net.home("user").cli(["relay", "--json"]);
  expect(refused.json.error.message).toContain(`port ${port}: it is in use`);
  expect(new URL(await net.relayUrl()).port).not.toBe(`${port}`);
});
