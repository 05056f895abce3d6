import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Lanes } from "./lanes.ts";
import { Router } from "./router.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** One network for each number, on which a send takes that many seconds. */
function carrying(seconds, lastsSeconds = 600) {
  const sent = [];
  const all = seconds.map((takes, network) => {
    async function send(_, text) {
      await new Promise((done) => setTimeout(done, takes * 1000));
      sent.push(`${text} by ${network}`);
      return true;
    }
    const lanes = new Lanes({ ready: async () => {}, send });
    return { network, lanes, link: { isConnected: true } };
  });
  const router = new Router(
    { all, get: (name) => all[name] },
    { routesTo: () => [...all.keys()], noteRoute() {} },
  );
  const line = { to: "a", text: "piece", key: "k", expiresAt: Date.now() + lastsSeconds * 1000 };
  const began = Date.now();
  const took = router
    .carry([line], new AbortController().signal)
    .then(() => (Date.now() - began) / 1000);
  return { all, sent, took };
}

test.each([1, 20, 20.1, 40, 95])(
  "a line that takes %s s leaves once, and is waited for",
  async (s) => {
    const { sent, took } = carrying([s]);
    await vi.runAllTimersAsync();
    expect([sent, await took]).toEqual([["piece by 0"], s]);
  },
);

test("a line whose network goes down leaves by another", async () => {
  const { all, sent, took } = carrying([500, 1]);
  await vi.advanceTimersByTimeAsync(5000);
  all[0].link.isConnected = false;
  await vi.advanceTimersByTimeAsync(60_000);
  expect([sent, await took]).toEqual([["piece by 1"], 21]);
});

test("a line that cannot leave is not waited for past its time", async () => {
  const { sent, took } = carrying([500], 60);
  await vi.advanceTimersByTimeAsync(100_000);
  expect([sent, await took]).toEqual([[], 60]);
});
