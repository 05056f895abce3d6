// What a model is shown of a file.

import { posix } from "node:path";
import { clip } from "@skapi/agent/clip";
import type { ToolResult } from "@skapi/agent/offered-tool";
import { formatSize } from "@skapi/protocol/units";
import { openText } from "./encoding.ts";
import { FOOTER_LENGTH } from "./reading.ts";
import { LINE_CUT, linesOf } from "./text.ts";

const USUAL_LINES = 2000;
const IMAGE_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
]);

function page(text: string, first: number, count: number, maxLength: number): string {
  const lines = linesOf(text);
  if (lines.length === 0) return "The file is empty.";
  if (first > lines.length) return `The file has only ${lines.length} lines.`;
  const shown: string[] = [];
  let room = maxLength - FOOTER_LENGTH;
  for (const line of lines.slice(first - 1, first - 1 + count)) {
    const numbered = `${first + shown.length}\t${line}`;
    if (numbered.length > room && shown.length > 0) break;
    shown.push(numbered.length > room ? `${clip(numbered, room)}${LINE_CUT}` : numbered);
    room -= numbered.length + 1;
  }
  const next = first + shown.length;
  if (next <= lines.length) shown.push(`[It has ${lines.length} lines. Go on at offset ${next}.]`);
  return shown.join("\n");
}

function shownAsBinary(shown: string, bytes: Buffer): ToolResult {
  const mediaType = IMAGE_TYPES.get(posix.extname(shown).toLowerCase());
  const size = formatSize(bytes.length);
  return mediaType === undefined
    ? { text: `${shown} is a binary file of ${size}, which Read cannot show.` }
    : { text: `${shown} is an image of ${size}. It follows.`, image: { mediaType, bytes } };
}

export function shownFile(
  { bytes, shown }: { bytes: Buffer; shown: string },
  asked: { offset?: number | undefined; limit?: number | undefined; encoding?: string | undefined },
  maxLength: number,
): string | ToolResult {
  const { offset = 1, limit = USUAL_LINES, encoding } = asked;
  const isImage = IMAGE_TYPES.has(posix.extname(shown).toLowerCase());
  const text = isImage ? undefined : openText(bytes, shown, encoding)?.text;
  return text === undefined
    ? shownAsBinary(shown, bytes)
    : page(text, Math.max(1, offset), limit, maxLength);
}
