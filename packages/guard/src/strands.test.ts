import fc from "fast-check";
import { expect, test } from "vitest";
import { Windows } from "./strands.ts";

test("64 blanks or more become one space, wherever they start and however wide they are", () => {
  const blanks = fc
    .tuple(
      fc.constantFrom(" ", "😀", "-😀", "\uD83D", "\uFFFD"),
      fc.constantFrom(1, 31, 32, 63, 64, 65, 200),
    )
    .map(([blank, times]) => blank.repeat(times));
  const letters = fc.string({ unit: fc.constantFrom("a", "7", "字", "𠀀"), maxLength: 3 });
  const agrees = fc.property(fc.array(fc.tuple(letters, blanks), { minLength: 1 }), (pairs) => {
    const [start, rest] = [pairs.flat().join(""), "a".repeat(65_536)];
    const windows = new Windows();
    const [first] = [...windows.add(start), ...windows.add(rest)];
    expect(first.slice(0, -rest.length)).toBe(start.replaceAll(/[^\p{L}\p{N}]{64,}/gu, " "));
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
