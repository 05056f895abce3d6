// Packages that an install links to and does not copy: a workspace's members, and editable installs.

import { globSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { isWithin, realPath } from "@skapi/host/paths";
import { unlessThrown } from "@skapi/protocol/result";
import type { Manifest } from "@skapi/workspace/manifest";
import { NODE_MODULES, textOrNothing } from "./dependencies.ts";

const NPM_NAME = /^(?:@[^/]+\/)?[^./][^/]*$/;
const PROJECT_NAME = /^\[(?:project|tool_poetry)\][^]*?^name\s*=\s*["'](\w+)/m;

/** One language's packages, each known by its folder. */
interface Packages {
  manifest: string;
  nameIn: (text: string) => string | undefined;
  /** The name and real folder of each link that the package needs. */
  linksOf: (text: string, folder: string) => [string, string][];
}

/** Nearest first. */
export function foldersAbove(folder: string): string[] {
  return folder === "/" ? [] : [dirname(folder), ...foldersAbove(dirname(folder))];
}

const NPM: Packages = {
  manifest: "package.json",
  nameIn: (text) => unlessThrown(() => JSON.parse(text).name),
  linksOf(text, folder) {
    const { dependencies, devDependencies } = unlessThrown(() => JSON.parse(text)) ?? {};
    const names = Object.keys({ ...dependencies, ...devDependencies });
    const places = [folder, ...foldersAbove(folder)];
    return names
      .filter((name) => NPM_NAME.test(name))
      .flatMap((name): [string, string][] => {
        const link = places
          .map((place) => join(place, NODE_MODULES, name))
          .find((path) => unlessThrown(() => readlinkSync(path)));
        const real = link && unlessThrown(() => realPath(link));
        return real && !real.includes(`/${NODE_MODULES}/`) ? [[name, real]] : [];
      });
  },
};

function pythonName(name: string): string {
  return name.toLowerCase().replaceAll(/[-_.]+/g, "_");
}

/** Each one's name, and its folder as it was written at the install. */
function editablesIn(venv: string): [string, string][] {
  const records = globSync("lib/*/site-packages/*.dist-info/direct_url.json", { cwd: venv });
  return records.flatMap((record): [string, string][] => {
    const folder = unlessThrown(() => {
      const { url, dir_info } = JSON.parse(textOrNothing(join(venv, record)));
      return dir_info.editable && fileURLToPath(url);
    });
    return folder ? [[pythonName(basename(dirname(record)).replace(/-.*/, "")), folder]] : [];
  });
}

function pythonPackages(venvs: string[]): Packages {
  const editables = venvs.flatMap(editablesIn);
  const nameIn: Packages["nameIn"] = (text) => PROJECT_NAME.exec(pythonName(text))?.[1];
  return {
    manifest: "pyproject.toml",
    nameIn,
    linksOf(text) {
      // Its own name, which is then in a `setup.py`, could not be told from a dependency's.
      if (nameIn(text) === undefined) return [];
      const words = new Set(pythonName(text).match(/\w+/g));
      return editables
        .filter(([name]) => words.has(name))
        .map(([name, folder]) => [name, realPath(folder)]);
    },
  };
}

/**
 * The folders outside the project that its packages need. Another checkout of a package that was
 * sent is not among them, since a command would then test that, and not the skill's changes.
 */
export function linkedPackages(root: string, sent: Manifest, venvs: string[]): string[] {
  return [NPM, pythonPackages(venvs)].flatMap(({ manifest, nameIn, linksOf }) => {
    const manifests = sent.keys().filter((path) => basename(path) === manifest);
    const folders = new Set(manifests.map((path) => join(root, dirname(path))));
    const textIn = (folder: string): string => textOrNothing(join(folder, manifest));
    const ownNames = new Set(folders.values().map((folder) => nameIn(textIn(folder))));
    for (const folder of folders)
      for (const [name, linked] of linksOf(textIn(folder), folder))
        if (!ownNames.has(name) && !isWithin(root, linked)) folders.add(linked);
    return [...folders].filter((folder) => !isWithin(root, folder));
  });
}

/** A venv that was made through a link looks for itself, and for the project, by that link. */
export function pathsWrittenIn(venv: string, root: string): string[] {
  const [, , own] =
    /VIRTUAL_ENV=(["']?)(\/.*)\1$/m.exec(textOrNothing(join(venv, "bin/activate"))) ?? [];
  return [...(own ? [own] : []), ...editablesIn(venv).map(([, folder]) => folder)].filter(
    (path) => {
      const real = unlessThrown(() => realpathSync(path));
      return real !== undefined && (real === realPath(venv) || isWithin(root, real));
    },
  );
}
