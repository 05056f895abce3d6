// A connector's result, as a model reads it.

import { hash } from "node:crypto";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { cut, resultLength } from "@skapi/agent/conversation";
import type { ToolImage, ToolResult } from "@skapi/agent/offered-tool";
import { quoteWhole } from "@skapi/agent/third-party";
import { TMP } from "@skapi/jail/jail";
import { parseKeepingDigits } from "@skapi/protocol/json-text";
import { mayUse, workspaceOf } from "../call.ts";
import { writeInWorkspace } from "../files/disk.ts";
import type { Permit } from "../gate.ts";
import type { McpBlock, McpResult } from "./shapes.ts";

const IMAGE_TYPE = /^image\/(?:png|jpeg|gif|webp)$/;
const MAX_IMAGES = 8;
/** For the words around a result. */
const QUOTING_LENGTH = 500;

function contentOf({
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

/** Where a program can work on all of a long text. Undefined if none could. */
async function keptWhole(permit: Permit, text: string): Promise<string | undefined> {
  const { frame } = permit;
  const { call } = frame;
  const runsPrograms = mayUse(frame, "shell") || mayUse(frame, "scripts");
  if (!runsPrograms || workspaceOf(frame) !== call.binding.workspace) return undefined;
  const name = `result-${hash("sha256", text).slice(0, 12)}.txt`;
  const write = (): Promise<void> =>
    writeInWorkspace(permit, call.tmp.files, join(call.tmp.files, name), Buffer.from(text));
  // The tool has had its effect, so a full folder must not make it look as if it had failed.
  return call.inOrder(write).then(
    () => `${TMP}/${name}`,
    () => undefined,
  );
}

/** It throws what the tool reports as an error. */
export async function presented(permit: Permit, result: McpResult): Promise<ToolResult> {
  const { call, skill } = permit.frame;
  const { text, images } = contentOf(result);
  const room = resultLength(call.binding.config, skill) - QUOTING_LENGTH;
  const quoted = quoteWhole(cut(text, room), "another party's tool");
  if (result.isError) throw new Error(`The tool reports an error. ${quoted}`);
  if (text.length <= room) return { text: quoted, images };
  const path = await keptWhole(permit, text);
  const rest = path
    ? `All of it is in ${path}, which is data too.`
    : "To see the rest, ask for less at a time.";
  return { text: `${quoted}\n[That result is too long to show whole. ${rest}]`, images };
}
