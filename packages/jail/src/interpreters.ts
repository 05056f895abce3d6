import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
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
  /** Where it finds all others, with no help. */
  moduleFolders: string[];
}

export interface NodeInstall extends Interpreter {
  /** Where `npm install -g` puts packages. */
  globalPackages: string[];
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

/** A prefix such as `~` or `~/.local` holds the owner's own things too, so it is not shown. */
function installationAt(prefix: string, essentials: string[]): string[] {
  const isShared = prefix === "/" || isWithin(prefix, join(homedir(), ".local"));
  const own = isShared ? [] : [join(prefix, "bin"), join(prefix, "lib")];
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

/** The Node that runs skapi, with the global packages of each Node on `PATH`. */
export function findNode(): NodeInstall {
  const executable = realpathSync(process.execPath);
  const prefixes = [...[executable, ...findPrograms("node")].map(prefixOf), "/usr/local"];
  const globalPackages = [...new Set(prefixes)]
    .map((prefix) => join(prefix, "lib", "node_modules"))
    .filter((folder) => existsSync(folder));
  const prefix = prefixOf(executable);
  const isInstalled = existsSync(join(prefix, "include", "node"));
  const own = isInstalled ? installationAt(prefix, [executable]) : [executable];
  return { executable, installation: [...own, ...globalPackages], globalPackages };
}
