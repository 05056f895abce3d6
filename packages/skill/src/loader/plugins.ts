import { existsSync, realpathSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { readTextFile } from "@skapi/host/files";
import { parseJson } from "@skapi/protocol/json";
import { MIB } from "@skapi/protocol/units";
import { z } from "zod";

export interface InstalledPlugins {
  /** Claude Code's `plugins` folder. */
  root: string;
  folders: string[];
}

const LIST = "installed_plugins.json";
const Install = z.object({ installPath: z.string() });
/** A plugin has one installation in the list's first version, and one for each scope since. */
const List = z.object({ plugins: z.record(z.string(), z.union([Install, z.array(Install)])) });
/** From `plugins/cache/<marketplace>/<plugin>` up to `plugins`. */
const LEVELS = 3;

/**
 * The plugins that Claude Code has installed under a real path. Its folders also hold their old
 * versions and whole marketplaces, so only its list can tell.
 */
export function installedPlugins(path: string): InstalledPlugins | undefined {
  let root = path;
  for (let level = 0; !existsSync(join(root, LIST)); level += 1) {
    if (level === LEVELS) return undefined;
    root = dirname(root);
  }
  const list = List.safeParse(parseJson(readTextFile(join(root, LIST), 16 * MIB)));
  const folders = Object.values(list.data?.plugins ?? {})
    .flat()
    .filter(({ installPath }) => existsSync(installPath))
    .map(({ installPath }) => realpathSync.native(installPath))
    .filter((folder) => folder.startsWith(path + sep));
  return folders.length > 0 ? { root, folders } : undefined;
}
