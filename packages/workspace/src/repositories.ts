// A folder is a git repository by what it holds, whatever it is called. Its `config` can then name
// a program, which any git command in that folder runs.

import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";
import { foldPath } from "./paths.ts";

/** The other systems know their folders by name. */
const OWN_FOLDER = /\/(\.(git|hg|sl|jj|svn|bzr|pijul)|_darcs)[. ]*(\/|$)/;

function plainName(path: string): string {
  return foldPath(basename(path)).replace(/[. ]+$/, "");
}

function namesIn(dir: string): string[] {
  return unlessThrown(() => readdirSync(dir).map(plainName)) ?? [];
}

/** Gives, for each of the real files that are to be written, the repository that it would be part of. */
export function repositoriesAfter(written: string[]): (file: string) => string | undefined {
  const folders = new Map<string, Set<string>>();
  for (const file of written) {
    for (let at = file; at !== "/"; at = dirname(at)) {
      const names = folders.get(dirname(at));
      folders.set(dirname(at), (names ?? new Set(namesIn(dirname(at)))).add(plainName(at)));
      if (names !== undefined) break;
    }
  }
  function isRepository(dir: string): boolean {
    const has = (name: string): boolean => (folders.get(dir) ?? new Set(namesIn(dir))).has(name);
    return has("head") && (has("commondir") || (has("objects") && has("refs")));
  }
  return (file) => {
    if (OWN_FOLDER.test(foldPath(file))) return dirname(file);
    for (let dir = dirname(file); dir !== "/"; dir = dirname(dir))
      if (isRepository(dir)) return dir;
    return undefined;
  };
}
