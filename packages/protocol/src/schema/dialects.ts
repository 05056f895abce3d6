import { isJsonObject, type JsonObject } from "../json.ts";
import { isNames } from "./keywords.ts";

const BOUNDS = [
  ["exclusiveMinimum", "minimum"],
  ["exclusiveMaximum", "maximum"],
] as const;

/**
 * One schema's own keywords, with the spellings of drafts 4 to 7 and OpenAPI put into 2020-12.
 * They do not collide, so `$schema`, which is often missing or wrong, is never consulted.
 */
export function modernise(schema: JsonObject): JsonObject {
  const modern = { ...schema };
  if (Array.isArray(schema.items)) {
    modern.prefixItems = schema.items;
    modern.items = schema.additionalItems ?? true;
  }
  if (isJsonObject(schema.dependencies)) {
    const entries = Object.entries(schema.dependencies);
    modern.dependentRequired ??= Object.fromEntries(entries.filter(([, on]) => isNames(on)));
    modern.dependentSchemas ??= Object.fromEntries(entries.filter(([, on]) => !isNames(on)));
  }
  for (const [exclusive, inclusive] of BOUNDS) {
    if (typeof schema[exclusive] !== "boolean") continue;
    const bound = schema[inclusive];
    if (schema[exclusive] && bound !== undefined) modern[exclusive] = bound;
    else delete modern[exclusive];
  }
  if (schema.nullable === true && schema.type !== undefined) {
    modern.type = [...new Set([schema.type, "null"].flat())];
  }
  return modern;
}
