import { homedir } from "node:os";
import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";

const MAX_LINKS = 40;

/** Where an absolute path leads, even if the file is not there yet or a link to it dangles. */
export function realPath(path: string, links = { left: MAX_LINKS }): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = realPath(dirname(path), links);
    const here = join(parent, basename(path));
    const target = unlessThrown(() => readlinkSync(here));
    if (target === undefined) return here;
    if (links.left-- === 0) throw new Error(`${path} leads through too many links.`);
    return realPath(resolve(parent, target), links);
  }
}

/** Whether `path` is `folder` or lies in it, by whole segments. Both are absolute and resolved. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** A folder in the user's cache, which may be emptied at any time. */
export function cacheFolder(name: string): string {
  return join(process.env["XDG_CACHE_HOME"] || join(homedir(), ".cache"), name);
}
