// Which of the caller's files a session works on. It belongs to their folder.

import { existsSync } from "node:fs";
import { isWithin, realPath } from "@skapi/host/paths";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { repositoryOf } from "@skapi/workspace/git";

export function namesFiles({ dir, files = [], job }: WorkspaceRequest = {}): boolean {
  return dir !== undefined || files.length > 0 || job !== undefined;
}

/** Whether a follow-up that is `given` comes from the folder of the session that has `earlier`. */
export function isAtHome(earlier: WorkspaceRequest = {}, given: WorkspaceRequest): boolean {
  const [dir, root, began, named, from] = [
    earlier.dir,
    earlier.root,
    earlier.from,
    given.dir,
    given.from,
  ].map((path) => path && realPath(path));
  if (named !== undefined) return dir ? named === dir : root === undefined || isWithin(root, named);
  const folder = dir ?? root;
  if (from === undefined || from === began || from === folder) return true;
  // Without a repository to bound it, the folder of a few named files may be the user's whole home.
  const project = folder && repositoryOf(folder);
  return Boolean(
    folder && isWithin(folder, from) && (dir ?? project) && repositoryOf(from) === project,
  );
}

/** Whether all that a follow-up could change is inside the folder that it comes from. */
export function isInReach(
  earlier: WorkspaceRequest = {},
  { dir, from }: WorkspaceRequest,
): boolean {
  const folder = earlier.dir ?? earlier.root;
  if (!namesFiles(earlier)) return true;
  return (
    !dir && from !== undefined && folder !== undefined && isWithin(realPath(from), realPath(folder))
  );
}

/** A later turn sends the same files as they are now, and any that it adds. Its own commands replace the earlier. */
export function joined(
  earlier: WorkspaceRequest | undefined,
  given: WorkspaceRequest | undefined,
): WorkspaceRequest | undefined {
  const files = joinedFiles(earlier, given);
  return given?.run === undefined ? files : { ...files, run: given.run };
}

function joinedFiles(
  earlier: WorkspaceRequest | undefined,
  given: WorkspaceRequest | undefined,
): WorkspaceRequest | undefined {
  if (earlier === undefined || given?.job !== undefined) return given ?? earlier;
  // A session with no files of the caller's has no folder, and its new files go where the caller is.
  if (!namesFiles(earlier) && given?.from !== undefined) return given;
  // A file that was named may have been deleted since, even by the skill's own changes.
  const kept = earlier.files?.filter((file) => existsSync(file));
  if (!namesFiles(given) && given?.base === undefined)
    return { ...earlier, ...(kept && { files: kept }) };
  if (earlier.job !== undefined || (given?.dir !== undefined && earlier.dir === undefined))
    return given;
  const files = [...new Set([...(kept ?? []), ...(given?.files ?? [])])];
  return { ...given, ...earlier, files, ...(given?.base !== undefined && { base: given.base }) };
}
