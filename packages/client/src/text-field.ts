import { isJsonObject } from "@skapi/protocol/json";
import type { SkillView } from "@skapi/protocol/view";

/** The one text that a skill needs, if it needs nothing else. */
export function textFieldOf({
  inputSchema: { properties, required },
}: SkillView): string | undefined {
  const fields = isJsonObject(properties) ? properties : {};
  const [only, second] =
    Array.isArray(required) && required.length > 0 ? required : Object.keys(fields);
  const field = typeof only === "string" && second === undefined ? fields[only] : undefined;
  return isJsonObject(field) && field["type"] === "string" ? (only as string) : undefined;
}
