import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { messageOf } from "@skapi/protocol/errors";
import type { SkillFault } from "../skill.ts";

/** Where one skill is, as real paths. */
export interface Location {
  file: string;
  folder: string | undefined;
  /** For front matter that gives none. */
  name: string;
}

export interface Search {
  locations: Location[];
  faults: SkillFault[];
  /** The folders in which another skill could appear. */
  searched: Set<string>;
}

export const SKILL_FILE = /^skill\.md$/i;
/** Enough for a repository's `plugins/<plugin>/skills/<skill>`. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 20_000;

/** Never the SKILL.md alone: any folder can link to one, and bring a handler of its own. */
export function placeOf({ file, folder }: Location): string {
  return folder ?? (SKILL_FILE.test(basename(file)) ? dirname(file) : file);
}

function faultAt(path: string, problem: string): SkillFault {
  return { name: basename(path), path, problem };
}

function unreadable(path: string, error: unknown): SkillFault {
  const isMissing = errnoOf(error) === "ENOENT";
  const cause = isMissing ? "it does not exist, or is a link to nothing" : messageOf(error);
  return faultAt(path, `Cannot read ${path}: ${cause}.`);
}

function searchFolder(path: string, depth: number, search: Search, seen: Set<string>): void {
  const folder = realpathSync.native(path);
  if (seen.has(folder) || seen.size > MAX_FOLDERS || !statSync(folder).isDirectory()) return;
  seen.add(folder);
  search.searched.add(folder);
  const entries = readdirSync(folder, { withFileTypes: true });
  const names = entries.map((entry) => entry.name).sort();
  const file = names.find((name) => SKILL_FILE.test(name));
  if (file !== undefined) {
    const real = realpathSync.native(join(folder, file));
    search.locations.push({ file: real, folder, name: basename(path) });
    return;
  }
  const misnamed = names.find((name) => /^skills?\.(md\.(txt|md)|markdown|txt)$/i.test(name));
  if (misnamed) search.faults.push(faultAt(folder, `Rename ${misnamed} to SKILL.md.`));
  if (depth === MAX_DEPTH) return;

  const others = entries.filter((entry) => !entry.isFile()).map((entry) => entry.name);
  for (const name of others.sort()) {
    if (/^(\.|node_modules$|__MACOSX$)/.test(name)) continue;
    try {
      searchFolder(join(folder, name), depth + 1, search, seen);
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

/** The skills at an absolute path: a file, a skill's folder, or a folder of skills. */
export function findSkills(path: string): Search {
  const search: Search = { locations: [], faults: [], searched: new Set() };
  const seen = new Set<string>();
  try {
    if (statSync(path).isDirectory()) searchFolder(path, 0, search, seen);
    else search.locations.push(fileLocation(path));
  } catch (error) {
    search.faults.push(unreadable(path, error));
  }
  if (seen.size > MAX_FOLDERS) {
    search.faults.push(faultAt(path, `It has over ${MAX_FOLDERS} folders. Name a smaller one.`));
  } else if (search.locations.length + search.faults.length === 0) {
    const dotted = join(path, ".claude", "skills");
    const next = existsSync(dotted) ? `Try ${dotted}` : "Make one with: skapi skill new <name>";
    search.faults.push(faultAt(path, `There is no SKILL.md in ${path} or its folders. ${next}`));
  }
  return search;
}
