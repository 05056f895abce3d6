import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { isWithin } from "@skapi/host/paths";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { messageOf, SkapiError } from "@skapi/protocol/errors";

/** Where a workspace's paths are on the caller's disk. Stored as JSON. */
export interface Whereabouts {
  root: string;
  /** Files and folders from outside the root. Each is in the workspace under its own name. */
  outside: string[];
  /** The full path of each link among the files. */
  links?: string[];
  /** The workspace's paths of the files that were held back as secrets. */
  heldBack?: string[];
}

export function unreadable(path: string, error: unknown): SkapiError {
  const causes: Record<string, string> = {
    ENOENT: "there is no such file or folder",
    EACCES: "you have no permission to read it. To leave it out, name it in .skapiignore",
  };
  const cause = causes[errnoOf(error) ?? ""] ?? messageOf(error);
  return new SkapiError("BAD_FILE", `Cannot read ${path}: ${cause}.`);
}

function real(path: string): string {
  try {
    return realpathSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** The place, and the real path of each file and folder that was named. Undefined with no folder. */
export function whereaboutsOf(
  request: WorkspaceRequest,
): { place: Whereabouts; named: string[] } | undefined {
  const { dir, files = [] } = request;
  const named = [...new Set([...(dir === undefined ? [] : [dir]), ...files].map(real))];
  const given = dir ?? request.root ?? (named[0] && dirname(named[0]));
  if (given === undefined) return undefined;
  const root = real(given);
  if (!statSync(root).isDirectory())
    throw new SkapiError("BAD_FILE", `${given} is not a folder. Send one file with --file.`);
  return { place: { root, outside: named.filter((path) => !isWithin(root, path)) }, named };
}

/** The path in the workspace of a file or folder that was named. */
export function nameIn({ root }: Whereabouts, named: string): string {
  return isWithin(root, named) ? relative(root, named) : basename(named);
}

/** The folder that a workspace's path is relative to. */
export function rootOf({ root, outside }: Whereabouts, path: string): string {
  const top = outside.find((named) => isWithin(basename(named), path));
  return top === undefined ? root : dirname(top);
}

export function locate(place: Whereabouts, path: string): string {
  return join(rootOf(place, path), path);
}
