import type { ContentBlock } from "@modelcontextprotocol/server";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";

const MEDIA_TYPE = /^(?:(image)\/(?:png|jpeg|gif|webp)|(audio)\/[\w.+-]+)$/;
const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;

/** Whether an output of this schema can hold an image or a sound. */
export function mayHoldMedia(schema: JsonObject): boolean {
  const text = JSON.stringify(schema);
  return text.includes('"mimeType":') && text.includes('"data":');
}

/** The output as text, less each `{ mimeType, data }` that MCP has a kind of block for. */
export function liftMedia(output: JsonObject): { text: string; blocks: ContentBlock[] } {
  const blocks: ContentBlock[] = [];
  const text = JSON.stringify(output, (_, value: unknown) => {
    if (!isJsonObject(value)) return value;
    const { mimeType, data } = value;
    if (typeof mimeType !== "string" || typeof data !== "string") return value;
    const match = MEDIA_TYPE.exec(mimeType);
    if (match === null || data.length % 4 !== 0 || !BASE64.test(data)) return value;
    const count = blocks.push({ type: match[1] ? "image" : "audio", mimeType, data });
    return { ...value, data: `(attached, number ${count})` };
  });
  return { text, blocks };
}
