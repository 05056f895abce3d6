import fc from "fast-check";
import { expect, test } from "vitest";
import { checkName, freeName, suggestedName } from "./names.ts";

const ID = "ab".repeat(32);

test.for([
  ["acme", "acme"],
  ["  ac\u200Bme\u001B ", "acme"],
  ["ａｃｍｅ", "acme"],
  ["\u0430cme", "\u0430cme-ababab"],
  ["审查", "审查"],
  ["", "peer-ababab"],
  ["--help", "peer-ababab"],
  ["(strangers)", "peer-ababab"],
  ["cd".repeat(32), "cd".repeat(28)],
  [`0x${"1".repeat(40)}`, "peer-ababab"],
])("a peer that suggests %j is called %j", ([suggestion, name]) => {
  expect(suggestedName(suggestion, ID)).toBe(name);
});

test("whatever a peer suggests, the result is a name that the owner could have typed", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 100, size: "max" }), (suggestion) => {
      const name = suggestedName(suggestion, ID);
      expect(checkName(name)).toBe(name);
    }),
    { seed: 1 },
  );
});

test("a name that is taken gets a number", () => {
  expect(freeName("acme", (name) => ["acme", "acme-2"].includes(name))).toBe("acme-3");
});
