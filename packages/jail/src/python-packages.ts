import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { findPrograms } from "./find-program.ts";
import { describePython, findPython, type Python } from "./interpreters.ts";
import { makeOnce, storedAt } from "./store.ts";

export interface PythonPackages {
  /** The interpreter that they were built for. */
  python: Python;
  folder: string;
}

export const INSTALL_UV =
  "pipx install uv (or brew install uv, or conda install -c conda-forge uv)";
export const INSTALL_PYTHON = "sudo apt install python3 (or brew install python)";

const BUILT_FOR = "built-for.json";
/** A name with extras, versions and markers. A URL, a path or an option could run or fetch anything. */
const REQUIREMENT =
  /^[a-z\d](?:[\w.-]*[a-z\d])? *(?:\[[\w., -]*\])? *(?:\(?[<>=!~][<>=!~\w.*+, -]*\)?)? *(?:;[\w .'"<>=!~()-]+)?$/i;
const ARCHIVE = /^[\w.-]+\.(?:whl|zip|tar|tgz|gz|bz2|xz|zst)\b/i;

export function isRequirement(text: string): boolean {
  return text.length <= 256 && REQUIREMENT.test(text) && !ARCHIVE.test(text);
}

/** A requirement's package, spelt as the index compares names. */
export function packageName(requirement: string): string {
  return (/^[\w.-]*/.exec(requirement)?.[0] ?? "").toLowerCase().replaceAll(/[_.-]+/g, "-");
}

const described = new Map<string, Promise<Python | undefined>>();

/** Asks each version of an interpreter once. */
async function pythonAt(executable: string): Promise<Python | undefined> {
  const key = `${executable} ${statSync(executable, { throwIfNoEntry: false })?.ctimeMs}`;
  if (!described.has(key)) described.set(key, describePython(executable));
  const python = await described.get(key);
  if (python === undefined) described.delete(key);
  return python;
}

export function packagesFolder(store: string, requirements: readonly string[]): string {
  return storedAt(store, "python", [...new Set(requirements)].toSorted());
}

/** Nothing, if they were never built or their interpreter has since been replaced. */
export async function builtPackages(
  store: string,
  requirements: readonly string[],
): Promise<PythonPackages | undefined> {
  const folder = packagesFolder(store, requirements);
  if (!existsSync(join(folder, BUILT_FOR))) return undefined;
  const builtFor = JSON.parse(readFileSync(join(folder, BUILT_FOR), "utf8")) as Pick<
    Python,
    "executable" | "tag"
  >;
  const python = await pythonAt(builtFor.executable);
  return python?.tag === builtFor.tag ? { python, folder } : undefined;
}

/** Installs from wheels only, so no package's code runs outside the jail. */
export async function buildPackages(
  store: string,
  requirements: readonly string[],
  signal?: AbortSignal,
): Promise<void> {
  const refused = requirements.find((text) => !isRequirement(text));
  if (refused !== undefined) {
    const expected = "Give a name with an optional version, such as pypdf or 'pypdf>=5'.";
    throw new SkapiError("USAGE", `"${refused}" is not a Python package's name. ${expected}`);
  }
  if (await builtPackages(store, requirements)) return;
  const [uv] = findPrograms("uv");
  if (uv === undefined) {
    throw new SkapiError("CHECK_FAILED", `Python packages are built by uv. Run: ${INSTALL_UV}`);
  }
  const python = await findPython();
  if (python === undefined) {
    throw new SkapiError("CHECK_FAILED", `There is no python3 on PATH. Run: ${INSTALL_PYTHON}`);
  }
  const { executable, tag } = python;
  const folder = packagesFolder(store, requirements);
  rmSync(folder, { recursive: true, force: true });
  await makeOnce(folder, async (draft) => {
    const args = [
      ["pip", "install", "--quiet", "--only-binary", ":all:", "--no-python-downloads"],
      // A jail cannot write here, so Python would otherwise compile them on every run.
      ["--compile-bytecode", "--link-mode", "copy"],
      ["--python", executable, "--target", draft, "--", ...requirements],
    ].flat();
    await promisify(execFile)(uv, args, { cwd: draft, signal }).catch((error: unknown) => {
      signal?.throwIfAborted();
      const cause = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
      throw new SkapiError("CHECK_FAILED", `uv could not install the packages:\n${cause}`);
    });
    writeFileSync(join(draft, BUILT_FOR), JSON.stringify({ executable, tag }));
  });
}
