// The file tools under the names that a model knows them by.

import { posix } from "node:path";
import { resultLength } from "@skapi/agent/conversation";
import type { ToolResult } from "@skapi/agent/offered-tool";
import { documentKindOf } from "@skapi/documents/kind";
import { decodeText } from "@skapi/host/files";
import { isPluginsFile } from "@skapi/skill/plugin";
import { z } from "zod";
import type { Frame } from "../call.ts";
import { declaredScope } from "../declared.ts";
import { allowedSiblings } from "../siblings.ts";
import { type ModelTool, offer } from "../tool.ts";
import { PDF_PAGES_AT_ONCE } from "./documents.ts";
import { type FileAccess, isRelative, listedReferences } from "./authority.ts";
import { nearestAmong } from "./lookalikes.ts";
import { ownPathOf } from "./own-files.ts";
import { MOUNTS } from "./places.ts";
import { READ, type ReadFile } from "./reading.ts";
import { searchTools } from "./search/offered.ts";
import { shortPath } from "./shelf.ts";
import { type FileAsked, shownFile } from "./showing.ts";
import { EDIT, WRITE } from "./writing.ts";

const MAX_LISTED_REFERENCES = 500;
const start = "workspace";

const FilePath = z.string().describe("The file's relative path, with its name.");
const Encoding = z
  .string()
  .min(1)
  .optional()
  .describe("Only for a file that is not UTF-8 and has no byte order mark, such as windows-1252.");

const PART = {
  offset: z.int().min(0).optional().describe("The first line, counted from 1."),
  limit: z.int().min(1).optional().describe("How many lines."),
  column: z.int().min(0).optional().describe("Where to go on in a line that was cut."),
  pages: z
    .string()
    .min(1)
    .optional()
    .describe(
      `Such as "3" or "1-5": a PDF's pages (at most ${PDF_PAGES_AT_ONCE}), a deck's slides or a workbook's sheets. Lines are then counted within them.`,
    ),
  encoding: Encoding,
};

/** A path beyond them halts the call, so the model is told exactly. */
function furtherPlaces(frame: Frame, access: FileAccess): string {
  const scope = declaredScope(frame, access).filter((path) => !path.startsWith("$task"));
  return scope.length > 0 ? ` Outside the workspace, only under: ${scope.join(", ")}` : "";
}

export function workspaceTools(frame: Frame): Record<string, ModelTool> {
  return {
    Read: offer(frame, {
      description: `Read a file, with its lines numbered, or look at an image. A PDF, docx, xlsx or pptx comes as text, with its comments and tracked changes in square brackets.${furtherPlaces(frame, "read")}`,
      shape: { file_path: FilePath, ...PART },
      tool: READ,
      input: ({ file_path: path }) => ({ path, start }) as const,
      show: (file, asked) => shownFile(frame, file, asked),
    }),
    ...searchTools(frame, furtherPlaces(frame, "read")),
    Write: offer(frame, {
      description: `Make or replace a file in the workspace. The caller gets it with your answer. A file that is replaced keeps its encoding and line endings.${furtherPlaces(frame, "write")}`,
      shape: { file_path: FilePath, content: z.string(), encoding: Encoding },
      tool: WRITE,
      input: ({ file_path: path, content, encoding }) =>
        ({ path, start, content, encoding }) as const,
      show: ({ shown, notes }) => [`Wrote ${shown}.`, ...notes].join("\n"),
    }),
    Edit: offer(frame, {
      description:
        "Replace an exact text in a file. It must be there just once, unless replace_all is set.",
      shape: {
        file_path: FilePath,
        old_string: z.string().min(1),
        new_string: z.string(),
        replace_all: z.boolean().optional(),
        encoding: Encoding,
      },
      tool: EDIT,
      input: ({
        file_path: path,
        old_string: old,
        new_string: content,
        replace_all: all,
        encoding,
      }) => ({ path, start, old, content, everywhere: all === true, encoding }) as const,
      show: ({ count, shown, notes }) =>
        [`Edited ${shown}${count === 1 ? "" : ` in ${count} places`}.`, ...notes].join("\n"),
    }),
  };
}

/** A text that fits comes bare. All else comes as from `Read`, which says how to go on. */
async function wholeOrPart(
  frame: Frame,
  file: ReadFile,
  asked: FileAsked,
): Promise<string | ToolResult> {
  const { call, skill } = frame;
  if (
    Object.keys(asked).some((key) => key in PART) ||
    (await documentKindOf(file.bytes)) !== "no document"
  )
    return shownFile(frame, file, asked);
  // A stray byte would mislead a handler, but a model reads past it.
  const text = decodeText(file.bytes, file.shown, { warn: (warning) => call.log(warning) });
  return text.length <= resultLength(call.binding.config, skill)
    ? text
    : shownFile(frame, file, asked);
}

export function referenceTool(frame: Frame): ModelTool {
  const names = listedReferences(frame);
  const listed = names
    .slice(0, MAX_LISTED_REFERENCES)
    .map((name) => shortPath(frame, name))
    .join(", ");
  const others =
    allowedSiblings(frame).length > 0
      ? ", or by its path one of a skill that you have brought in"
      : "";
  return offer(frame, {
    description: `Read one of this skill's files${others}: ${listed}`,
    shape: { name: z.string(), ...PART },
    tool: READ,
    input({ name }) {
      const clean = nearestAmong(
        posix.relative(MOUNTS.skill, posix.resolve(MOUNTS.skill, name)),
        names,
      );
      const isOwn = names.includes(clean) && !isPluginsFile(clean);
      if (!isOwn && (others || frame.skill.plugin)) {
        const path = /^(?:[/$]|\.\.)/.test(name)
          ? name
          : ownPathOf({ ...frame, actor: "model" }, clean);
        return { path, start: "shelf" } as const;
      }
      if (!names.includes(clean)) throw new Error(`There is no such file. There are: ${listed}`);
      return { path: `./${clean}`, start: "skill" } as const;
    },
    show: (file, asked) => wholeOrPart(frame, file, asked),
  });
}

export function readFileTool(frame: Frame, scope: string[]): ModelTool {
  return offer(frame, {
    description: `Read a text file or a document, only under: ${scope.join(", ")}`,
    shape: { path: z.string(), ...PART },
    tool: READ,
    input: ({ path }) => ({ path, start: "skill" }) as const,
    show: (file, asked) => wholeOrPart(frame, file, asked),
  });
}

export function writeFileTool(frame: Frame, scope: string[]): ModelTool {
  return offer(frame, {
    description: `Write a text file, only under: ${scope.join(", ")}`,
    shape: { path: z.string(), text: z.string() },
    tool: WRITE,
    input({ path, text: content }) {
      // A bare name would mean the skill's own folder, which the model knows nothing of.
      if (isRelative(path)) throw new Error(`Start the path with: ${scope.join(", ")}`);
      return { path, start: "skill", content, encoding: undefined } as const;
    },
    show: () => "Written.",
  });
}
