// Runs a task's solution or its verifier with the paths of its container, and with no network.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageName } from "@skapi/jail/python-packages";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { uniqBy } from "es-toolkit";
import type { Task } from "./task.ts";

const run = promisify(execFile);
const SYSTEM = ["usr", "etc", "bin", "sbin", "lib", "lib64"];
/** All that these would install is there already. */
const INSTALLERS = `
for name in pip pip3 apt-get curl; do eval "$name() { :; }"; done
uvx() { while [[ $1 == -* ]]; do shift 2; done; [[ $1 != *.py ]] || set -- python3 "$@"; "$@"; }
uv() { [[ $1 != run ]] || uvx "\${@:2}"; }
source() { [[ $1 == */.local/bin/env ]] || builtin source "$@"; }
`;

export function allPackages({ packages, verifierPackages }: Task): string[] {
  return uniqBy([...packages, ...verifierPackages, "pytest"], packageName);
}

export class Container {
  readonly #task: Task;
  readonly #tools: string;

  /** `tools` is a folder for its Python. */
  constructor(task: Task, tools: string) {
    this.#task = task;
    this.#tools = tools;
  }

  async install(env: NodeJS.ProcessEnv): Promise<void> {
    const options = { env: { ...process.env, ...env } };
    const venv = join(this.#tools, "venv");
    await run("uv", ["venv", "--python", "/usr/bin/python3", venv], options);
    await run("uv", ["pip", "install", "--python", venv, ...allPackages(this.#task)], options);
    writeFileSync(join(this.#tools, "installers.sh"), INSTALLERS);
  }

  async solve(root: string): Promise<undefined> {
    await this.#run(root, "solution", "solve.sh");
  }

  async verifies(root: string): Promise<boolean> {
    const logs = join(root, "logs/verifier");
    rmSync(logs, { recursive: true, force: true });
    mkdirSync(logs, { recursive: true });
    // Its verdict is in a file, whatever its exit code.
    await this.#run(root, "tests", "test.sh").catch(() => {});
    const reward = join(logs, "reward.txt");
    return existsSync(reward) && Number(readFileSync(reward, "utf8")) === 1;
  }

  async #run(root: string, part: string, script: string): Promise<void> {
    const own = readdirSync(root).filter((name) => ![...SYSTEM, "tmp"].includes(name));
    const args = [
      ["--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...SYSTEM.map((name) => ["--ro-bind-try", `/${name}`, `/${name}`]),
      ...own.map((name) => ["--bind", join(root, name), `/${name}`]),
      // The code that was sent has skapi's paths.
      own.includes("workspace") ? [] : ["--bind", root, "/workspace"],
      ["--ro-bind", this.#tools, this.#tools, "--ro-bind", join(this.#task.dir, part), `/${part}`],
      ["--clearenv", "--setenv", "HOME", "/root", "--chdir", this.#task.workDir],
      ["--setenv", "PATH", `${this.#tools}/venv/bin:/usr/bin:/bin`],
      ["--setenv", "BASH_ENV", join(this.#tools, "installers.sh"), "bash", `/${part}/${script}`],
    ];
    await run("bwrap", args.flat(), { timeout: 10 * MINUTE, maxBuffer: 256 * MIB });
  }
}
