import { join } from "node:path";
import { DAY, HOUR } from "@skapi/protocol/units";
import { afterEach, expect, test, vi } from "vitest";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { SettledTime } from "./settled-time.ts";

afterEach(() => vi.useRealTimers());

test("a leap settles after a day of running that nobody doubts, across restarts", ({
  onTestFinished,
}) => {
  const dir = mkdtempSync(join(tmpdir(), "skapi-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  vi.useFakeTimers();
  /** How far behind it is after one run. */
  function run(offMs, ms, isDoubted = false) {
    vi.setSystemTime(Date.now() + offMs);
    const clock = new SettledTime(join(dir, "clock.json"));
    clock.now();
    vi.advanceTimersByTime(ms);
    const settled = clock.now(isDoubted);
    clock.save();
    return Date.now() - settled;
  }
  expect(run(0, HOUR)).toBe(0);
  expect(run(40 * DAY, 3 * DAY, true)).toBe(40 * DAY);
  expect(run(-40 * DAY, HOUR)).toBe(0);
  expect(run(40 * DAY, 23 * HOUR)).toBe(40 * DAY);
  // A later leap does not ride on the running that an earlier one has had.
  expect(run(7 * DAY, 2 * HOUR)).toBe(7 * DAY);
  expect(run(0, DAY)).toBe(0);
});
