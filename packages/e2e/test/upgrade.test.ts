import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { launcherPath } from "@skapi/host/shipped";
import { startStubModel } from "@skapi/testkit/stub-model";
import { expect, test } from "vitest";
import { launcherOf } from "../src/builds.ts";
import { connect, Net } from "../src/net.ts";
import { run } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const CALL = { peer: "owner", skill: "help", input: { request: "Hi" } };

/** Gives each chunk another name, as a new version's build does. */
function renameChunks(dist) {
  const files = readdirSync(dist).filter((name) => name.endsWith(".js"));
  const chunk = new RegExp(files.filter((name) => /-[\w-]{8}\.js$/.test(name)).join("|"), "g");
  for (const name of files) {
    const text = readFileSync(join(dist, name), "utf8");
    rmSync(join(dist, name));
    writeFileSync(join(dist, name.replace(chunk, "new-$&")), text.replaceAll(chunk, "new-$&"));
  }
}

test("a daemon follows an upgrade in place, and the calls that come meanwhile wait for it", async () => {
  await using net = new Net();
  await using model = await startStubModel(() => "Hello.");
  const modules = join(net.dir, "node_modules");
  const [installed, aside] = [join(modules, "skapi"), join(modules, ".skapi")];
  cpSync(dirname(dirname(dirname(launcherPath()))), modules, { recursive: true });
  const told = net.file("told", "");
  const config = { watch: { command: `echo "$SKAPI_CODE" >> ${told}` } };
  const [owner, caller, client] = await Promise.all([
    net.agent("owner", { launcher: launcherOf(installed), env: model.env, config }),
    net.agent("caller"),
    net.agent("client"),
  ]);
  await owner.serve([net.skill("help", { body: "Help." })]);
  await connect(caller, owner);
  const before = await owner.control("status", {});
  owner.launcher = undefined;

  // As npm does it: the old folder goes aside, and the new one comes before its libraries.
  renameSync(installed, aside);
  renameSync(join(modules, "ws"), join(modules, ".ws"));
  const { job } = await caller.control("jobs/start", CALL);
  await waitFor(() => owner.log().includes("bridge: restarting: skapi's files have changed"));
  cpSync(aside, installed, { recursive: true });
  rmSync(aside, { recursive: true });
  renameChunks(join(installed, "dist"));
  const { code, stderr } = await owner.cli(["status"]);
  expect([code, stderr]).toEqual([3, expect.stringMatching(/files have changed.*skapi serve/)]);
  renameSync(join(modules, ".ws"), join(modules, "ws"));

  expect((await caller.control("jobs/wait", { job })).output).toEqual({ result: "Hello." });
  const { pids, faults } = await owner.control("status", {});
  expect(faults.filter(({ level }) => level === "fault")).toEqual([]);
  expect([pids.core, pids.bridge]).not.toContain(before.pids.bridge);

  // The supervisor is still the old one, and must need none of its old files.
  expect(readFileSync(told, "utf8")).not.toContain("core_down");
  await owner.kill("core");
  await waitFor(() => readFileSync(told, "utf8").includes("core_down"));
  await owner.ready();
  await connect(client, owner);
  expect((await client.control("call", CALL)).output).toEqual({ result: "Hello." });
  expect(owner.log()).not.toContain("Cannot find");
});

test("a serve that fails leaves another's skill served, and the unit starts the same daemon", async () => {
  await using net = new Net();
  await using model = await startStubModel(() => "Hello.");
  const env = { ...model.env, SKAPI_MODEL_KEY: "owner-key", HOME: net.dir, XDG_CONFIG_HOME: "" };
  const owner = net.home("owner", { env });
  const starting = net.agent("client");
  const bad = net.skill("bad", { handler: "export default (" });
  const failing = owner.cli(["serve", bad, "--detach"]);
  await owner.pid("daemon");
  await owner.succeed(["serve", net.skill("help", { body: "Help." }), "--detach"]);
  expect((await failing).stderr).toContain("No skill there can be served");
  const client = await starting;
  await connect(client, owner);
  expect((await client.control("call", CALL)).output).toEqual({ result: "Hello." });

  await owner.stop();
  const unit = readFileSync(
    (await owner.succeed(["service", "install", "--json"])).json.path,
    "utf8",
  );
  const values = (key) =>
    unit
      .split("\n")
      .filter((line) => line.startsWith(`${key}=`))
      .join()
      .match(/"[^"]*"/g)
      .map((word) => JSON.parse(word));
  const [program, ...args] = values("ExecStart");
  const only = Object.fromEntries(values("Environment").map((pair) => pair.split(/=(.*)/, 2)));
  using _service = run(program, args, { env: { HOME: net.dir, ...only } }).child;
  await owner.ready();
  expect((await client.control("call", CALL)).output).toEqual({ result: "Hello." });
  expect(JSON.stringify(model.requests.at(-1).headers)).toContain("owner-key");
  expect(unit).not.toContain("owner-key");
});
