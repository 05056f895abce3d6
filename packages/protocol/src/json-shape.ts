import { z } from "zod";
import { isJsonObject, type JsonObject } from "./json.ts";

/** Passed on as it is: walking or copying 16 MiB here would be work done twice. */
export const Payload = z
  .any()
  .refine(isJsonObject, "expected an object")
  .meta({ type: "object" }) as z.ZodType<JsonObject, JsonObject>;
