// The arguments by which a model gives a skill files to work on.

import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Json, JsonObject } from "@skapi/protocol/json";
import { type SharedFolder, sharedPath } from "./files.ts";

export function workspaceProperties(
  dir: string,
  canRun = false,
): Record<"files" | "base", JsonObject> {
  return {
    files: {
      type: "array",
      items: { type: "string" },
      description:
        `Files of any kind, or folders, in ${dir} for the skill to work on; ["."] is all of it. ` +
        "The peer gets a copy, less what git ignores and likely secrets, and sees no other file. " +
        "Name them here, and do not paste their text." +
        (canRun
          ? " It can run the commands that the user has named on them, such as tests, so give all of it if it is to change code."
          : ""),
    },
    base: {
      type: "string",
      description:
        "With one folder: a git commit to compare it with, for a skill that reviews a change.",
    },
  };
}

/** Some models fill every property, with null or "" for those that they do not mean. */
export async function workspaceInArguments(
  folder: SharedFolder | undefined,
  files: Json | undefined,
  base: Json | undefined,
): Promise<WorkspaceRequest> {
  if (folder === undefined) return {};
  const named = [files ?? []].flat().filter((path) => path !== "");
  const commit = base || undefined;
  if (!named.every((path) => typeof path === "string") || (commit && typeof commit !== "string"))
    throw new SkapiError("USAGE", "Give the files as a list of paths, and the commit as text.");
  const paths = await Promise.all(named.map((path) => sharedPath(folder, path, "file or folder")));
  if (typeof commit !== "string") return { root: folder.dir, files: paths };
  if (paths.length === 1) return { dir: paths[0], base: commit };
  throw new SkapiError("USAGE", "A commit can be compared only with one folder. Name just that.");
}
