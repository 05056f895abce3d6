import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { isWithin } from "@skapi/host/paths";
import { messageOf } from "@skapi/protocol/errors";
import { INSTALL_RECORD } from "@skapi/protocol/installed";
import { shellWord } from "@skapi/protocol/shell";
import type { SkillPlugin } from "../plugin.ts";
import type { SkillFault } from "../skill.ts";
import { type Mirror, mirrorOf } from "./mirror.ts";
import { installedPlugins, PLUGIN_MANIFEST, pluginAt } from "./plugins.ts";

/** Where one skill is, as real paths. */
export interface Location {
  file: string;
  folder: string | undefined;
  /** The links through which `folder` was reached, when it is installed as one for each file. */
  mirror?: Mirror | undefined;
  /** Only one that the search came through: whoever names a skill's folder serves nothing above it. */
  plugin?: SkillPlugin | undefined;
  /** For front matter that gives none. */
  name: string;
}

export interface Search {
  locations: Location[];
  faults: SkillFault[];
  /** The folders in which another skill could appear. */
  searched: Set<string>;
  /** Skills that are still packed. They matter only if there is no other. */
  archives: string[];
}

export const SKILL_FILE = /^skill\.md$/i;
/** Enough for a repository's `plugins/<plugin>/skills/<skill>`. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 20_000;
const ARCHIVE = /\.(skill|zip)$/i;

/** Never the SKILL.md alone: any folder can link to one, and bring a handler of its own. */
export function placeOf({ file, folder, mirror }: Location): string {
  return mirror?.place ?? folder ?? (SKILL_FILE.test(basename(file)) ? dirname(file) : file);
}

function faultAt(path: string, problem: string): SkillFault {
  return { name: basename(path), path, problem };
}

function unreadable(path: string, error: unknown): SkillFault {
  const isMissing = errnoOf(error) === "ENOENT";
  const cause = isMissing ? "it does not exist, or is a link to nothing" : messageOf(error);
  return faultAt(path, `Cannot read ${path}: ${cause}.`);
}

function packed(path: string): SkillFault {
  const folder = shellWord(path.replace(ARCHIVE, ""));
  const unpack = `unzip ${shellWord(path)} -d ${folder}`;
  return faultAt(path, `${path} is a zip archive. Unpack it, and name the folder: ${unpack}`);
}

function searchFolder(
  path: string,
  depth: number,
  search: Search,
  seen: Set<string>,
  outer?: SkillPlugin,
): void {
  const folder = realpathSync.native(path);
  if (seen.has(folder) || seen.size > MAX_FOLDERS || !statSync(folder).isDirectory()) return;
  seen.add(folder);
  search.searched.add(folder);
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = entries.map((entry) => entry.name).sort();
  if (names.includes(INSTALL_RECORD)) {
    const problem = "skapi install wrote this, to call a peer's skill. It cannot be served.";
    if (depth === 0) search.faults.push(faultAt(folder, problem));
    return;
  }
  const own = names.includes(dirname(PLUGIN_MANIFEST)) ? pluginAt(folder) : undefined;
  if (own) search.searched.add(dirname(join(folder, PLUGIN_MANIFEST)));
  const plugin = own ?? (outer && isWithin(outer.root, folder) ? outer : undefined);
  const file = names.find((name) => SKILL_FILE.test(name));
  if (file !== undefined) {
    const real = realpathSync.native(join(folder, file));
    const mirror = mirrorOf(folder, dirname(real));
    for (const links of mirror?.folders ?? []) search.searched.add(links);
    const name = basename(path);
    const where = mirror ? { folder: dirname(real), mirror } : { folder, plugin };
    search.locations.push({ file: real, ...where, name });
    return;
  }
  const misnamed = names.find((name) => /^skills?\.(md\.(txt|md)|markdown|txt)$/i.test(name));
  if (misnamed) search.faults.push(faultAt(folder, `Rename ${misnamed} to SKILL.md.`));
  search.archives.push(
    ...names.filter((name) => name.endsWith(".skill")).map((name) => join(folder, name)),
  );
  if (depth === MAX_DEPTH) return;

  const others = entries.filter((entry) => !entry.isFile()).map((entry) => entry.name);
  for (const name of others.sort()) {
    if (/^(\.|node_modules$|__MACOSX$)/.test(name)) continue;
    try {
      searchFolder(join(folder, name), depth + 1, search, seen, plugin);
    } catch (error) {
      search.faults.push(unreadable(join(folder, name), error));
    }
  }
}

function fileLocation(path: string): Location {
  const name = SKILL_FILE.test(basename(path))
    ? basename(dirname(path))
    : basename(path, extname(path));
  return { file: realpathSync.native(path), folder: undefined, name };
}

function searchFromTop(path: string, search: Search, seen: Set<string>): void {
  const plugins = installedPlugins(realpathSync.native(path));
  if (plugins === undefined) return searchFolder(path, 0, search, seen);
  search.searched.add(plugins.root);
  for (const [folder, name] of plugins.folders)
    searchFolder(folder, 0, search, seen, pluginAt(folder, name));
}

function nothingAt(path: string, { archives }: Search): SkillFault[] {
  if (archives.length > 0) return archives.map(packed);
  const usual = [".claude/skills", ".agents/skills", ".claude/plugins", "plugins/cache"];
  const other = usual.map((folder) => join(path, folder)).find((folder) => existsSync(folder));
  const next = other ? `Try ${other}` : "Make one with: skapi skill new <name>";
  return [faultAt(path, `There is no SKILL.md in ${path} or its folders. ${next}`)];
}

/** The skills at an absolute path: a file, a skill's folder, or a folder of skills. */
export function findSkills(path: string): Search {
  const search: Search = { locations: [], faults: [], searched: new Set(), archives: [] };
  const seen = new Set<string>();
  try {
    if (statSync(path).isDirectory()) searchFromTop(path, search, seen);
    else if (ARCHIVE.test(path)) search.faults.push(packed(path));
    else search.locations.push(fileLocation(path));
  } catch (error) {
    search.faults.push(unreadable(path, error));
  }
  if (seen.size > MAX_FOLDERS) {
    search.faults.push(faultAt(path, `It has over ${MAX_FOLDERS} folders. Name a smaller one.`));
  } else if (search.locations.length + search.faults.length === 0) {
    search.faults.push(...nothingAt(path, search));
  }
  return search;
}
