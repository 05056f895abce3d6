import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { compileSchema } from "@skapi/protocol/schema/compile";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inputSchemaOf } from "@skapi/protocol/schema/for-models";
import { outputSchemaOf } from "./schemas.ts";

const TEXT = { type: "string" };

test("every property gets a name that model APIs accept, and one that they accept stays", () => {
  const unit = fc.constantFrom("a", "_", " ", ".", "ö", "o", "ß", "ss", "审", "a".repeat(40));
  fc.assert(
    fc.property(fc.uniqueArray(fc.string({ unit, maxLength: 3 }), { minLength: 20 }), (keys) => {
      const properties = Object.fromEntries(keys.map((key) => [key, TEXT]));
      const { schema, renamed } = inputSchemaOf({ type: "object", properties, required: keys });
      const names = Object.keys(schema.properties);
      for (const name of names) expect(name).toMatch(/^[a-zA-Z0-9_.-]{1,64}$/);
      expect(names.map((name) => renamed.get(name) ?? name)).toEqual(keys);
      expect([...renamed.values()].filter((key) => /^[\w.]{1,64}$/.test(key))).toEqual([]);
      expect(schema.required).toEqual(names);
    }),
    { seed: 4, numRuns: 50 },
  );
});

test.for([
  ["a branch", { anyOf: [{ properties: { n: { type: "integer" } } }] }, "#/anyOf/0/properties/n"],
  ["an anchor", { oneOf: [{ properties: { n: { $anchor: "n", type: "integer" } } }] }, "#n"],
  ["a renamed property", { properties: { "a b": { type: "integer" } } }, "#/properties/a%20b"],
  [
    "a definition that points into a branch",
    {
      allOf: [{ properties: { n: { type: "integer" } } }],
      $defs: { d: { $ref: "#/allOf/0/properties/n" } },
    },
    "#/$defs/d",
  ],
])("a reference to %s still leads there", ([, rest, $ref]) => {
  const given = { type: "object", ...rest, properties: { ...rest.properties, other: { $ref } } };
  const { value: shown, error } = compileSchema(inputSchemaOf(given).schema);
  expect(error).toBeUndefined();
  expect([shown.check({ other: 1 }).ok, shown.check({ other: "1" }).ok]).toEqual([true, false]);
});

test("the properties of branches that are references are offered", () => {
  const $defs = { a: { properties: { isbn: TEXT } }, b: { properties: { title: TEXT } } };
  const { schema } = inputSchemaOf({
    $defs,
    anyOf: [{ $ref: "#/$defs/a" }, { $ref: "#/$defs/b" }],
  });
  expect(schema).toEqual({ type: "object", properties: { isbn: TEXT, title: TEXT } });
});

test.for([
  ["a format", { type: "string", format: "date-time" }, "yesterday"],
  ["a format behind a reference", { $ref: "#/$defs/uri" }, "no uri"],
  ["a format in a branch", { oneOf: [{ type: "string", format: "email" }, { type: "null" }] }, "a"],
  ["a step that binary cannot hold", { type: "number", multipleOf: 0.01 }, 19.99],
  ["a tuple", { type: "array", prefixItems: [TEXT], items: { type: "number" } }, ["a", 1]],
  ["an old tuple", { type: "array", items: [TEXT] }, ["a", 1]],
  ["an old bound", { type: "number", minimum: 1, exclusiveMinimum: true }, 2],
  ["an inherited name", { type: "object", properties: { constructor: TEXT } }, {}],
  [
    "keys by pattern",
    { type: "object", patternProperties: { "^a": TEXT }, additionalProperties: false },
    { ab: "c" },
  ],
])("a client keeps a result that skapi accepts, with %s", ([, field, format]) => {
  const $defs = { uri: { type: "string", format: "uri" } };
  const schema = { type: "object", properties: { format: field }, required: ["format"], $defs };
  const { value } = compileSchema(schema).value.check({ format });
  expect(value).toEqual({ format });
  const check = new AjvJsonSchemaValidator().getValidator(outputSchemaOf(schema));
  expect([check({ ...value, _skapi: "" }).errorMessage, check({ format: true }).valid]).toEqual([
    undefined,
    false,
  ]);
});
