// Machines are Linux network namespaces, with no route but the cables laid between them.
// As a program, it says so when the tests that need them are skipped.
import { execFileSync, spawnSync } from "node:child_process";
import { launcherPath } from "@skapi/host/shipped";
import type { TestFolder } from "@skapi/testkit/test-folder";
import { run, type Running } from "./processes.ts";
import { waitFor } from "./wait.ts";

/** Debian keeps `ip` and `nginx` where an ordinary user does not look. */
const ENV = { PATH: `${process.env["PATH"]}:/usr/sbin:/sbin` };
const PROGRAMS = ["ip", "nginx", "nsenter", "openssl", "tinyproxy"];
const AS_ROOT = ["--user", "--map-root-user"];

export function whyNoMachines(): string | undefined {
  // With this set, the tests fail for what the machine lacks instead of skipping.
  if (process.env["SKAPI_TEST_MACHINES"]) return undefined;
  if (spawnSync("unshare", [...AS_ROOT, "--net", "true"]).status !== 0) {
    return "This system lets it make no network namespaces.";
  }
  const isThere = (name: string): boolean =>
    spawnSync("sh", ["-c", `command -v ${name}`], { env: ENV }).status === 0;
  if (PROGRAMS.every(isThere)) return undefined;
  return "Run: sudo apt-get install iproute2 nginx-light openssl tinyproxy-bin";
}

export class Machine {
  /** As an agent's `launcher`, it runs `skapi` on this machine. */
  readonly launcher: string;
  readonly pid: number;
  readonly #enter: string[];
  readonly #processes: Running[];

  private constructor(folder: TestFolder, name: string, holder: Running) {
    this.pid = holder.child.pid ?? Number.NaN;
    this.#processes = [holder];
    this.#enter = [`--target=${this.pid}`, "--user", "--preserve-credentials", "--net", "--mount"];
    const words = JSON.stringify(["env", "nsenter", ...this.#enter, "env", "-C"]);
    this.launcher = folder.file(
      `machines/${name}.cjs`,
      `const skapi = [process.execPath, ${JSON.stringify(launcherPath())}, ...process.argv.slice(2)];
       process.execve("/usr/bin/env", [...${words}, process.cwd(), ...skapi], process.env);`,
    );
  }

  /** `hosts` is its `/etc/hosts`. A cable needs both machines to have one `first`, or to be it. */
  static async start(
    folder: TestFolder,
    name: string,
    hosts: string,
    first?: Machine,
  ): Promise<Machine> {
    const file = folder.file(`machines/${name}.hosts`, `127.0.0.1 localhost\n${hosts}\n`);
    // It ends with its input, so also when the test is killed.
    const script = 'mount --bind "$0" /etc/hosts && ip link set lo up && echo up && exec cat';
    const own = ["--net", "--mount", "sh", "-c", script, file];
    const options = { env: ENV, stdin: null };
    const holder = first
      ? run("nsenter", [...first.#enter, "unshare", ...own], options)
      : run("unshare", [...AS_ROOT, ...own], options);
    await waitFor(() => holder.stdout !== "" || holder.child.exitCode !== null);
    if (holder.stdout === "") throw new Error((await holder.finished).stderr);
    return new Machine(folder, name, holder);
  }

  /** Runs a program to its end, and gives its output. Throws if it fails. */
  exec(...command: string[]): string {
    return execFileSync("nsenter", [...this.#enter, ...command], {
      env: ENV,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  /** Starts a server, and waits until it listens on `port`. */
  async serve(port: number, ...command: string[]): Promise<Running> {
    const server = run("nsenter", [...this.#enter, "setpriv", "--pdeathsig=KILL", ...command], {
      env: ENV,
    });
    this.#processes.push(server);
    const isListening = (): boolean => this.exec("ss", "-Hltn", `sport = :${port}`) !== "";
    await waitFor(() => server.child.exitCode !== null || isListening());
    if (server.child.exitCode !== null) throw new Error((await server.finished).stderr);
    return server;
  }

  /** This machine becomes 10.77.`subnet`.1, and the other 10.77.`subnet`.2. */
  cableTo(other: Machine, subnet: number): void {
    const cable = `cable${subnet}`;
    this.exec(
      "ip",
      "link",
      "add",
      cable,
      "type",
      "veth",
      "peer",
      "name",
      cable,
      "netns",
      `${other.pid}`,
    );
    for (const [index, machine] of [this, other].entries()) {
      machine.exec("ip", "address", "add", `10.77.${subnet}.${index + 1}/24`, "dev", cable);
      machine.exec("ip", "link", "set", cable, "up");
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { child } of this.#processes) child.kill("SIGKILL");
    await Promise.all(this.#processes.map(({ finished }) => finished));
  }
}

if (import.meta.main) {
  const why = whyNoMachines();
  if (why !== undefined) console.log(`The tests across machines are skipped. ${why}`);
}
