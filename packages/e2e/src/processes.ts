import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { parseJson } from "@skapi/protocol/json";

export interface RunOptions {
  /** Given and then closed. With `null` it stays open, for `child.stdin`. */
  stdin?: string | Uint8Array | null;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface Finished {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Standard output as one JSON value, if it is one. */
  json: any;
}

export interface Running {
  child: ChildProcess;
  /** What it has printed so far. */
  stdout: string;
  stderr: string;
  finished: Promise<Finished>;
}

export function run(command: string, args: string[], options: RunOptions = {}): Running {
  const { stdin = "", env, cwd } = options;
  const child = spawn(command, args, { env, cwd });
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject).on("close", (code, signal) => {
      const { stdout, stderr } = running;
      resolve({ code, signal, stdout, stderr, json: parseJson(stdout) });
    });
  });
  const running: Running = { child, stdout: "", stderr: "", finished };
  child.stdout.setEncoding("utf8").on("data", (text: string) => (running.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (running.stderr += text));
  // A command may exit without reading its input.
  child.stdin.on("error", () => {});
  if (stdin !== null) child.stdin.end(stdin);
  return running;
}

/** False for a zombie too: in a container, nothing may ever reap an orphan. */
export function isAlive(pid: number): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", `${pid}`], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}
