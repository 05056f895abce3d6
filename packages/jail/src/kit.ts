import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "@skapi/host/paths";
import { findPrograms } from "./find-program.ts";
import { NODE_STARTUP, PYTHON_STARTUP } from "./import-rules.ts";
import { findNode, findPython, type Python } from "./interpreters.ts";
import { type Cell, type Jail, type Mount } from "./jail.ts";
import { builtPackages } from "./python-packages.ts";
import { makeOnce, storedAt } from "./store.ts";

/** The interpreters and packages that a skill's programs get. */
export interface Kit {
  installations: string[];
  /** The real program behind each of the interpreters' usual names. */
  interpreters: Record<string, string>;
  /** Holds `bin/`, with those names, and the interpreters' start-up files. */
  startup: Mount;
  /** Undefined if there are no requirements, or they are not built. */
  packages: Mount | undefined;
  /** The folders of this machine that come on `PATH` after those two. */
  path: string[];
  nodePackages: string[];
  python: Python | undefined;
}

export interface Imports {
  /** Folders, as the program sees them, that come first on the import path. */
  from: string[];
  /** No code is imported from under this one. */
  never?: string;
}

const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
const HOMEBREW = process.platform === "darwin" ? ["/opt/homebrew/bin"] : [];

let usualPython: Promise<Python | undefined> | undefined;

/** Asking takes a while, so the answer is kept for as long as it holds. */
async function findUsualPython(): Promise<Python | undefined> {
  const asked = (usualPython ??= findPython());
  const python = await asked;
  if (python !== undefined && existsSync(python.executable)) return python;
  if (usualPython === asked) usualPython = findPython();
  return usualPython;
}

/** Finds what is there. It builds and writes nothing. */
export async function assembleKit(store: string, requirements: readonly string[]): Promise<Kit> {
  const built = requirements.length > 0 ? await builtPackages(store, requirements) : undefined;
  const python = built?.python ?? (await findUsualPython());
  const node = findNode();
  const interpreters = {
    node: node.executable,
    ...(python && { python: python.executable, python3: python.executable }),
  };
  const source = storedAt(store, "startup", [interpreters, PYTHON_STARTUP, NODE_STARTUP]);
  const all = [...new Set([...(python?.installation ?? []), ...node.installation])];
  const beside = [python, node].flatMap((one) => (one ? [dirname(one.executable)] : []));
  return {
    interpreters,
    installations: all.filter((path) => !all.some((other) => isWithin(other, dirname(path)))),
    startup: { source, at: "/kit/startup" },
    packages: built && { source: built.folder, at: "/kit/packages" },
    path: [...new Set([...beside.filter((bin) => all.includes(bin)), ...HOMEBREW, ...SYSTEM_PATH])],
    nodePackages: node.globalPackages,
    python,
  };
}

export function hasProgram({ interpreters, packages, path }: Kit, name: string): boolean {
  const folders = packages ? [`${packages.source}/bin`, ...path] : path;
  return Object.hasOwn(interpreters, name) || findPrograms(name, folders).length > 0;
}

export function hasPythonModule({ python, packages }: Kit, name: string): boolean {
  // With no Python there is no telling, and that is the lack to report.
  if (python === undefined || python.standardModules.includes(name)) return true;
  return [...python.moduleFolders, ...(packages ? [packages.source] : [])]
    .filter((folder) => existsSync(folder))
    .some((folder) => readdirSync(folder).some((entry) => entry.split(".", 1)[0] === name));
}

export function hasNodePackage(kit: Kit, name: string): boolean {
  return kit.nodePackages.some((folder) => existsSync(join(folder, name)));
}

function writeStartup({ interpreters }: Kit, folder: string): void {
  mkdirSync(join(folder, "bin"));
  for (const [name, executable] of Object.entries(interpreters)) {
    symlinkSync(executable, join(folder, "bin", name));
  }
  writeFileSync(join(folder, "sitecustomize.py"), PYTHON_STARTUP);
  writeFileSync(join(folder, "imports.cjs"), NODE_STARTUP);
}

/** The kit's share of a cell. None of the owner's variables is in it. */
export async function equip(
  jail: Jail,
  kit: Kit,
  imports: Imports,
): Promise<Pick<Cell, "env" | "installations" | "readable">> {
  await makeOnce(kit.startup.source, (draft) => writeStartup(kit, draft));
  const startup = jail.pathOf(kit.startup);
  const packages = kit.packages ? [jail.pathOf(kit.packages)] : [];
  return {
    installations: kit.installations,
    readable: kit.packages ? [kit.startup, kit.packages] : [kit.startup],
    env: {
      PATH: [...[startup, ...packages].map((folder) => `${folder}/bin`), ...kit.path].join(":"),
      LANG: "C.UTF-8",
      PYTHONPATH: [startup, ...imports.from, ...packages].join(":"),
      PYTHONDONTWRITEBYTECODE: "1",
      // What it printed before a limit stopped it is the only clue to why.
      PYTHONUNBUFFERED: "1",
      NODE_PATH: kit.nodePackages.join(":"),
      // Numeric libraries start a thread for each core, which on a large machine passes the limit.
      OMP_NUM_THREADS: "4",
      SKAPI_PACKAGES: packages.join(),
      ...(imports.never !== undefined && {
        SKAPI_NO_IMPORTS: imports.never,
        NODE_OPTIONS: `--require ${JSON.stringify(`${startup}/imports.cjs`)}`,
      }),
    },
  };
}
