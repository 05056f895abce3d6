import { HOUR, MINUTE } from "@skapi/protocol/units";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Clocks } from "./clock.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a backlog and a slow send leave a right clock alone, at the cost of one echo", async () => {
  const clocks = new Clocks();
  const clock = clocks.of("a");
  const echo = vi.fn(async () => Date.now());
  await clock.onReceived(Date.now() - 50, echo);
  expect(echo).not.toHaveBeenCalled();
  for (const age of [HOUR, 10 * MINUTE]) await clock.onReceived(Date.now() - age, echo);
  clock.onSent(Date.now() - MINUTE, Date.now() - MINUTE / 2);
  expect([clocks.offsetMs, echo.mock.calls.length]).toEqual([0, 1]);
});

test.for([10 * MINUTE, -10 * MINUTE])("a clock that jumps by %i ms is followed", async (jump) => {
  const clocks = new Clocks();
  const clock = clocks.of("a");
  const nodeTime = Date.now();
  clock.onSent(nodeTime, nodeTime);
  vi.setSystemTime(nodeTime + jump);
  await clock.onReceived(nodeTime, async () => nodeTime);
  expect(clocks.offsetMs).toBe(-jump);
});

test("a node shifts deadlines by 30 minutes at most, and never those of another network", async () => {
  const clocks = new Clocks();
  const [wrong, right] = [clocks.of("wrong"), clocks.of("right")];
  wrong.onSent(Date.now(), Date.now() - 5 * HOUR);
  expect(clocks.offsetMs).toBe(-30 * MINUTE);
  await right.onReceived(Date.now(), async () => Date.now());
  wrong.onSent(Date.now(), Date.now() - 5 * HOUR);
  expect(clocks.offsetMs).toBe(0);
});
