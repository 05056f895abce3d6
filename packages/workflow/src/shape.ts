import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { compileSchema } from "@skapi/protocol/schema/compile";
import { applyFields } from "@skapi/protocol/schema/fields";
import { valueAt } from "./template.ts";

/**
 * One part of a skill's schema, for checking values that do not exist yet. Where a schema branches,
 * nothing is claimed about the parts below: the core checks the whole input when it is sent.
 */
export interface Shape {
  root: JsonObject;
  node: JsonObject;
}

export const ANYTHING: Shape = { root: {}, node: {} };

const BRANCHING = [
  "anyOf",
  "oneOf",
  "allOf",
  "if",
  "dependentSchemas",
  "patternProperties",
  "prefixItems",
  "$ref",
];

/** Follows a `$ref` that stands alone. Cards with a cycle of them are refused on discovery. */
export function shapeOf(root: JsonObject, part: Json | undefined = root): Shape {
  if (!isJsonObject(part)) return ANYTHING;
  const { $ref: target, properties, items } = part;
  if (typeof target !== "string" || properties || items) return { root, node: part };
  return shapeOf(root, valueAt(root, target.split("/").slice(1)) ?? true);
}

export function typesOf({ node }: Shape): string[] {
  return [node["type"] ?? []].flat().filter((type) => typeof type === "string");
}

export function requiredOf({ node }: Shape): string[] {
  return [node["required"] ?? []].flat().filter((key) => typeof key === "string");
}

/** The shape of a field or an item, or why there can be none. */
export function childOf(shape: Shape, key: string): Result<Shape> {
  const { root, node } = shape;
  const found = (part: Json | undefined): Result<Shape> => ({
    ok: true,
    value: shapeOf(root, part ?? true),
  });
  const declared = valueAt(node, ["properties", key]);
  if (declared !== undefined) return found(declared);
  if (BRANCHING.some((keyword) => keyword in node)) return found(true);
  const types = typesOf(shape);
  if (types.includes("array") && /^\d+$/.test(key)) return found(node["items"]);
  if (types.length > 0 && !types.includes("object")) {
    return { ok: false, error: `has no field "${key}": its type is ${types.join(" or ")}` };
  }
  const { properties, additionalProperties: others } = node;
  const open = others === undefined ? properties === undefined && node !== root : others !== false;
  if (open) return found(others);
  const names = Object.keys(isJsonObject(properties) ? properties : {}).join(", ");
  return { ok: false, error: `has no field "${key}". It has: ${names || "none"}` };
}

/** Why a value of one of these types can never fit the shape, if so. */
export function mismatch(given: readonly string[], shape: Shape): string | undefined {
  const wanted = typesOf(shape);
  const family = (type: string): string => (type === "integer" ? "number" : type);
  const meet = given.some((type) => wanted.some((other) => family(type) === family(other)));
  if (meet || given.length === 0 || wanted.length === 0) return undefined;
  return `its type is ${given.join(" or ")}, and the skill takes ${wanted.join(" or ")}`;
}

/** The shape as a schema of its own, with one field. */
function wrap({ root, node }: Shape, key: string): JsonObject {
  const { $defs = {}, definitions = {} } = root;
  return { type: "object", properties: { [key]: node }, $defs, definitions };
}

/** A command line's text, as the type that the shape gives it. */
export function readAs(shape: Shape, key: string, text: string): Result<Json> {
  const read = applyFields(wrap(shape, key), {}, [[key, text]]);
  return read.ok ? { ok: true, value: read.value[key] ?? null } : read;
}

/** Why a value does not fit the shape, if so. */
export function misfit(shape: Shape, value: Json): string | undefined {
  if (shape === ANYTHING) return undefined;
  const schema = compileSchema(wrap(shape, "value"));
  const checked = schema.ok ? schema.value.check({ value }) : undefined;
  return checked?.ok === false ? checked.error.replace(/^value /, "") : undefined;
}
