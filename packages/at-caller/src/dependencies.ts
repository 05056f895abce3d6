// A project's own dependency folders, and what else it holds beside the files that are sent.

import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pace } from "@skapi/host/pace";
import { unlessThrown } from "@skapi/protocol/result";
import { foldersIn } from "@skapi/workspace/folder";
import type { IgnoreRules } from "@skapi/workspace/ignore-rules";
import type { Manifest } from "@skapi/workspace/manifest";

export const NODE_MODULES = "node_modules";
const INSTALLED_INTO = new Set([NODE_MODULES, "vendor"]);
/** What Yarn's Plug'n'Play keeps beside a `yarn.lock`, in place of a `node_modules`. */
const YARNS = [".pnp.cjs", ".pnp.loader.mjs", ".pnp.data.json", ".yarn/cache", ".yarn/unplugged"];
const IMPORTABLE = /\.(?:py|so|node|go|rs|ts)$/;
const MOST_KEPT_BACK = 50_000;

export interface BesideSent {
  /** Full paths. One may be a link. */
  dependencies: string[];
  /** Dependency folders that a `.skapiignore` names. */
  ignored: string[];
  /** The other files that one names. */
  keptBack: string[];
  /** Code that git ignores, such as a `_version.py` that an install wrote. */
  generated: string[];
}

export function isVenv(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg"));
}

export function isCondas(folder: string): boolean {
  return existsSync(join(folder, "conda-meta"));
}

export function textOrNothing(path: string): string {
  const isFile = unlessThrown(() => statSync(path).isFile());
  return (isFile && unlessThrown(() => readFileSync(path, "utf8"))) || "";
}

export function itemsIn(folder: string): Dirent[] {
  return unlessThrown(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

function addFilesUnder(item: Dirent, files: string[]): void {
  const path = join(item.parentPath, item.name);
  if (item.isFile()) files.push(path);
  else if (item.isDirectory() && files.length < MOST_KEPT_BACK && !INSTALLED_INTO.has(item.name))
    for (const inner of itemsIn(path)) addFilesUnder(inner, files);
}

/** Looks only beside what was sent, so a project that was left out brings nothing in. */
export async function findBesideSent(
  root: string,
  sent: Manifest,
  rules: IgnoreRules,
): Promise<BesideSent> {
  const beside: BesideSent = { dependencies: [], ignored: [], keptBack: [], generated: [] };
  const sentFolders = foldersIn(sent);
  for (const folder of sentFolders) {
    for (const item of itemsIn(join(root, folder))) {
      const [name, path] = [join(folder, item.name), join(root, folder, item.name)];
      if (sent.has(name) || item.name === ".git") continue;
      const isIgnored = rules.verdict(item.isFile() ? path : `${path}/`) === "ignored";
      // A venv that was sent has lost its links, so the real one takes its place.
      const isDependency =
        !item.isFile() &&
        (isVenv(path) || (INSTALLED_INTO.has(item.name) && !sentFolders.has(name)));
      if (isDependency) (isIgnored ? beside.ignored : beside.dependencies).push(path);
      else if (isIgnored) addFilesUnder(item, beside.keptBack);
      else if (item.isFile() && IMPORTABLE.test(name)) beside.generated.push(path);
    }
    for (const name of sent.has(join(folder, "yarn.lock")) ? YARNS : []) {
      const [inner, path] = [join(folder, name), join(root, folder, name)];
      if (sent.has(inner) || sentFolders.has(inner) || !existsSync(path)) continue;
      const isIgnored = rules.verdict(name.includes("/") ? `${path}/` : path) === "ignored";
      (isIgnored ? beside.ignored : beside.dependencies).push(path);
    }
    await pace();
  }
  return beside;
}
