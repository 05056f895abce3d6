// The package holds XMTP's native addon for each platform, all but one compressed. The bundle's copy
// of XMTP's loader comes here. Nothing is written to the package, which may belong to root.

import { hash } from "node:crypto";
import { mkdirSync, mkdtempDisposableSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { messageOf } from "@skapi/protocol/errors";
import { unlessErrno, writePrivateFile } from "./files.ts";
import { cacheFolder } from "./paths.ts";

const require = createRequire(import.meta.url);

/** In the user's cache, where a copy that is damaged is made anew. */
function cachedCopy(digest: string, unpack: () => Buffer): string {
  const dir = cacheFolder("skapi-addons");
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (statSync(dir).uid !== process.getuid?.()) throw new Error(`${dir} is another user's`);
  const path = join(dir, `${digest}.node`);
  const found = unlessErrno(["ENOENT"], () => readFileSync(path));
  if (found === undefined || hash("sha256", found) !== digest) writePrivateFile(path, unpack());
  return path;
}

/**
 * `dir` has `file` as it is, or as `<file>.<SHA-256>.br`. Undefined if it has neither.
 * @public Only `scripts/addons.ts` names it, in the code that it adds to the loader.
 */
export function loadAddon(dir: string, file: string): unknown {
  const name = readdirSync(dir).find((one) => one.startsWith(basename(file)));
  if (name === undefined) return undefined;
  const path = join(dir, name);
  const digest = /\.(\w+)\.br$/.exec(name)?.[1];
  if (digest === undefined) return require(path);
  const unpack = (): Buffer => brotliDecompressSync(readFileSync(path));
  try {
    return require(cachedCopy(digest, unpack));
  } catch (inCache) {
    // The user may have no home, or one that is full or that runs no programs.
    try {
      using scratch = mkdtempDisposableSync(join(tmpdir(), "skapi-addon-"));
      writePrivateFile(join(scratch.path, "addon.node"), unpack());
      return require(join(scratch.path, "addon.node"));
    } catch (inTemp) {
      // oxlint-disable-next-line preserve-caught-error -- `doctor` would show only that cause.
      throw new Error(
        `${basename(file)} did not load from the cache (${messageOf(inCache)}), nor from ${tmpdir()} (${messageOf(inTemp)}). ` +
          "If neither has room or may hold programs, set XDG_CACHE_HOME to a folder that does",
      );
    }
  }
}
