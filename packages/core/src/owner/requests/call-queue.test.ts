import { setImmediate } from "node:timers/promises";
import { parseConfig } from "@skapi/host/home/config";
import { DAY, HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { expect, onTestFinished, test, vi } from "vitest";
import { CallQueue, ranMs } from "./call-queue.ts";

function queueWith(limits) {
  const queue = new CallQueue({ ...parseConfig("", "").limits, ...limits });
  onTestFinished(() => queue.close());
  let ids = 0;
  const submit = (peer, bytes = 1, fields = {}, isModelJob = false) => {
    const head = {
      sender: peer,
      header: { id: String(ids++), type: "call", ...fields },
      deadline: Date.now() + 60_000,
      bytes,
    };
    const call = queue.add(head, peer, isModelJob);
    if (!queue.tryStart(call)) void queue.place(call);
    return call;
  };
  const running = () => queue.active().filter((call) => call.startedAt !== undefined);
  return { queue, submit, running };
}

test("a flooding peer fills its own share, and another's call starts at once", () => {
  const { submit, running } = queueWith({ running: 4, running_per_peer: 2 });
  for (let count = 0; count < 10; count++) submit("flood");
  submit("other");
  expect(running().map(({ peer }) => peer)).toEqual(["flood", "flood", "other"]);
});

test("a free place goes to the peer with the fewest running, not to the longest queue", () => {
  const { queue, submit, running } = queueWith({ running: 3, running_per_peer: 3 });
  const flood = Array.from({ length: 10 }, () => submit("flood"));
  const late = submit("late");
  queue.remove(flood[0]);
  expect(running()).toEqual([flood[1], flood[2], late]);
  queue.remove(flood[1]);
  expect(running()).toEqual([flood[2], flood[3], late]);
});

test("model jobs leave places for handlers, of their own peer and of any other", () => {
  const { queue, submit, running } = queueWith({ queued_per_peer: 40 });
  const flood = (peer) => Array.from({ length: 100 }, () => submit(peer, 1, {}, true));
  const [first, second, third] = [flood("a"), flood("b"), flood("c")];
  expect(running()).toEqual([...first.slice(0, 60), ...second.slice(0, 60)]);
  expect([queue.isFull("a", 1, true), queue.isFull("a", 1)]).toEqual([true, false]);

  const small = Array.from({ length: 5 }, () => submit("a"));
  const other = submit("d");
  expect(running().slice(120)).toEqual([...small.slice(0, 4), other]);
  queue.remove(small[0]);
  expect(running().slice(120)).toEqual([...small.slice(1), other]);

  queue.remove(first[0]);
  expect(running()).toContain(third[0]);
  using _ = queue.rest(first[1]);
  expect(running()).toContain(third[1]);
});

test("the queue is bounded for each peer, and a stopped call leaves it", () => {
  const { queue, submit } = queueWith({ running_per_peer: 1, queued_per_peer: 2 });
  const calls = [submit("a"), submit("a"), submit("a")];
  expect([queue.isFull("a", 1), queue.isFull("b", 1)]).toEqual([true, false]);
  calls[2].stop.abort("CANCELLED");
  queue.remove(calls[2]);
  expect(queue.isFull("a", 1)).toBe(false);
});

test("large inputs run a few at a time, and a small one goes past those that wait", () => {
  const { submit, running } = queueWith({ payload: 100_000 });
  for (let count = 0; count < 10; count++) submit("a", 100_000);
  expect(running()).toHaveLength(2);
  const small = submit("a");
  expect(running().slice(2)).toEqual([small]);
});

test("a drain starts nothing, and interrupts what outlasts it", async () => {
  const { queue, submit, running } = queueWith({ running_per_peer: 1 });
  const [first, second] = [submit("a"), submit("a")];
  first.stop.signal.addEventListener("abort", () => queue.remove(first));
  await queue.drain(1);
  expect([first.stop.signal.reason, second.stop.signal.aborted, running()]).toEqual([
    "INTERRUPTED",
    false,
    [],
  ]);
});

test("a drain interrupts a call that will resume at once, and lets another finish", async () => {
  const { queue, submit } = queueWith({});
  const [stored, handler] = [submit("a"), submit("a")];
  stored.willResume = true;
  const drained = queue.drain(HOUR);
  expect([stored.stop.signal.reason, handler.stop.signal.aborted]).toEqual(["INTERRUPTED", false]);
  [stored, handler].forEach((call) => queue.remove(call));
  await drained;
});

function fakeClock() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  return function stoppedAfter(ms, ...calls) {
    vi.advanceTimersByTime(ms);
    return calls.map(({ stop }) => stop.signal.reason === "DEADLINE_EXCEEDED");
  };
}

test("a call that lasts waits past its deadline, and then has all its time to run", () => {
  const stoppedAfter = fakeClock();
  const { queue, submit } = queueWith({ run_time: 10 * MINUTE });
  const [fresh, resumed, unplaced] = [1, 2, 3].map(() => submit("a", 1, { lasts: true }));
  const timed = submit("a");
  queue.startClock(timed, 0);
  expect(stoppedAfter(MINUTE + SECOND, fresh, timed)).toEqual([false, true]);
  queue.startClock(fresh, 0);
  queue.startClock(resumed, 4 * MINUTE);
  expect(stoppedAfter(6 * MINUTE - SECOND, fresh, resumed)).toEqual([false, false]);
  expect(stoppedAfter(2 * SECOND, fresh, resumed)).toEqual([false, true]);
  expect(stoppedAfter(4 * MINUTE, fresh, unplaced)).toEqual([true, false]);
  expect(stoppedAfter(DAY, unplaced)).toEqual([true]);
});

test("a night's sleep counts against a timeout, and not against the time to run", () => {
  const stoppedAfter = fakeClock();
  const { queue, submit } = queueWith({ run_time: 10 * MINUTE });
  const [lasting, timed] = [submit("a", 1, { lasts: true }), submit("a")];
  [lasting, timed].forEach((call) => queue.startClock(call, 0));
  vi.setSystemTime(Date.now() + 8 * HOUR);
  const woken = submit("a", 1, { lasts: true });
  queue.startClock(woken, 0);
  expect(stoppedAfter(9 * MINUTE, lasting, woken, timed)).toEqual([false, false, true]);
  expect(stoppedAfter(MINUTE + SECOND, lasting, woken)).toEqual([true, true]);
});

test("a call that rests lends its place to another peer, and loses none of its time", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const { queue, submit, running } = queueWith({
    running: 1,
    running_per_peer: 1,
    run_time: MINUTE,
  });
  const [call] = ["a", "a", "b"].map((peer) => submit(peer, 1, { lasts: true }));
  queue.startClock(call, 40 * SECOND);
  const rests = [queue.rest(call), queue.rest(call)];
  expect(running().map(({ peer }) => peer)).toEqual(["a", "b"]);
  for (const rest of rests) {
    vi.advanceTimersByTime(5 * MINUTE);
    expect([call.stop.signal.aborted, ranMs(call)]).toEqual([false, 40 * SECOND]);
    rest[Symbol.dispose]();
  }
  vi.advanceTimersByTime(19 * SECOND);
  expect(call.stop.signal.aborted).toBe(false);
  vi.advanceTimersByTime(2 * SECOND);
  expect(call.stop.signal.reason).toBe("DEADLINE_EXCEEDED");
});

test("cancelling a peer's calls stops no other's, and waits until the last has ended", async () => {
  const { queue, submit } = queueWith({ running_per_peer: 1 });
  const calls = [submit("gone"), submit("gone"), submit("other")];
  let isOver = false;
  const over = queue.cancelAll("gone").then(() => (isOver = true));
  expect(calls.map(({ stop }) => stop.signal.reason)).toEqual([
    "CANCELLED",
    "CANCELLED",
    undefined,
  ]);
  queue.remove(calls[1]);
  await setImmediate();
  expect(isOver).toBe(false);
  queue.remove(calls[0]);
  await over;
});
