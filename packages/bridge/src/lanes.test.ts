import { MAX_MESSAGE_BYTES } from "@skapi/protocol/bridge-api";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Lanes } from "./lanes.ts";

vi.spyOn(console, "error").mockImplementation(() => {});

const line = (text, rest = {}) => ({ to: "a", text, key: text, expiresAt: Infinity, ...rest });

function lanesWith(send = async () => {}, limits) {
  const sent = [];
  const carrier = {
    ready: async () => {},
    async send(peer, text) {
      await send(peer, text);
      sent.push(text);
      return true;
    },
  };
  return { lanes: new Lanes(carrier, limits), sent };
}

test("what queues during a send goes out as one message, and other peers do not wait", async () => {
  const gate = Promise.withResolvers();
  const started = Promise.withResolvers();
  const { lanes, sent } = lanesWith(async (_, text) => {
    if (text !== "1") return;
    started.resolve();
    await gate.promise;
  });
  lanes.queue([line("1")]);
  await started.promise;
  lanes.queue([line("2"), line("1"), line("other", { to: "b" })]);
  lanes.queue([line("3"), line("2"), line("late", { expiresAt: 0 })]);
  await expect.poll(() => sent).toEqual(["other"]);
  gate.resolve();
  await lanes.stop(60_000);
  expect(sent).toEqual(["other", "1", "2\n3"]);
});

test("a failed send is repeated with what has queued since", async () => {
  let failures = 2;
  const { lanes, sent } = lanesWith(async () => {
    if (failures-- === 0) return;
    lanes.queue([line(`after ${failures}`)]);
    throw new Error("refused");
  });
  lanes.queue([line("first")]);
  await lanes.stop(60_000);
  expect(sent).toEqual(["first\nafter 1\nafter 0"]);
});

test("a full lane drops lines, leaves room for other peers, and takes lines again", async () => {
  const { lanes, sent } = lanesWith(undefined, { laneBytes: 1100, totalBytes: 1700 });
  lanes.queue([line("1"), line("2"), line("3"), line("b", { to: "b" }), line("c", { to: "c" })]);
  await expect.poll(() => sent).toEqual(["1\n2", "b"]);
  lanes.queue([line("3")]);
  await expect.poll(() => sent.at(-1)).toBe("3");
});

test("a line over the limit, counted in bytes, refuses its whole request", async () => {
  const { lanes, sent } = lanesWith();
  const wide = line("é".repeat(MAX_MESSAGE_BYTES / 2 + 1));
  expect(() => lanes.queue([line("1"), wide])).toThrow(/over the limit/);
  await lanes.stop(60_000);
  expect(sent).toEqual([]);
});

test("every line goes out once, in order, within the size limit, and alone if it asks", async () => {
  const size = fc.constantFrom(9, 333_333, 499_999, 500_000, MAX_MESSAGE_BYTES);
  const shapes = fc.array(fc.tuple(size, fc.boolean()), { maxLength: 8 });
  const property = fc.asyncProperty(shapes, async (given) => {
    const lines = given.map(([bytes, alone], n) =>
      line(`${n}`.padEnd(bytes), { key: `${n}`, alone }),
    );
    const { lanes, sent } = lanesWith();
    lanes.queue(lines);
    await lanes.stop(60_000);
    expect(sent.join("\n") === lines.map(({ text }) => text).join("\n")).toBe(true);
    expect(sent.every((text) => text.length <= MAX_MESSAGE_BYTES)).toBe(true);
    expect(lines.every(({ text, alone }) => !alone || sent.includes(text))).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a line with bytes attached has a message of its own", async () => {
  const sent = [];
  const send = async (_, text, attaches) => sent.push([text, attaches]) > 0;
  const lanes = new Lanes({ ready: async () => {}, send });
  lanes.queue([line("1"), line("2\tAAAA", { attaches: true }), line("3"), line("4")]);
  await lanes.stop(60_000);
  expect(sent).toEqual([
    ["1", false],
    ["2\tAAAA", true],
    ["3\n4", false],
  ]);
});
