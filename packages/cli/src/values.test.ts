import { formatDuration } from "@skapi/client/words/format";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { asCount, asDay, asDeadline, asDuration, asList, asTier } from "./values.ts";

beforeEach(() => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  vi.setSystemTime("2027-01-10T12:00:00Z");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

test.for([
  ["14d", "2027-01-24T12:00:00.000Z"],
  ["2027-01-31", "2027-01-31T14:59:59.000Z"],
  ["2027-01-31 17:00", "2027-01-31T08:00:00.000Z"],
  ["2027-01-31T17:00:00Z", "2027-01-31T17:00:00.000Z"],
  ["2027-01-31T17:00-05:00", "2027-01-31T22:00:00.000Z"],
])("the deadline %s is %s", ([text, time]) => {
  expect(asDeadline(text)).toBe(time);
});

test("days, lists and tiers are read as people type them", () => {
  expect([asDay("2026-12-01"), asDay("9d")]).toEqual(["2026-12-01", "2027-01-01"]);
  expect(asList("b, a,", ["a"])).toEqual(["a", "b"]);
  expect(asTier("Internal")).toBe("INTERNAL");
});

test.for([
  [asDeadline, ["2027-02-30", "2027-13-01", "01/02/2027", "2027-01-31T25:00", "2026-01-01", "14"]],
  [asDay, ["2027-02-30", "yesterday"]],
  [asDuration, ["30", "0s", "-1h", "1M", "99999d"]],
  [asCount, ["0", "1.5", "1e3", ""]],
  [asList, [","]],
  [asTier, ["2", "admin"]],
])("%o refuses what is wrong or ambiguous", ([parse, texts]) => {
  for (const text of texts) expect(() => parse(text), text).toThrow(/Give|passed|tiers/);
});

test.for([
  [850, "850ms"],
  [59_600, "1m"],
  [7_500_000, "2h 5m"],
  [14 * 86_400_000 - 2000, "14d"],
])("%d ms reads %s", ([ms, text]) => {
  expect(formatDuration(ms)).toBe(text);
});
