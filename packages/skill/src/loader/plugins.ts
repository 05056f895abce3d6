import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { readTextFile } from "@skapi/host/files";
import { parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { MIB } from "@skapi/protocol/units";
import { z } from "zod";
import type { SkillPlugin } from "../plugin.ts";

export interface InstalledPlugins {
  /** Claude Code's `plugins` folder. */
  root: string;
  /** With the name that each is installed under. */
  folders: Map<string, string>;
}

export const PLUGIN_MANIFEST = ".claude-plugin/plugin.json";

const Manifest = z.object({ name: z.string() });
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
  const folders = Object.entries(list.data?.plugins ?? {})
    .flatMap(([key, installs]) => [installs].flat().map((one) => ({ ...one, key })))
    .filter(({ installPath }) => existsSync(installPath))
    .map(({ installPath, key }) => [realpathSync.native(installPath), key.split("@")[0]!] as const)
    .filter(([folder]) => folder.startsWith(path + sep));
  return folders.length > 0 ? { root, folders: new Map(folders) } : undefined;
}

/** The plugin whose folder this is. One that is installed needs no manifest. */
export function pluginAt(root: string, installedAs?: string): SkillPlugin | undefined {
  const file = join(root, PLUGIN_MANIFEST);
  if (installedAs === undefined && !existsSync(file)) return undefined;
  const manifest = Manifest.safeParse(unlessThrown(() => parseJson(readTextFile(file, MIB))));
  const name = manifest.data?.name ?? installedAs ?? basename(root);
  // It becomes a folder's name in the jail.
  return { name: name.replaceAll(/[^\w.-]+|^\.+/g, "-").slice(0, 64) || "plugin", root };
}
