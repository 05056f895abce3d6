import { isJsonObject, type Json } from "../json.ts";

const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];

type Expectation = readonly [holds: (value: Json) => boolean, expected: string];

const NUMBER: Expectation = [(value) => Number.isFinite(value), "a number"];
const COUNT: Expectation = [
  (value) => Number.isInteger(value) && Number(value) >= 0,
  "a whole number",
];

export function isNames(value: Json): value is string[] {
  return Array.isArray(value) && value.every((name) => typeof name === "string");
}

/** The keywords that constrain a value and hold no subschema, with what each must be given. */
export const ASSERTIONS = new Map<string, Expectation>([
  [
    "type",
    [
      (value) => {
        const types = [value].flat();
        return isNames(types) && types.length > 0 && types.every((type) => TYPES.includes(type));
      },
      `one or more of ${TYPES.join(", ")}`,
    ],
  ],
  ["const", [() => true, "a value"]],
  ["enum", [(value) => Array.isArray(value) && value.length > 0, "a list of values"]],
  ["required", [isNames, "a list of names"]],
  [
    "dependentRequired",
    [(value) => isJsonObject(value) && Object.values(value).every(isNames), "lists of names"],
  ],
  ["pattern", [(value) => typeof value === "string", "a regular expression"]],
  ["uniqueItems", [(value) => typeof value === "boolean", "true or false"]],
  ["multipleOf", [(value) => typeof value === "number" && value > 0, "a number above 0"]],
  ["minimum", NUMBER],
  ["maximum", NUMBER],
  ["exclusiveMinimum", NUMBER],
  ["exclusiveMaximum", NUMBER],
  ["minLength", COUNT],
  ["maxLength", COUNT],
  ["minItems", COUNT],
  ["maxItems", COUNT],
  ["minContains", COUNT],
  ["maxContains", COUNT],
  ["minProperties", COUNT],
  ["maxProperties", COUNT],
]);

/** The keywords that hold subschemas, by how they hold them. */
export const APPLICATORS = new Map<string, "one" | "list" | "named">([
  ["items", "one"],
  ["contains", "one"],
  ["additionalProperties", "one"],
  ["unevaluatedProperties", "one"],
  ["unevaluatedItems", "one"],
  ["propertyNames", "one"],
  ["not", "one"],
  ["if", "one"],
  ["then", "one"],
  ["else", "one"],
  ["prefixItems", "list"],
  ["allOf", "list"],
  ["anyOf", "list"],
  ["oneOf", "list"],
  ["properties", "named"],
  ["patternProperties", "named"],
  ["dependentSchemas", "named"],
]);

/** Ignoring one of these, as any other unknown keyword is ignored, would pass invalid data. */
export const UNSUPPORTED = ["$async", "$dynamicRef", "$recursiveRef"];

/** Unicode mode where the pattern allows it: many written for other engines have `\-` or `\_`. */
export function toRegExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch (error) {
    // Outside Unicode mode these would quietly match the letter p or u.
    if (/\\[pPu]\{/.test(pattern)) throw error;
    return new RegExp(pattern);
  }
}
