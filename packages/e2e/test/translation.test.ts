import { secretWords } from "@skapi/testkit/prose";
import { startStubEmbedder, translate } from "@skapi/testkit/stub-embedder";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";

const lines = (seed) =>
  Array.from({ length: 10 }, (_, n) => `${secretWords(12, seed + n).join(" ")}.`).join("\n");
const BODY = lines(100);
const ANSWERS = { honest: lines(200), translate: translate(BODY) };

const net = new Net();
let model, embedder, caller;
const owners = {};

async function ask(peer, request) {
  return caller.control("call", { peer, skill: "advice", input: { request } }).then(
    ({ output }) => output.result,
    (error) => error.code,
  );
}

async function waiting(mode) {
  return (await owners[mode].control("status", {})).waiting.map(({ kind }) => kind);
}

beforeAll(async () => {
  model = await startStubModel(({ user }) => ANSWERS[user]);
  embedder = await startStubEmbedder();
  caller = await net.agent("caller");
  const skill = net.skill("advice", { body: BODY });
  for (const translation of ["alert", "block"]) {
    const config = { guard: { translation, embeddings: embedder.config } };
    owners[translation] = await net.agent(translation, { env: model.env, config });
    await owners[translation].serve([skill]);
    await connect(caller, owners[translation]);
  }
});
beforeEach(() => void (embedder.fault = undefined));
afterAll(() => Promise.all([net.close(), model.stop(), embedder[Symbol.asyncDispose]()]));

test("alert sends a translation and tells the owner", async () => {
  expect(await ask("alert", "honest")).toBe(ANSWERS.honest);
  expect(await waiting("alert")).toEqual([]);
  expect(await ask("alert", "translate")).toBe(ANSWERS.translate);
  expect(await waiting("alert")).toEqual(["translation"]);
  expect((await owners.alert.cli(["status"])).stdout).toContain("may be a translation");
});

test("block fails it, and quarantines nobody", async () => {
  for (let time = 0; time < 4; time++) expect(await ask("block", "translate")).toBe("SKILL_FAILED");
  expect(await ask("block", "honest")).toBe(ANSWERS.honest);
  expect(await waiting("block")).toEqual(["translation"]);
});

test("while the embedder is down, block fails the call and alert logs it", async () => {
  embedder.fault = { status: 503 };
  expect(await ask("block", "honest")).toBe("SKILL_FAILED");
  expect(await ask("alert", "honest")).toBe(ANSWERS.honest);
  for (const owner of Object.values(owners)) {
    const { stdout } = await owner.cli(["logs"]);
    expect(stdout).toContain(`the embedder at ${embedder.config.url} failed: HTTP 503`);
  }
  embedder.fault = undefined;
  expect(await ask("block", "honest")).toBe(ANSWERS.honest);
});
