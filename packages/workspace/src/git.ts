import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { errnoOf } from "@skapi/host/files";
import { SkapiError } from "@skapi/protocol/errors";
import { MIB } from "@skapi/protocol/units";

const MAX_OUTPUT_BYTES = 64 * MIB;
/** A repository's own settings must not make a listing run a program, or fetch from a remote. */
const PLAIN = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"];

/** A daemon that a git hook started has that hook's repository in its environment. */
function environment(): NodeJS.ProcessEnv {
  const ofRepository = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/;
  return Object.fromEntries(Object.entries(process.env).filter(([key]) => !ofRepository.test(key)));
}

/** The top of the repository that a folder is in. */
export function repositoryOf(dir: string): string | undefined {
  if (existsSync(join(dir, ".git"))) return dir;
  return dirname(dir) === dir ? undefined : repositoryOf(dirname(dir));
}

/** What git prints, split at each NUL. Exit code 1 is git's "none". */
export function askGit(dir: string, args: string[], input = ""): Promise<string[]> {
  const options = { cwd: dir, env: environment(), maxBuffer: MAX_OUTPUT_BYTES };
  return new Promise((resolve, reject) => {
    const git = execFile("git", [...PLAIN, ...args], options, (error, stdout, stderr) => {
      if (error === null || error.code === 1) return resolve(stdout.split("\0").filter(Boolean));
      const cause =
        errnoOf(error) === "ENOENT" ? "git is not installed" : stderr.trim() || error.message;
      const message = `${dir} is in a git repository, and git must say which files to send: ${cause}`;
      reject(new SkapiError("BAD_FILE", message));
    });
    git.stdin?.on("error", () => {}).end(input);
  });
}

/** Reads objects in the order given, from one process. Each must be read to its end. */
export class GitObjects implements Disposable {
  readonly #git;
  readonly #output: AsyncIterator<Buffer>;
  #rest: Buffer = Buffer.alloc(0);

  constructor(dir: string, ids: string[]) {
    this.#git = spawn("git", [...PLAIN, "cat-file", "--batch=", "--buffer"], {
      cwd: dir,
      env: environment(),
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.#git.on("error", () => {});
    this.#git.stdin.on("error", () => {}).end(ids.map((id) => `${id}\n`).join(""));
    this.#output = this.#git.stdout[Symbol.asyncIterator]();
  }

  async *next(size: number): AsyncGenerator<Buffer> {
    // With an empty format, git puts a line feed before each object, and one after it.
    await Array.fromAsync(this.#take(1));
    yield* this.#take(size);
    await Array.fromAsync(this.#take(1));
  }

  async *#take(size: number): AsyncGenerator<Buffer> {
    for (let left = size; left > 0;) {
      if (this.#rest.length === 0) {
        const { done, value } = await this.#output.next();
        if (done) throw new SkapiError("BAD_FILE", "git could not read a file of that commit.");
        this.#rest = value;
      }
      const chunk = this.#rest.subarray(0, left);
      this.#rest = this.#rest.subarray(chunk.length);
      left -= chunk.length;
      yield chunk;
    }
  }

  [Symbol.dispose](): void {
    this.#git.kill();
  }
}
