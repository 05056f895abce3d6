import { isAscii, isUtf8 } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defuseMarkers, restoreMarkers } from "@skapi/agent/markers";
import { openText } from "./encoding.ts";
import { overwritten } from "./overwrite.ts";
import { edited } from "./rewrite.ts";
import { linesOf } from "./text.ts";

const hex = (digits) => Buffer.from(digits, "hex");
const wide = (text) => Buffer.from(text, "utf16le");
const ascii = (text) => Buffer.from(text, "latin1");
const UTF8 = { é: hex("c3a9"), "😀": hex("f09f9880"), "\u200B": hex("e2808b") };

/** Each with its bytes written out, so that the model owes nothing to the codec under test. */
const FORMS = [
  { plain: ascii, own: UTF8 },
  { plain: ascii, own: UTF8, mark: hex("efbbbf") },
  { plain: ascii, own: { ...UTF8, "\uFFFD": hex("a9") }, named: "utf-8" },
  { plain: wide, own: { é: hex("e900"), "😀": hex("3dd800de") }, mark: hex("fffe") },
  { plain: (text) => wide(text).swap16(), own: { é: hex("00e9") }, mark: hex("feff") },
  { plain: ascii, own: { é: hex("e9"), "€": hex("80"), "“": hex("93") }, named: "windows-1252" },
  // The second byte of 表 is a backslash, and ≒ has two codes.
  {
    plain: ascii,
    own: { 表: hex("955c"), "×": hex("817e"), "≒": hex("8790") },
    named: "shift_jis",
  },
];

/** A file as a list of what Read shows, each with the bytes behind it. */
const files = fc.constantFrom(...FORMS).chain((form) =>
  fc.constantFrom(["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r\r\n"]).chain((endings) => {
    const units = [
      ...["a", "b", "\\", " "].map((shown) => ({ shown, bytes: form.plain(shown) })),
      ...Object.entries(form.own).map(([shown, bytes]) => ({ shown, bytes })),
      ...endings.map((ending) => ({ shown: "\n", bytes: form.plain(ending) })),
    ];
    return fc
      .array(fc.constantFrom(...units), { minLength: 1, maxLength: 24, size: "max" })
      .map((all) => ({ form, units: all }));
  }),
);
const typed = fc.string({
  unit: fc.constantFrom("a", "Z", "\n", "\n", "$&", "é", "×", "€", "\uD83D"),
  maxLength: 4,
});
const bytesOf = (units, form = {}) =>
  Buffer.concat([form.mark ?? hex(""), ...units.map(({ bytes }) => bytes)]);
const shownOf = (units) => units.map(({ shown }) => shown).join("");
const shownIn = (bytes, form) =>
  openText(bytes, "f", form.named).text.replaceAll(/\r*\n|\r/g, "\n");

/** A few legacy texts are UTF-8 by chance, and are then taken for it. */
const passesForUtf8 = (bytes, { named = "utf-8" }) =>
  named !== "utf-8" && isUtf8(bytes) && !isAscii(bytes);

function edit(bytes, named, from, to, everywhere = false) {
  const file = openText(bytes, "f", named);
  return file.encode(edited(file.text, { from, to, everywhere }, Infinity).text);
}

test("for any file and any edit, every byte outside the edit is unchanged, or it is refused", () => {
  const tally = { made: 0, refused: 0 };
  const check = ({ form, units }, start, length, to) => {
    const at = start % units.length;
    const [before, inside, after] = [
      units.slice(0, at),
      units.slice(at, at + length),
      units.slice(at + length),
    ];
    const from = shownOf(inside);
    fc.pre(shownOf(units).indexOf(from) === shownOf(before).length);
    let result;
    try {
      result = edit(bytesOf(units, form), form.named, from, to);
    } catch (error) {
      expect(error.message).toMatch(
        /times\.|no way to write|Keep them all|cannot be written back|mix two|is in utf-8/,
      );
      tally.refused++;
      return;
    }
    tally.made++;
    const [head, tail] = [bytesOf(before, form), bytesOf(after)];
    expect(result.subarray(0, head.length)).toEqual(head);
    expect(result.subarray(result.length - tail.length)).toEqual(tail);
    if (!passesForUtf8(result, form))
      expect(shownIn(result, form)).toBe(shownOf(before) + to + shownOf(after));
  };
  fc.assert(fc.property(files, fc.nat(), fc.integer({ min: 1, max: 8 }), typed, check), {
    seed: 24,
    numRuns: 4000,
  });
  expect(tally.made).toBeGreaterThan(1500);
  expect(tally.refused).toBeGreaterThan(100);
});

test("replace_all changes each match, and no other byte", () => {
  const check = ({ form, units }) => {
    fc.pre(
      !passesForUtf8(bytesOf(units), form) &&
        units.some(({ shown }) => shown === "\\") &&
        !shownOf(units).includes("≒"),
    );
    const expected = units.map((unit) => (unit.shown === "\\" ? { bytes: form.plain("/") } : unit));
    expect(edit(bytesOf(units, form), form.named, "\\", "/", true)).toEqual(
      bytesOf(expected, form),
    );
  };
  fc.assert(fc.property(files, check), { seed: 24, numRuns: 500 });
});

test("what Read shows can be written back, as it is or with a word changed", () => {
  const check = ({ form, units }, start) => {
    fc.pre(!shownOf(units).includes("≒"));
    const bytes = bytesOf(units, form);
    fc.pre(!passesForUtf8(bytes, form));
    const write = (text) => overwritten(bytes, "f", text, form.named);
    const shown = linesOf(openText(bytes, "f", form.named).text).join("\n");
    expect(write(shownOf(units))).toEqual(bytes);
    if (units.at(-2)?.shown !== "\n" && shown !== "") expect(write(shown)).toEqual(bytes);
    const changed = units.toSpliced(start % units.length, 0, {
      shown: "Z",
      bytes: form.plain("Z"),
    });
    const lines = shownOf(units).split("\n");
    // Of two equal lines with different endings, nothing says which one was changed.
    if (new Set(lines).size === lines.length && !/\uFFFDZ\uFFFD/.test(shownOf(changed)))
      expect(write(shownOf(changed))).toEqual(bytesOf(changed, form));
  };
  fc.assert(fc.property(files, fc.nat(), check), { seed: 24, numRuns: 2000 });
});

test.for([
  [
    'id\r\n1,"two\nlines"\r\n2,plain\r\n',
    "2,plain",
    "2,plain\n3,new",
    'id\r\n1,"two\nlines"\r\n2,plain\r\n3,new\r\n',
  ],
  ['id\r\n1,"two\nlines"\r\n', '1,"two', '0,new\n1,"two', 'id\r\n0,new\r\n1,"two\nlines"\r\n'],
  ['id\r\n1,"two\nlines"\r\n', "two", "two\nmore", 'id\r\n1,"two\nmore\nlines"\r\n'],
  ["a\r\nb\r\nc\nd\r\ne\r\n", "b\nc\nd", "B\nc\nD", "a\r\nB\r\nc\nD\r\ne\r\n"],
  ['a\r"x\ny"\rz\r', "z", "z\nn", 'a\r"x\ny"\rz\rn\r'],
  ["a\rb", "b", "b\nc", "a\rb\rc"],
  ["a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"],
])("a new line in %j ends as those around it do", ([text, from, to, expected]) => {
  expect(edit(Buffer.from(text), undefined, from, to).toString()).toBe(expected);
});

test.for([
  ["a\r\nLIMIT = 1\r\n", "a\nLIMIT = 2", "a\r\nLIMIT = 2\r\n"],
  ["LIMIT = 1\n", "LIMIT = 2", "LIMIT = 2\n"],
  ["a\nb", "a\nc\n", "a\nc"],
  ["a\nb", "a\nb\n", "a\nb\n"],
  ["old\n", "new", "new"],
  ['id\r\n1,"a\nb"\r\n2\r\n', 'id\n0\n1,"A\nB"\n2\n', 'id\r\n0\r\n1,"A\nB"\r\n2\r\n'],
])("Write of a changed copy of %j keeps how its lines end", ([old, content, expected]) => {
  expect(overwritten(Buffer.from(old), "f", content, undefined).toString()).toBe(expected);
});

test("an encoding that the file plainly lacks is refused, and a rare code costs only its line", () => {
  expect(() => edit(hex("c3bc78"), "windows-1252", "x", "ä")).toThrow("f is in utf-8");
  expect(() => edit(hex("e978"), "utf-8", "x", "ü")).toThrow("mix two encodings");
  expect(() => overwritten(wide("x=1\r\n"), "f", "x=2", undefined)).toThrow("utf-16le");
  expect(edit(hex("eee00a78"), "shift_jis", "x", "y")).toEqual(hex("eee00a79"));
  expect(() => edit(hex("eee078"), "shift_jis", "x", "y")).toThrow("Line 1");
});

test("Write takes an encoding for a new file, and guesses none for an old one", () => {
  expect(overwritten(undefined, "f", "é", "utf-16")).toEqual(hex("fffee900"));
  expect(overwritten(undefined, "f", "é", "utf-8-sig")).toEqual(hex("efbbbfc3a9"));
  expect(overwritten(hex("fffee900"), "f", "é", "utf-8")).toEqual(hex("c3a9"));
  expect(overwritten(hex("efbbbf61"), "f", "\uFEFFb", undefined)).toEqual(hex("efbbbf62"));
  expect(() => overwritten(hex("e9"), "f", "é", undefined)).toThrow("f is not UTF-8");
  expect(() => overwritten(undefined, "f", "é", "ansi-ish")).toThrow("There is no encoding");
  expect(() => overwritten(hex("61"), "f", "a… [line cut]", undefined)).toThrow("only a part");
});

test("a control token's defusing is undone exactly", () => {
  const pieces = fc.constantFrom("<|im_end|>", "[INST]", "<<SYS>>", "<", "[", "\u200B", "|", "a");
  const check = (text) => {
    expect(defuseMarkers(text)).not.toMatch(/<\|im_end\|>|\[INST\]|<<SYS>>/);
    expect(restoreMarkers({ list: [defuseMarkers(text)] })).toEqual({ list: [text] });
  };
  fc.assert(fc.property(fc.string({ unit: pieces }), check), { seed: 24, numRuns: 1000 });
});
