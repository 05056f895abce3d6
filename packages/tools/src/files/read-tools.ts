import { statSync } from "node:fs";
import { posix } from "node:path";
import { clip } from "@skapi/agent/clip";
import type { ToolResult } from "@skapi/agent/offered-tool";
import { formatSize, MIB } from "@skapi/protocol/units";
import { z } from "zod";
import type { Workspace } from "../binding.ts";
import type { Frame } from "../call.ts";
import { readPlainFile } from "./disk.ts";
import { listedReferences } from "./files.ts";
import { readFromSnapshot } from "@skapi/skill/loader/folder";
import { resultLength } from "@skapi/agent/conversation";
import { type ModelTool, tool } from "../tool.ts";
import { openText } from "./encoding.ts";
import type { Query } from "./finder.ts";
import { MOUNTS, nothingAt, onDisk, type ToolPath, toolPathOf } from "./places.ts";
import { search } from "./search.ts";
import { LINE_CUT, linesOf } from "./text.ts";

const USUAL_LINES = 2000;
/** Providers take 5 MB, in base64. */
const MAX_IMAGE_BYTES = 3.5 * MIB;
const IMAGE_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
]);
/** Room for the line that says how to go on. */
const FOOTER_LENGTH = 200;

/** Enters the access in the trace, once the tools before it have ended. */
export function access<Value>(
  frame: Frame,
  operation: "read" | "write",
  { mount, name }: ToolPath,
  work: () => Promise<Value>,
): Promise<Value> {
  const target = posix.join(MOUNTS[mount], name);
  return frame.call.inOrder(async () => {
    await frame.call.authorize(frame, () => ({ operation, target, verdict: "allow" }));
    return work();
  });
}

function reference({ skill }: Frame, name: string): Uint8Array {
  return readFromSnapshot(skill.folder ?? "", skill, name);
}

export async function bytesAt(
  frame: Frame,
  workspace: Workspace,
  place: ToolPath,
): Promise<Buffer> {
  const { mount, name, shown } = place;
  const isReference = (): boolean => listedReferences(frame).includes(name);
  if (mount === "skill") {
    if (isReference()) return Buffer.from(reference(frame, name));
    throw new Error(`There is no file ${shown}. Glob lists what is in ${MOUNTS.skill}.`);
  }
  const path = onDisk(workspace, place);
  if (statOf(path) !== undefined) return readPlainFile(frame, path, shown);
  throw isReference()
    ? new Error(`There is no ${shown} in the workspace. The skill has ${MOUNTS.skill}/${name}.`)
    : nothingAt(shown);
}

export function statOf(path: string): ReturnType<typeof statSync> {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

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
  return mediaType === undefined || bytes.length > MAX_IMAGE_BYTES
    ? { text: `${shown} is a binary file of ${size}, which Read cannot show.` }
    : { text: `${shown} is an image of ${size}. It follows.`, image: { mediaType, bytes } };
}

function searchIn(
  frame: Frame,
  workspace: Workspace,
  path: string,
  sought: Pick<Query, "glob" | "grep">,
): Promise<string> {
  const place = toolPathOf(path);
  const { call } = frame;
  const within = (): Query["within"] => {
    if (place.mount !== "skill") {
      const real = onDisk(workspace, place);
      if (statOf(real) === undefined) throw nothingAt(place.shown);
      return real;
    }
    const folder = place.name === "" ? "" : `${place.name}/`;
    const names = listedReferences(frame).filter((name) => `${name}/`.startsWith(folder));
    const bytes = (name: string): Uint8Array =>
      sought.grep ? reference(frame, name) : new Uint8Array();
    return new Map(names.map((name) => [name.slice(folder.length), bytes(name)]));
  };
  const prefix = place.shown === "." ? "" : place.shown;
  const maxLength = resultLength(call.binding.config, frame.skill.view.name) - FOOTER_LENGTH;
  return access(frame, "read", place, () =>
    search({ ...sought, within: within(), prefix, maxLength }, call.signal),
  );
}

export const Encoding = z
  .string()
  .optional()
  .describe("Only for a file that is not UTF-8 and has no byte order mark, such as windows-1252.");
const Path = z.string().describe("A folder or a file. The whole workspace if left out.");

export function readTools(frame: Frame, workspace: Workspace): Record<string, ModelTool> {
  return {
    Read: tool(
      "Read a file, with its lines numbered, or look at an image.",
      {
        file_path: z.string(),
        offset: z.int().min(0).optional().describe("The first line, counted from 1."),
        limit: z.int().min(1).optional().describe("How many lines."),
        encoding: Encoding,
      },
      async ({ file_path: path, offset = 1, limit = USUAL_LINES, encoding }) => {
        const place = toolPathOf(path);
        const bytes = await access(frame, "read", place, () => bytesAt(frame, workspace, place));
        const isImage = IMAGE_TYPES.has(posix.extname(path).toLowerCase());
        const text = isImage
          ? undefined
          : openText(bytes, place.shown, encoding || undefined)?.text;
        if (text === undefined) return shownAsBinary(place.shown, bytes);
        return page(
          text,
          Math.max(1, offset),
          limit,
          resultLength(frame.call.binding.config, frame.skill.view.name),
        );
      },
    ),
    Glob: tool(
      "List the files whose paths match a pattern, such as **/*.ts.",
      { pattern: z.string().min(1), path: Path.optional() },
      async ({ pattern, path = "." }) => {
        const [, mount = path, rest = pattern] = /^(\/[^/]*)\/?(.*)$/s.exec(pattern) ?? [];
        return searchIn(frame, workspace, mount, { glob: rest.replace(/^\.\//, "") || "**" });
      },
    ),
    Grep: tool(
      "List the lines that match a regular expression, in JavaScript's syntax.",
      {
        pattern: z.string().min(1),
        path: Path.optional(),
        glob: z.string().optional().describe("Only files that match this, such as *.ts."),
        output_mode: z.enum(["content", "files_with_matches"]).optional(),
        "-i": z.boolean().optional().describe("Ignore case."),
        "-C": z.int().min(0).optional().describe("Lines to show around each match."),
      },
      async ({ pattern, path = ".", glob, ...options }) => {
        const { "-i": ignoreCase = false, "-C": context = 0, output_mode: mode } = options;
        const grep = { pattern, ignoreCase, context, namesOnly: mode === "files_with_matches" };
        return searchIn(frame, workspace, path, { glob, grep });
      },
    ),
  };
}
