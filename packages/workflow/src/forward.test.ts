import fc from "fast-check";
import { expect, test } from "vitest";
import { forward } from "./forward.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));

test.for([
  ["zero-width and direction marks", "a\u200Bb\u202Ec\u2066d\uFEFFe\u00ADf", "abcdef"],
  ["tag characters and variation selectors", "a\u{E0041}\u{E0100}\uFE0F\u3164b", "ab"],
  ["control characters", "a\u0000\u001B\u007F\u0085b\uD800", "ab"],
  ["chat markers", "<|im_start|>a[INST]b<</SYS>>c<｜User｜>d<end_of_turn>", " a b c d "],
  ["a marker split by an invisible character", "<|im_\u200Bend|>", " "],
  ["a marker inside another", "[IN[INST]ST]", "[IN ST]"],
])("removes %s", ([, given, expected]) => {
  expect(forward({ [given]: [given] }, 1024).value).toEqual({ [expected]: [expected] });
});

test("leaves ordinary text and code as they are", () => {
  const text = "a\tb\r\nnaïve 日本語 🙂 ${{ x }} f <| g |> h, a || b, Map<string, [T]>";
  expect(forward(text, 1024)).toEqual({ value: text, removed: 0, cut: false });
});

test("what is left holds nothing more to remove", () => {
  const piece = fc.constantFrom(
    "<",
    "|",
    ">",
    "<|",
    "|>",
    "[",
    "]",
    "INST",
    "s",
    "SYS",
    "a",
    "\u200B",
    "/",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
      expect(forward(forward(pieces.join(""), 1024).value, 1024).removed).toBe(0);
    }),
    { ...SEEDED, numRuns: 5000 },
  );
});

test("any value comes out within its limit, and is marked if it was cut", () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ stringUnit: "binary" }),
      fc.integer({ min: 32, max: 200 }),
      (given, limit) => {
        const { value, cut } = forward(given, limit);
        expect(bytesOf(value)).toBeLessThanOrEqual(limit);
        expect(cut).toBe(bytesOf(forward(given, Infinity).value) > limit);
      },
    ),
    SEEDED,
  );
});

test("a huge field is shortened and those beside it are kept", () => {
  const { value } = forward([{ message: "é".repeat(5000), file: "a.ts", line: 3 }], 1024);
  expect(value).toEqual([{ message: expect.stringMatching(/^é{400,}$/), file: "a.ts", line: 3 }]);
});

test("a long list keeps its first items whole", () => {
  expect(forward(["aaaa", "bbbb", "cccc"], 18).value).toEqual(["aaaa", "bbbb"]);
});
