import { z } from "zod";
import { route } from "../route.ts";
import { CommandView } from "./command-view.ts";

const FullPath = z.string().startsWith("/", "expected an absolute path");

export const RunRequest = z
  .strictObject({
    commands: z
      .array(z.string())
      .min(1)
      .describe("Such as `npm test`. The skill may add arguments."),
    with: z.array(FullPath).optional().describe("More folders that the commands can read."),
    env: z
      .record(z.string(), z.string())
      .optional()
      .describe("Your `PATH`, and the variables by which a toolchain finds its folders."),
  })
  .describe(
    "What the skill may run on this machine, in a jail. All that it can see counts as sent.",
  );
export type RunRequest = z.infer<typeof RunRequest>;

export const WorkspaceRequest = z
  .strictObject({
    dir: FullPath.optional().describe("A folder to send."),
    files: z.array(FullPath).optional().describe("Files, or folders, to send."),
    root: FullPath.optional().describe(
      "Without `dir`: the folder that paths are relative to, and that new files are applied to.",
    ),
    from: FullPath.optional().describe(
      "The folder that the call is made in. A session that has files goes on only from where it began, or from its own folder.",
    ),
    base: z
      .string()
      .optional()
      .describe(
        "A git commit whose version of `dir` is sent too. A skill with a shell also gets the commits since.",
      ),
    job: z
      .string()
      .optional()
      .describe("In place of all these: a finished job's workspace, with its changes made."),
    run: RunRequest.nullish().describe(
      "A follow-up keeps its session's, unless it gives others or `null`.",
    ),
  })
  .describe("The files for the skill to work on. An empty object only lets it return files.");
export type WorkspaceRequest = z.infer<typeof WorkspaceRequest>;

export const Change = z.object({
  path: z.string(),
  change: z.enum(["added", "modified", "deleted"]),
  caution: z.string().optional().describe("Set if the change needs consent, and says why."),
  ignored: z
    .boolean()
    .optional()
    .describe(
      "A new file of a kind that you do not send. It is skipped if it would stop an apply.",
    ),
});
export type Change = z.infer<typeof Change>;

export const FileDiff = Change.extend({
  patch: z.string().describe("A unified diff, or a line about a file that cannot be shown."),
});
export type FileDiff = z.infer<typeof FileDiff>;

export const LeftOut = z.object({
  path: z.string(),
  reason: z.string(),
  ofHistory: z
    .boolean()
    .optional()
    .describe("It is left out of the commits, and `path` may be words."),
});
export type LeftOut = z.infer<typeof LeftOut>;

export const Consent = z
  .union([z.boolean(), z.array(z.string())])
  .describe("Agrees to the changes that have a `caution`: to all, or to those with these paths.");
export type Consent = z.infer<typeof Consent>;

export const Applied = z.object({
  folder: z.string().optional().describe("Where the changes were made."),
  changes: z.array(Change),
  skipped: z.array(LeftOut).describe("The job's other changes, which were not made."),
});
export type Applied = z.infer<typeof Applied>;

export const Transfer = z.object({
  direction: z.enum(["sending", "receiving"]),
  done: z.int().describe("Bytes, before compression."),
  total: z.int(),
});
export type Transfer = z.infer<typeof Transfer>;

export const SentFiles = z.array(
  z.object({ path: z.string(), bytes: z.int(), sha256: z.string() }),
);

export const SentHistory = z.object({
  branches: z.array(z.string()).describe("The names that go with it."),
  commits: z
    .array(
      z.object({
        id: z.string(),
        author: z.string(),
        subject: z.string().describe("The first line of its message, which is sent whole."),
        versions: SentFiles.describe("Its files that neither the workspace nor the base has."),
      }),
    )
    .describe("The newest first."),
});
export type SentHistory = z.infer<typeof SentHistory>;

const PreviewedFiles = z.array(z.object({ path: z.string(), bytes: z.int() }));
export const FilesPreview = z.object({
  files: PreviewedFiles,
  base: PreviewedFiles.optional(),
  history: SentHistory.optional().describe("It is sent only to a skill that has a shell."),
  run: CommandView.extend({ commands: z.array(z.string()) }).optional(),
  leftOut: z.array(LeftOut),
});
export type FilesPreview = z.infer<typeof FilesPreview>;

export const ReviewedFiles = z.object({
  files: z
    .array(z.object({ path: z.string(), lines: z.int() }))
    .describe("Those of `paths` that were sent. One that only the base has, has no lines."),
  keptBack: z
    .array(z.string())
    .describe(
      "Files that differ from `base` and were not sent, though its .skapiignore allows them.",
    ),
});
export type ReviewedFiles = z.infer<typeof ReviewedFiles>;

const JobInBounds = z.strictObject({
  job: z.string(),
  within: z
    .array(FullPath)
    .optional()
    .describe("Refuse if the call named a file or a folder that is in none of these real paths."),
});

const Taking = JobInBounds.extend({
  paths: z.array(z.string().min(1)).min(1).optional().describe("Only these files and folders."),
  from: FullPath.optional().describe("The folder that `paths` were typed in."),
  out: FullPath.optional().describe("Write the added and modified files here instead."),
});

export const ApplyRequest = Taking.extend({
  yes: Consent.optional(),
  umask: z.int().min(0).max(0o777).optional().describe("For new files. The default is 022."),
});
export type ApplyRequest = z.infer<typeof ApplyRequest>;

export const WORKSPACE_ROUTES = {
  "workspace/preview": route(
    "List what a call would send, and what it would leave out. Sends nothing.",
    WorkspaceRequest,
    FilesPreview,
  ),
  "workspace/changed": route(
    "List the files of a folder that differ from a commit, less those that the commit's .skapiignore names.",
    z.strictObject({ dir: FullPath, base: z.string() }),
    z.object({ paths: z.array(z.string()) }),
  ),
  "jobs/diff": route(
    "Show a finished job's changes.",
    JobInBounds.extend({ path: z.string().optional().describe("Only this file.") }),
    z.object({ changes: z.array(FileDiff) }),
  ),
  "jobs/reviewed": route(
    "Say which of some files a finished job was sent, and which changed ones it was not.",
    z.strictObject({ job: z.string(), paths: z.array(z.string()), base: z.string().optional() }),
    ReviewedFiles,
  ),
  "jobs/changes": route(
    "List the changes that `jobs/apply` would make, each judged by the file that it would land on.",
    Taking,
    z.object({ changes: z.array(Change) }),
  ),
  "jobs/apply": route(
    "Make a finished job's changes to the files that were sent, all or none. Refuses with CONFLICT, also for lack of consent.",
    ApplyRequest,
    Applied,
  ),
};
