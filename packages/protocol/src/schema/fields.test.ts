import { expect, test } from "vitest";
import { applyFields } from "./fields.ts";

const schema = {
  type: "object",
  properties: {
    text: { type: "string" },
    count: { type: "integer" },
    ratio: { anyOf: [{ type: "number" }, { type: "null" }] },
    on: { $ref: "#/$defs/flag" },
    level: { enum: [1, 2] },
    tags: { type: "array", items: { type: "string" } },
    sizes: { type: "array", items: { type: "integer" } },
    extra: { type: "object" },
  },
  $defs: { flag: { type: "boolean" } },
};
const read = (pairs) =>
  applyFields(
    schema,
    {},
    pairs.map((pair) => pair.split("=")),
  );

test.for([
  [["text=007"], { text: "007" }],
  [
    ["count=42\r\n", "ratio=.5", "on=True", "level=2"],
    { count: 42, ratio: 0.5, on: true, level: 2 },
  ],
  [["ratio=null"], { ratio: null }],
  [["tags=a"], { tags: ["a"] }],
  [['tags=["a","b"]'], { tags: ["a", "b"] }],
  [["sizes=1", "sizes=2"], { sizes: [1, 2] }],
  [['extra=\uFEFF{"a":1}'], { extra: { a: 1 } }],
  [["unknown=1"], { unknown: "1" }],
])("reads %j", ([pairs, value]) => {
  expect(read(pairs)).toEqual({ ok: true, value });
});

test.for([
  [["count=1.5"], "count must be a whole number"],
  [["count="], "count must be a whole number"],
  [["count=9007199254740993"], "too large"],
  [["ratio=1e999"], "too large"],
  [["on=maybe"], "on must be true or false"],
  [["tags=[a,b]"], "tags=a tags=b"],
  [["text=a", "text=b"], "given 2 times"],
])("refuses %j", ([pairs, error]) => {
  expect(read(pairs).error).toContain(error);
});

test("without a schema, fields are text laid over the input", () => {
  const { value } = applyFields(undefined, { a: 1, b: 2 }, [
    ["b", "3"],
    ["__proto__", "x"],
  ]);
  expect(JSON.stringify(value)).toBe('{"a":1,"b":"3","__proto__":"x"}');
});
