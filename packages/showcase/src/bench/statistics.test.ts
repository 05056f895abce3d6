import { expect, test } from "vitest";
import { histogram, inFlight, summarise } from "./statistics.ts";

const hundred = Array.from({ length: 100 }, (_, at) => 100 - at);

test("percentiles are by nearest rank", () => {
  expect(summarise(hundred)).toEqual({
    n: 100,
    p50Ms: 50,
    p95Ms: 95,
    p99Ms: 99,
    minMs: 1,
    maxMs: 100,
  });
  expect(summarise([7])).toMatchObject({ p50Ms: 7, p99Ms: 7 });
});

test.for([[hundred], [[5, 5, 5]], [[0, 3, 90_000]]])(
  "a histogram counts each sample once",
  ([samples]) => {
    const counts = histogram(samples).map((line) => Number(/ (\d+)$/.exec(line)?.[1] ?? 0));
    expect(counts.reduce((sum, count) => sum + count)).toBe(samples.length);
  },
);

test("work is done n times, with no more under way than asked", async () => {
  let underWay = 0;
  const seen = await inFlight(10, 3, async () => {
    const now = ++underWay;
    await Promise.resolve();
    underWay--;
    return now;
  });
  expect([seen.length, Math.max(...seen)]).toEqual([10, 3]);
});
