// Where each language's programs really are. A version manager's shim does not work in a jail, so
// each toolchain is asked, in the project's folder, as the caller's own shell would ask it. That is
// outside the jail, and the project may be a stranger's pull request, so none of its programs is asked.

import { execFile } from "node:child_process";
import { existsSync, globSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { isWithin } from "@skapi/host/paths";
import { findPrograms } from "@skapi/jail/find-program";
import { describePython, findNode } from "@skapi/jail/interpreters";
import type { ViewEntry } from "@skapi/protocol/control/command-view";
import { MINUTE } from "@skapi/protocol/units";
import { isCondas, textOrNothing } from "./dependencies.ts";

/** Builds keep their work here between the runs of one job. */
export const CACHE = "/run/cache";
const ASKING_OFFLINE = { GOPROXY: "off", RUSTUP_AUTO_INSTALL: "0" };
/** Maven refuses a library that came from a mirror which only the hidden `settings.xml` names. */
const FROM_ANY_REPOSITORY = "-Daether.enhancedLocalRepository.trackingFilename=none";
const VERSION_FILES = "{rust-toolchain{,.toml},.tool-versions,.*-version,.nvmrc}";
/** In a line that is no comment. A backslash may stand for any character. */
const NAMES_A_PATH = /^(?![ \t]*#).*(?:\\|\.\.|path:|(?<!lts)\/)/m;

export interface ToolchainSearch {
  root: string;
  home: string;
  env: Readonly<Record<string, string>>;
  /** The folders of the caller's `PATH`. */
  path: string[];
  venvs: string[];
  /** Whether a file of such a name was sent. */
  hasSent: (name: RegExp) => boolean;
  /** The names of the commands' programs. */
  named: string[];
  /** Whether a program is not the project's, or else was named with `--run-with`. */
  isCallers: (program: string) => boolean;
}

export interface Toolchain {
  /** The folders of its real programs. */
  bins: string[];
  /** Programs that its commands start, if they are installed. */
  programs: string[];
  shown: string[];
  env?: Record<string, string>;
  /** Caches that other projects share. */
  suggested?: ViewEntry[];
}

interface Language {
  name: string;
  /** A project has such a file, or a command starts with such a word. */
  signs: RegExp;
  find: (search: ToolchainSearch) => Promise<Toolchain | undefined>;
}

/** A version manager would run the program that such a file points to. */
function picksByPath(folder: string, home: string): boolean {
  if (isWithin(folder, home)) return false;
  const files = globSync(VERSION_FILES, { cwd: folder });
  return (
    files.some((name) => NAMES_A_PATH.test(textOrNothing(join(folder, name)))) ||
    picksByPath(dirname(folder), home)
  );
}

/** The lines that it prints, or none. */
async function ask(
  { root, home, env, path, isCallers }: ToolchainSearch,
  name: string,
  args: string[],
): Promise<string[]> {
  const program = findPrograms(name, path).find(isCallers);
  if (program === undefined) return [];
  const cwd = picksByPath(root, home) ? "/" : root;
  const PATH = path.filter(isCallers).join(delimiter);
  const options = { cwd, env: { ...env, ...ASKING_OFFLINE, PATH }, timeout: MINUTE };
  return promisify(execFile)(program, args, options).then(
    ({ stdout }) => stdout.trim().split("\n"),
    () => [],
  );
}

async function node(search: ToolchainSearch): Promise<Toolchain | undefined> {
  const [program] = await ask(search, "node", ["-p", "process.execPath"]);
  if (program === undefined) return undefined;
  const { executable, installation } = findNode(program, findPrograms("node", search.path));
  const managers = Object.entries({ pnpm: /^pnpm-lock\.yaml$/, yarn: /^yarn\.lock$/ })
    .filter(([name, lock]) => search.hasSent(lock) || search.named.includes(name))
    .map(([name]) => name);
  const isCorepacks = (name: string): boolean =>
    findPrograms(name, [dirname(executable), ...search.path])
      .slice(0, 1)
      .some((one) => realpathSync(one).includes("/corepack/"));
  const corepack = join(search.home, ".cache/node/corepack");
  const yarns = existsSync(join(search.root, ".pnp.cjs")) ? [".yarn/berry/cache"] : [];
  return {
    bins: [dirname(executable)],
    programs: ["node", "npm", "npx", ...managers],
    shown: installation,
    env: {
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
      pnpm_config_verify_deps_before_run: "false",
    },
    suggested: [
      ...managers
        .filter(isCorepacks)
        .map((one) => ({ path: corepack, reason: `Corepack keeps ${one} there` })),
      ...yarns.map((one) => ({
        path: join(search.home, one),
        reason: "Yarn keeps its packages there",
      })),
    ],
  };
}

/** The Python that a venv links to, or was copied from. */
function pythonBehind(venv: string, { isCallers }: ToolchainSearch): string[] {
  const settings = textOrNothing(join(venv, "pyvenv.cfg"));
  const [, copied = ""] = /^executable = (\/.*)/m.exec(settings) ?? [];
  const [, folder = ""] = /^home = (\/.*)/m.exec(settings) ?? [];
  return [join(venv, "bin/python"), copied, `${folder}/python3`]
    .filter((one) => existsSync(one))
    .map((one) => realpathSync(one))
    .filter((one) => /^(?:python|pypy)[\d.]*t?$/.test(basename(one)) && isCallers(one))
    .slice(0, 1);
}

async function python(search: ToolchainSearch): Promise<Toolchain | undefined> {
  const { venvs } = search;
  const programs =
    venvs.length > 0
      ? venvs.flatMap((venv) => pythonBehind(venv, search))
      : await ask(search, "python3", ["-I", "-S", "-c", "import sys; print(sys.executable)"]);
  const described = await Promise.all(programs.map((one) => describePython(realpathSync(one))));
  const found = described.filter((one) => one !== undefined);
  const [first] = found;
  if (first === undefined) return undefined;
  const shown = found.flatMap(({ installation }) => installation);
  if (venvs[0] !== undefined) {
    // uv ignores the active venv, and would make an empty one in the project.
    const forUv = isWithin(search.root, venvs[0]) ? {} : { UV_PROJECT_ENVIRONMENT: venvs[0] };
    const env = { VIRTUAL_ENV: venvs[0], UV_NO_SYNC: "1", UV_OFFLINE: "1", ...forUv };
    const links = venvs.map((venv) => join(venv, "bin/python"));
    const managers = search.hasSent(/^uv\.lock$/) ? ["uv"] : [];
    return { bins: [], programs: [...links, ...managers], shown, env };
  }
  const shared = [
    ...first.moduleFolders.filter((folder) => /(?:site|\/local\/.*dist)-packages$/.test(folder)),
    ...globSync(join(search.home, ".local/lib/python*/site-packages")),
  ];
  const prefix = dirname(dirname(first.executable));
  const condas = isCondas(prefix) ? ["bin", "share"] : [];
  return {
    bins: [dirname(first.executable)],
    programs: ["python", "python3"],
    shown,
    suggested: [
      ...shared.map((path) => ({ path, reason: "Python's shared packages are there" })),
      ...condas.map((name) => ({
        path: join(prefix, name),
        reason: "conda keeps its packages' programs and data there",
      })),
    ],
  };
}

async function go(search: ToolchainSearch): Promise<Toolchain | undefined> {
  const [root, modules] = await ask(search, "go", ["env", "GOROOT", "GOMODCACHE"]);
  if (root === undefined || modules === undefined) return undefined;
  const needsModules = search.hasSent(/^go\.sum$/) && !existsSync(join(search.root, "vendor"));
  return {
    bins: [join(root, "bin")],
    programs: ["go", "gofmt"],
    shown: [root],
    env: { GOCACHE: `${CACHE}/go`, GOMODCACHE: modules, GOPROXY: "off", GOTOOLCHAIN: "local" },
    suggested: needsModules ? [{ path: modules, reason: "Go keeps its modules there" }] : [],
  };
}

async function rust(search: ToolchainSearch): Promise<Toolchain | undefined> {
  const [root] = await ask(search, "rustc", ["--print", "sysroot"]);
  if (root === undefined) return undefined;
  const { CARGO_HOME = join(search.home, ".cargo") } = search.env;
  const programs = ["cargo", "rustc", "rustdoc", "rustfmt", "cargo-fmt", "cargo-clippy"];
  return {
    bins: [join(root, "bin")],
    programs: [...programs, "clippy-driver"],
    shown: [join(root, "lib"), join(root, "libexec")],
    env: { CARGO_HOME, CARGO_NET_OFFLINE: "true", CARGO_TARGET_DIR: `${CACHE}/cargo` },
    suggested: ["registry", "git"].map((name) => ({
      path: join(CARGO_HOME, name),
      reason: "Cargo keeps its crates there",
    })),
  };
}

async function java({ env, path, home, hasSent }: ToolchainSearch): Promise<Toolchain | undefined> {
  const prefixOf = (name: string): string | undefined =>
    findPrograms(name, path).map((one) => dirname(dirname(realpathSync(one))))[0];
  const [JAVA_HOME, maven] = [env["JAVA_HOME"] ?? prefixOf("java"), prefixOf("mvn")];
  if (JAVA_HOME === undefined || !existsSync(join(JAVA_HOME, "release"))) return undefined;
  const wrapper = { path: join(home, ".m2/wrapper"), reason: "mvnw keeps its Maven there" };
  const isMaven = maven !== undefined && existsSync(join(maven, "boot"));
  return {
    bins: [join(JAVA_HOME, "bin")],
    programs: ["java", "mvn"],
    shown: [JAVA_HOME, ...(isMaven ? [maven, "/etc/maven/m2.conf", "/etc/maven/logging"] : [])],
    env: { JAVA_HOME, MAVEN_OPTS: FROM_ANY_REPOSITORY },
    suggested: [
      { path: join(home, ".m2/repository"), reason: "Maven keeps its libraries there" },
      ...(hasSent(/^mvnw$/) ? [wrapper] : []),
    ],
  };
}

const LANGUAGES: Language[] = [
  { name: "Node", signs: /^(?:package\.json|node|np[mx]|pnpm|yarn)$/, find: node },
  {
    name: "Python",
    signs:
      /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|pyvenv\.cfg|python[\d.]*|pytest|tox|uv)$/,
    find: python,
  },
  { name: "Go", signs: /^go(?:\.mod)?$/, find: go },
  { name: "Rust", signs: /^(?:Cargo\.toml|cargo|rustc)$/, find: rust },
  { name: "Java", signs: /^(?:pom\.xml|build\.gradle(?:\.kts)?|javac?|mvnw?)$/, find: java },
];

/** Those that the project's files or its commands' programs call for. */
export async function findToolchains(
  search: ToolchainSearch,
): Promise<(Toolchain & { name: string })[]> {
  const words = [...search.named, ...search.venvs.map(() => "pyvenv.cfg")];
  const wanted = LANGUAGES.filter(
    ({ signs }) => search.hasSent(signs) || words.some((word) => signs.test(word)),
  );
  const found = await Promise.all(
    wanted.map(async ({ name, find }) => {
      const toolchain = await find(search);
      return toolchain && { ...toolchain, name };
    }),
  );
  return found.filter((one) => one !== undefined);
}
