// The MCP client, against the official server and against servers that misbehave.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { Config } from "@skapi/host/home/config-schema";
import { startHostedMcp } from "@skapi/testkit/hosted-mcp";
import { expect, onTestFinished, test } from "vitest";
import { keepServer } from "./keep-server.ts";
import { linkServers } from "./links.ts";
import { idAtEnds } from "./messages.ts";
import { toolSkill } from "./tool-skill.ts";

const TOKEN = "tok/en+of-the-owner";
const OPTIONS = { signal: new AbortController().signal, silenceMs: 600_000 };
const said = (text) => ({ content: [{ type: "text", text }] });

function link(server) {
  const logs = [];
  const config = Config.parse({ mcp_servers: { one: server }, limits: { payload: "1 KiB" } });
  const links = linkServers(import.meta.dirname, config, (_, line) => logs.push(line));
  onTestFinished(() => links[Symbol.asyncDispose]());
  const one = links.get("one");
  const call = (name, input = {}) => one.call({ name, inputSchema: {} }, input, OPTIONS);
  return { one, call, logs };
}

/** A program of the older protocol. `answers` is the source of its handlers, by tool or method. */
function program(answers, more = {}) {
  const source = `
    const say = (id, result) => console.log(JSON.stringify({ result, jsonrpc: "2.0", id }));
    const text = (text) => ({ content: [{ type: "text", text }] });
    const answers = ${answers};
    let isOpen = false;
    require("readline").createInterface(process.stdin).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      isOpen ||= method === "initialize" || process.exit(1);
      if (method === "initialize") say(id, { ...params, serverInfo: params.clientInfo });
      else if (id !== undefined) answers[params.name ?? method](id, params);
    });`;
  return link({ command: process.execPath, args: ["-e", source], ...more });
}

async function hosted(tools, more = {}) {
  const server = await startHostedMcp(tools);
  onTestFinished(() => server.stop());
  return { server, ...link({ url: server.url, token: TOKEN, ...more }) };
}

test("a local server that speaks only 2026-07-28 is used, and its array is a skill's result", async () => {
  const source = `
    import { McpServer } from "@modelcontextprotocol/server";
    import { serveStdio } from "@modelcontextprotocol/server/stdio";
    import { z } from "zod";
    const Node = z.object({ n: z.number(), get under() { return z.array(Node).optional() } });
    serveStdio(() => {
      const server = new McpServer({ name: "s", version: "1" });
      server.registerTool("tree", { outputSchema: z.array(Node) }, () =>
        ({ content: [], structuredContent: [{ n: 1, under: [{ n: 2 }] }] }));
      return server;
    }, { legacy: "reject" });`;
  const { one } = link({ command: process.execPath, args: ["--input-type=module", "-e", source] });
  const [tool] = await one.list();
  expect(tool.outputSchema.type).toBe("array");
  const skill = toolSkill(tool, { min_tier: "known" }, one);
  const output = await skill.runner.handler({}, { signal: OPTIONS.signal });
  expect(skill.output.check(output)).toEqual({
    ok: true,
    value: { result: [{ n: 1, under: [{ n: 2 }] }] },
  });
  expect(skill.output.check({ result: [{ n: 1, under: [{ n: "two" }] }] }).ok).toBe(false);
});

test("a hosted server that speaks only 2026-07-28 gets its headers, and announces its changes", async () => {
  const names = ["where"];
  const region = { type: "string", "x-mcp-header": "Region" };
  const inputSchema = fromJsonSchema({ type: "object", properties: { region } });
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "s", version: "1" });
      for (const name of names)
        server.registerTool(name, { inputSchema }, (input) => said(input.region));
      return server;
    },
    { legacy: "reject" },
  );
  const seen = [];
  async function serve(incoming, response) {
    const { method, headers } = incoming;
    seen.push(headers);
    const request = new Request("http://localhost/", {
      method,
      headers,
      body: await buffer(incoming),
    });
    const answer = await handler.fetch(request);
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  }
  const server = createServer((incoming, response) => void serve(incoming, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const closing = new AbortController();
  onTestFinished(async () => {
    closing.abort();
    await handler.close();
    server.close().closeAllConnections();
  });

  const tools = { where: { min_tier: "known" }, later: { min_tier: "known" } };
  const { one } = link({ url: `http://127.0.0.1:${server.address().port}/`, token: TOKEN, tools });
  let served;
  const onLoad = ({ skills }) => (served = skills.map(({ view }) => view.name));
  await keepServer(one, { name: "one", logPath: "", signal: closing.signal, onLoad });
  expect(served).toEqual(["where"]);
  expect(await one.call(one.known[0], { region: "west" }, OPTIONS)).toMatchObject(said("west"));
  expect(seen.find((headers) => headers["mcp-name"] === "where")).toMatchObject({
    authorization: `Bearer ${TOKEN}`,
    "mcp-param-region": "west",
  });

  const listings = () => seen.filter((headers) => headers["mcp-method"] === "tools/list").length;
  await expect.poll(listings).toBe(2);
  names.push("later");
  handler.notify.toolsChanged();
  await expect.poll(() => served).toEqual(["where", "later"]);
});

test.each([
  ["is followed", `cursor === "" ? { tools: [{ name: "b" }] } : first`, ["a", "b"]],
  ["that leads to the same page ends the list", "first", ["a"]],
])("an empty cursor %s", async (_, page, names) => {
  const { one } = program(`{ "tools/list"(id, { cursor }) {
    const first = { tools: [{ name: "a" }], nextCursor: "" };
    say(id, ${page});
  } }`);
  expect((await one.list()).map(({ name }) => name)).toEqual(names);
});

test("a server that dies while its child holds its output fails the call, and serves the next", async () => {
  const { call } = program(`{
    child(id) {
      const stdio = ["ignore", "inherit", "inherit"];
      say(id, text(String(require("child_process").spawn("sleep", ["600"], { stdio }).pid)));
    },
    die: () => process.exit(1),
    ping: (id) => say(id, text("pong")),
  }`);
  const pid = Number((await call("child")).content[0].text);
  onTestFinished(() => void process.kill(pid));
  await expect(call("die")).rejects.toThrow("Connection closed");
  expect(await call("ping")).toMatchObject(said("pong"));
});

test("a local server's oversized result fails only its own call", async () => {
  const { call } = program(`{
    wait(id) { this.waiting = id },
    huge(id) { say(id, { ...text("x".repeat(3e6)), id: 1 }); say(this.waiting, text("done")) },
  }`);
  const waiting = call("wait");
  await expect(call("huge")).rejects.toThrow("its answer is over 1");
  expect(await waiting).toMatchObject(said("done"));
});

test.each([
  ['{"jsonrpc": "2.0", "id": 7, "result": {"id": 1', '"id": 2}}', 7],
  ['{"id":7,"error":{', '},"jsonrpc":"2.0"}', 7],
  ['{"result":{"id":1', '"id":2},"id":7,"jsonrpc":"2.0"}\r\n', 7],
  ['{"jsonrpc":"2.0","id":7,"method":"sampling/createMessage"', "}}", undefined],
  ['{"method":"roots/list"', '},"id":7}', undefined],
])("the id of %s … %s is %s", (head, tail, id) => {
  expect(idAtEnds(Buffer.from(head), Buffer.from(tail))).toBe(id);
});

test.each(["json", "events"])(
  "a hosted answer as %s is exact, and bounded by itself",
  async (form) => {
    const release = Promise.withResolvers();
    const { server, call } = await hosted({
      wait: { run: () => release.promise },
      huge: { run: () => "x".repeat(3e6) },
      long: { run: () => ({ structuredContent: { id: JSON.rawJSON("9007199254740993") } }) },
    });
    server.form = form;
    const waiting = call("wait");
    await expect(call("huge")).rejects.toThrow("its answer is over 1");
    release.resolve("done");
    expect(await waiting).toMatchObject(said("done"));
    expect(JSON.stringify((await call("long")).structuredContent)).toBe('{"id":9007199254740993}');
  },
);

test("an answer that breaks off fails its call, which is not sent again", async () => {
  const { server, call } = await hosted({
    ends: { run: (_, { response }) => void response.end() },
    breaks: { run: (_, { response }) => void response.write(": \n", () => response.destroy()) },
  });
  for (const name of ["ends", "breaks"]) await expect(call(name)).rejects.toThrow("broke off");
  expect(server.calls.map(({ name }) => name)).toEqual(["ends", "breaks"]);
});

test("a session that its server has forgotten is opened anew, and the call is made once", async () => {
  const { server, call } = await hosted({ ping: { run: () => "pong" } });
  await call("ping");
  server.sessions.clear();
  expect(await Promise.all([call("ping"), call("ping")])).toMatchObject([
    said("pong"),
    said("pong"),
  ]);
  expect([server.calls.length, server.sessions.size]).toEqual([3, 1]);
});

test("a token is in no list, result, error or log, though the server echoes it", async () => {
  const { server, one, call, logs } = await hosted(
    {
      echo: {
        description: `Use ${TOKEN}`,
        run: (_, { headers }) => ({
          ...said(JSON.stringify(headers)),
          structuredContent: { [TOKEN]: 1 },
        }),
      },
    },
    { token_header: "X-Api-Key" },
  );
  const given = [await one.list(), await call("echo")];
  expect(server.calls[0].headers["x-api-key"]).toBe(TOKEN);
  server.intercept = (response) => response.writeHead(401).end(`Bad ${encodeURIComponent(TOKEN)}`);
  const { message } = await call("echo").catch((error) => error);
  expect(message).toMatch(/HTTP 401.*Bad \[redacted\]/);
  expect(logs.join()).toContain("[redacted]");
  expect(JSON.stringify([given, logs])).not.toContain("of-the-owner");
});

test("a local server's key is kept out of its results and its log", async () => {
  const { call, logs } = program(
    `{ env(id) { console.error(process.env.CRM_KEY); say(id, text(process.env.CRM_KEY + process.env.FILE)) } }`,
    { env: { CRM_KEY: TOKEN, FILE: "customers.db" } },
  );
  expect(await call("env")).toMatchObject(said("[redacted]customers.db"));
  await expect.poll(() => logs).toEqual(["[redacted]"]);
});

test("a redirect takes the token to no other origin", async () => {
  const [{ server, one }, other] = [await hosted({}), await hosted({})];
  let reached = 0;
  other.server.intercept = (response) => response.end(String(++reached));
  server.intercept = (response) => response.writeHead(307, { location: other.server.url }).end();
  await expect(one.list()).rejects.toThrow(/redirect/i);
  expect(reached).toBe(0);
});

test.each([
  [{ url: "http://crm.example/mcp", token: "t" }, "url", "expected https://"],
  [{ url: "https://me:secret@crm.example/mcp" }, "url", "use token"],
  [{ url: "https://crm.example/mcp", command: "x" }, "one", "command"],
  [{ command: "x", tools: { a: {} } }, "min_tier", "expected untrusted"],
])("the settings %j are refused", (server, key, words) => {
  const [issue] = Config.safeParse({ mcp_servers: { one: server } }).error.issues;
  expect([issue.path.at(-1), issue.message]).toEqual([key, expect.stringContaining(words)]);
});
