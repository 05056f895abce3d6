import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { compileSchema } from "./compile.ts";

const vectors = JSON.parse(
  readFileSync(new URL("../../../../docs/vectors/filter.json", import.meta.url), "utf8"),
);
const object = (properties, rest) => ({ type: "object", properties, ...rest });
function check(schema, value) {
  const compiled = compileSchema(schema);
  expect(compiled.error).toBeUndefined();
  return compiled.value.check(value);
}
const nest = (depth, leaf, wrap) => Array.from({ length: depth }).reduce(wrap, leaf);

test.for(vectors)("vector: $name", ({ schema, value, output, refused }) => {
  const before = JSON.stringify(value);
  const result = check(schema, value);
  expect(result.ok).toBe(!refused);
  expect(JSON.stringify(result.value)).toBe(JSON.stringify(output));
  expect(JSON.stringify(value)).toBe(before);
});

test("only what changes is copied", () => {
  const value = { same: { a: 1 }, other: { a: 1, x: 1 } };
  const schema = object({ same: object({ a: {} }), other: object({ a: {} }) });
  const kept = check(schema, value).value;
  expect(kept.same).toBe(value.same);
  expect(check(schema, kept).value).toBe(kept);
});

test("an error says where and why", () => {
  const row = object({ line: { type: "integer" }, level: { enum: ["a"] } }, { required: ["line"] });
  const schema = object({ rows: { items: { anyOf: [row, { type: "null" }] } } });
  expect(check(schema, { rows: [null, {}] }).error).toBe("rows[1].line is required");
  expect(check(schema, { rows: [{ line: "1" }] }).error).toBe("rows[0].line must be integer");
  expect(check(schema, { rows: [{ line: 1, level: 1 }] }).error).toContain('one of ["a"]');
  expect(check(schema, []).error).toBe("the value must be an object");
});

describe.for(["draft-4", "draft-7", "draft-2020-12", "openapi-3.0"])("zod's %s", (target) => {
  const Tree = z.object({
    name: z.email().nullable(),
    size: z.number().positive().optional(),
    shape: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("dot") }),
      z.object({ kind: z.literal("box"), sides: z.record(z.string(), z.int()) }),
    ]),
    get children() {
      return z.array(Tree).optional();
    },
  });
  const junk = fc.jsonValue({ maxDepth: 1 });
  const { tree } = fc.letrec((tie) => ({
    tree: fc.record(
      {
        name: fc.constantFrom("a@example.com", null, null, null, "no"),
        size: fc.integer({ min: 0, max: 9 }),
        shape: fc.record({
          kind: fc.constantFrom("dot", "box"),
          sides: fc.constant({ a: 1 }),
          junk,
        }),
        children: fc.array(tie("tree"), { maxLength: 1 }),
        junk,
      },
      { requiredKeys: ["name", "shape"] },
    ),
  }));

  test("keeps and refuses what zod itself does", () => {
    const schema = z.toJSONSchema(Tree, { target });
    const agrees = fc.property(tree, (value) => {
      expect(check(schema, value).value).toEqual(Tree.safeParse(value).data);
    });
    fc.assert(agrees, { seed: 1, numRuns: 100 });
  });
});

test.for([
  ["a loose escape", { pattern: "^a\\-\\_$" }, "a-_", "a"],
  ["a Unicode class", { pattern: "^\\p{L}$" }, "é", "p{L}"],
  ["a decimal step", { multipleOf: 0.01 }, 19.99, 19.995],
  ["contains", { contains: { const: 1 }, maxContains: 1 }, [1, 2], [1, 1]],
  [
    "uniqueItems",
    { uniqueItems: true },
    [1, "1"],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  [
    "a repeated __proto__",
    { uniqueItems: true, items: { type: "string" } },
    [],
    ["__proto__", "__proto__"],
  ],
  ["dependencies", { dependencies: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }],
  ["an $id", { $id: "Node", type: "array", items: { $ref: "Node" } }, [[]], [[1]]],
  ["an $anchor", { $anchor: "n", type: "array", items: { $ref: "#n" } }, [[]], [[1]]],
  ["a false branch", { oneOf: [false, { type: "null" }] }, null, 1],
  ["an empty tuple", { prefixItems: [], items: false }, [], [1]],
  ["a number that JSON lacks", { type: "number" }, 1, Infinity],
  [
    "unevaluatedProperties",
    { anyOf: [object({ a: { type: "string" } })], unevaluatedProperties: { type: "null" } },
    { a: "", b: null },
    { a: "", b: "" },
  ],
])("understands %s", ([, field, good, bad]) => {
  expect(check(object({ field }), { field: good })).toEqual({ ok: true, value: { field: good } });
  expect(check(object({ field }), { field: bad }).error).toMatch(/^field/);
});

test("a deep recursive union is filtered", () => {
  const branch = (op) => object({ op: { const: op }, of: { $ref: "#" } }, { required: ["op"] });
  const schema = { type: "object", oneOf: ["a", "b", "c", "d"].map(branch) };
  const result = check(
    schema,
    nest(50, { op: "d", x: 1 }, (of) => ({ op: "d", of, x: 1 })),
  );
  expect(result.value).toEqual(nest(50, { op: "d" }, (of) => ({ op: "d", of })));
});

describe("a hostile schema", () => {
  const cyclic = { type: "object" };
  cyclic.not = cyclic;
  const twice = (n) => [{ $ref: `#/$defs/${n}` }, { $ref: `#/$defs/${n}` }];
  const doubling = Array.from({ length: 30 }, (_, n) => (n ? { allOf: twice(n - 1) } : {}));

  test.for([
    ["$async", { $async: true, type: "object" }, "$async: not supported"],
    [
      "a remote $ref",
      object({ a: { $ref: "other.json#/a" } }),
      "properties/a/$ref: points at nothing",
    ],
    ["a $ref to an inherited key", { $ref: "#/constructor" }, "points at nothing"],
    ["a cyclic $ref", { anyOf: [{ $ref: "#" }] }, "leads back to itself"],
    ["a doubling $ref", { $ref: "#/$defs/29", $defs: doubling }, "multiply"],
    ["a cyclic object", cyclic, "levels deep"],
    ["too much text", { description: "x".repeat(300_000) }, "larger than 256 KiB"],
    ["too many parts", { allOf: Array.from({ length: 5000 }, () => ({})) }, "subschemas"],
    ["a __proto__ property", JSON.parse('{"properties":{"__proto__":{}}}'), "__proto__"],
    ["a wrong type", object({ a: { type: "str" } }), "properties/a/type: expected one or more"],
    ["a broken pattern", { pattern: "(" }, "regular expression"],
  ])("with %s is refused", ([, schema, error]) => {
    expect(compileSchema(schema).error).toContain(error);
  });

  test("with a catastrophic pattern is stopped, and works afterwards", () => {
    const schema = object({ a: { pattern: "^(a+)+$" } });
    expect(check(schema, { a: `${"a".repeat(64)}!` }).error).toContain("too long");
    expect(check(schema, { a: "aa" }).ok).toBe(true);
  });

  test("whose work doubles with each level of data is stopped", () => {
    const step = object({ a: { $ref: "#" } });
    const value = nest(60, {}, (a) => ({ a }));
    expect(check({ allOf: [step, step] }, value).error).toContain("too long");
  });

  test("with uniqueItems finds the one repeat in a huge array", () => {
    const a = Array.from({ length: 50_000 }, (_, n) => ({ n, text: "x".repeat(100) }));
    const schema = object({ a: { uniqueItems: true } });
    expect(check(schema, { a: [a[1], ...a] }).error).toContain("duplicate");
  });

  test("never makes compiling or checking throw", () => {
    const keyword = fc.constantFrom(
      "type",
      "$ref",
      "items",
      "anyOf",
      "properties",
      "enum",
      "if",
      "not",
    );
    const { schema } = fc.letrec((tie) => ({
      schema: fc.dictionary(
        keyword,
        fc.oneof(
          { maxDepth: 3 },
          fc.constantFrom("#", "#/%", "object", true, 1, null),
          tie("schema"),
          fc.array(tie("schema"), { maxLength: 2 }),
        ),
        { maxKeys: 2 },
      ),
    }));
    const settles = fc.property(schema, fc.object({ maxDepth: 2 }), (json, value) => {
      const result = compileSchema(json).value?.check(value);
      expect(result?.error ?? "").not.toContain("cannot be checked");
    });
    fc.assert(settles, { seed: 1, numRuns: 300 });
  });
});
