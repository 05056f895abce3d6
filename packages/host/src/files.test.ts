import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText } from "./files.ts";

function lenient(bytes) {
  const warnings = [];
  const leniency = { warn: (warning) => warnings.push(warning), ifBinary: "Use --file." };
  return { text: decodeText(bytes, "a.diff", leniency), warnings };
}

test("any text reads the same in UTF-8 and UTF-16, with a byte order mark", () => {
  const texts = fc.string({ unit: "grapheme" }).filter((text) => !/[\0\uFEFF\uFFFD]/.test(text));
  const property = fc.property(texts, (text) => {
    const marked = `\uFEFF${text}`;
    const saved = [text, marked].map((one) => Buffer.from(one));
    saved.push(Buffer.from(marked, "utf16le"), Buffer.from(marked, "utf16le").swap16());
    for (const bytes of saved) expect(lenient(bytes)).toEqual({ text, warnings: [] });
  });
  fc.assert(property, { seed: 19, numRuns: 200 });
});

test("a stray byte is replaced with a warning, or refused when there is nobody to warn", () => {
  const bytes = Buffer.from("one\ncafé\nthree", "latin1");
  expect(lenient(bytes)).toEqual({
    text: "one\ncaf\uFFFD\nthree",
    warnings: [expect.stringMatching(/^a\.diff .* line 2\./)],
  });
  expect(() => decodeText(bytes, "a.diff")).toThrow(/line 2\. Save it as UTF-8/);
});

test("a replacement character that the file really has is no fault", () => {
  expect(lenient(Buffer.from("\uFFFD"))).toEqual({ text: "\uFFFD", warnings: [] });
});

test("a binary file is refused, and valid text with NULs passes with a warning", () => {
  expect(() => lenient(Buffer.from("89504e470d0a1a0a0000000d", "hex"))).toThrow(/binary.*--file/);
  expect(lenient(Buffer.from("a\0b"))).toMatchObject({
    text: "a\0b",
    warnings: [expect.stringMatching(/NUL/)],
  });
});
