// The owner is told what is wrong, by status, the metrics and a command, and skapi recovers.
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { findPrograms } from "@skapi/jail/find-program";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { FaultProxy } from "../src/fault-proxy.ts";
import { connect, Net } from "../src/net.ts";
import { freePort } from "../src/public-relay.ts";
import { waitFor } from "../src/wait.ts";

/** In all that a caller or a skill has a say in. */
const WORD = "zebra";
const net = new Net();
const told = join(net.dir, "told");
let model, link, owner, client, port;

function configure(key) {
  owner.configure({
    model: { name: "stub", url: model.url, key },
    guard: { reviewer: "off" },
    skills: {
      [`${WORD}-once`]: { budget: { calls: 1 } },
      [`${WORD}-asks`]: { model: { name: "own", key } },
    },
    watch: {
      command: `{ env; cat; echo "told $SKAPI_EVENT $SKAPI_CODE"; } >> ${told}`,
      metrics_port: port,
    },
  });
}
const news = () => (existsSync(told) ? readFileSync(told, "utf8") : "");
const isTold = (words) => waitFor(() => news().includes(`told ${words}\n`));
const metrics = async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
const codes = async () => (await owner.control("status", {})).faults.map(({ code }) => code);
const call = (skill, caller = client) =>
  caller
    .control("call", { peer: "owner", skill: `${WORD}-${skill}`, input: { request: WORD } })
    .then(
      () => "OK",
      ({ code }) => code,
    );

beforeAll(async () => {
  [model, port] = await Promise.all([startStubModel(), freePort()]);
  link = await FaultProxy.start(await net.relayUrl());
  owner = net.home("owner", { network: link.url });
  configure("old-key");
  await owner.start();
  client = await net.agent(WORD, { network: link.url });
  const asks = `export default async ({ request }, ctx) =>
    ({ result: await ctx.llm({ user: request }) });`;
  await owner.serve([
    net.skill(`${WORD}-prompt`, { body: `Count each ${WORD}.` }),
    net.skill(`${WORD}-asks`, { handler: asks }),
    net.skill(`${WORD}-throws`, { handler: `export default () => { throw new Error("${WORD}") }` }),
    net.skill(`${WORD}-once`, { handler: "export default () => ({ result: 'ok' })" }),
  ]);
  const terms = { name: WORD, skills: [`${WORD}-prompt`], calls: 2 };
  const { invite } = await owner.control("invites/create", terms);
  await client.control("connect", { invite, name: "owner", timeoutMs: 120_000 });
});
afterAll(async () => {
  await net.close();
  await link?.[Symbol.asyncDispose]();
  await model?.stop();
});

test("a rejected key is told, costs the client nothing, and is mended with no restart", async () => {
  model.script = ({ headers, user }) =>
    headers.authorization === "Bearer new-key" ? "Two." : { status: 401, error: `No: ${user}` };
  expect((await owner.cli(["status"])).code).toBe(0);
  const standing = async () => {
    const { skills, record } = await owner.control("trust/show", { peer: WORD });
    return { skills, record };
  };
  const before = await standing();
  for (let calls = 0; calls < 5; calls++) expect(await call("prompt")).toBe("UNAVAILABLE");
  expect(await standing()).toEqual(before);

  const status = await owner.cli(["status"]);
  expect(status.code).toBe(4);
  expect(status.stdout).toMatch(/rejects its key.*config\.yaml[^]*prompt +not ready/);
  expect(await metrics()).toMatch(
    /^skapi_healthy 0$[^]*code="model_key",level="fault"} 1$[^]*outcome="UNAVAILABLE"} 5$/m,
  );
  await isTold("fault model_key");
  await owner.kill("core");
  await isTold("fault core_down");
  await waitFor(async () => (await codes()).includes("model_key"));

  configure("new-key");
  await waitFor(async () => (await codes()).length === 0);
  expect([await call("prompt"), await call("prompt")]).toEqual(["OK", "OK"]);
  expect(await call("prompt")).toBe("UNKNOWN_SKILL");
  await owner.control("trust/promote", { peer: WORD, to: "KNOWN" });
  await client.control("discover", { peer: "owner" });
});

test("each other outage has its code, also for a handler, and a flagged input is none", async () => {
  model.script = ({ headers }) => (headers.authorization === "Bearer new-key" ? "Two." : "");
  expect(await call("asks")).toBe("OK");
  const busy = { status: 503, headers: { "retry-after": "0" }, body: "Down." };
  for (const [code, reply] of [
    ["model_credit", { status: 402, error: "Insufficient credits." }],
    ["model_unknown", { status: 404, error: "The model `stub` does not exist." }],
  ]) {
    model.script = () => reply;
    expect([await call("asks"), await codes()]).toEqual(["UNAVAILABLE", [code]]);
  }
  model.script = () => ({ status: 403, error: "Your input was flagged by moderation." });
  expect([await call("asks"), await codes()]).toEqual(["SKILL_FAILED", []]);

  const back = Promise.withResolvers();
  let tries = 0;
  model.script = () => (++tries <= 8 ? busy : back.promise);
  const waiting = call("prompt");
  await waitFor(async () => (await codes()).includes("model_down"));
  back.resolve("Two.");
  expect([await waiting, await codes()]).toEqual(["OK", []]);
});

test("the owner is told of what waits, fails or is mended, and then a new client calls", async () => {
  await client.control("trust/request", { peer: "owner", reason: WORD });
  for (let calls = 0; calls < 5; calls++) await call("throws");
  const [late] = await Promise.all([
    net.agent("late", { network: link.url }),
    isTold("waiting trust_request"),
    isTold("warning calls_failing"),
  ]);
  expect((await owner.cli(["status"])).code).toBe(0);

  link.refuse();
  await isTold("fault network_down");
  await link.heal();
  await Promise.all([isTold("mended network_down"), connect(late, owner)]);
  expect(await call("prompt", late)).toBe("OK");

  expect([await call("once"), await call("once", late)]).toEqual(["OK", "BUDGET_EXHAUSTED"]);
  expect(await codes()).toEqual(["skill_budget", "calls_failing"]);
  expect((await owner.cli(["doctor"])).stdout).toMatch(/^fault +skill .*-once.*daily budget/m);
});

test("neither the metrics nor the command have a caller's or a skill's text", async () => {
  const all = news() + (await metrics());
  expect(all).toMatch(/SKAPI_MESSAGE=[^]*skapi_waiting\{kind="trust_request"} 1/);
  expect(all).not.toMatch(new RegExp(`${WORD}|-key|${client.id}`, "i"));
});

test("a command that fails and a port that is taken are warnings, and the port is tried again", async () => {
  const squatter = createServer().listen(await freePort(), "127.0.0.1");
  await once(squatter, "listening");
  const { port: taken } = squatter.address();
  const config = { watch: { command: "exit 7", metrics_port: taken } };
  const agent = await net.agent("watched", { config });
  const faults = async () => (await agent.control("status", {})).faults;
  await waitFor(async () => (await faults()).length === 2).finally(() => squatter.close());
  await waitFor(async () => (await fetch(`http://127.0.0.1:${taken}/metrics`)).ok);
  expect(await faults()).toMatchObject([
    { code: "watch_command", level: "warning", message: expect.stringContaining("with 7") },
  ]);
});

const hasPromtool = findPrograms("promtool").length > 0 || "SKAPI_TEST_MACHINES" in process.env;
test.runIf(hasPromtool)("promtool accepts the metrics", async () => {
  const checked = spawnSync("promtool", ["check", "metrics"], { input: await metrics() });
  expect([checked.status, String(checked.stderr)]).toEqual([0, ""]);
});
