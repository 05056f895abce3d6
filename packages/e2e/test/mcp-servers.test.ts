// An MCP server's tools, served as skills.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startJob, waitForJob } from "@skapi/client/jobs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { isAlive } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const EVERYTHING = join(
  import.meta.dirname,
  "../node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);
const KNOWN = { min_tier: "known" };
let owner, caller;

/** Its tool `hang` never answers. When that is cancelled, it says so and withdraws the tool. */
const FICKLE = `
  const say = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  let tools = [{ name: "hang", inputSchema: { type: "object" } }];
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    console.error("got " + method);
    if (method === "initialize") {
      const capabilities = { tools: { listChanged: true } };
      say({ id, result: { ...params, capabilities, serverInfo: { name: "f", version: "1" } } });
    }
    if (method === "tools/list") say({ id, result: { tools } });
    if (method === "notifications/cancelled") {
      tools = [];
      say({ method: "notifications/tools/list_changed" });
    }
  });`;

/** Notes its process id in `<name>.pid`, in the folder where it runs. */
function node(name, args, tools) {
  const note = `import fs from "node:fs"; fs.writeFileSync("${name}.pid", String(process.pid));`;
  const hook = net.file(`${name}.mjs`, note);
  return { command: process.execPath, args: ["--import", hook, ...args], tools };
}
const pidOf = (name) => Number(readFileSync(join(owner.home.dir, `${name}.pid`), "utf8"));

const call = async (skill, input, more) =>
  (await caller.control("call", { peer: "owner", skill, input, ...more })).output;
const statusOf = async (skill) =>
  (await owner.control("skills/list", {})).skills.find(({ name }) => name === skill);

beforeAll(async () => {
  const mcp_servers = {
    everything: node("everything", [EVERYTHING, "stdio"], {
      echo: KNOWN,
      "get-sum": { min_tier: "internal" },
      "get-annotated-message": { ...KNOWN, hidden: true },
      "get-structured-content": { ...KNOWN, name: "weather" },
      "get-tiny-image": KNOWN,
      "get-resource-reference": KNOWN,
      "trigger-long-running-operation": { ...KNOWN, name: "slow" },
      ecko: KNOWN,
    }),
    fickle: node("fickle", [net.file("fickle.cjs", FICKLE)], { hang: { ...KNOWN, hidden: true } }),
    mute: node("mute", ["-e", "process.stdin.resume()"], { never: KNOWN }),
    missing: { command: join(net.dir, "no-such-program"), tools: { nothing: KNOWN } },
  };
  [owner, caller] = await Promise.all([
    net.agent("owner", { config: { mcp_servers } }),
    net.agent("caller"),
  ]);
  await waitFor(async () => (await statusOf("echo")).state === "served");
  await connect(caller, owner);
});

afterAll(() => net.close());

test("a peer sees the listed tools that its tier allows", async () => {
  const { skills } = await caller.control("discover", { peer: "owner" });
  expect(skills.map(({ name }) => name)).toEqual([
    "echo",
    "get-resource-reference",
    "get-tiny-image",
    "slow",
    "weather",
  ]);
});

test("text, structured results and attachments all come through", async () => {
  expect(await call("echo", { message: "hi" })).toEqual({ result: "Echo: hi" });
  expect(await call("weather", { location: "Chicago" })).toMatchObject({ temperature: 36 });
  expect((await call("get-tiny-image", {})).attachments).toEqual([
    { type: "image", mimeType: "image/png", data: expect.stringMatching(/^iVBOR/) },
  ]);
});

test("P2: an unlisted, hidden or higher tool is UNKNOWN_SKILL", async () => {
  for (const skill of ["get-env", "get-annotated-message", "get-sum", "get-structured-content"]) {
    const refused = call(skill, {}, { unchecked: true });
    await expect(refused).rejects.toMatchObject({ code: "UNKNOWN_SKILL" });
    // A success between them, or three misses would cost the caller its tier.
    await call("echo", { message: "hi" });
  }
});

test("P1: a tool's error stays in the owner's log", async () => {
  const error = await call("get-resource-reference", { resourceId: -1 }).catch((error) => error);
  expect(error.code).toBe("SKILL_FAILED");
  expect(error.message).not.toContain("resourceId");
  const { entries } = await owner.control("logs", { skill: "get-resource-reference" });
  expect(entries.at(-1).reason).toContain("Invalid resourceId");
});

test("skill list says that they are outside the sandbox, and why one is not served", async () => {
  const { stdout, stderr } = await owner.cli(["skill", "list"]);
  expect(stdout).toMatch(/echo .*mcp, not sandboxed/);
  expect(stdout + stderr).toMatch(/ecko: The MCP server everything has no such tool.* echo,/);
  expect((await statusOf("nothing")).problem).toMatch(/missing did not start.*ENOENT/);
  expect((await statusOf("never")).state).toBe("broken");
});

test("a cancellation reaches the server, and a tool that it withdraws is not served", async () => {
  await waitFor(async () => (await statusOf("hang")).state === "served");
  await owner.control("trust/grant", { peer: "caller", skill: "hang" });
  const { job } = await startJob(caller.control, { peer: "owner", skill: "hang" });
  await waitFor(() => owner.log().includes("mcp fickle: got tools/call"));
  await caller.control("jobs/cancel", { job });
  await expect.poll(async () => (await statusOf("hang")).problem).toMatch(/has no such tool/);
});

test("a crash of the server fails the running call, and no later one", async () => {
  const request = { peer: "owner", skill: "slow", input: { duration: 600, steps: 6000 } };
  const job = await startJob(caller.control, request);
  await waitFor(async () => (await caller.control("jobs/watch", { job: job.job })).progress > 0);

  const pid = pidOf("everything");
  process.kill(pid, "SIGKILL");
  await expect(waitForJob(caller.control, job)).rejects.toMatchObject({ code: "SKILL_FAILED" });
  expect(await call("echo", { message: "again" })).toEqual({ result: "Echo: again" });
  expect(pidOf("everything")).not.toBe(pid);
});

test("the servers end with the daemon", async () => {
  const pids = [pidOf("everything"), pidOf("mute")];
  await owner.stop();
  expect(pids.filter(isAlive)).toEqual([]);
});
