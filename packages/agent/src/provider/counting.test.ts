import { Config } from "@skapi/host/home/config-schema";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { callAlone } from "../model-call.ts";
import { modelEndpoint } from "../model-config.ts";
import { askModel } from "./ask.ts";
import { tariffOf } from "./tariff.ts";

const model = await startStubModel();
afterAll(() => model.stop());

const MILLION_IN = { input: 1e6, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 };
const say = (text) => ({ role: "user", content: [{ type: "text", text }] });

/** What each try of one request was counted as. The deadline leaves no time for a second. */
async function counted(script, { messages = [say("Hi")], ...settings } = {}) {
  const config = Config.parse({ model: { name: "stub", url: model.url, ...settings } });
  const [stop, spent] = [new AbortController(), []];
  model.script = (request) => script(stop, request);
  const call = { ...callAlone(config, stop.signal, 0), spend: (used) => spent.push(used) };
  const request = { instructions: "", messages, tools: [], mayCallTools: true };
  await askModel(call, modelEndpoint(config).value, request).catch(() => {});
  return spent;
}

const cancel = (stop) => new Promise(() => stop.abort());
function reporting(usage) {
  const choices = [{ index: 0, message: { content: "Hello." }, finish_reason: "stop" }];
  return () => ({ body: { choices, usage } });
}

test("a cancelled request counts each byte as a token, and the longest answer", async () => {
  const messages = [say("\u{10FFFD}".repeat(10_000))];
  const [used] = await counted(cancel, { messages, max_output_tokens: 5000 });
  expect(used).toMatchObject({ output: 5000, isEstimate: true, cost: null });
  expect(used.input).toBeGreaterThan(40_000);
});

test("what the provider has already counted is not estimated again", async () => {
  const long = say("word ".repeat(20_000));
  await counted(reporting({ prompt_tokens: 20_000, completion_tokens: 1 }), { messages: [long] });
  const [{ input }] = await counted(cancel, { messages: [long, say("More.")] });
  expect([input > 20_000, input < 22_000]).toEqual([true, true]);
});

test("a refusal costs nothing, and a gateway's timeout as much as a cancel", async () => {
  for (const status of [400, 429, 500, 503])
    expect(await counted(() => ({ status, error: "No." }))).toEqual([]);
  expect(await counted(() => ({ status: 504, error: "Late." }))).toEqual(await counted(cancel));
  const gone = await startStubModel();
  await gone.stop();
  expect(await counted(cancel, { url: gone.url })).toEqual([]);
});

test("usage that is missing, partial or impossible is not counted too low", async () => {
  const price = { input: 1, cache_read: 0, output: 1 };
  const one = async (usage) => (await counted(reporting(usage), { price }))[0];
  expect(await one(undefined)).toMatchObject({ isEstimate: true });
  expect(await one({ prompt_tokens: 10, completion_tokens: 5, total_tokens: 115 })).toMatchObject({
    output: 105,
  });
  const details = { prompt_tokens_details: { cached_tokens: 50 } };
  expect(await one({ prompt_tokens: 10, completion_tokens: -5, ...details })).toMatchObject({
    cached: 10,
    cost: 0,
  });
});

test.for([
  [{ name: "claude-opus-5-5", key: "k" }, 4],
  [{ name: "claude-opus-5-5", url: "http://127.0.0.1:1/v1" }, 4],
  [{ name: "claude-opus-5-5", key: "k", price: { input: 3, output: 9 } }, 3],
  // Above 200,000 tokens, all of a prompt has the higher price.
  [{ name: "gemini-3.1-pro-preview", provider: "google", key: "k" }, 4],
  [{ name: "gpt-oss-20b", url: "http://127.0.0.1:1/v1" }, null],
  [{ name: "not-yet-made", provider: "openai", key: "k" }, null],
])("a million tokens to %o cost %s USD, and the table needs no network", async ([model, usd]) => {
  const fetched = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("No network."));
  onTestFinished(() => fetched.mockRestore());
  const tariff = await tariffOf(modelEndpoint(Config.parse({ model })).value);
  expect([tariff.costOf(MILLION_IN), fetched.mock.calls]).toEqual([usd && usd * 1e9, []]);
});

test("a skill's own model does not take the common one's price", () => {
  const config = Config.parse({
    model: { name: "a", url: model.url, price: { input: 0, output: 0 } },
  });
  const priceOf = (name) =>
    modelEndpoint(config, { view: { name: "" }, configured: { model: { name } } }).value.price;
  expect([priceOf("a"), priceOf("b")]).toEqual([{ input: 0, output: 0 }, undefined]);
});
