// A client refuses the whole list over one schema that it dislikes. The core holds a call to the
// peer's own schemas, so the ones shown here may be looser.

import { AjvJsonSchemaValidator } from "@modelcontextprotocol/server/validators/ajv";
import type { JsonObject } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import {
  BRANCHES,
  type ObjectSchema,
  propertySchemas,
  TOP_KEY_RULES,
} from "@skapi/protocol/schema/for-models";
import { mayHoldMedia } from "./media.ts";

/** Where a structured result says whose words it holds. */
export const NOTE_KEY = "_skapi";

/** Undefined where a result as it is shown might not fit, or the official client could not compile it. */
export function outputSchemaOf(schema: JsonObject): ObjectSchema | undefined {
  // Clients cache validators by `$id`, so one peer's could stand in for another's.
  const { $id: _, ...rest } = schema;
  const properties = Object.fromEntries(propertySchemas(schema));
  const forbidsNote =
    NOTE_KEY in properties || [...BRANCHES, ...TOP_KEY_RULES].some((key) => key in schema);
  if (forbidsNote || mayHoldMedia(schema)) return undefined;
  const shown: ObjectSchema = {
    ...rest,
    type: "object",
    properties: { ...properties, [NOTE_KEY]: { type: "string" } },
  };
  const validator = unlessThrown(() =>
    new AjvJsonSchemaValidator().getValidator(shown as JsonObject),
  );
  return validator && shown;
}
