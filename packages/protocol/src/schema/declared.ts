import { isJsonObject, type JsonObject } from "../json.ts";

export interface Field {
  name: string;
  schema: JsonObject;
  required: boolean;
}

/** The fields that an object's schema names at its top. */
export function fieldsOf({ properties, required }: JsonObject): Field[] {
  const needed = new Set(Array.isArray(required) ? required : []);
  return Object.entries(isJsonObject(properties) ? properties : {}).map(([name, schema]) => ({
    name,
    schema: isJsonObject(schema) ? schema : {},
    required: needed.has(name),
  }));
}
