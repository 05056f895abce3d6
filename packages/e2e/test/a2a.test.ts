// `skapi a2a`, through the official SDK's client.
import { randomBytes, randomUUID } from "node:crypto";
import { globSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory } from "@a2a-js/sdk/client";
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { answering, serveTemplate } from "../src/holding.ts";
import { connect, Net } from "../src/net.ts";
import { edit, read, write } from "../src/play.ts";
import { ask, decline, never, scriptedJobs, writes } from "../src/scripted-jobs.ts";
import { folderOf, textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const { model, asked, job } = await scriptedJobs(net);
const STEPS = 6;
const SECRET = Object.values(SERVICE_TOKENS)[0];
const cache = join(net.dir, "cache");
const shared = folderOf(net, "shared", {
  "app/notes.txt": "one\n",
  "app/config.ts": `const key = "${SECRET}";\n`,
});
let owner, caller, gateway, client;

async function startGateway(args = [], env = {}) {
  const running = caller.spawn(["a2a", "owner", "--files", shared, "--json", ...args], {
    env: { XDG_CACHE_HOME: cache, ...env },
  });
  await waitFor(() => running.stdout.includes("}") || running.child.exitCode !== null);
  expect(running.stderr).toBe("");
  return { running, ...JSON.parse(running.stdout) };
}

function withToken(url, init = {}) {
  const headers = new Headers(init.headers);
  headers.set("authorization", `Bearer ${gateway.token}`);
  return fetch(url, { ...init, headers });
}

beforeAll(async () => {
  const config = { limits: { steps: STEPS, ...LIFTED_LIMITS } };
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env, config }),
    net.agent("caller"),
  ]);
  await connect(caller, owner);
  await owner.serve([
    net.skill("work", { body: "Help." }),
    net.skill("dear", { handler: `export default () => ({ result: "Paid." })` }),
    net.skill("echo", {
      skapi: { input: { url: "str", times: "int" }, output: { url: "str" } },
      handler: "export default ({ url, times }) => ({ url: url.repeat(times) })",
    }),
    net.skill("long", { handler: `export default () => ({ result: "a" + "😀".repeat(3e5) })` }),
  ]);
  await owner.control("prices/set", { skill: "work", price: { amount: "2", currency: "USD" } });
  await caller.control("discover", { peer: "owner" });
  await caller.control("discover", { peer: "owner", accept: true });
  gateway = await startGateway();
  const transports = [new JsonRpcTransportFactory({ fetchImpl: withToken })];
  client = await new ClientFactory({ transports }).createFromUrl(gateway.url);
});
afterAll(async () => {
  gateway?.running.child.kill();
  await gateway?.running.finished;
  await Promise.all([net.close(), model.stop()]);
});

function message(parts, more = {}, configuration = {}) {
  const { skill = "work", ...ids } = more;
  return SendMessageRequest.fromJSON({
    message: {
      messageId: randomUUID(),
      role: "ROLE_USER",
      parts: [parts].flat().map((part) => (typeof part === "string" ? { text: part } : part)),
      metadata: { skill },
      ...ids,
    },
    configuration,
  });
}
const AT_ONCE = { returnImmediately: true };
const file = (filename, content) => ({ filename, raw: Buffer.from(content).toString("base64") });
const send = async (request) => Task.toJSON(await client.sendMessage(request));
const taskOf = async ({ id }) => Task.toJSON(await client.getTask({ id }));
const stateOf = ({ status }) => status.state.replace("TASK_STATE_", "");
const wordsOf = ({ status }) => status.message.parts.map(({ text }) => text).join("\n");
const partOf = ({ artifacts }, name) => artifacts.find((one) => one.name === name).parts[0];
const fileOf = (task, name) => Buffer.from(partOf(task, name).raw, "base64").toString();
const eventsOf = (stream) => Array.fromAsync(stream, (event) => StreamResponse.toJSON(event));
const charges = async () =>
  (await caller.control("statement", { side: "spent", since: "2000-01-01", lines: true })).lines
    .length;

test("a job with a file and a question streams to its end, is charged once, and is followed up", async () => {
  const steps = [read("src/a.txt"), ask("Which word?"), edit("src/a.txt", "one", "two")];
  const { cue } = job("work", [...steps, write("run.sh", "echo\n"), "Edited."]);
  const before = await charges();
  const first = await send(message([cue, file("src/a.txt", "one\n")]));
  expect(stateOf(first)).toBe("INPUT_REQUIRED");
  expect(first.status.message.parts[0]).toEqual({
    text: "Which word?",
    metadata: { thirdParty: "owner" },
  });

  const events = await eventsOf(client.sendMessageStream(message("two", { taskId: first.id })));
  expect(events[0].task.id).toBe(first.id);
  expect(stateOf(events.at(-1).statusUpdate)).toBe("COMPLETED");
  const artifacts = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact ?? []);
  const done = await taskOf(first);
  expect(done.artifacts).toEqual(artifacts);
  expect(partOf(done, "result").text).toBe("Edited.");
  expect(partOf(done, "changes.diff").text).toContain("-one\n+two");
  expect(fileOf(done, "src/a.txt")).toBe("two\n");
  expect(artifacts.find(({ name }) => name === "run.sh").metadata.caution).toBeTruthy();
  expect(wordsOf(done)).toContain("Charged 2");
  expect(done.history.map(({ parts }) => parts[0].text)).toEqual([cue, "Which word?", "two"]);
  expect(await charges()).toBe(before + 1);

  await expect(send(message("More.", { taskId: first.id }))).rejects.toThrow("has ended");
  const next = await send(message("More.", { contextId: first.contextId }, AT_ONCE));
  expect(next.id).not.toBe(first.id);
  await waitFor(() => JSON.stringify(model.requests.at(-1).body).includes("More."));
  expect(JSON.stringify(model.requests.at(-1).body)).toContain("Edited.");
  await waitFor(async () => stateOf(await taskOf(next)) === "INPUT_REQUIRED");
  expect(stateOf(Task.toJSON(await client.cancelTask({ id: next.id })))).toBe("CANCELED");
  const { sessions } = await caller.control("sessions/list", {});
  expect(sessions).toEqual([]);
});

test("a folder is sent less its secrets, and no change is applied to it", async () => {
  const { cue } = job("work", [read("app/config.ts"), write("app/notes.txt", "two\n")]);
  const task = await send(message([cue, { url: pathToFileURL(join(shared, "app")).href }]));
  expect(wordsOf(task)).toMatch(/not sent: "app\/config.ts"/);
  expect(JSON.stringify(model.requests)).not.toContain(SECRET);
  expect(fileOf(task, "app/notes.txt")).toBe("two\n");
  expect(textAt(shared, "app/notes.txt")).toBe("one\n");
  await caller.succeed(["jobs", "apply", task.metadata.job]);
  expect(textAt(shared, "app/notes.txt")).toBe("two\n");
});

test.for([
  ["a secret's name", file(".env", "A=1\n"), "BAD_FILE"],
  ["a secret's content", file("refused.ts", `const key = "${SECRET}";\n`), "BAD_FILE"],
  ["a name that leads out", file("../refused.txt", "x"), "leads out"],
  ["rules for secrets", file(".skapiignore", "!.env\n"), "only the user"],
  ["a file outside the folder", { url: pathToFileURL(net.file("out.txt", "x")).href }, "BAD_FILE"],
  ["a URL on the web", { url: "http://127.0.0.1/a.txt" }, "raw bytes"],
])("a message with %s is refused, and leaves nothing behind", async ([, part, reason]) => {
  const jobs = async () => (await caller.control("jobs/list", {})).jobs.length;
  const before = await jobs();
  await expect(send(message(["Go.", file("refused.md", "x"), part]))).rejects.toThrow(reason);
  expect(await jobs()).toBe(before);
  expect(globSync("**/{refused.*,.env}", { cwd: cache })).toEqual([]);
});

test("a price is paid only once the user has accepted it, and the card does not show it to them", async () => {
  await owner.control("prices/set", { skill: "dear", price: { amount: "9", currency: "USD" } });
  // While an owner is slow to answer, the gateway gives the card that it has.
  const dear = async () => (await client.getAgentCard()).skills.find(({ id }) => id === "dear");
  await expect.poll(async () => (await dear()).description).toMatch(/9\S* USD.*not yours to do/);
  const request = message("Go.", { skill: "dear" });
  request.message.metadata.maxPrice = "9 USD";
  await expect(send(request)).rejects.toThrow("PRICE_NOT_ACCEPTED");
  await caller.control("discover", { peer: "owner" });
  await caller.control("discover", { peer: "owner", accept: true });
  expect(partOf(await send(request), "result").text).toBe("Paid.");
});

test("a repeated message is one job, also together, after a closed stream and after a crash", async () => {
  const { promise, resolve } = Promise.withResolvers();
  const { cue } = job("work", [() => promise]);
  const before = await charges();
  const request = message([cue, file("a.txt", "one\n")]);
  const quick = { ...request, configuration: AT_ONCE };
  const [first, second] = await Promise.all([send(quick), send(quick)]);
  expect(second.id).toBe(first.id);
  for await (const { payload } of client.sendMessageStream(request)) {
    expect(payload.value.id).toBe(first.id);
    break;
  }

  gateway.running.child.kill("SIGKILL");
  await gateway.running.finished;
  const token = randomBytes(16).toString("hex");
  gateway = await startGateway(["--port", new URL(gateway.url).port], { SKAPI_A2A_TOKEN: token });
  expect(gateway.token).toBe(token);
  const stream = client.resubscribeTask({ id: first.id });
  await stream.next();
  const repeated = send(request);
  resolve("Once.");
  expect(stateOf((await eventsOf(stream)).at(-1).statusUpdate)).toBe("COMPLETED");
  expect(partOf(await repeated, "result").text).toBe("Once.");
  expect(asked(cue)).toHaveLength(1);
  expect(await charges()).toBe(before + 1);
});

test("cancelling a task ends its job and its streams", async () => {
  const { cue } = job("work", [never]);
  const task = await send(message(cue, {}, AT_ONCE));
  await waitFor(() => asked(cue).length > 0);
  const stream = client.resubscribeTask({ id: task.id });
  await stream.next();
  await expect(send(message("And.", { taskId: task.id }))).rejects.toThrow("still at work");
  await client.cancelTask({ id: task.id });
  expect(stateOf((await eventsOf(stream)).at(-1).statusUpdate)).toBe("CANCELED");
  const { error } = await caller.control("jobs/watch", { job: task.metadata.job });
  expect(error.code).toBe("CANCELLED");
});

test("a declined job is rejected, and one that is cut off gives its changes and is resumed", async () => {
  const before = await charges();
  const declined = await send(message(job("work", [decline("out_of_scope")]).cue));
  expect([stateOf(declined), declined.artifacts]).toEqual(["REJECTED", undefined]);
  await expect(client.cancelTask({ id: declined.id })).rejects.toThrow("already ended");

  const cut = await send(message(job("work", writes(STEPS + 1)).cue));
  expect(stateOf(cut)).toBe("INPUT_REQUIRED");
  expect(fileOf(cut, "0.txt")).toBe("x");
  await expect(send(message("Do more.", { taskId: cut.id }))).rejects.toThrow("no new input");
  const resumed = await send(message("resume", { taskId: cut.id }));
  expect([stateOf(resumed), fileOf(resumed, `${STEPS}.txt`)]).toEqual(["COMPLETED", "x"]);
  expect(await charges()).toBe(before + 1);
});

test("a held result keeps its task at work, and comes to a client that waits or polls", async () => {
  const { script } = model;
  using _ = { [Symbol.dispose]: () => (model.script = script) };
  for (const polls of [true, false]) {
    const { name, clause } = await serveTemplate(net, owner);
    model.script = answering(clause);
    const request = message("Draft.", { skill: name }, { returnImmediately: polls });
    const sending = send(request);
    const { held } = await waitFor(async () => {
      const listed = await owner.control("held/list", {});
      return listed.held.length > 0 && listed;
    });
    if (polls) {
      const task = await sending;
      await waitFor(async () => wordsOf(await taskOf(task)).startsWith("HELD"));
      expect(stateOf(await taskOf(task))).toBe("WORKING");
    }
    await owner.control("held/release", { job: held[0].job });
    const task = await sending;
    if (polls) await waitFor(async () => stateOf(await taskOf(task)) === "COMPLETED");
    expect(partOf(polls ? await taskOf(task) : task, "result").text).toBe(clause);
  }
});

test("a peer's output is data or text, however it looks and however long it is", async () => {
  const input = { url: "file:///a", times: 1 };
  for (const part of [{ data: input }, JSON.stringify(input)]) {
    const task = await send(message(part, { skill: "echo" }));
    expect(partOf(task, "result")).toEqual({
      data: { url: "file:///a" },
      mediaType: "application/json",
    });
  }
  await expect(send(message("Words.", { skill: "echo" }))).rejects.toThrow("INVALID_INPUT");

  const events = await eventsOf(client.sendMessageStream(message("Go.", { skill: "long" })));
  const pieces = events.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact.parts ?? []);
  expect(pieces.map(({ text }) => text.isWellFormed())).toEqual([true, true]);
  expect(pieces.map(({ text }) => text).join("") === `a${"😀".repeat(3e5)}`).toBe(true);
});

test.for([
  ["{", "application/json", -32700],
  ["<a/>", "text/xml", -32005],
  ["[]", "application/json", -32600],
  [`{"jsonrpc":"2.0","id":1,"method":"Nothing"}`, "application/json", -32601],
  [`{"jsonrpc":"2.0","id":1,"method":"SendMessage","params":{}}`, "application/json", -32602],
  [`{"jsonrpc":"2.0","id":1,"method":"SubscribeToTask","params":{"id":"a"}}`, "text/plain", -32001],
])("the request %s gets JSON-RPC's error", async ([body, type, code]) => {
  const headers = { "content-type": type };
  const answer = await withToken(gateway.url, { method: "POST", body, headers });
  expect((await answer.json()).error.code).toBe(code);
});

test("without the token there is only a card that names no peer and no skill", async () => {
  const card = await (await fetch(`${gateway.url}/.well-known/agent-card.json`)).text();
  expect(card).not.toMatch(/owner|"work"/);
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ListTasks", params: {} });
  const refused = await fetch(gateway.url, { method: "POST", body });
  expect([refused.status, refused.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
  const { result } = await (await withToken(gateway.url, { method: "POST", body })).json();
  expect(result.totalSize).toBeGreaterThan(0);
  const rebound = await new Promise((resolve) =>
    get(`${gateway.url}/.well-known/agent-card.json`, { headers: { host: "a.test" } }, resolve),
  );
  expect(rebound.resume().statusCode).toBe(401);
});
