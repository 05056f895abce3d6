// The files of a plugin that lie in none of its skills.

import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import { formatSize, MIB } from "@skapi/protocol/units";
import { nameInSkill, type SkillPlugin } from "../plugin.ts";
import type { FolderSnapshot } from "../skill.ts";
import { type Location, SKILL_FILE } from "./find.ts";
import { HANDLER_FILES, type Listing, listFolder, snapshotFolder } from "./folder.ts";
import { PLUGIN_MANIFEST } from "./plugins.ts";

/** Each of its skills has all of them in its guard's index. */
const MOST = { files: 2000, bytes: 64 * MIB };

export interface PluginFiles {
  signature: string;
  watched: string[];
  /** Read once for all its skills. The error is a warning for each. */
  snapshot(): Result<FolderSnapshot>;
}

function isShared(root: string, name: string): boolean {
  const path = join(root, name);
  if (/^(?:node_modules|site-packages|__pycache__)$/.test(basename(name))) return false;
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() !== true) return true;
  const isPlugin = existsSync(join(path, PLUGIN_MANIFEST));
  return !isPlugin && !readdirSync(path).some((child) => SKILL_FILE.test(child));
}

function listPlugin({ root }: SkillPlugin): PluginFiles {
  const without = (why: string): Result<FolderSnapshot> => ({
    ok: false,
    error: `It has none of its plugin's own files. ${why}`,
  });
  const tooMany = `They are more than ${MOST.files}, or over ${formatSize(MOST.bytes)}.`;
  let listing: Listing;
  try {
    listing = listFolder(root, (name) => isShared(root, name));
  } catch (error) {
    // The skill's own folder may be all that it needs.
    const why = error instanceof SkapiError ? tooMany : messageOf(error);
    return { signature: why, watched: [], snapshot: () => without(why) };
  }
  const { signature, watched, entries } = listing;
  const bytes = entries.values().reduce((sum, { size }) => sum + size, 0);
  if (entries.size > MOST.files || bytes > MOST.bytes)
    return { signature: tooMany, watched, snapshot: () => without(tooMany) };
  let value: FolderSnapshot | undefined;
  return {
    signature,
    watched,
    snapshot: () => ({ ok: true, value: (value ??= snapshotFolder(listing)) }),
  };
}

/** `listed` has the plugins that this scan has met. A handler was written for no plugin. */
export function pluginFilesFor(
  { plugin, folder }: Location,
  own: Listing,
  listed: Map<string, PluginFiles>,
): PluginFiles | undefined {
  if (!plugin || plugin.root === folder || HANDLER_FILES.some((name) => own.entries.has(name)))
    return undefined;
  if (!listed.has(plugin.root)) listed.set(plugin.root, listPlugin(plugin));
  return listed.get(plugin.root);
}

export function withPluginFiles(
  location: Location,
  own: FolderSnapshot,
  shared: FolderSnapshot,
): FolderSnapshot {
  const named = (path: string): string => nameInSkill(location, path);
  const both = <Value>(
    first: ReadonlyMap<string, Value>,
    second: ReadonlyMap<string, Value>,
  ): Map<string, Value> =>
    new Map([...first, ...second.entries().map(([path, value]) => [named(path), value] as const)]);
  return {
    files: both(own.files, shared.files),
    contents: both(own.contents, shared.contents),
    links: both(own.links, shared.links),
    executables: new Set([...own.executables, ...shared.executables.values().map(named)]),
  };
}
