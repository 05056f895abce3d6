import { readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import querystring from "node:querystring";

const MAX_LINKS = 40;

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where an absolute path leads, even if the file is not there yet or a link to it dangles. */
export function realPath(path: string, links = { left: MAX_LINKS }): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = realPath(dirname(path), links);
    const here = join(parent, basename(path));
    const target = linkTarget(here);
    if (target === undefined) return here;
    if (links.left-- === 0) throw new Error(`${path} leads through too many links.`);
    return realPath(resolve(parent, target), links);
  }
}

/** The URL parser resolves `..` and `%2e%2e`. A server may go on to read these as `..` too. */
export function hidesTraversal(url: URL): boolean {
  let path = url.pathname;
  for (let round = 0; round < 4; round += 1) {
    if (/[\\/]\.\.(?:[\\/;?#\s\0]|$)/.test(path.normalize("NFKC"))) return true;
    const decoded = querystring.unescape(path);
    if (decoded === path) return false;
    path = decoded;
  }
  return true;
}

export function coversUrl(prefix: string, url: URL): boolean {
  const { origin, pathname } = new URL(prefix);
  const folder = pathname.endsWith("/") ? pathname : `${pathname}/`;
  return url.origin === origin && (url.pathname === pathname || url.pathname.startsWith(folder));
}
