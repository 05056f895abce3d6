// What a model is shown of a file.

import { resultLength } from "@skapi/agent/conversation";
import type { ToolResult } from "@skapi/agent/offered-tool";
import { documentKindOf } from "@skapi/documents/kind";
import { formatSize } from "@skapi/protocol/units";
import type { Frame } from "../call.ts";
import { type DocumentAsked, shownDocument } from "./documents.ts";
import { openText } from "./encoding.ts";
import { pageOfLines } from "./paging.ts";
import type { ReadFile } from "./reading.ts";
import { linesOf } from "./text.ts";

export interface FileAsked extends DocumentAsked {
  encoding?: string | undefined;
}

/** By their first bytes, since a name may have no ending, or a wrong one. */
const IMAGE_STARTS: [mediaType: string, start: RegExp][] = [
  ["image/png", /^\x89PNG/],
  ["image/jpeg", /^\xFF\xD8\xFF/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

/** Some models fill in every argument, so one that only says "from the start" is no obstacle. */
function refuse(asked: FileAsked, names: (keyof FileAsked)[], because: string): void {
  const given = names.filter((name) => ![undefined, 0, 1].some((idle) => idle === asked[name]));
  if (given.length > 0) throw new Error(`${because}. Leave "${given.join('" and "')}" out.`);
}

async function contentOf(
  frame: Frame,
  file: ReadFile,
  asked: FileAsked,
  maxLength: number,
): Promise<string | ToolResult> {
  const { bytes, shown } = file;
  const kind = await documentKindOf(bytes);
  if (kind !== "no document") {
    refuse(asked, ["encoding"], `${shown} is a document, which names its own encoding`);
    if (kind === "docx") refuse(asked, ["pages"], `${shown} is a Word file, with no fixed pages`);
    return shownDocument({ ...file, isPdf: kind === "pdf" }, asked, maxLength, frame.call.signal);
  }
  const size = formatSize(bytes.length);
  const head = bytes.toString("latin1", 0, 12);
  const [mediaType] = IMAGE_STARTS.find(([, start]) => start.test(head)) ?? [];
  if (mediaType !== undefined) {
    refuse(asked, ["offset", "column", "pages", "encoding"], `${shown} is an image`);
    return { text: `${shown} is an image of ${size}. It follows.`, images: [{ mediaType, bytes }] };
  }
  const text = openText(bytes, shown, asked.encoding)?.text;
  if (text === undefined)
    return `${shown} is a binary file of ${size}, which Read cannot show. If the job needs it, say so in your answer.`;
  refuse(asked, ["pages"], `${shown} is plain text`);
  return pageOfLines(linesOf(text), asked, maxLength).text;
}

export async function shownFile(
  frame: Frame,
  file: ReadFile,
  asked: FileAsked,
): Promise<ToolResult> {
  const lead = file.notes.map((note) => `${note}\n`).join("");
  const maxLength = resultLength(frame.call.binding.config, frame.skill) - lead.length;
  const shown = await contentOf(frame, file, asked, maxLength);
  return typeof shown === "string" ? { text: lead + shown } : { ...shown, text: lead + shown.text };
}
