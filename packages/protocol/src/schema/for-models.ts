// An input schema as the model APIs take it. It may be looser than the one that a call is held to.

import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { propertyName } from "./model-names.ts";
import { type Resolve, resolverFor } from "./references.ts";
import { rewriteSchema } from "./rewrite.ts";

export type ObjectSchema = JsonObject & {
  type: "object";
  properties: Record<string, JsonObject>;
  required?: string[];
};

export const BRANCHES = ["allOf", "anyOf", "oneOf", "$ref"];
/** At the top level, each of these could forbid an added key, or speaks of keys that may be renamed. */
export const TOP_KEY_RULES =
  "not if then else propertyNames maxProperties patternProperties dependentSchemas".split(" ");

/** MCP wants an object for each property, where JSON Schema also allows `true` and `false`. */
export function propertySchemas({ properties }: JsonObject): [string, JsonObject][] {
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([key, value]) =>
    value === false ? [] : [[key, isJsonObject(value) ? value : {}]],
  );
}

/** The schema and all its top-level branches, outermost first. */
export function withBranches(schema: JsonObject, resolve: Resolve): JsonObject[] {
  const found = new Set([schema]);
  for (const one of found) {
    const { allOf, anyOf, oneOf, $ref } = one;
    const target = typeof $ref === "string" ? resolve(one, $ref) : undefined;
    for (const branch of [allOf, anyOf, oneOf, target].flat()) {
      if (isJsonObject(branch)) found.add(branch);
    }
  }
  return [...found];
}

/** Points each `$ref` at a copy of its target under `$defs`, since the original may have gone. */
export function mendReferences(shown: JsonObject, resolve: Resolve): JsonObject {
  const names = new Map<Json, string>();
  const mend = (schema: JsonObject): JsonObject =>
    rewriteSchema(
      schema,
      ({ $id: _id, $anchor: _anchor, $defs: _defs, definitions: _old, ...one }, original) => {
        const target = typeof one["$ref"] === "string" ? resolve(original, one["$ref"]) : undefined;
        if (target === undefined) return one;
        names.set(target, names.get(target) ?? `ref${names.size + 1}`);
        return { ...one, $ref: `#/$defs/${names.get(target)}` };
      },
    );
  const mended = mend(shown);
  const $defs: JsonObject = {};
  // Mending a target may add to `names`.
  for (const [target, name] of names) $defs[name] = isJsonObject(target) ? mend(target) : target;
  return names.size > 0 ? { ...mended, $defs } : mended;
}

export interface ShownInput {
  schema: ObjectSchema;
  /** The skill's own name for each property that is shown under another. */
  renamed: Map<string, string>;
}

/**
 * Model APIs refuse branches at the top level, so their properties are offered as optional. They
 * also refuse most characters in a property's name.
 */
export function inputSchemaOf(schema: JsonObject): ShownInput {
  const resolve = resolverFor(schema);
  const own = new Map(withBranches(schema, resolve).toReversed().flatMap(propertySchemas));
  const keys = [...own.keys()];
  const shownAs = new Map(keys.map((key) => [key, propertyName(key, keys)]));
  const renamed = new Map(
    [...shownAs].flatMap(([key, name]) => (key === name ? [] : [[name, key]])),
  );
  if (renamed.size === 0 && !BRANCHES.some((keyword) => keyword in schema)) {
    return { schema: { ...schema, type: "object", properties: Object.fromEntries(own) }, renamed };
  }

  const rest = Object.entries(schema).filter(
    ([key]) => ![...BRANCHES, ...TOP_KEY_RULES].includes(key),
  );
  const required = schema["required"];
  const flat: JsonObject = {
    ...Object.fromEntries(rest),
    type: "object",
    properties: Object.fromEntries([...own].map(([key, value]) => [shownAs.get(key), value])),
    ...(Array.isArray(required) && {
      required: required.map((key) => shownAs.get(key as string) ?? key),
    }),
  };
  const shown = mendReferences(flat, resolve) as ObjectSchema;
  const properties: Record<string, JsonObject> = shown.properties;
  for (const [name, title] of renamed) properties[name] = { title, ...properties[name] };
  return { schema: shown, renamed };
}
