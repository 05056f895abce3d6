import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";

/** A folder that holds only links, each to the file of the same name in one other folder. */
export interface Mirror {
  /** The folder of links, as a real path. */
  place: string;
  /** By relative path. A link may lead to a whole folder. */
  links: string[];
  folders: string[];
}

const MAX_ENTRIES = 20_000;

function collect(mirror: Mirror, original: string, prefix: string): boolean {
  mirror.folders.push(join(mirror.place, prefix, "."));
  return readdirSync(join(mirror.place, prefix), { withFileTypes: true }).every((entry) => {
    const name = prefix + entry.name;
    const path = join(mirror.place, name);
    if (entry.name.startsWith(".")) return true;
    if (mirror.links.length + mirror.folders.length > MAX_ENTRIES) return false;
    if (entry.isDirectory()) return collect(mirror, original, `${name}/`);
    if (!entry.isSymbolicLink()) return false;
    // What is left behind when the original loses a file.
    if (!existsSync(path)) return true;
    mirror.links.push(name);
    return realpathSync.native(path) === join(original, name);
  });
}

/**
 * Stow and Home Manager install a skill as one link for each file. The links are followed only if
 * the folder has nothing else, since a handler of its own could then read another skill's files.
 */
export function mirrorOf(place: string, original: string): Mirror | undefined {
  const mirror: Mirror = { place, links: [], folders: [] };
  const isMirror = place !== original && collect(mirror, original, "");
  return isMirror && mirror.links.length > 1 ? mirror : undefined;
}

/** Tells which of the original's files and folders are linked, or lead to one that is. */
export function linkedBy({ links }: Mirror): (name: string) => boolean {
  const withParents = (name: string): string[] =>
    name.split("/").map((_, at, steps) => steps.slice(0, at + 1).join("/"));
  const linked = new Set(links);
  const onTheWay = new Set(links.flatMap(withParents));
  return (name) => onTheWay.has(name) || withParents(name).some((parent) => linked.has(parent));
}
