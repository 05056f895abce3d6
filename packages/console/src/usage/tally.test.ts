import fc from "fast-check";
import { expect, test } from "vitest";
import { axisTop, byPeer, capped, periods, sum } from "./tally.ts";

test("periods are whole days in UTC, across a year's end and a leap day", () => {
  const january = periods(new Date("2028-01-01T00:00:00Z"));
  expect(january["This month"]).toEqual(["2028-01-01"]);
  expect(january["Last 7 days"]?.[0]).toBe("2027-12-26");
  expect(january["Last month"]).toHaveLength(31);
  expect(periods(new Date("2028-03-31T23:59:59Z"))["Last month"]?.at(-1)).toBe("2028-02-29");
});

test("an axis holds its peak, wastes under half, and has a whole middle", () => {
  const holds = (peak: number): boolean => {
    const top = axisTop(peak);
    return top >= peak && top <= Math.max(2, 2 * peak) && top % 2 === 0;
  };
  fc.assert(fc.property(fc.oneof(fc.nat(30), fc.nat()), holds), { seed: 1, numRuns: 500 });
});

test("peers that do not fit in a chart are counted together, and none is lost", () => {
  const counts = { model: null, succeeded: 0, failed: 0, tokensIn: 0, tokensOut: 0 };
  const rows = [1, 5, 2, 9].map((calls) => ({
    ...counts,
    peer: `p${calls}`,
    peerId: `${calls}`,
    calls,
  }));
  const series = capped(byPeer(rows), 3);
  expect(series.map((one) => [one.name, sum(one.rows, (row) => row.calls)])).toEqual([
    ["p9", 9],
    ["p5", 5],
    ["2 others", 3],
  ]);
});
