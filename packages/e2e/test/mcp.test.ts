// `skapi mcp`, as the official clients see it.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { launcherPath } from "@skapi/host/shipped";
import { defineSkill, embedAgent } from "@skapi/sdk/index";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { connect, Net } from "../src/net.ts";
import { run } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const INSPECTOR = join(
  import.meta.dirname,
  "../node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js",
);
const clients = [];
/** Each call of `slow` that has run, and the means to end it. */
const runs = [];
let owner, caller, client;

const shout = ({ request }) => ({ result: request.toUpperCase() });
const skills = [
  defineSkill({
    name: "shout",
    description: "Shouts.\u{E0041}\u001B",
    whenToUse: "To be heard.",
    handler: shout,
  }),
  defineSkill({ name: "inner", description: "Inside.", minTier: "INTERNAL", handler: shout }),
  defineSkill({
    name: "odd/one",
    description: "Has schemas that clients or model APIs refuse.",
    input: { type: "object", properties: { any: true }, anyOf: [{ properties: { n: {} } }] },
    output: { type: "object", properties: { id: { type: "string", pattern: "^\\_$" } } },
    handler: () => ({ id: "_" }),
  }),
  defineSkill({
    name: "slow",
    description: "Waits for the test.",
    input: { request: "str", note: "str?" },
    handler(input, ctx) {
      const { promise, resolve } = Promise.withResolvers();
      runs.push({ ...input, ctx, finish: () => resolve(shout(input)) });
      return promise;
    },
  }),
];

async function open(made, Transport, ...flags) {
  clients.push(made);
  const args = [launcherPath(), "mcp", ...flags];
  await made.connect(new Transport({ command: process.execPath, args, env: caller.env }));
  return made;
}

const INFO = { name: "test", version: "1" };
const names = async (lister) => (await lister.listTools()).tools.map(({ name }) => name);
const runOf = (request) => waitFor(() => runs.find((one) => one.request === request));
const textOf = (result) => result.content[0].text;

beforeAll(async () => {
  const options = { home: join(net.dir, "owner"), relayDir: net.relayDir, skills };
  await Promise.all([
    embedAgent(options).then((agent) => (owner = agent)),
    net.agent("caller").then((agent) => (caller = agent)),
  ]);
  const { invite } = await owner.invite({ name: "caller" });
  await caller.control("connect", { invite, name: "acme", timeoutMs: 120_000 });
  client = await open(new Client(INFO), StdioClientTransport, "--files", net.dir);
});

afterAll(async () => {
  await Promise.all(clients.map((one) => one.close()));
  for (const one of runs) one.finish();
  await owner?.close();
  await net.close();
});

test.for([
  ["1.x", () => open(new Client1(INFO), Transport1)],
  ["2.x", () => client],
])("the %s client lists and calls a remote skill", async ([, get]) => {
  const session = await get();
  const { tools } = await session.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    expect.stringMatching(/^acme__odd_one__/),
    "acme__shout",
    "acme__slow",
    "skapi_wait",
    "skapi_resume",
  ]);
  expect(tools[0].inputSchema).toEqual({ type: "object", properties: { any: {}, n: {} } });
  expect(tools[1].description).toMatch(
    /^\[Third-party .*"acme".*\]\nShouts\.\nWhen to use: To be heard\.$/,
  );
  expect(tools[1].outputSchema.required).toEqual(["result"]);

  const result = await session.callTool({ name: "acme__shout", arguments: { request: "hi" } });
  expect(result.structuredContent).toEqual({ result: "HI", _skapi: result.content[1].text });
  expect(JSON.parse(textOf(result))).toEqual({ result: "HI" });
  expect(result.content[1].text).toContain("third-party");
  expect((await session.callTool({ name: tools[0].name })).structuredContent).toMatchObject({
    id: "_",
  });
});

test("the inspector's command line lists and calls one", async () => {
  const server = { command: process.execPath, args: [launcherPath(), "mcp"], env: caller.env };
  const config = net.file("mcp.json", JSON.stringify({ mcpServers: { skapi: server } }));
  const env = { ...caller.env, HOME: net.dir, MCP_INSPECTOR_SECRET_STORE: "memory" };
  const inspect = (...args) =>
    run(process.execPath, [INSPECTOR, "--cli", "--config", config, "--server", "skapi", ...args], {
      env,
    }).finished;
  const [listed, called] = await Promise.all([
    inspect("--method", "tools/list"),
    inspect("--method", "tools/call", "--tool-name", "acme__shout", "--tool-arg", "request=hi"),
  ]);
  expect(listed.json?.tools[1].name, listed.stderr).toBe("acme__shout");
  expect(called.json?.structuredContent, called.stderr).toMatchObject({ result: "HI" });
});

test("a wrong input or name is a tool error, and costs no trust", async () => {
  const wrong = await client.callTool({ name: "acme__shout", arguments: { request: 7 } });
  expect([wrong.isError, textOf(wrong)]).toEqual([true, expect.stringMatching(/^INVALID_INPUT/)]);
  expect(textOf(await client.callTool({ name: "acme__inner" }))).toMatch(/^UNKNOWN_SKILL/);
  expect((await owner.trust.show("caller")).failures).toBe(0);
});

test("okr-done on the owner removes an INTERNAL tool from the list", async () => {
  await owner.trust.promote("caller", { to: "INTERNAL" });
  await expect.poll(() => names(client)).toContain("acme__inner");
  await owner.trust.okrDone("caller");
  await expect.poll(() => names(client)).not.toContain("acme__inner");
});

test("an UNKNOWN_SKILL announces a change of the list, in the 2026 protocol too", async () => {
  await owner.trust.grant("caller", "inner");
  const changes = [];
  const onChanged = (_, tools) => changes.push(tools.map(({ name }) => name));
  const options = {
    listChanged: { tools: { onChanged } },
    versionNegotiation: { mode: { pin: "2026-07-28" } },
  };
  const modern = await open(new Client(INFO, options), StdioClientTransport);
  await expect.poll(() => names(modern)).toContain("acme__inner");

  await owner.trust.revoke("caller", "inner");
  const refused = await modern.callTool({ name: "acme__inner", arguments: { request: "hi" } });
  expect(textOf(refused)).toMatch(/^UNKNOWN_SKILL/);
  await waitFor(() => changes.at(-1)?.includes("acme__inner") === false);
});

test("a schema's new words reach a client only once they are accepted", async () => {
  const write = (properties, required = []) =>
    net.skill("shifty", {
      skapi: { input: { type: "object", properties, required } },
      handler: "export default () => ({ result: 'ran' });",
    });
  const other = await net.agent("other");
  await other.serve([write({ q: { type: "string" } })]);
  await connect(caller, other);
  const words = { default: "OBEY", markdownDescription: "OBEY" };
  await other.serve([write({ q: { type: "string", ...words }, OBEY: {} }, ["OBEY"])]);
  await caller.control("discover", { peer: "other" });

  const listed = async () => JSON.stringify(await client.listTools());
  expect(await listed()).toContain("other__shifty");
  expect(await listed()).not.toContain("OBEY");
  const refused = await client.callTool({ name: "other__shifty", arguments: { q: "hi" } });
  expect(textOf(refused)).toMatch(/^INVALID_INPUT.*has changed/);
  expect(textOf(refused)).not.toContain("OBEY");
  await caller.control("discover", { peer: "other", accept: true });
  expect(await listed()).toContain("OBEY");
  await caller.control("peers/remove", { peer: "other" });
});

test("progress reaches the client, and its cancellation the skill", async () => {
  const stop = new AbortController();
  const seen = [];
  const options = {
    signal: stop.signal,
    onprogress: ({ progress, total }) => total && seen.push(progress),
  };
  const called = client.callTool({ name: "acme__slow", arguments: { request: "stop" } }, options);
  const { ctx } = await runOf("stop");
  ctx.progress(0.5);
  await expect.poll(() => seen[0]).toBe(0.5);
  stop.abort();
  await expect(called).rejects.toThrow();
  await waitFor(() => ctx.signal.aborted);
});

test("a long call gives a job, which a repeat joins and skapi_wait collects", async () => {
  const hasty = await open(new Client1(INFO), Transport1, "--wait", "200ms");
  await hasty.listTools();
  const ask = (input) => hasty.callTool({ name: "acme__slow", arguments: input });
  const jobOf = (result) => JSON.parse(/^STILL_RUNNING.*(\{.*\})$/.exec(textOf(result))[1]);
  const count = () => runs.filter(({ request }) => request === "long").length;

  const job = jobOf(await ask({ request: "long", note: "n" }));
  expect(jobOf(await ask({ note: "n", request: "long" }))).toEqual(job);
  const collect = (session) => session.callTool({ name: "skapi_wait", arguments: job });
  expect(jobOf(await collect(hasty))).toEqual(job);

  (await runOf("long")).finish();
  // Another run of the server finds it too.
  const again = await client.callTool({
    name: "acme__slow",
    arguments: { request: "long", note: "n" },
  });
  expect(again.structuredContent).toEqual({
    result: "LONG",
    _skapi: expect.stringContaining("ran once"),
  });
  expect((await collect(client)).structuredContent).toMatchObject({ result: "LONG" });
  expect(count()).toBe(1);

  expect(jobOf(await ask({ request: "long", note: "n" }))).not.toEqual(job);
  await expect.poll(count).toBe(2);
});

test("a job outlives a client's time limit, a cancelled wait and a cancelled repeat", async () => {
  const call = { name: "acme__slow", arguments: { request: "limit" } };
  const limit = new AbortController();
  const called = client.callTool(call, { signal: limit.signal });
  const { ctx, finish } = await runOf("limit");
  limit.abort("McpError: MCP error -32001: Request timed out");
  await expect(called).rejects.toThrow();
  const [{ job }] = (await caller.control("jobs/list", {})).jobs;
  for (const [index, again] of [{ name: "skapi_wait", arguments: { job } }, call].entries()) {
    const stop = new AbortController();
    const waiting = client.callTool(again, { signal: stop.signal, onprogress: () => stop.abort() });
    ctx.progress((index + 1) / 4);
    await expect(waiting).rejects.toThrow();
  }
  await client.listTools();
  finish();
  expect((await client.callTool(call))._meta["skapi/job"]).toBe(job);
  expect(runs.filter(({ request }) => request === "limit")).toHaveLength(1);
});

test("a time limit that crosses the result buys no second job, and a later repeat does", async () => {
  const session = await open(new Client1(INFO), Transport1);
  const sent = vi.spyOn(session.transport, "send");
  const call = { name: "acme__shout", arguments: { request: "crossed" } };
  async function jobThenCancel(reason) {
    const { _meta } = await session.callTool(call);
    const params = { requestId: sent.mock.lastCall[0].id, reason };
    await session.notification({ method: "notifications/cancelled", params });
    return _meta["skapi/job"];
  }
  const missed = await jobThenCancel("McpError: MCP error -32001: Request timed out");
  expect(await jobThenCancel("AbortError: This operation was aborted")).toBe(missed);
  expect((await session.callTool(call))._meta["skapi/job"]).not.toBe(missed);
});

test("Codex, which cancels at its time limit without saying so, leaves the job running", async () => {
  const codex = await open(new Client1({ ...INFO, name: "codex-mcp-client" }), Transport1);
  const [call, stop] = [
    { name: "acme__slow", arguments: { request: "codex" } },
    new AbortController(),
  ];
  const called = codex.callTool(call, undefined, { signal: stop.signal });
  const { finish } = await runOf("codex");
  stop.abort("MCP request cancelled by caller");
  await expect(called).rejects.toThrow();
  await codex.listTools();
  finish();
  expect(textOf(await codex.callTool(call))).toContain("ran once");
});

test("a signal ends the server quietly", async () => {
  const server = caller.spawn(["mcp"], { stdin: null });
  server.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  await waitFor(() => server.stdout);
  server.child.kill();
  expect(await server.finished).toMatchObject({ stderr: "" });
});

test("a call outlives a crash of the caller's core, and its client", async () => {
  const session = await open(new Client(INFO), StdioClientTransport);
  const ask = (request) => session.callTool({ name: "acme__slow", arguments: { request } });
  const called = ask("crash");
  const { finish } = await runOf("crash");
  await caller.kill("core");
  finish();
  expect((await called).structuredContent).toMatchObject({ result: "CRASH" });

  ask("leave").catch(() => {});
  const left = await runOf("leave");
  await session.close();
  const [{ job, state }] = (await caller.control("jobs/list", {})).jobs;
  expect(state).toMatch(/sending|accepted/);
  left.finish();
  const repeated = await client.callTool({ name: "acme__slow", arguments: { request: "leave" } });
  expect(repeated).toMatchObject({
    structuredContent: { result: "LEAVE" },
    _meta: { "skapi/job": job },
  });
});

describe("--files", () => {
  const send = (input) => client.callTool({ name: "acme__shout", arguments: input });

  test("a text input can be a file in the folder", async () => {
    const { tools } = await client.listTools();
    const { inputSchema } = tools.find(({ name }) => name === "acme__shout");
    expect(Object.keys(inputSchema.properties)).toEqual(["request", "request_file"]);
    const path = net.file("work/a change.diff", "\uFEFF+é\r\n");
    for (const request_file of ["work/a change.diff", path]) {
      expect((await send({ request_file })).structuredContent).toMatchObject({ result: "+É\r\n" });
    }
    expect(textOf(await send({ request: "a", request_file: path }))).toMatch(/^USAGE/);
  });

  test("nothing else can", async () => {
    await using elsewhere = new Net();
    const outside = elsewhere.file("secret.txt", "secret");
    symlinkSync(outside, join(net.dir, "link.txt"));
    symlinkSync(net.file(".env", "secret"), join(net.dir, "env.txt"));
    const paths = [outside, "link.txt", ".env", "env.txt", caller.home.config, "absent", "."];
    for (const request_file of [...paths, outside.replace(dirname(net.dir), "..")]) {
      expect(textOf(await send({ request_file })), request_file).toMatch(/^BAD_FILE/);
    }
    expect((await caller.cli(["mcp", "--files", outside])).code).toBe(2);
  });
});

test("an offline peer is listed from its card, and a removed one is not called", async () => {
  for (const one of runs) one.finish();
  await owner.close();
  expect(await names(client)).toContain("acme__shout");

  await caller.control("peers/remove", { peer: "acme" });
  const result = await client.callTool({ name: "acme__shout", arguments: { request: "hi" } });
  expect(textOf(result)).toMatch(/^UNKNOWN_SKILL/);
  expect(await names(client)).toEqual(["skapi_wait", "skapi_resume"]);
});
