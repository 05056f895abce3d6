import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import type { Result } from "../result.ts";

const SCALARS = new Map([
  ["str", "string"],
  ["int", "integer"],
  ["float", "number"],
  ["bool", "boolean"],
  ["dict", "object"],
]);
const MAX_LIST_DEPTH = 16;
const CHOICES = 'str, int, float, bool, dict or list[T], with "?" after it if it is optional';

function expandType(text: string, depth: number): JsonObject | undefined {
  const type = SCALARS.get(text);
  if (type !== undefined) return { type };
  const inner = /^list\[(.*)\]$/.exec(text)?.[1];
  if (inner === undefined || depth === MAX_LIST_DEPTH) return undefined;
  const items = expandType(inner.trim(), depth + 1);
  return items && { type: "array", items };
}

function badField(name: string, given: Json): string {
  const field = JSON.stringify(name);
  return typeof given === "string"
    ? `${field} has the unknown type ${JSON.stringify(given.slice(0, 80))}; use ${CHOICES}`
    : `${field} needs a type: ${CHOICES}. For more than that, write a JSON Schema with "type: object"`;
}

/** A JSON Schema with `type: object` is returned as it is; any other mapping is shorthand. */
export function expandSchema(declared: unknown): Result<JsonObject> {
  if (!isJsonObject(declared)) {
    return {
      ok: false,
      error: 'expected fields such as { text: str }, or a JSON Schema with "type: object"',
    };
  }
  if (declared.type === "object") return { ok: true, value: declared };

  const properties: [string, JsonObject][] = [];
  const required: string[] = [];
  for (const [name, given] of Object.entries(declared)) {
    const text = typeof given === "string" ? given.trim() : "";
    const optional = text.endsWith("?");
    const schema = expandType(optional ? text.slice(0, -1).trim() : text, 0);
    if (schema === undefined) return { ok: false, error: badField(name, given) };
    properties.push([name, schema]);
    if (!optional) required.push(name);
  }
  // Sorted, so that the order in which fields are written does not change a skill's hash.
  required.sort();
  return {
    ok: true,
    value: { type: "object", properties: Object.fromEntries(properties), required },
  };
}
