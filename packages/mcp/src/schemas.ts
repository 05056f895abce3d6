// A client refuses the whole list over one schema that it dislikes, and throws away a result that
// misses one. The core holds a call to the peer's own schemas, so those shown here may be looser,
// and must never be stricter.

import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { modernise } from "@skapi/protocol/schema/dialects";
import {
  BRANCHES,
  mendReferences,
  type ObjectSchema,
  propertySchemas,
} from "@skapi/protocol/schema/for-models";
import { resolverFor } from "@skapi/protocol/schema/references";
import { rewriteSchema } from "@skapi/protocol/schema/rewrite";
import { mayHoldMedia } from "./media.ts";

/** Where a structured result says whose words it holds. */
export const NOTE_KEY = "_skapi";

/** Every validator reads these as skapi does, and none gets stricter as its subschemas get looser. */
const SAFE = new Set(
  `title description type enum const required properties additionalProperties items anyOf allOf $ref
   $defs minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems`.split(
    /\s+/,
  ),
);

/** Codex drops these, so they are also said in words. */
const SPELLED =
  `format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength
  maxLength minItems maxItems uniqueItems default`.split(/\s+/);

function loosened(schema: JsonObject): JsonObject {
  const modern = modernise(schema);
  const { oneOf, prefixItems, patternProperties, properties } = modern;
  const kept = Object.fromEntries(Object.entries(modern).filter(([key]) => SAFE.has(key)));
  if (oneOf) kept["anyOf"] ??= oneOf;
  // Each of these means "the others".
  if (prefixItems) delete kept["items"];
  if (patternProperties) delete kept["additionalProperties"];
  // ajv finds a `constructor` in every object.
  if (isJsonObject(properties))
    for (const name of Object.keys(properties)) if (name in {}) properties[name] = {};
  return kept;
}

/** Undefined where a result as it is shown might not fit, or the official client could not compile it. */
export function outputSchemaOf(schema: JsonObject): ObjectSchema | undefined {
  const loose = rewriteSchema(mendReferences(schema, resolverFor(schema)), loosened);
  const properties = Object.fromEntries(propertySchemas(loose));
  const forbidsNote =
    NOTE_KEY in properties || [...BRANCHES, "enum", "const"].some((key) => key in loose);
  if (forbidsNote || mayHoldMedia(schema)) return undefined;
  const shown: ObjectSchema = {
    ...loose,
    type: "object",
    properties: { ...properties, [NOTE_KEY]: { type: "string" } },
  };
  const validator = unlessThrown(() =>
    new AjvJsonSchemaValidator().getValidator(shown as JsonObject),
  );
  return validator && shown;
}

function typeOf(value: Json): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** With these words at the end of its description. */
export function described(schema: JsonObject, words: string): JsonObject {
  const { description } = schema;
  return {
    ...schema,
    description: typeof description === "string" ? `${description} ${words}` : words,
  };
}

/** An input's schema that still tells a model the rules, whatever its client drops or enforces. */
export function withRulesInWords(schema: JsonObject): JsonObject {
  return rewriteSchema(schema, (one) => {
    const rules = SPELLED.filter((key) => key in one).map(
      (key) => `${key}: ${JSON.stringify(one[key])}`,
    );
    // Gemini CLI refuses an input by these, where skapi would not.
    for (const key of Object.keys(one)) if (key.startsWith("format")) delete one[key];
    if (!Number.isInteger(one["multipleOf"])) delete one["multipleOf"];
    if (one["prefixItems"] && "items" in one) one["items"] = {};
    // Codex takes values with no type for texts.
    const values = "const" in one ? [one["const"]] : one["enum"];
    if (Array.isArray(values)) {
      const types = [...new Set(values.map(typeOf))];
      one["type"] ??= types.length === 1 ? types[0]! : types;
    }
    return rules.length > 0 ? described(one, `(${rules.join(", ")})`) : one;
  });
}
