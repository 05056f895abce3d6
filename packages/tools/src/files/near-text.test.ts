import fc from "fast-check";
import { expect, test } from "vitest";
import { edited } from "./rewrite.ts";

const edit = (text, from, to, everywhere = false) => edited(text, { from, to, everywhere }, 1e6);
const nfd = (text) => text.normalize("NFD");

test.for([
  [
    "“Fees” aren’t due\u00A0– yet…\r\n",
    `"Fees" aren't due - yet...`,
    `"Fees" aren't owed - yet...`,
    "“Fees” aren’t owed\u00A0– yet…\r\n",
  ],
  [nfd("un café noir"), "café noir", "café crème", `${nfd("un café")} crème`],
  ["co\u00ADoperate\u200B now", "cooperate now", "cooperate later", "co\u00ADoperate\u200B later"],
  ["😀 it's\r\nhere", "it’s\nhere", "it’s\nthere", "😀 it's\r\nthere"],
])("Edit takes the only near match in %j, and keeps its characters", ([text, from, to, after]) => {
  expect(edit(text, from, to)).toEqual({
    text: after,
    count: 1,
    notes: [expect.stringContaining("U+")],
  });
});

test.for([
  ["a’b a‘b", "a'b", "c", /"’" \(U\+2019\) where you wrote "'" \(U\+0027\)/],
  ["a’b a’b", "a'b", "c", /2 times/],
  ["a’b", "a'b", "a'b", /U\+2019/],
  [nfd("l’été"), "l'e", "x", /not in the file/],
  ["x\nconst t\u043Etal = 1", "const total", "x", /line 2 then has "\u043E" \(U\+043E\)/],
  ["if (a) {\n\tb();", "if (a) {\n  b();", "x", /line 2 then has "\\t"/],
])("Edit does not guess in %j", ([text, from, to, error]) => {
  expect(() => edit(text, from, to)).toThrow(error);
});

test("an exact match wins, and replace_all tells of a near one that it leaves", () => {
  expect(edit("a’b a'b", "a'b", "c")).toEqual({ text: "a’b c", count: 1, notes: [] });
  expect(edit("a’b a'b", "a'b", "c", true).notes).toEqual([expect.stringContaining("U+2019")]);
  expect(edit("a’b a’b", "a'b", "a'c", true).text).toBe("a’c a’c");
});

test("to change one word of a text as it looks changes only that word", () => {
  const pairs = [
    ["’", "'"],
    ["”", '"'],
    ["\u202F", " "],
    [nfd("é"), "é"],
    ["…", "..."],
    ["—", "-"],
    ["x\u200B", "x"],
  ];
  const pieces = fc.array(
    fc.constantFrom(...pairs, ...["a", " ", "\n", "😀", ".", "'"].map((one) => [one, one])),
  );
  const property = fc.property(pieces, pieces, (before, after) => {
    const text = (side, word) =>
      `<${before.map((pair) => pair[side]).join("")} ${word} ${after.map((pair) => pair[side]).join("")}>`;
    expect(edit(text(0, "old"), text(1, "old"), text(1, "new")).text).toBe(text(0, "new"));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
