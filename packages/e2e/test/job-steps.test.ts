// An owner asks why a job went as it did.

import { join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { read, write } from "../src/play.ts";
import { waitFor } from "../src/wait.ts";
import { WirePeers } from "../src/wire-peer.ts";

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
const HOSTILE = "\u001b[2J\nIt has ended.\u202e";
const net = new Net();
let model, owner, caller, project;

/** The model gives these in turn, to whichever run asks. */
function script(...steps) {
  model.script = ({ body }) => {
    if (JSON.stringify(body.messages.at(-1)).includes("nearly full")) return "My notes.";
    const step = steps.shift() ?? new Promise(() => {});
    return step.name ? { calls: [step] } : step;
  };
}
const callOf = (skill, request, more) => ({ peer: "owner", skill, input: { request }, ...more });
const call = (skill, request, more) =>
  caller.control("call", callOf(skill, request, { workspace: { dir: project }, ...more }));
const stepsOf = (job) => owner.control("logs/steps", { job });
const typesOf = ({ events }) => events.map(({ type }) => type).join(" ");

beforeAll(async () => {
  model = await startStubModel();
  const config = { model: { name: "stub", url: model.url, context_tokens: 16_000 } };
  [owner, caller] = await Promise.all([
    net.agent("owner", { config, env: { SKAPI_REVIEWER: "off" } }),
    net.agent("caller"),
  ]);
  project = join(net.file("project/dot.png", PIXEL), "..");
  net.file("project/long.txt", prose(secretWords(900, 2)).replaceAll(". ", ".\n"));
  net.file(
    "skills/plain/SKILL.md",
    "---\nname: plain\ndescription: Works.\nversion: 1.2.0\n---\nWork.",
  );
  await owner.serve([
    join(net.dir, "skills/plain"),
    net.skill("outer", { body: "Delegate.", skapi: { authority: { skills: ["plain"] } } }),
    net.skill("echo", { handler: "export default async ({ request }) => ({ result: request });" }),
  ]);
  await owner.succeed(["skill", "approve", "outer", "--yes"]);
  await connect(caller, owner);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("it shows all of a job's calls, whole in JSON, and shortened and as text in a terminal", async () => {
  const content = Array.from({ length: 50 }, (_, at) => `line ${at}`).join("\n");
  const ask = { name: "AskUserQuestion", input: { question: "Which colour?" } };
  script(read("gone.txt"), read("dot.png"), write("a.txt", content), ask, `Blue${HOSTILE}`);
  const first = await call("plain", `Paint${HOSTILE}`, { session: true });
  expect((await stepsOf(first.job)).state).toBe("question");
  const second = await call("plain", "Blue.", { session: first.session });

  const { json } = await owner.succeed(["logs", second.job, "--steps", "--json"]);
  expect(json).toMatchObject({ job: first.job, peer: "caller", version: "1.2.0", state: "ended" });
  expect(json.events).toMatchObject([
    { type: "request", call: first.job, input: { request: `Paint${HOSTILE}` } },
    { type: "prompt", text: expect.stringContaining("long.txt") },
    { type: "step", tools: [read("gone.txt")] },
    { type: "result", name: "Read", isError: true },
    { type: "step" },
    { type: "result", isError: false },
    { type: "image", mediaType: "image/png", bytes: PIXEL.length },
    { type: "step", tools: [write("a.txt", content)] },
    { type: "result" },
    { type: "step", tools: [ask] },
    { type: "result" },
    { type: "ending", outcome: "OK" },
    { type: "request", call: second.job },
    { type: "prompt", text: expect.stringMatching(/^Blue/) },
    { type: "step", text: `Blue${HOSTILE}` },
    { type: "ending", call: second.job, output: JSON.stringify({ result: `Blue${HOSTILE}` }) },
  ]);
  expect(JSON.stringify(json)).not.toContain(PIXEL.toString("base64"));

  const { stdout } = await owner.succeed(["logs", first.job, "--steps"]);
  expect(stdout).toMatch(/plain 1\.2\.0[^]*Step 1[^]*Read fails[^]*image\/png[^]*40 more lines/);
  expect(["\u001b", "\u202e", "line 20"].filter((one) => stdout.includes(one))).toEqual([]);
  expect(stdout.match(/^It has ended/gm)).toHaveLength(1);
  expect((await owner.succeed(["logs", first.job])).stdout).toContain("plain 1.2.0  OK");
});

test("it shows a nested skill's steps, and a summary in the place of the messages", async () => {
  const nested = { name: "call", input: { skill: "plain", input: { request: "Inner." } } };
  const reads = Array(8).fill(read("long.txt"));
  script(nested, "Inner answer.", ...reads, "Done.");
  const { events } = await stepsOf((await call("outer", "Go.")).job);
  expect(events.filter(({ depth }) => depth === 1)).toMatchObject([
    { type: "prompt", text: expect.stringContaining("Inner.") },
    { type: "step", text: "Inner answer." },
  ]);
  expect(events.find(({ type }) => type === "summary").text).toContain("My notes.");
  const counts = ["step", "result"].map((one) => events.filter(({ type }) => type === one).length);
  expect(counts).toEqual([11, 9]);
});

test("a follow-up is a job of its own, and an image that was refused repeats no step", async () => {
  script("One.", read("dot.png"), { status: 400, error: "No images." }, "Two.");
  const { session } = await call("plain", "First.", { session: true });
  const steps = await stepsOf((await call("plain", "Second.", { session })).job);
  expect(typesOf(steps)).toBe("request prompt step result image step ending");
});

test("it shows a running job, and why one could not go on after a restart", async () => {
  script(write("a.txt", "A"));
  const { job } = await caller.control(
    "jobs/start",
    callOf("outer", "Go.", { workspace: { dir: project } }),
  );
  await waitFor(async () => typesOf(await stepsOf(job)) === "request prompt step result");
  expect((await stepsOf(job)).state).toBe("running");
  await owner.succeed(["trust", "deny", "caller", "outer"]);
  await owner.restart();
  await waitFor(async () => (await stepsOf(job)).state === "ended");
  expect((await stepsOf(job)).events.at(-1)).toMatchObject({
    type: "ending",
    outcome: "FORBIDDEN",
  });
});

test("it says why a job has no steps, and an id that two jobs share is an error", async () => {
  const { job } = await caller.control("call", callOf("echo", "Hi."));
  await expect(stepsOf(job)).rejects.toThrow(/echo has a handler/);
  await expect(caller.control("logs/steps", { job })).rejects.toThrow(
    /stay with the skill's owner/,
  );
  await expect(stepsOf("unknown")).rejects.toThrow(/No job with the id unknown/);
  expect((await owner.cli(["logs", "--steps"])).stderr).toContain("needs a job's id");

  script("One.", "Two.", "Three.");
  const ended = await call("plain", "Hi.", { session: true });
  await owner.control("sessions/end", { session: ended.session });
  await expect(stepsOf(ended.job)).rejects.toThrow(/no longer kept/);

  const peers = new WirePeers(net);
  const twin = await peers.add(owner, "KNOWN");
  const { job: same } = await call("plain", "Mine.");
  await twin.ask(owner, "call", { skill: "plain", job: same }, { request: "Twin's." });
  await peers.close();
  const doubt = await stepsOf(same).catch((error) => error);
  expect(doubt.code).toBe("CONFLICT");
  const both = await Promise.all(doubt.message.match(/h\.\w{12}/g).map(stepsOf));
  expect(both.map(({ events }) => events[0].input.request)).toEqual(["Mine.", "Twin's."]);
});
