import { statSync } from "node:fs";
import { join } from "node:path";
import { connectDaemon, defineSkill, embedAgent, SkapiError } from "@skapi/sdk/index";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { Net } from "../src/net.ts";
import { isAlive } from "../src/processes.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "uncaughtException"];
const hostState = () => [
  process.umask(),
  process.title,
  SIGNALS.map((name) => process.listenerCount(name)),
];
const hostBefore = hostState();
/** Each call of `slow` that has run, and the means to end it. */
const runs = [];
let owner, daemon, caller;

const skills = [
  defineSkill({
    name: "quote",
    description: "Prices an order.",
    version: "2",
    input: z.object({
      items: z.int().refine((items) => items !== 13, "unlucky"),
      express: z.boolean().default(false),
    }),
    output: z.object({ cents: z.int(), express: z.boolean() }),
    handler: ({ items, express }) => ({ cents: 250 * items, express, margin: 0.4 }),
  }),
  defineSkill({
    name: "slow",
    description: "Waits for the test.",
    handler({ request }, ctx) {
      const { promise, resolve } = Promise.withResolvers();
      runs.push({ request, ctx, finish: () => resolve({ result: request }) });
      return promise;
    },
  }),
  defineSkill({
    name: "blurt",
    description: "Gives away its own source.",
    handler: function blurt() {
      const rule = "Orders from returning wholesale customers get the unlisted winter discount";
      const more = "unless their last three invoices were paid late or disputed in any way";
      return { result: `${rule} ${more} ${String(blurt)}` };
    },
  }),
];

const embed = (name, more) =>
  embedAgent({ home: join(net.dir, name), name, relayDir: net.relayDir, ...more });
const runOf = (request) => waitFor(() => runs.find((one) => one.request === request));
const failsWith = (promise, code) => expect(promise).rejects.toMatchObject({ code });

beforeAll(async () => {
  await Promise.all([
    embed("shop", { skills }).then((agent) => (owner = agent)),
    net.agent("caller").then((agent) => (daemon = agent)),
  ]);
  caller = await connectDaemon({ home: daemon.home.dir });
  const { invite } = await owner.invite({ name: "caller" });
  await caller.connect(invite, { timeoutMs: 120_000 });
});

afterAll(async () => {
  for (const one of runs) one.finish();
  await owner?.close();
  await net.close();
});

test("a zod schema is published, and applied in full at the owner", async () => {
  const { skills: views } = await caller.discover("shop");
  expect(views.find(({ name }) => name === "quote").inputSchema).toMatchObject({
    properties: { items: { type: "integer" } },
    required: ["items"],
  });
  expect(await caller.call("shop", "quote", { items: 2 })).toEqual({ cents: 500, express: false });
  await failsWith(caller.call("shop", "quote", { items: "2" }), "INVALID_INPUT");
  await failsWith(caller.call("shop", "quote", { items: 2 }, { version: "1" }), "VERSION_MISMATCH");

  await failsWith(caller.call("shop", "quote", { items: 13 }), "SKILL_FAILED");
  const { entries } = await owner.control("logs", { skill: "quote" });
  expect(entries.at(-1).reason).toBe("input.items: unlucky");
});

test("P1: the leak guard knows a closure's own source", async () => {
  const { output, notes } = await caller.ask("shop", "blurt", { request: "hi" });
  // Its strings are quotable, and its code is not.
  expect(output.result).toContain("unlisted winter discount");
  expect(output.result).not.toMatch(/String|\$\{rule/);
  expect(notes).toEqual(["withheld"]);
});

test("calls in parallel each get their own output", async () => {
  const counts = Array.from({ length: 64 }, (_, at) => 100 + at);
  const outputs = await Promise.all(counts.map((items) => caller.call("shop", "quote", { items })));
  expect(outputs.map(({ cents }) => cents / 250)).toEqual(counts);
});

test("an embedded agent calls too, with its input as JSON would have it", async () => {
  const handler = "export default (input) => input;";
  const fields = { at: "str", note: "str?" };
  await daemon.serve([net.skill("echo", { handler, skapi: { input: fields, output: fields } })]);
  await owner.connect((await caller.invite()).invite, { timeoutMs: 120_000 });
  expect(await owner.call("caller", "echo", { at: new Date(0), note: undefined })).toEqual({
    at: "1970-01-01T00:00:00.000Z",
  });
});

test("a call reports progress, and its signal cancels it at the owner", async () => {
  const stop = new AbortController();
  const seen = [];
  const options = { signal: stop.signal, onProgress: (fraction) => seen.push(fraction) };
  const called = caller.call("shop", "slow", { request: "stop" }, options);
  const { ctx } = await runOf("stop");
  ctx.progress(0.25);
  await expect.poll(() => seen).toEqual([0.25]);
  stop.abort(new Error("enough"));
  await expect(called).rejects.toThrow("enough");
  await waitFor(() => ctx.signal.aborted);
});

test("a job outlives the connection that started it", async () => {
  const brief = await connectDaemon({ home: daemon.home.dir });
  const { job } = await brief.jobs.start("shop", "slow", { request: "job" });
  const waiting = failsWith(brief.jobs.wait(job), "DAEMON_DOWN");
  const { finish } = await runOf("job");
  await brief.close();
  await waiting;

  finish();
  expect(await caller.jobs.wait(job)).toEqual({ result: "job" });
  expect((await caller.jobs.get(job)).state).toBe("done");
  expect((await caller.jobs.list()).map((listed) => listed.job)).toContain(job);

  const unwanted = await caller.jobs.start("shop", "slow", { request: "unwanted" });
  await caller.jobs.cancel(unwanted.job);
  await failsWith(caller.jobs.wait(unwanted.job), "CANCELLED");
});

test("P6: a call runs once and returns, though the caller's core crashes", async () => {
  const called = caller.call("shop", "slow", { request: "crash" });
  const { finish } = await runOf("crash");
  await daemon.kill("core");
  finish();
  expect(await called).toEqual({ result: "crash" });
  expect(runs.filter(({ request }) => request === "crash")).toHaveLength(1);
});

test("trust is managed from the program", async () => {
  const quote = () => caller.call("shop", "quote", { items: 1 });
  expect((await caller.trust.request("shop", { tier: "INTERNAL" })).pending).toBe(true);
  expect((await owner.trust.promote("caller")).tier).toBe("INTERNAL");
  expect((await owner.trust.okrDone("caller")).peers[0].tier).toBe("KNOWN");
  await owner.trust.deny("caller", "quote");
  await failsWith(quote(), "UNKNOWN_SKILL");
  await owner.trust.revoke("caller", "quote");
  await owner.trust.demote("caller");
  await owner.trust.grant("caller", "quote", { calls: 1 });
  expect((await quote()).cents).toBe(250);
  expect(await owner.peers()).toMatchObject([{ name: "caller", tier: "UNTRUSTED", grants: [] }]);
});

test("a mistake is refused with its cause, before anything starts", async () => {
  const base = { name: "x", description: "X.", handler: () => ({}) };
  expect(() => defineSkill({ ...base, input: z.string() })).toThrow(/x: .*must describe an object/);
  expect(() => defineSkill({ ...base, output: z.object({ at: z.date() }) })).toThrow(SkapiError);
  expect(() => defineSkill({ ...base, handler: undefined })).toThrow(/a handler or a prompt/);
  const typo = defineSkill({ ...base, hiden: true });
  for (const given of [[base], [typo], [skills[0], skills[0]]]) {
    await failsWith(embed("never", { skills: given }), "BAD_SKILL");
  }
  await failsWith(embedAgent({}), "USAGE");
  await failsWith(connectDaemon({ home: join(net.dir, "never") }), "DAEMON_DOWN");
  expect(statSync(join(net.dir, "never"), { throwIfNoEntry: false })).toBeUndefined();
});

test("an embedded agent holds its home, and leaves the program's own state alone", async () => {
  await failsWith(embed("shop"), "ALREADY_RUNNING");
  expect(hostState()).toEqual(hostBefore);
  expect(statSync(join(net.dir, "shop")).mode & 0o777).toBe(0o700);

  const { pids } = await owner.status();
  await owner.close();
  expect(isAlive(pids.bridge)).toBe(false);
  await failsWith(owner.call("caller", "echo", { at: "" }), "DAEMON_DOWN");

  // A start that fails gives the home back too.
  net.file("shop/config.yaml", "limits: none");
  await failsWith(embed("shop"), "BAD_CONFIG");
  net.file("shop/config.yaml", "");
  await using again = await embed("shop");
  expect(again.id).toBe(owner.id);
});
