// A tool's result as a skill's output, with all of its content.
import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { inexactNumber, parseKeepingDigits } from "@skapi/protocol/json-text";
import type { McpBlock, McpResult } from "@skapi/tools/connectors/shapes";

export function textOf(content: McpBlock[]): string {
  return content.flatMap(({ type, text }) => (type === "text" ? (text ?? []) : [])).join("\n");
}

function attachmentOf({ resource, ...block }: McpBlock): object {
  return resource ? { type: block.type, ...resource, data: resource.blob } : block;
}

function holds(whole: unknown, part: unknown): boolean {
  if (isDeepStrictEqual(whole, part)) return true;
  return typeof whole === "object" && Object.values(whole ?? {}).some((one) => holds(one, part));
}

/** MCP asks a server to repeat its structured result as text, and some repeat it item by item. */
function repeats(structured: unknown, { type, text, data }: McpBlock): boolean {
  if (type !== "text") return data !== undefined && holds(structured, data);
  return holds(structured, text) || holds(structured, parseKeepingDigits(text ?? ""));
}

/** For a tool that declares no output. */
export function unstructuredOutput({ content, structuredContent }: McpResult): object {
  const attachments = content.filter(({ type }) => type !== "text").map(attachmentOf);
  const text = textOf(content);
  const json = JSON.stringify(structuredContent ?? undefined);
  if (json && text && !isDeepStrictEqual(parseKeepingDigits(text), structuredContent)) {
    attachments.push({ type: "structured", mimeType: "application/json", text: json });
  }
  return { result: text || (json ?? ""), ...(attachments.length > 0 && { attachments }) };
}

/** For one that does. What only its content has goes under `key`. */
export function structuredOutput(
  { content, structuredContent }: McpResult,
  key: string,
): JsonObject {
  if (!isJsonObject(structuredContent)) {
    throw new Error("the tool declares an output schema, but gave no structured result");
  }
  const inexact = inexactNumber(JSON.stringify(structuredContent));
  if (inexact !== undefined) {
    throw new Error(
      `the tool's result has the number ${inexact}, which cannot be sent exactly. Have the tool give it as a string`,
    );
  }
  const beside = content.filter((block) => !repeats(structuredContent, block)).map(attachmentOf);
  if (beside.length === 0) return structuredContent;
  if (key in structuredContent) throw new Error(`the tool's result has an undeclared "${key}"`);
  return { ...structuredContent, [key]: beside as JsonObject[] };
}
