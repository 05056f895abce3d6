import { csv } from "@skapi/client/words/csv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { table } from "./table.ts";
import { oneLine, printable } from "./terminal.ts";
import { sampleCall } from "./views/card.ts";
import { outputLines } from "./views/value.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const OBEYED = ["\u001b", "\u009b", "\u0007", "\r", "\b", "\u007f", "\u202e", "\u2066", "\u2028"];
const hostile = fc.string({ unit: fc.constantFrom(...OBEYED, "[31m", "\n", "\t", "é", "\\", '"') });

test("no text reaches a terminal with a character that it would obey", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      for (const character of OBEYED) expect(printable(text)).not.toContain(character);
      expect(oneLine(text)).not.toContain("\n");
    }),
    SEEDED,
  );
});

test("JSON means the same once it is printable", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(JSON.parse(printable(JSON.stringify({ [text]: text })))).toEqual({ [text]: text });
    }),
    SEEDED,
  );
});

test("a table keeps one row a line, aligned by width on screen", () => {
  const rows = [
    { name: "审查", tier: "KNOWN" },
    { name: "a\nb", tier: null },
  ];
  expect(table(rows, { NAME: (row) => row.name, TIER: (row) => row.tier }).slice(1)).toEqual([
    "审查  KNOWN",
    "a b   -",
  ]);
});

test("CSV quotes its cells, and none is a formula", () => {
  const names = ["=1+1", "+1", "-1", "@SUM(A1)", 'a,"b"', null];
  expect(csv(names, { name: (name) => name, calls: () => 2 })).toBe(
    `name,calls\n'=1+1,2\n'+1,2\n'-1,2\n'@SUM(A1),2\n"a,""b""",2\n,2`,
  );
});

test("an output is a lone text as it is, or else an outline", () => {
  expect(outputLines({ result: "one\ntwo\n" })).toEqual(["one\ntwo"]);
  const output = { score: 3, none: [], findings: [{ file: "a.ts", note: "one\ntwo" }, "plain"] };
  expect(outputLines(output).join("\n")).toBe(
    "score: 3\nnone: []\nfindings:\n  - file: a.ts\n    note:\n      one\n      two\n  - plain",
  );
});

test("a peer's names stay plain words in a call to paste", () => {
  const inputSchema = { properties: { "$(id)": { type: "array" } }, required: ["$(id)"] };
  expect(sampleCall("acme", { name: "--input=@secret", inputSchema })).toBe(
    "skapi call acme -- '--input=@secret' '$(id)'='[]'",
  );
});
