import * as loop from "@skapi/agent/loop/step";
import { imageBytes } from "@skapi/testkit/strict/api";
import { STRICT_APIS } from "@skapi/testkit/strict/server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { JOB_STEPS, NOTES_MARK, runLongJob } from "./long-job-lab.ts";

const PROVIDERS = Object.keys(STRICT_APIS);
const FACTS = Array.from({ length: JOB_STEPS - 1 }, (_, at) => `fact-${at + 1}`);
const plain = new Map();
/** USD for a million tokens: plain input, read from the cache, written to it, and output. */
const PUBLISHED = {
  anthropic: [4, 0.2, 5, 20],
  openai: [2, 0.2, 2.5, 10],
  azure: [2, 0.2, 2.5, 10],
  google: [2, 0.2, 2, 12],
  openrouter: [4, 0.2, 5, 20],
  groq: [0.15, 0.075, 0.15, 0.6],
  cerebras: [0.99, 0.99, 0.99, 1.49],
  "openai-compatible": [0.5, 0.1, 0.5, 1.5],
};
/** In place of the stand-ins' own models, where those have no price. */
const PRICED = {
  openai: { name: "gpt-6-sol" },
  azure: { name: "gpt-6-sol" },
  groq: { name: "openai/gpt-oss-120b" },
  "openai-compatible": { price: { input: 0.5, cache_read: 0.1, output: 1.5 } },
};

function publishedCost(provider, { input, cached, written, output }) {
  const tokens = [input - cached - written, cached, written, output];
  return tokens.reduce((sum, count, at) => sum + (count * PUBLISHED[provider][at]) / 1e6, 0);
}

describe.concurrent("a job of 60 steps", () => {
  test.for(PROVIDERS)("ends well through %s", async (provider, { expect }) => {
    const { result, exchanges, cacheableShare } = await runLongJob(provider);
    plain.set(provider, { result, exchanges });
    expect(result).toMatchObject({ status: "done", steps: JOB_STEPS, isCutOff: true });
    expect(result.output.result.split(" ").sort()).toEqual(FACTS.toSorted());
    expect(result.trace.filter(({ operation }) => operation === "write")).toHaveLength(59);
    expect(cacheableShare).toBeGreaterThanOrEqual(0.85);

    // It met each mishap, and broke no rule but those of a dialect that it had yet to learn.
    const faults = new Set(exchanges.flatMap(({ fault }) => fault ?? []));
    const mishaps = [
      "Slow down",
      "Could not process image",
      "broken",
      STRICT_APIS[provider].tooLong,
    ];
    expect(mishaps.filter((one) => !faults.delete(one))).toEqual([]);
    expect(faults.size).toBe(provider === "openai-compatible" ? 2 : 0);

    const prompts = exchanges.map(({ prompt }) => prompt);
    expect(new Set(prompts.map(({ system, tools }) => system + JSON.stringify(tools))).size).toBe(
      1,
    );
    expect(prompts.map(({ toolChoice }) => toolChoice).join(" ")).toMatch(/^(auto )+none$/);
    const taken = exchanges.filter(({ fault }) => !fault).flatMap(({ prompt }) => prompt.blocks);
    const heights = taken
      .filter(({ kind }) => kind === "image")
      .map((one) => imageBytes(one).readUInt32BE(20));
    expect(new Set(heights)).toEqual(new Set([2000, 20]));

    expect(prompts.at(-1).blocks[0].text).toContain(NOTES_MARK);
    expect(JSON.stringify(result)).not.toContain(NOTES_MARK);
    const whole = exchanges.filter(({ fault }) => !fault).map(({ usage }) => usage);
    const sum = (key) => whole.reduce((total, usage) => total + usage[key], 0);
    expect([result.tokens.input, result.cachedTokens]).toEqual([sum("input"), sum("cached")]);
  });
});

test.for(PROVIDERS)("it costs what the published prices of %s give", async (provider) => {
  const { result, exchanges } =
    (!PRICED[provider] && plain.get(provider)) || (await runLongJob(provider, PRICED[provider]));
  const counted = (isEstimate) => result.requests.filter((one) => one.isEstimate === isEstimate);
  const usd = (requests) => requests.reduce((sum, { cost }) => sum + cost, 0) / 1e9;
  const published = (fault) =>
    exchanges
      .filter((one) => one.fault === fault)
      .reduce((sum, { usage }) => sum + publishedCost(provider, usage), 0);
  expect(usd(counted(false))).toBeCloseTo(published(undefined), 7);
  // What was refused costs nothing. The answer that broke off is counted, and not too low.
  expect(counted(true)).toHaveLength(1);
  expect(usd(counted(true))).toBeGreaterThan(published("broken"));
});

test("a run that goes through JSON at every step sends the same bytes", async () => {
  const sent = (exchanges) => exchanges.map((one) => one.sent);
  const expected = await Promise.all(
    PROVIDERS.map(
      async (provider) => (plain.get(provider) ?? (await runLongJob(provider))).exchanges,
    ),
  );
  const { step } = loop;
  const stored = (value) => JSON.parse(JSON.stringify(value));
  const throughJson = vi.spyOn(loop, "step").mockImplementation((run, event) => {
    const given = stored([run, event]);
    const stepped = stored(step(...given));
    // It changes nothing that it is given.
    expect(JSON.stringify(given)).toBe(JSON.stringify([run, event]));
    return stepped;
  });
  onTestFinished(() => throughJson.mockRestore());
  const jobs = await Promise.all(PROVIDERS.map((provider) => runLongJob(provider)));
  expect(throughJson.mock.calls.length).toBeGreaterThan(PROVIDERS.length * JOB_STEPS);
  for (const [at, { exchanges }] of jobs.entries())
    expect(sent(exchanges)).toEqual(sent(expected[at]));
});
