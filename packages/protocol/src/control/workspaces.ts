import { z } from "zod";
import { route } from "../route.ts";

const FullPath = z.string().startsWith("/", "expected an absolute path");

export const WorkspaceRequest = z
  .strictObject({
    dir: FullPath.optional().describe("A folder to send."),
    files: z.array(FullPath).optional().describe("Files, or folders, to send."),
    root: FullPath.optional().describe(
      "Without `dir`: the folder that paths are relative to, and that new files are applied to.",
    ),
    base: z.string().optional().describe("A git commit whose version of `dir` is sent too."),
    job: z
      .string()
      .optional()
      .describe("In place of all these: a finished job's workspace, with its changes made."),
  })
  .describe("The files for the skill to work on. An empty object only lets it return files.");
export type WorkspaceRequest = z.infer<typeof WorkspaceRequest>;

export const Change = z.object({
  path: z.string(),
  change: z.enum(["added", "modified", "deleted"]),
  caution: z.string().optional().describe("Set if the file runs by itself, and says as what."),
});
export type Change = z.infer<typeof Change>;

export const FileDiff = Change.extend({
  patch: z.string().describe("A unified diff, or a line about a file that cannot be shown."),
});
export type FileDiff = z.infer<typeof FileDiff>;

export const LeftOut = z.object({ path: z.string(), reason: z.string() });
export type LeftOut = z.infer<typeof LeftOut>;

export const Transfer = z.object({
  direction: z.enum(["sending", "receiving"]),
  done: z.int().describe("Bytes, before compression."),
  total: z.int(),
});
export type Transfer = z.infer<typeof Transfer>;

const PreviewedFiles = z.array(z.object({ path: z.string(), bytes: z.int() }));
export const Preview = z.object({
  files: PreviewedFiles,
  base: PreviewedFiles.optional(),
  leftOut: z.array(LeftOut),
});
export type Preview = z.infer<typeof Preview>;

const JobInBounds = z.strictObject({
  job: z.string(),
  within: z
    .array(FullPath)
    .optional()
    .describe("Refuse if the call named a file or a folder that is in none of these real paths."),
});

export const WORKSPACE_ROUTES = {
  "workspace/preview": route(
    "List what a call would send, and what it would leave out. Sends nothing.",
    WorkspaceRequest,
    Preview,
  ),
  "jobs/diff": route(
    "Show a finished job's changes.",
    JobInBounds.extend({ path: z.string().optional().describe("Only this file.") }),
    z.object({ changes: z.array(FileDiff) }),
  ),
  "jobs/apply": route(
    "Make a finished job's changes to the files that were sent, all or none. Refuses with CONFLICT.",
    JobInBounds.extend({
      out: FullPath.optional().describe("Write the added and modified files here instead."),
    }),
    z.object({ changes: z.array(Change) }),
  ),
};
