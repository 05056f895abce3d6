import { execFile } from "node:child_process";
import { existsSync, globSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { isWithin } from "@skapi/host/paths";
import { MINUTE } from "@skapi/protocol/units";
import { findPrograms } from "./find-program.ts";

export interface Interpreter {
  /** The real program, never a version manager's shim. */
  executable: string;
  /** What a jail must show for it to run. */
  installation: string[];
}

export interface Python extends Interpreter {
  /** Such as `cpython-311`. Packages that were built for one do not load in another. */
  tag: string;
  standardModules: string[];
  /** Where it finds all others in a jail, with no help. */
  moduleFolders: string[];
}

export interface NodeInstall extends Interpreter {
  /** The folder of the npm that came with it, or with the Node on `PATH`. */
  npm: string | undefined;
}

/** Where pip, npm and their like put what an owner installs, under a prefix. */
const INSTALLED = [
  "lib{,64}/python*/{site,dist}-packages",
  "lib/node_modules",
  "{pipx,share/pnpm,share/.config/yarn}",
];
/** Under `/usr` itself, Python's packages are the system's, and its programs need them. */
const INSTALLED_IN_SYSTEM = ["/usr/lib/node_modules", "/usr/lib64/node_modules"];

/** The folders of the owner's global packages that these installations would show. */
export function ownersPackages(installations: readonly string[]): string[] {
  const prefixes = new Set(["/usr/local", "/opt/homebrew", ...installations.map(dirname)]);
  prefixes.delete("/usr");
  return [
    ...INSTALLED_IN_SYSTEM,
    ...[...prefixes].flatMap((cwd) => globSync(INSTALLED, { cwd }).map((path) => join(cwd, path))),
    // An interpreter under a shared prefix is shown by its own library alone.
    ...installations.map((folder) => join(folder, "site-packages")),
  ]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
}

const DESCRIBE_PYTHON = `
import json, os, sys
print(json.dumps({
    "program": os.path.realpath(getattr(sys, "_base_executable", sys.executable)),
    "prefix": os.path.realpath(sys.base_prefix),
    "library": os.path.realpath(os.path.dirname(os.__file__)),
    "tag": sys.implementation.cache_tag,
    "isVenv": sys.prefix != sys.base_prefix,
    "standardModules": [*sys.builtin_module_names, *getattr(sys, "stdlib_module_names", [])],
    "moduleFolders": [path for path in sys.path if os.path.isdir(path)],
}))`;

type Description = Omit<Python, keyof Interpreter> &
  Record<"program" | "prefix" | "library", string> & { isVenv: boolean };

/** A prefix such as `~` or `~/.local` holds the owner's own things too, and so does any `bin`. */
function installationAt(prefix: string, essentials: string[]): string[] {
  const isShared = prefix === "/" || isWithin(prefix, join(homedir(), ".local"));
  const own = isShared ? [] : [join(prefix, "lib")];
  const others = essentials.filter((path) => !own.some((folder) => isWithin(folder, path)));
  return [...own, ...others].filter((path) => existsSync(path));
}

/** Asks the interpreter itself where it lives, which sees through pyenv, asdf and a venv. */
export async function describePython(program: string): Promise<Python | undefined> {
  try {
    // From the home folder, so that no project's .python-version has a say.
    const options = { cwd: existsSync(homedir()) ? homedir() : "/", timeout: MINUTE };
    const { stdout } = await promisify(execFile)(program, ["-I", "-c", DESCRIBE_PYTHON], options);
    const {
      program: executable,
      prefix,
      library,
      isVenv,
      ...rest
    } = JSON.parse(stdout) as Description;
    // A venv belongs to some project of the owner's, so the jail gets the Python behind it.
    if (isVenv && executable !== program) return await describePython(executable);
    return { ...rest, executable, installation: installationAt(prefix, [executable, library]) };
  } catch {
    return undefined;
  }
}

/** The first `python3` on `PATH` that works. A shim with no version behind it does not. */
export async function findPython(): Promise<Python | undefined> {
  for (const program of findPrograms("python3")) {
    const python = await describePython(program);
    if (python !== undefined) return python;
  }
  return undefined;
}

function prefixOf(executable: string): string {
  return dirname(dirname(realpathSync(executable)));
}

/** By default, the Node that runs skapi. */
export function findNode(program = process.execPath, others = findPrograms("node")): NodeInstall {
  const executable = realpathSync(program);
  const npm = [executable, ...others]
    .map((one) => join(prefixOf(one), "lib/node_modules/npm"))
    .find((folder) => existsSync(folder));
  const prefix = prefixOf(executable);
  const isInstalled = existsSync(join(prefix, "include", "node"));
  const own = isInstalled ? installationAt(prefix, [executable]) : [executable];
  return { executable, installation: npm ? [...own, npm] : own, npm };
}
