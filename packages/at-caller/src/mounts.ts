// The mounts and links by which a jail has programs and folders at their usual paths.

import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { isWithin } from "@skapi/host/paths";
import { ownersPackages } from "@skapi/jail/interpreters";
import type { Symlink } from "@skapi/jail/jail";
import { OWNERS_IN_SYSTEM, readLinuxSystem } from "@skapi/jail/linux-system";
import { unlessThrown } from "@skapi/protocol/result";

/** What no package manager of the system's put there. */
const NOT_THE_SYSTEMS = ["/usr/local", "/usr/etc", ...OWNERS_IN_SYSTEM];
const NPM_PACKAGE = /^.*\/node_modules\/(?:@[^/]+\/)?[^./][^/]*(?=\/)/;

/** The real program or, for one that npm installed, its package. */
export function installationOf(program: string): string {
  const real = realpathSync(program);
  return NPM_PACKAGE.exec(real)?.[0] ?? real;
}

/** Each link on the way from a path, which exists, to its real place. */
function linksAlong(path: string): Symlink[] {
  const links: Symlink[] = [];
  const names = path.split("/");
  let here = "/";
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    here = join(here, name);
    const target = unlessThrown(() => readlinkSync(here));
    if (target === undefined) continue;
    links.push({ at: here, target });
    here = isAbsolute(target) ? "/" : dirname(here);
    names.unshift(...target.split("/"));
  }
  return links;
}

interface Arrangement {
  /** The wanted paths that need a mount of their own. */
  shown: string[];
  concealed: string[];
  symlinks: Symlink[];
  isSeen: (path: string) => boolean;
}

export interface CallersPlaces {
  root: string;
  userHome: string;
  /** skapi's own folder. */
  home: string;
  /** Whether the caller named it with `--run-with`. */
  isGiven: (path: string) => boolean;
}

/** `wanted` are real paths, and `reached` the paths by which programs will look for them. */
export function arrange(
  wanted: string[],
  reached: string[],
  { root, userHome, home, isGiven }: CallersPlaces,
): Arrangement {
  const others = [...NOT_THE_SYSTEMS, ...ownersPackages(wanted)].filter((one) => !isGiven(one));
  const concealed = [...others.filter((one) => existsSync(one) && !wanted.includes(one)), home];
  const { folders, links } = readLinuxSystem();
  const covers = [...concealed, userHome, root].filter((cover) => cover !== "/");
  const isShownBy = (outer: string, path: string): boolean =>
    isWithin(outer, path) &&
    !covers.some((cover) => cover !== outer && isWithin(outer, cover) && isWithin(cover, path));
  const isSystems = (path: string): boolean =>
    [...folders, ...links.map(({ at }) => at)].some((outer) => isShownBy(outer, path));
  const shown = wanted.filter(
    (path) => !isSystems(path) && !wanted.some((outer) => outer !== path && isShownBy(outer, path)),
  );
  const isSeen = (path: string): boolean =>
    isSystems(path) || shown.some((outer) => isShownBy(outer, path));
  const byPlace = new Map(reached.flatMap(linksAlong).map((link) => [link.at, link]));
  const symlinks = [...byPlace.values()].filter(({ at }) => !isSeen(at));
  return { shown, concealed, symlinks, isSeen };
}
