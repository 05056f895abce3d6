// A client refuses the whole list over one schema that it dislikes. The core holds a call to the
// peer's own schemas, so the ones shown here may be looser.

import type { Tool } from "@modelcontextprotocol/server";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";

export type ObjectSchema = Tool["inputSchema"] & { properties: Record<string, JsonObject> };

/** MCP wants an object for each property, where JSON Schema also allows `true` and `false`. */
function propertiesOf(schema: Json | undefined): [string, JsonObject][] {
  const properties = isJsonObject(schema) ? schema["properties"] : undefined;
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([key, value]) =>
    value === false ? [] : [[key, isJsonObject(value) ? value : {}]],
  );
}

/** Model APIs refuse branches at the top level, so their properties are offered as optional. */
export function inputSchemaOf(schema: JsonObject): ObjectSchema {
  const { allOf, anyOf, oneOf, ...rest } = schema;
  const properties = Object.fromEntries([allOf, anyOf, oneOf, rest].flat().flatMap(propertiesOf));
  return { ...rest, type: "object", properties };
}

/** Undefined for one that the official client could not compile. */
export function outputSchemaOf(schema: JsonObject): ObjectSchema | undefined {
  // Clients cache validators by `$id`, so one peer's could stand in for another's.
  const { $id: _, ...rest } = schema;
  const shown: ObjectSchema = {
    ...rest,
    type: "object",
    properties: Object.fromEntries(propertiesOf(schema)),
  };
  try {
    new AjvJsonSchemaValidator().getValidator(shown as JsonObject);
    return shown;
  } catch {
    return undefined;
  }
}
