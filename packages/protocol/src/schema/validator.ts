import {
  Ajv2020,
  type AnySchema,
  type AnySchemaObject,
  type SchemaObject,
  type ValidateFunction,
} from "ajv/dist/2020.js";
import { type Json, sortKeys } from "../json.ts";
import { Fault, faultOf } from "./fault.ts";
import type { Graph, Node } from "./graph.ts";
import { toRegExp } from "./keywords.ts";

/** Validates against the root, a branch of `anyOf` or `oneOf`, or an `if`. */
export type Validate = (node: Node, value: Json) => Fault | undefined;

/** ajv compares every pair of items, and misses a repeated "__proto__". */
function allDifferent(wanted: boolean, items: Json[]): boolean {
  return (
    !wanted || new Set(items.map((item) => JSON.stringify(item, sortKeys))).size === items.length
  );
}

/**
 * Branches and `contains` are run through keywords that answer only yes or no: ajv's own keep
 * every error of every failed attempt, and a hostile schema can fill the heap with those.
 */
function createAjv(fits: (id: number, value: Json) => boolean): Ajv2020 {
  const ajv = new Ajv2020({
    meta: false,
    validateSchema: false,
    strict: false,
    strictNumbers: true,
    logger: false,
    ownProperties: true,
    inlineRefs: false,
    // 19.99 / 0.01 is not a whole number in binary.
    multipleOfPrecision: 9,
    code: { optimize: false, regExp: Object.assign(toRegExp.bind(null), { code: "toRegExp" }) },
  });
  ajv.removeKeyword("uniqueItems").removeKeyword("contains");
  ajv.addKeyword({ keyword: "fits", errors: false, validate: fits });
  ajv.addKeyword({
    keyword: "uniqueItems",
    type: "array",
    errors: false,
    error: { message: "must not have duplicate items" },
    validate: allDifferent,
  });
  ajv.addKeyword({
    keyword: "contains",
    type: "array",
    errors: false,
    error: { message: 'has too few or too many items of the kind that "contains" asks for' },
    validate(id: number, items: Json[], parent?: AnySchemaObject) {
      const count = items.reduce<number>((sum, item) => sum + Number(fits(id, item)), 0);
      return count >= (parent?.minContains ?? 1) && count <= (parent?.maxContains ?? Infinity);
    },
  });
  return ajv;
}

/** ajv is given a schema written anew from the graph, so it never sees a peer's `$id` or `$async`. */
export function compileValidator({ root, nodes }: Graph): Validate {
  const entries = new Set([root, ...nodes.flatMap((node) => node.ref ?? [])]);
  const tracksEvaluated = nodes.some(
    ({ one }) => one.has("unevaluatedProperties") || one.has("unevaluatedItems"),
  );

  function entry(node: Node): number {
    entries.add(node);
    return node.id;
  }
  function link(node: Node): AnySchema {
    if (node.never) return false;
    return entries.has(node) ? { $ref: `node:${node.id}` } : write(node);
  }
  function branch(node: Node): AnySchema {
    const test = { fits: entry(node) };
    return tracksEvaluated ? { allOf: [test, link(node)] } : test;
  }
  function write(node: Node): SchemaObject {
    const schema: SchemaObject = node.never ? { not: {} } : { ...node.assertions };
    if (node.ref) schema.$ref = `node:${node.ref.id}`;
    for (const [keyword, member] of node.one) {
      if (keyword === "contains") schema.contains = entry(member);
      else schema[keyword] = keyword === "if" ? branch(member) : link(member);
    }
    for (const [keyword, members] of node.list) {
      schema[keyword] = members.map(keyword === "anyOf" || keyword === "oneOf" ? branch : link);
    }
    for (const [keyword, members] of node.named) {
      schema[keyword] = Object.fromEntries([...members].map(([name, one]) => [name, link(one)]));
    }
    return schema;
  }

  const compiled = new Map<number, ValidateFunction | undefined>();
  const ajv = createAjv((id, value) => compiled.get(id)?.(value) === true);
  for (const node of entries) ajv.addSchema(write(node), `node:${node.id}`);
  for (const { id } of [...entries].reverse()) compiled.set(id, ajv.getSchema(`node:${id}`));

  return (node, value) => {
    const validate = compiled.get(node.id);
    if (validate?.(value) === true) return undefined;
    const error = validate?.errors?.at(-1);
    return error ? faultOf(error) : new Fault([], "is invalid");
  };
}
