// What a model's paths mean. Nothing exists for its tools but the places named here.

import { join, posix } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import type { Workspace } from "../binding.ts";

/** Where the model, and a program in the sandbox, find each part. */
export const MOUNTS = {
  workspace: "/workspace",
  skill: "/skill",
  base: "/base",
  baseDiff: "/changes.diff",
} as const;

export interface ToolPath {
  mount: keyof typeof MOUNTS;
  /** Inside the mount. The mount itself is "". */
  name: string;
  /** As the model is to write it. */
  shown: string;
}

const MAX_PATH_LENGTH = 4096;

export function nothingAt(shown: string): Error {
  return new Error(`There is no ${shown}. Paths are relative to the workspace; Glob lists it.`);
}

export function toolPathOf(given: string): ToolPath {
  if (given.length > MAX_PATH_LENGTH || given.includes("\0"))
    throw new Error("That is not a path.");
  const path = posix.resolve(MOUNTS.workspace, given.replace(/^\$task(?=\/|$)/, "."));
  const found = Object.entries(MOUNTS).find(([, root]) => isWithin(root, path));
  if (found === undefined) throw nothingAt(given);
  const [mount, root] = found as [ToolPath["mount"], string];
  const name = path.slice(root.length + 1);
  return { mount, name, shown: mount === "workspace" ? name || "." : path };
}

/** A program may have left links in the workspace, so the answer holds only while none runs. */
export function onDisk(workspace: Workspace, { mount, name, shown }: ToolPath): string {
  const { dir, base, baseDiff } = workspace;
  if (mount === "workspace" && workspace.unsent?.files.includes(name))
    throw new Error(`The caller has ${shown}, and held it back. It cannot be read or changed.`);
  const root = { workspace: dir, base, baseDiff, skill: undefined }[mount];
  const real = root && realPath(join(root, name));
  if (!root || !real || !isWithin(root, real)) throw nothingAt(shown);
  return real;
}
