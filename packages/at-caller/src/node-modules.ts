// Tools write into `node_modules`, and older versions of bubblewrap cannot lay a writable layer over
// a folder. So the copy gets a `node_modules` of its own, with links to the real packages. They are
// mounted inside it, much as pnpm keeps them.

import { copyFileSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import type { Nested } from "@skapi/jail/jail";
import { itemsIn, NODE_MODULES } from "./dependencies.ts";

const PACKAGES = `.skapi/${NODE_MODULES}`;
/** Links in a package manager's store count their way out of it, so a store keeps its place. */
const STORES = new Set([".pnpm", ".store", ".bun", ".deno"]);
const GENERATED = new Set([".bin", ".prisma"]);

/** For the name of a folder that is right in a `node_modules`. */
export function isToolsCache(name: string): boolean {
  return name.startsWith(".") && !STORES.has(name) && !GENERATED.has(name);
}

/** Makes the folder `copy`, which the jail has in place of `real`, and gives the mounts it needs. */
export function standIn(real: string, copy: string, hidden: ReadonlySet<string>): Nested[] {
  const stores: string[] = [];
  let hasPackages = false;
  const mirror = (folder: string): void => {
    mkdirSync(join(copy, folder), { recursive: true });
    for (const item of itemsIn(join(real, folder))) {
      const name = join(folder, item.name);
      const [from, to] = [join(real, name), join(copy, name)];
      if (hidden.has(from)) continue;
      if (item.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
      else if (item.isFile()) copyFileSync(from, to);
      else if (!item.isDirectory()) continue;
      else if (STORES.has(name)) stores.push(from);
      else if (folder === "" && (name === ".bin" || name.startsWith("@"))) mirror(name);
      else {
        hasPackages = true;
        symlinkSync(relative(join(copy, folder), join(copy, PACKAGES, name)), to);
      }
    }
  };
  mirror("");
  const packages = { source: real, at: join(real, PACKAGES), without: stores };
  return [...stores.map((at) => ({ source: at, at })), ...(hasPackages ? [packages] : [])];
}
