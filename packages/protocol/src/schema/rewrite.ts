import { isJsonObject, type Json, type JsonObject } from "../json.ts";
import { APPLICATORS } from "./keywords.ts";

const HOLDERS = new Map([...APPLICATORS, ["$defs", "named"], ["definitions", "named"]]);

/**
 * A copy of a schema in which `change` has been applied to it and to each subschema, innermost
 * first. It also gets the subschema as it was, and the keyword that holds it.
 */
export function rewriteSchema(
  schema: JsonObject,
  change: (copy: JsonObject, original: JsonObject, under: string) => JsonObject,
  under = "",
): JsonObject {
  const entries = Object.entries(schema).map(([keyword, value]): [string, Json] => {
    const holds = HOLDERS.get(keyword);
    const inner = (member: Json): Json =>
      isJsonObject(member) ? rewriteSchema(member, change, keyword) : member;
    if (holds === undefined) return [keyword, value];
    if (Array.isArray(value)) return [keyword, value.map(inner)];
    if (holds !== "named" || !isJsonObject(value)) return [keyword, inner(value)];
    const members = Object.entries(value).map(([name, member]) => [name, inner(member)]);
    return [keyword, Object.fromEntries(members) as JsonObject];
  });
  return change(Object.fromEntries(entries), schema, under);
}
