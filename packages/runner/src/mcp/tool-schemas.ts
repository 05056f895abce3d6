// A tool's schemas as a skill's. In JSON Schema an undeclared key is allowed, where skapi drops it.
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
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
