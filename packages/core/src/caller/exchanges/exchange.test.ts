import { DAY, HOUR, MINUTE, SECOND } from "@skapi/protocol/units";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Exchange } from "./exchange.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const NO_BODY = { body: "", bytes: 0 };

/** A call that lasts, whose caller waits a week after each `accepted`. */
function lastingCall() {
  const [sent, onEnd] = [[], vi.fn()];
  const link = {
    clockOffsetMs: 0,
    large: { has: () => false, withdraw() {} },
    mayBeArriving: () => false,
    send: ({ text }) => sent.push(JSON.parse(text.split("\t")[0])),
  };
  const deadline = Date.now() + 5 * MINUTE;
  let giveUpAt = deadline;
  const ask = {
    to: "owner",
    header: { skapi: 1, type: "call", id: "request-1", deadline, lasts: true },
    body: "{}",
    giveUpAt: () => giveUpAt,
    onUpdate: ({ type }) => type === "accepted" && (giveUpAt = Date.now() + 7 * DAY),
  };
  const exchange = new Exchange(link, ask, onEnd);
  const answer = (type) => exchange.receive({ type }, NO_BODY);
  return { sent, onEnd, answer, exchange, link };
}

test("an hour's job is asked after about once a minute, and never sent again", () => {
  const { sent, onEnd, answer } = lastingCall();
  for (let answered = 0, ms = 0; ms < HOUR; ms += SECOND) {
    for (; answered < sent.length; answered++) answer("accepted");
    vi.advanceTimersByTime(SECOND);
  }
  expect(sent.slice(1).every(({ followUp }) => followUp)).toBe(true);
  expect(sent.length).toBeGreaterThan(60);
  expect(sent.length).toBeLessThan(80);
  expect(onEnd).not.toHaveBeenCalled();
});

test("jobs that were accepted within one second are asked after together", () => {
  vi.setSystemTime(DAY);
  const calls = Array.from({ length: 9 }, () => {
    vi.advanceTimersByTime(100);
    const call = lastingCall();
    call.answer("accepted");
    return call;
  });
  vi.advanceTimersByTime(2100);
  expect(calls.map(({ sent }) => sent.at(-1).followUp)).toEqual(Array(9).fill(true));
});

test("a silent owner is asked ever less often, and is told when the caller gives up", () => {
  const { sent, onEnd, answer } = lastingCall();
  answer("accepted");
  vi.advanceTimersByTime(DAY);
  expect(sent.length).toBeGreaterThan(280);
  expect(sent.length).toBeLessThan(330);
  vi.advanceTimersByTime(6 * DAY - SECOND);
  expect(onEnd).not.toHaveBeenCalled();
  vi.advanceTimersByTime(MINUTE);
  expect(onEnd.mock.calls).toEqual([[undefined]]);
  expect(sent.at(-1)).toMatchObject({ type: "cancel", id: "request-1" });
});

test("a caller that slept through its deadline has minutes to learn that the call was taken", () => {
  const { onEnd, answer } = lastingCall();
  vi.setSystemTime(Date.now() + 8 * HOUR);
  vi.advanceTimersByTime(4 * MINUTE);
  answer("accepted");
  vi.advanceTimersByTime(DAY);
  answer("result");
  expect(onEnd.mock.calls).toMatchObject([[{ type: "result" }]]);
});

test("a call that nobody takes ends at its deadline", () => {
  const { onEnd } = lastingCall();
  vi.advanceTimersByTime(5 * MINUTE - SECOND);
  expect(onEnd).not.toHaveBeenCalled();
  vi.advanceTimersByTime(2 * SECOND);
  expect(onEnd.mock.calls).toEqual([[undefined]]);
});

test.each(["input", "result"])("a call outlasts its deadline while its %s crosses", (body) => {
  const { onEnd, answer, exchange } = lastingCall();
  for (let minutes = 0; minutes < 40; minutes += 2) {
    vi.advanceTimersByTime(2 * MINUTE);
    if (body === "input") answer("receiving");
    else exchange.notePart();
  }
  vi.advanceTimersByTime(4 * MINUTE);
  expect(onEnd).not.toHaveBeenCalled();
  vi.advanceTimersByTime(2 * MINUTE);
  expect(onEnd.mock.calls).toEqual([[undefined]]);
});

test("an owner cannot keep a call open for good with parts", () => {
  const { onEnd, exchange } = lastingCall();
  for (let minutes = 0; minutes < 70 && onEnd.mock.calls.length === 0; minutes++) {
    exchange.notePart();
    vi.advanceTimersByTime(MINUTE);
  }
  expect(onEnd.mock.calls).toEqual([[undefined]]);
});

test("nothing is asked for again while the answer may be arriving", () => {
  const { sent, link } = lastingCall();
  link.mayBeArriving = () => true;
  vi.advanceTimersByTime(MINUTE);
  expect(sent).toHaveLength(1);
  link.mayBeArriving = () => false;
  vi.advanceTimersByTime(SECOND);
  expect(sent).toHaveLength(2);
});
