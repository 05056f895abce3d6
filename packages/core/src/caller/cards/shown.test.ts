import { DAY, MINUTE } from "@skapi/protocol/units";
import { expect, test } from "vitest";
import { afterLook, afterMention, unseenChanges } from "./shown.ts";

const card = (prices) => ({
  changes: [],
  prices: Object.entries(prices).map(([skill, amount]) => ({
    skill,
    amount,
    currency: "USD",
    accepted: false,
  })),
});

test("a look at which nothing waited lapses, and one at which something did never does", () => {
  const [idle, waiting, raised] = [card({}), card({ a: "1" }), card({ a: "900" })];
  expect(unseenChanges(afterLook(idle, 0), raised, MINUTE)).toHaveLength(1);
  expect(unseenChanges(afterLook(idle, 0), raised, DAY)).toEqual([]);
  expect(unseenChanges(afterLook(waiting, 0), raised, 400 * DAY)).toHaveLength(1);
});

test("a price that was named in passing binds its own skill alone", () => {
  const shown = afterMention(undefined, card({ a: "1", b: "1" }), 0, "a");
  expect(unseenChanges(shown, card({ a: "2", b: "2" }), 0)).toEqual([
    "a now costs 2 USD, not 1 USD",
  ]);
});

test("a price that came after a look is not shown by a fetch in the background", () => {
  const later = card({ a: "1", b: "900" });
  const shown = afterMention(afterLook(card({ a: "1" }), 0), later, 0);
  expect(unseenChanges(shown, later, 0)).toEqual(["b now costs 900 USD"]);
});
