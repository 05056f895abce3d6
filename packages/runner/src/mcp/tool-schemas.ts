// A tool's schemas as a skill's. In JSON Schema an undeclared key is allowed, where skapi drops it.
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { withBranches } from "@skapi/protocol/schema/for-models";
import { resolverFor } from "@skapi/protocol/schema/references";
import { rewriteSchema } from "@skapi/protocol/schema/rewrite";

const TEXT = { type: "string" };

/** The filter drops the rest of a block, such as `_meta`. */
const ATTACHMENTS = {
  type: "array",
  items: {
    type: "object",
    properties: { type: TEXT, mimeType: TEXT, uri: TEXT, name: TEXT, text: TEXT, data: TEXT },
    required: ["type"],
  },
};

export const UNSTRUCTURED_OUTPUT: JsonObject = {
  type: "object",
  properties: { result: TEXT, attachments: ATTACHMENTS },
  required: ["result"],
};

const KEY_RULES =
  "additionalProperties unevaluatedProperties patternProperties $ref allOf anyOf oneOf if".split(
    " ",
  );

const NOT_FOR_OBJECTS = ["items", "prefixItems", "enum", "const"];

function namesNoKey(schema: JsonObject): boolean {
  const hasRule = KEY_RULES.some((keyword) => keyword in schema);
  return !hasRule && Object.keys(schema["properties"] ?? {}).length === 0;
}

/** Many servers write "any object" as one with `properties: {}`, which the filter would empty. */
export function skillSchemaOf(schema: unknown): JsonObject {
  if (!isJsonObject(schema)) throw new Error("one of the tool's schemas is not an object");
  const opened = rewriteSchema(schema, (one, _, under) =>
    "properties" in one && namesNoKey(one) && !["", "allOf"].includes(under)
      ? { ...one, additionalProperties: true }
      : one,
  );
  return { type: "object", ...opened };
}

/** A declared output, with a place under `key` for the content that comes beside it. */
export function withAttachments(declared: JsonObject): { schema: JsonObject; key: string } {
  const own = isJsonObject(declared["properties"]) ? declared["properties"] : {};
  let key = "attachments";
  while (JSON.stringify(declared).includes(`"${key}":`)) key = `more_${key}`;
  const open = namesNoKey(declared) && { additionalProperties: true };
  return { schema: { ...declared, ...open, properties: { ...own, [key]: ATTACHMENTS } }, key };
}

/** A skill's output is an object, so any other value goes under `result`. Undefined for an object. */
export function boxedSchema(schema: unknown): JsonObject | undefined {
  if (!isJsonObject(schema)) return undefined;
  const isOther = (one: JsonObject): boolean =>
    "type" in one ? one["type"] !== "object" : NOT_FOR_OBJECTS.some((keyword) => keyword in one);
  if (schema["type"] === "object" || !withBranches(schema, resolverFor(schema)).some(isOther))
    return undefined;
  const { $schema, ...value } = schema;
  // As a resource of its own, its references to `#` keep their meaning.
  const result = JSON.stringify(value).includes('"$ref"') ? { $id: "result", ...value } : value;
  return {
    ...($schema && { $schema }),
    type: "object",
    properties: { result },
    required: ["result"],
  };
}
