import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Home } from "@skapi/host/home/home";
import type { FilesPreview, WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import type { Command } from "commander";
import { type RunFlags, runRequestOf } from "./run-flags.ts";
import { asNonEmpty, asRepeated } from "./values.ts";

export interface SendFlags extends RunFlags {
  dir?: string | undefined;
  file?: string[] | undefined;
  base?: string | undefined;
}

export function withSendOptions(command: Command): Command {
  return command
    .option(
      "--dir <dir>",
      "send this folder: what git tracks or would, less .skapiignore",
      asNonEmpty,
    )
    .option("--file <path>", "send a file of any kind; may be repeated", asRepeated)
    .option(
      "--base <commit>",
      "send that commit's version of --dir too, and to a shell the commits since",
      asNonEmpty,
    );
}

export function sendsFiles({ dir, file }: SendFlags): boolean {
  return dir !== undefined || file !== undefined;
}

/** Even with no files there is one, so that a skill can make a file. */
export function filesToSend({ dir, file, base, ...flags }: SendFlags): WorkspaceRequest {
  const run = runRequestOf(flags);
  const files = file?.map((path) => resolve(path));
  const from = process.cwd();
  return dir === undefined
    ? { root: from, files, base, from, run }
    : { dir: resolve(dir), files, base, from, run };
}

export function realHome({ dir }: Home): string {
  return existsSync(dir) ? realpathSync(dir) : dir;
}

/** It needs no daemon. */
export async function previewFiles(home: Home, request: WorkspaceRequest): Promise<FilesPreview> {
  const { previewCall } = await import("@skapi/at-caller/run-plan");
  return previewCall(request, realHome(home));
}
