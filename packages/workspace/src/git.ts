import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { SkapiError } from "@skapi/protocol/errors";
import { MIB } from "@skapi/protocol/units";

const MAX_OUTPUT_BYTES = 64 * MIB;
/** A repository's own settings must not make a listing run a program, or fetch from a remote. */
const PLAIN = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"];

export interface GitOptions {
  input?: string;
  /** Over those of the repository. */
  settings?: [key: string, value: string][];
  /** A file to use in place of the repository's index. */
  index?: string;
}

function environment({ settings = [], index }: GitOptions): NodeJS.ProcessEnv {
  // A daemon that a git hook started has that hook's repository in its environment.
  const ofRepository = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/;
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !ofRepository.test(key)),
  );
  // Not by `-c`, which cannot name a key that has `=` in it.
  let count = Number(env["GIT_CONFIG_COUNT"] ?? 0);
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...env, GIT_CONFIG_COUNT: String(count), ...(index && { GIT_INDEX_FILE: index }) };
}

/** In a linked worktree or a submodule, `.git` is a file that says where the rest is. */
export function hasGitFile(dir: string): boolean {
  const path = join(dir, ".git");
  return existsSync(path) && statSync(path).isFile();
}

/** The top of the repository that a folder is in. Git passes over a `.git` that is empty. */
export function repositoryOf(dir: string): string | undefined {
  if (existsSync(join(dir, ".git/HEAD")) || hasGitFile(dir)) return dir;
  return dirname(dir) === dir ? undefined : repositoryOf(dirname(dir));
}

/** What git prints, split at each NUL. Exit code 1 is git's "none". */
export function askGit(dir: string, args: string[], given: GitOptions = {}): Promise<string[]> {
  const options = { cwd: dir, env: environment(given), maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise((resolve, reject) => {
    const git = execFile("git", [...PLAIN, ...args], options, (error, stdout, stderr) => {
      if (error === null || error.code === 1) return resolve(stdout.split("\0").filter(Boolean));
      const cause =
        errnoOf(error) === "ENOENT" ? "git is not installed" : stderr.trim() || error.message;
      const message = `${dir} is in a git repository, and git must say what its files are: ${cause}`;
      reject(new SkapiError("BAD_FILE", message));
    });
    git.stdin?.on("error", () => {}).end(given.input ?? "");
  });
}

/** The one line that `git rev-parse` gives, if any. */
export async function revParse(dir: string, ...args: string[]): Promise<string | undefined> {
  const [line] = await askGit(dir, ["rev-parse", ...args]);
  return line?.replace(/\n$/, "");
}

/** Those of the paths, relative to `dir`, that its rules ignore. None may be behind a link. */
export async function ignoredByGit(
  dir: string,
  paths: string[],
  ...flags: string[]
): Promise<Set<string>> {
  const input = paths.map((path) => `./${path}\0`).join("");
  const ignored = input
    ? await askGit(dir, ["check-ignore", ...flags, "-z", "--stdin"], { input })
    : [];
  return new Set(ignored.map((path) => path.replace(/^\.\//, "")));
}
