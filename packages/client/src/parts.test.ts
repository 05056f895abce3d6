import fc from "fast-check";
import { expect, test } from "vitest";
import { splitInParts } from "./parts.ts";

const piece = fc.tuple(fc.constantFrom("\n", "a", "😀", "é", "a line\n"), fc.nat(9000));

test("parts are whole characters, are short in bytes and lines, and add up to the text", () => {
  const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const text = pieces.map(([one, times]) => one.repeat(times)).join("");
    const parts = splitInParts(text);
    expect(parts.join("")).toBe(text);
    for (const part of parts) {
      expect(part.isWellFormed()).toBe(true);
      expect(Buffer.byteLength(part)).toBeLessThanOrEqual(8000);
      expect(part.split("\n").length).toBeLessThan(2000);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
