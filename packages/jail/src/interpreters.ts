import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { MINUTE } from "@skapi/protocol/units";
import { findPrograms } from "./find-program.ts";
import { isWithin } from "./jail.ts";

export interface Interpreter {
  /** The real program, never a version manager's shim. */
  executable: string;
  /** What a jail must show for it to run. */
  installation: string[];
}

export interface Python extends Interpreter {
  /** Such as `cpython-311`. Packages that were built for one do not load in another. */
  tag: string;
}

export interface Node extends Interpreter {
  /** Where `npm install -g` puts packages. */
  globalPackages: string[];
}

const DESCRIBE_PYTHON = `
import json, os, sys
program = getattr(sys, "_base_executable", sys.executable)
print(json.dumps([program, sys.base_prefix, os.path.dirname(os.__file__), sys.implementation.cache_tag]))`;

/** A prefix such as `~` or `~/.local` holds the owner's own things too, so it is not shown. */
function installationAt(prefix: string, essentials: string[]): string[] {
  const isShared = prefix === "/" || isWithin(join(homedir(), ".local"), prefix);
  const own = isShared ? [] : [join(prefix, "bin"), join(prefix, "lib")];
  const others = essentials.filter((path) => !own.some((folder) => isWithin(path, folder)));
  return [...own, ...others].filter((path) => existsSync(path));
}

/** Asks the interpreter itself where it lives, which sees through pyenv, asdf and a venv. */
export async function describePython(program: string): Promise<Python | undefined> {
  try {
    // From the home folder, so that no project's .python-version has a say.
    const options = { cwd: existsSync(homedir()) ? homedir() : "/", timeout: MINUTE };
    const { stdout } = await promisify(execFile)(program, ["-I", "-c", DESCRIBE_PYTHON], options);
    const [path, prefix, library, tag] = JSON.parse(stdout) as [string, string, string, string];
    const executable = realpathSync(path);
    const installation = installationAt(realpathSync(prefix), [executable, realpathSync(library)]);
    return { executable, installation, tag };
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
export function findNode(): Node {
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
