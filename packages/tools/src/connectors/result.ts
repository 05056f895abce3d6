// A connector's result, as a model reads it.

import { isDeepStrictEqual } from "node:util";
import type { ToolImage, ToolResult } from "@skapi/agent/offered-tool";
import { parseKeepingDigits } from "@skapi/protocol/json-text";
import type { McpBlock, McpResult } from "./shapes.ts";

const IMAGE_TYPE = /^image\/(?:png|jpeg|gif|webp)$/;
const MAX_IMAGES = 8;

export function shownResult({
  content,
  structuredContent,
}: McpResult): Required<Pick<ToolResult, "text" | "images">> {
  const images: ToolImage[] = [];
  function show({ resource, ...block }: McpBlock): string {
    const { mimeType = "", uri, name, text } = resource ?? block;
    const data = resource?.blob ?? block.data;
    if (block.type === "text") return text ?? "";
    const label = [block.type, name, uri, mimeType].filter(Boolean).join(" ");
    if (data === undefined) return `[${label}]${text === undefined ? "" : `\n${text}`}`;
    if (!IMAGE_TYPE.test(mimeType) || images.length === MAX_IMAGES)
      return `[${label}, which cannot be shown]`;
    images.push({ mediaType: mimeType, bytes: Buffer.from(data, "base64") });
    return `[${label}]`;
  }
  const texts = content.map(show);
  const isRepeated = texts.some((text) =>
    isDeepStrictEqual(parseKeepingDigits(text), structuredContent),
  );
  if (structuredContent !== undefined && !isRepeated) texts.push(JSON.stringify(structuredContent));
  return { text: texts.join("\n"), images };
}
