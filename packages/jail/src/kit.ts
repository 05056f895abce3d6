import {
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { isWithin } from "@skapi/host/paths";
import { browserVariables, findBrowser, type JailBrowser, writeBrowser } from "./browser.ts";
import { findPrograms, isDynamic } from "./find-program.ts";
import { findNode, findPython, ownersPackages, type Python } from "./interpreters.ts";
import type { Cell, Jail, Mount } from "./jail.ts";
import { nodePackagesFolder } from "./node-packages.ts";
import { builtPackages } from "./python-packages.ts";
import { makeOnce, storedAt } from "./store.ts";

/** The packages that a skill is given. */
export interface WantedPackages {
  python: readonly string[];
  npm: readonly string[];
}

/** The interpreters and packages that a skill's programs get. */
export interface Kit {
  installations: string[];
  /** The owner's own packages, which those and the system's folders would show. */
  concealed: string[];
  /** The real program behind each of the interpreters' usual names. */
  interpreters: Record<string, string>;
  /** Holds `bin/`, with those names, and Python's start-up file. */
  startup: Mount;
  /** Each is undefined if none are wanted, or they are not built. */
  packages: Mount | undefined;
  nodePackages: Mount | undefined;
  python: Python | undefined;
  browser: JailBrowser | undefined;
}

const HOMEBREW = process.platform === "darwin" ? ["/opt/homebrew/bin"] : [];
const SYSTEM_PATH = [...HOMEBREW, "/usr/local/bin", "/usr/bin", "/bin"];

/** Only a sealed script can read that list. */
const PYTHON_STARTUP = `import os, site

if os.environ.get("SKAPI_PACKAGES"):
    site.addsitedir(os.environ["SKAPI_PACKAGES"])
if os.access("/jail/scripts", os.R_OK):
    with open("/jail/hooks/python.py") as hook:
        exec(compile(hook.read(), hook.name, "exec"), {"__name__": "skapi"})
`;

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
export async function assembleKit(store: string, wanted: WantedPackages): Promise<Kit> {
  const built = wanted.python.length > 0 ? await builtPackages(store, wanted.python) : undefined;
  const python = built?.python ?? (await findUsualPython());
  const node = findNode();
  const interpreters = {
    node: node.executable,
    ...(node.npm && { npm: `${node.npm}/bin/npm-cli.js`, npx: `${node.npm}/bin/npx-cli.js` }),
    ...(python && { python: python.executable, python3: python.executable }),
  };
  const installations = [...new Set([...(python?.installation ?? []), ...node.installation])];
  const modules = join(nodePackagesFolder(store, wanted.npm), "node_modules");
  const browser = findBrowser(SYSTEM_PATH, python?.executable, {
    python: built?.folder,
    node: modules,
  });
  return {
    interpreters,
    browser,
    installations,
    concealed: ownersPackages(installations),
    startup: {
      source: storedAt(store, "startup", [interpreters, PYTHON_STARTUP, browser]),
      at: "/kit/startup",
    },
    packages: built && { source: built.folder, at: "/kit/packages" },
    // Node looks there from every folder, also for an `import`, which ignores NODE_PATH.
    nodePackages: existsSync(modules) ? { source: modules, at: "/node_modules" } : undefined,
    python,
  };
}

function isConcealed({ concealed }: Kit, path: string): boolean {
  return concealed.some((folder) => isWithin(folder, realpathSync(path)));
}

function systemProgram(kit: Kit, name: string): string | undefined {
  if (Object.hasOwn(kit.interpreters, name)) return kit.interpreters[name];
  return findPrograms(name, SYSTEM_PATH).find((path) => !isConcealed(kit, path));
}

/** Its path, if it can be made to drop a script's rights before it starts another program. */
export function sealedInterpreter(kit: Kit, name: string): string | undefined {
  const path = systemProgram(kit, name);
  return path !== undefined && isDynamic(path) ? path : undefined;
}

function programFolders({ packages, nodePackages }: Kit, pathOf: Jail["pathOf"]): string[] {
  return [
    ...(packages ? [`${pathOf(packages)}/bin`] : []),
    ...(nodePackages ? [`${pathOf(nodePackages)}/.bin`] : []),
  ];
}

export function hasProgram(kit: Kit, name: string): boolean {
  const folders = programFolders(kit, ({ source }) => source);
  if (kit.browser?.paths.includes(`bin/${name}`)) return true;
  return systemProgram(kit, name) !== undefined || findPrograms(name, folders).length > 0;
}

export function hasPythonModule(kit: Kit, name: string): boolean {
  const { python, packages } = kit;
  // With no Python there is no telling, and that is the lack to report.
  if (python === undefined || python.standardModules.includes(name)) return true;
  return [...python.moduleFolders, ...(packages ? [packages.source] : [])]
    .filter((folder) => existsSync(folder) && !isConcealed(kit, folder))
    .some((folder) => readdirSync(folder).some((entry) => entry.split(".", 1)[0] === name));
}

export function hasNodePackage({ nodePackages }: Kit, name: string): boolean {
  return nodePackages !== undefined && existsSync(join(nodePackages.source, name));
}

function writeStartup({ interpreters, browser }: Kit, folder: string): void {
  mkdirSync(join(folder, "bin"));
  for (const [name, executable] of Object.entries(interpreters)) {
    symlinkSync(executable, join(folder, "bin", name));
  }
  writeFileSync(join(folder, "sitecustomize.py"), PYTHON_STARTUP);
  if (browser) writeBrowser(browser, folder);
}

/** The kit's share of a cell, with further folders to import from. It has no variable of the owner's. */
export async function equip(
  jail: Jail,
  kit: Kit,
  imports: readonly string[],
): Promise<Pick<Cell, "env" | "installations" | "concealed" | "readable">> {
  await makeOnce(kit.startup.source, (draft) => writeStartup(kit, draft));
  const pathOf = (mount: Mount): string => jail.pathOf(mount);
  const startup = pathOf(kit.startup);
  const packages = kit.packages ? [pathOf(kit.packages)] : [];
  return {
    installations: kit.installations,
    concealed: kit.concealed,
    readable: [kit.startup, kit.packages, kit.nodePackages].filter((one) => one !== undefined),
    env: {
      PATH: [`${startup}/bin`, ...programFolders(kit, pathOf), ...SYSTEM_PATH].join(":"),
      LANG: "C.UTF-8",
      PYTHONPATH: [startup, ...imports, ...packages].join(":"),
      PYTHONDONTWRITEBYTECODE: "1",
      // What it printed before a limit stopped it is the only clue to why.
      PYTHONUNBUFFERED: "1",
      NODE_PATH: kit.nodePackages ? pathOf(kit.nodePackages) : "",
      // Numeric libraries start a thread for each core, which on a large machine passes the limit.
      OMP_NUM_THREADS: "4",
      // Each would otherwise try the network for a long while, before it says what is missing.
      PIP_NO_INDEX: "1",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      UV_OFFLINE: "1",
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
      ...(kit.browser && browserVariables(startup)),
      SKAPI_PACKAGES: packages.join(),
    },
  };
}
