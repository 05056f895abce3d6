import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig } from "@skapi/host/home/config";
import { DAY, HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { expect, onTestFinished, test, vi } from "vitest";
import { Store } from "../../shared/store/store.ts";
import { CallQueue } from "./call-queue.ts";
import { keepCallerInformed } from "./replies.ts";
import { isKnown, markDone, markStarted, pruneRequests, storedOutcome } from "./requests.ts";

const headFor = (id, more) => ({
  sender: "caller",
  header: { id, type: "call" },
  deadline: Date.now() + 5 * MINUTE,
  bytes: 0,
  ...more,
});

test("a result waits for as long as payloads are kept, and no request is forgotten while it could be taken", async () => {
  const dir = mkdtempSync(join(tmpdir(), "skapi-requests-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const store = new Store(join(dir, "core.db"), (error) => expect.unreachable(error));
  const [kept, unkept, running] = [7 * DAY, 0, 0].map((keptMs, id) => headFor(`${id}`, { keptMs }));
  const refused = headFor("refused");
  for (const head of [kept, unkept, running]) markStarted(store, head, "peer");
  for (const head of [kept, unkept]) markDone(store, head, "peer", { type: "result", body: "{}" });
  markDone(store, refused, "peer", { type: "error", code: "FORBIDDEN" });
  function knownAfter(ms, config = "") {
    pruneRequests(store, parseConfig(config, ""), Date.now() + ms);
    return [kept, unkept, refused, running].map((head) => isKnown(store, head));
  }

  expect(knownAfter(HOUR)).toEqual([true, true, true, true]);
  expect(knownAfter(6 * DAY)).toEqual([true, false, false, true]);
  expect(storedOutcome(store, kept)).toMatchObject({ body: "{}" });
  knownAfter(6 * DAY, "retention: { payloads: 3d }");
  expect(storedOutcome(store, kept)).toMatchObject({ code: "OUTCOME_UNKNOWN" });
  expect(knownAfter(8 * DAY)).toEqual([false, false, false, true]);
  await store.close();
});

test("an hour's job that takes a step each second tells its caller under 200 times", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const told = [];
  const parts = {
    peers: { ofSender: () => ({ id: "peer" }) },
    link: { send: ({ text }) => told.push(JSON.parse(text)) },
  };
  const queue = new CallQueue(parseConfig("", "config.yaml").limits);
  const head = headFor("long");
  const call = queue.add(
    { ...head, header: { ...head.header, type: "call", lasts: true } },
    "peer",
  );
  queue.startClock(call, 0);
  call.steps = 0;
  keepCallerInformed(parts, call);
  for (; call.steps < 3600; call.steps++) vi.advanceTimersByTime(SECOND);
  expect(told.length).toBeLessThan(200);
  const { steps, ranMs, leftMs } = told.at(-1);
  expect(steps).toBeGreaterThanOrEqual(3570);
  expect([Math.ceil(ranMs / SECOND), ranMs + leftMs]).toEqual([steps + 1, 2 * HOUR]);

  // While it waits for a command, its limit stands still, and the time that its caller sees goes on.
  const resting = queue.rest(call);
  vi.advanceTimersByTime(MINUTE);
  resting[Symbol.dispose]();
  vi.advanceTimersByTime(MINUTE);
  expect(told.at(-1).ranMs + told.at(-1).leftMs).toBe(2 * HOUR + MINUTE);
});
