import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";

function round(value: Json, decimals: number): Json {
  // `|| 0`, since a minus zero would still tell the sign.
  if (typeof value === "number") return Number(value.toFixed(decimals)) || 0;
  if (Array.isArray(value)) return value.map((item) => round(item, decimals));
  return isJsonObject(value) ? roundNumbers(value, decimals) : value;
}

/** Fewer digits tell a caller who probes less about the function behind a score. */
export function roundNumbers(output: JsonObject, decimals: number): JsonObject {
  return Object.fromEntries(
    Object.entries(output).map(([key, value]) => [key, round(value, decimals)]),
  );
}
