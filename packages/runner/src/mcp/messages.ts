// What a server writes, before the SDK sees it. The SDK would round numbers, replace bad bytes, and
// refuse a whole answer over one field. So a tool's result and a list of tools pass through it as text.
import { isUtf8 } from "node:buffer";
import { isJsonObject, type Json, type JsonObject, parseJson } from "@skapi/protocol/json";
import { parseKeepingDigits } from "@skapi/protocol/json-text";
import { formatSize } from "@skapi/protocol/units";

/** The code of an error that is skapi's own. It lies outside those that JSON-RPC reserves. */
export const SPOILT_ANSWER = -31_999;
const VERBATIM = "skapi/verbatim";
/** Fits both kinds of result, in every version of the protocol. */
const CARRIER = { resultType: "complete", ttlMs: 0, cacheScope: "private", tools: [], content: [] };

/** Fails one request, in its server's place. */
export function failedAnswer(id: Json, message: string): JsonObject {
  return { jsonrpc: "2.0", id, error: { code: SPOILT_ANSWER, message } };
}

export function oversizedAnswer(id: Json, maxBytes: number): JsonObject {
  return failedAnswer(id, `its answer is over ${formatSize(maxBytes)}`);
}

/** Undefined for what is no message: servers print all sorts of things. */
export function readServerMessage(bytes: Buffer): JsonObject | undefined {
  const text = bytes.toString();
  const message = parseJson(text);
  if (!isJsonObject(message) || message["jsonrpc"] !== "2.0") return undefined;
  const { id = null, result } = message;
  if (!isJsonObject(result) || (result["resultType"] ?? "complete") !== "complete") return message;
  const isToolResult = "content" in result || "structuredContent" in result;
  if (isToolResult && !isUtf8(bytes))
    return failedAnswer(id, "the tool's result is not valid UTF-8");
  return isToolResult || "tools" in result
    ? { jsonrpc: "2.0", id, result: { ...CARRIER, [VERBATIM]: text } }
    : message;
}

/** A result as its server wrote it. Only a tool's has to be exact: schemas often give 2^63 - 1 as a maximum. */
export function writtenResult(carried: Record<string, unknown>, isExact: boolean): unknown {
  const text = carried[VERBATIM];
  if (typeof text !== "string") return carried;
  return ((isExact ? parseKeepingDigits : parseJson)(text) as JsonObject)["result"];
}

/** An answer has only three keys, so its id stands at one end, with at most the version beside it. */
export function idAtEnds(head: Buffer, tail: Buffer): number | undefined {
  const [start = "", end = ""] = [head, tail].map((one) => one.toString().replaceAll(/\s/g, ""));
  const opening = /^\{(?:"jsonrpc":"2\.0",|"id":\d+,)*"(?:result|error)":/.exec(start);
  const id =
    opening &&
    (/"id":(\d+)/.exec(opening[0]) ?? /,"id":(\d+)(?:,"jsonrpc":"2\.0")?\}$/.exec(end))?.[1];
  return id ? Number(id) : undefined;
}
