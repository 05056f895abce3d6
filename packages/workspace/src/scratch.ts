// What programs leave behind as they work. A new one of these is no part of the changes.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { unlessThrown } from "@skapi/protocol/result";
import { pathProblem } from "./paths.ts";

/** Nobody wants a cache or a program's own `.git`. Someone may want the `other` kind, so that is never left out in silence. */
type ScratchKind = "cache" | "other";

const CACHES =
  /^(?:__pycache__|\.(?:pytest|mypy|ruff|sass|parcel|rpt2)[_-]cache|\.(?:hypothesis|ipynb_checkpoints|eslintcache|stylelintcache|nyc_output|gradle|tox|nox|coverage|DS_Store)|\.~lock\..*#)$/;
const INSTALLED = /^(?:node_modules|\.venv|.+\.egg-info)$/;

/** A tool's leftovers have common names, so they are known by a file beside them. Its products stay. */
const BESIDE: [marker: string, leftovers: RegExp][] = [
  ["pyvenv.cfg", /^(?:pyvenv\.cfg|bin|lib|lib64|include|share|\.gitignore|\.lock|CACHEDIR\.TAG)$/],
  [".fingerprint", /^(?:\.fingerprint|\.cargo-lock|build|deps|incremental)$/],
  [".rustc_info.json", /^(?:\.rustc_info\.json|CACHEDIR\.TAG)$/],
  ["CMakeCache.txt", /^(?:CMakeCache\.txt|CMakeFiles|cmake_install\.cmake)$/],
  ["Makefile", /.\.o$/],
];
const OF_LATEX = /\.(?:aux|fls|fdb_latexmk|synctex\.gz|log|out|toc)$/;

/** For a path that the caller did not send. `beside` has all the names in its folder. */
export function scratchKind(path: string, beside: ReadonlySet<string>): ScratchKind | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (CACHES.test(name) || name === ".git") return "cache";
  const isLeftover =
    INSTALLED.test(name) ||
    BESIDE.some(([marker, leftovers]) => beside.has(marker) && leftovers.test(name)) ||
    (OF_LATEX.test(name) && beside.has(name.replace(OF_LATEX, ".tex")));
  return isLeftover || name.includes("\ufffd") || pathProblem(path) ? "other" : undefined;
}

/** The files and folders that would keep these paths from the caller, but for caches. */
export function scratchAmong(
  dir: string,
  paths: readonly string[],
  wasSent: (path: string) => boolean,
): string[] {
  const listings = new Map<string, Set<string>>();
  const namesIn = (folder: string): Set<string> => {
    const names =
      listings.get(folder) ?? new Set(unlessThrown(() => readdirSync(join(dir, folder))));
    listings.set(folder, names);
    return names;
  };
  const found = new Set<string>();
  for (const path of paths) {
    let folder = "";
    for (const name of path.split("/")) {
      const part = folder + name;
      const kind = wasSent(part) ? undefined : scratchKind(part, namesIn(folder));
      if (kind === "other") found.add(part);
      if (kind !== undefined) break;
      folder = `${part}/`;
    }
  }
  return [...found].sort();
}
