import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { type Home, homeAt } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import { readEndpoint, type Service } from "@skapi/host/loopback/endpoint";
import { readClaimant } from "@skapi/host/processes/claim";
import { startDaemon, stopDaemon } from "@skapi/host/processes/daemon";
import { launcherPath } from "@skapi/host/shipped";
import type { Control, CONTROL_ROUTES } from "@skapi/protocol/control-api";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { stringify } from "yaml";
import { type Finished, isAlive, run, type Running, type RunOptions } from "./processes.ts";
import { type Tap, tapBridge } from "./tap.ts";
import { waitFor } from "./wait.ts";

export interface AgentOptions {
  /** `local`, unless it is the URL of a proxy or of another relay. */
  network?: string | undefined;
  /** Its `config.yaml`. Unless that has `limits`, the rate limits are lifted. */
  config?: Record<string, unknown> | undefined;
  env?: NodeJS.ProcessEnv | undefined;
  /** Another release's `skapi` command, to run in place of this one's. */
  launcher?: string | undefined;
}

const UNLIMITED = "unlimited";
/** Spread these into `limits` to set another limit as well. */
export const LIFTED_LIMITS = {
  requests_per_minute: {
    untrusted: UNLIMITED,
    known: UNLIMITED,
    internal: UNLIMITED,
    all_strangers: UNLIMITED,
  },
  discoveries_per_minute: UNLIMITED,
};

/** One home, and the daemon that runs in it after `start`. */
export class Agent {
  readonly name: string;
  readonly home: Home;
  readonly env: NodeJS.ProcessEnv;
  readonly control: Control;
  /** Its inbox id, once it has started. */
  id = "";
  launcher: string | undefined;
  readonly #network: string | undefined;
  readonly #cleanUps: (() => void)[] = [];

  constructor(name: string, dir: string, { network, config, env, launcher }: AgentOptions) {
    this.name = name;
    this.home = homeAt(dir);
    this.env = { ...env, SKAPI_HOME: dir };
    this.control = loopbackClient<typeof CONTROL_ROUTES>(this.home, "core");
    this.#network = network;
    this.launcher = launcher;
    mkdirSync(dir, { recursive: true });
    this.configure(config ?? {});
  }

  /** Rewrites `config.yaml`, which the next start reads. */
  configure(config: Record<string, unknown>): void {
    writeFileSync(this.home.config, stringify({ limits: LIFTED_LIMITS, ...config }));
  }

  async start(): Promise<this> {
    const { name, env } = this;
    if (this.launcher === undefined) {
      await startDaemon(this.home, { name, env, network: this.#network, attached: true });
    } else {
      const network = this.#network === undefined ? [] : ["--network", this.#network];
      await this.succeed(["serve", "--detach", "--name", name, ...network]);
    }
    this.id = (await this.control("status", {})).id;
    return this;
  }

  async stop(): Promise<void> {
    await stopDaemon(this.home);
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Restarts the home with this release. */
  upgrade(): Promise<void> {
    this.launcher = undefined;
    return this.restart();
  }

  /** Fails unless every skill loads; use `control` for one that should not. */
  async serve(paths: string[], { unsandboxed = false } = {}): Promise<SkillStatus[]> {
    const { skills } = await this.control("skills/serve", { paths, unsandboxed });
    const broken = skills.find(({ state }) => state === "broken");
    if (broken) throw new Error(`${broken.name} is broken: ${broken.problem}`);
    return skills;
  }

  /** Starts `skapi` in this home, for a test that watches or signals it. */
  spawn(args: string[], options: RunOptions = {}): Running {
    const env = { ...this.env, ...options.env };
    const running = run(process.execPath, [this.launcher ?? launcherPath(), ...args], {
      ...options,
      env,
    });
    this.#cleanUps.push(() => running.child.kill("SIGKILL"));
    return running;
  }

  /** Runs `skapi` in this home to its end. Pass `--json` to get `json`. */
  cli(args: string[], options?: RunOptions): Promise<Finished> {
    return this.spawn(args, options).finished;
  }

  /** As `cli`, for a command that has to work. */
  async succeed(args: string[], options?: RunOptions): Promise<Finished> {
    const finished = await this.cli(args, options);
    if (finished.code !== 0)
      throw new Error(`skapi ${args[0]} failed: ${finished.stderr || finished.stdout}`);
    return finished;
  }

  async tap(): Promise<Tap> {
    const tap = await tapBridge(this.home);
    this.#cleanUps.push(() => tap.close());
    return tap;
  }

  /** Waits for the process, if it is being restarted. `daemon` is the supervisor. */
  pid(which: Service | "daemon"): Promise<number> {
    const { home } = this;
    return waitFor(
      () => (which === "daemon" ? readClaimant(home) : readEndpoint(home, which))?.pid,
    );
  }

  /** SIGKILL, and waits for the death. The supervisor then restarts a core or a bridge. */
  async kill(which: Service | "daemon"): Promise<number> {
    const pid = await this.pid(which);
    process.kill(pid, "SIGKILL");
    await waitFor(() => !isAlive(pid));
    return pid;
  }

  /** Stops a process, and the supervisor that would continue it. Gives the way to continue both. */
  async freeze(which: Service): Promise<() => void> {
    const pids = [await this.pid("daemon"), await this.pid(which)];
    for (const pid of pids) process.kill(pid, "SIGSTOP");
    return () => pids.forEach((pid) => process.kill(pid, "SIGCONT"));
  }

  /** Waits until the core and the bridge are both up, as after `kill`. */
  async ready(): Promise<void> {
    await waitFor(async () => {
      const { pids } = await this.control("status", {});
      return pids.bridge === readEndpoint(this.home, "bridge")?.pid;
    });
  }

  /** `daemon.log`. */
  log(): string {
    return readFileSync(this.home.log, "utf8");
  }

  async close(): Promise<void> {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
    await this.stop();
  }
}
