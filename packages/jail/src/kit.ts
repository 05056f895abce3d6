import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Result } from "@skapi/protocol/result";
import { findPrograms } from "./find-program.ts";
import { NODE_STARTUP, PYTHON_STARTUP } from "./import-rules.ts";
import { findNode, findPython, type Python } from "./interpreters.ts";
import { type Cell, isWithin, type Jail, type Mount } from "./jail.ts";
import { builtPackages } from "./python-packages.ts";
import { makeOnce, storedAt } from "./store.ts";

/** The interpreters and packages that a skill's programs get. */
export interface Kit {
  installations: string[];
  /** Holds `bin/`, with each interpreter under its usual names, and their start-up files. */
  startup: Mount;
  packages: Mount | undefined;
  /** The folders of this machine that come on `PATH` after those two. */
  path: string[];
  nodePackages: string[];
  pythonModules: ReadonlySet<string>;
}

export interface Imports {
  /** Folders, as the program sees them, that come first on the import path. */
  from: string[];
  /** No code is imported from under this one. */
  never?: string;
}

const SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"];
const HOMEBREW = process.platform === "darwin" ? ["/opt/homebrew/bin"] : [];

let usualPython: Python | undefined;

/** Fails only if there are `requirements`, and they are not built. */
export async function assembleKit(
  store: string,
  requirements: readonly string[],
): Promise<Result<Kit>> {
  const built = requirements.length > 0 ? await builtPackages(store, requirements) : undefined;
  if (requirements.length > 0 && built === undefined) {
    return { ok: false, error: "Its Python packages are not built for this machine's Python." };
  }
  const python = built?.python ?? (usualPython ??= await findPython());
  const node = findNode();
  const names = { node: node.executable, python: python?.executable, python3: python?.executable };
  const source = storedAt(store, "startup", [names, PYTHON_STARTUP, NODE_STARTUP]);
  await makeOnce(source, (draft) => {
    mkdirSync(join(draft, "bin"));
    for (const [name, executable] of Object.entries(names)) {
      if (executable !== undefined) symlinkSync(executable, join(draft, "bin", name));
    }
    writeFileSync(join(draft, "sitecustomize.py"), PYTHON_STARTUP);
    writeFileSync(join(draft, "imports.cjs"), NODE_STARTUP);
  });

  const all = [...new Set([...(python?.installation ?? []), ...node.installation])];
  const beside = [python, node].flatMap((one) => (one ? [dirname(one.executable)] : []));
  const kit = {
    installations: all.filter((path) => !all.some((other) => isWithin(dirname(path), other))),
    startup: { source, at: "/kit/startup" },
    packages: built && { source: built.folder, at: "/kit/packages" },
    path: [...new Set([...beside.filter((bin) => all.includes(bin)), ...HOMEBREW, ...SYSTEM_PATH])],
    nodePackages: node.globalPackages,
    pythonModules: new Set([
      ...(python?.modules ?? []),
      ...(built ? readdirSync(built.folder).map((name) => name.replace(/\..*/, "")) : []),
    ]),
  };
  return { ok: true, value: kit };
}

export function hasProgram(kit: Kit, name: string): boolean {
  const own = [kit.startup, kit.packages].flatMap((mount) =>
    mount ? [`${mount.source}/bin`] : [],
  );
  return findPrograms(name, [...own, ...kit.path]).length > 0;
}

export function hasNodePackage(kit: Kit, name: string): boolean {
  return kit.nodePackages.some((folder) => existsSync(join(folder, name)));
}

/** The kit's share of a cell. None of the owner's variables is in it. */
export function equip(
  jail: Jail,
  kit: Kit,
  imports: Imports,
): Pick<Cell, "env" | "installations" | "readable"> {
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
