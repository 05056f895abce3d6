import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { readRelayAddress } from "@skapi/host/processes/relay-folder";
import type { Agent, AgentOptions } from "./agent.ts";
import { FaultProxy } from "./fault-proxy.ts";
import type { Net } from "./net.ts";
import { type Finished, isAlive, type Running } from "./processes.ts";
import { waitFor } from "./wait.ts";

export interface PublicRelayOptions extends Pick<AgentOptions, "env" | "launcher"> {
  /** Two relays in one `Net` need different names. */
  name?: string;
  /** Where clients reach it, if not at its own port. */
  url?: string;
  port?: number;
  flags?: string[];
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** `skapi relay --url`, on loopback. It ends with its `Net`. */
export class PublicRelay {
  readonly url: string;
  readonly port: number;
  readonly dir: string;
  readonly #operator: Agent;
  readonly #flags: string[];
  #running: Running | undefined;

  private constructor(net: Net, port: number, options: PublicRelayOptions) {
    const { name = "public-relay", url = `ws://127.0.0.1:${port}`, flags = [] } = options;
    this.url = url;
    this.port = port;
    this.dir = join(net.dir, name);
    this.#operator = net.home(`${name}-operator`, options);
    this.#flags = ["--url", url, "--port", `${port}`, ...flags];
  }

  static async start(net: Net, options: PublicRelayOptions = {}): Promise<PublicRelay> {
    const relay = new PublicRelay(net, options.port ?? (await freePort()), options);
    await relay.start();
    return relay;
  }

  /** Its links lead through `proxy`, which the caller must close. */
  static async behindFaults(
    net: Net,
    options: PublicRelayOptions = {},
  ): Promise<PublicRelay & { proxy: FaultProxy }> {
    const port = await freePort();
    const proxy = await FaultProxy.start(`ws://127.0.0.1:${port}`);
    const relay = await PublicRelay.start(net, { ...options, port, url: proxy.url });
    return Object.assign(relay, { proxy });
  }

  get pid(): number {
    return readRelayAddress(this.dir)?.pid ?? Number.NaN;
  }

  /** The command's process, and the relay's own. */
  get pids(): number[] {
    return [this.#running?.child.pid ?? Number.NaN, this.pid];
  }

  /** What it has printed since its last start. */
  get output(): string {
    return `${this.#running?.stdout}${this.#running?.stderr}`;
  }

  async start(): Promise<void> {
    const running = this.#operator.spawn(["relay", "--data", this.dir, ...this.#flags]);
    this.#running = running;
    await waitFor(() => running.stdout !== "" || running.child.exitCode !== null);
    if (running.child.exitCode !== null) throw new Error((await running.finished).stderr);
  }

  /** SIGKILL, and waits for the death. */
  async kill(): Promise<void> {
    const { pid } = this;
    process.kill(pid, "SIGKILL");
    await waitFor(() => !isAlive(pid));
    await this.#running?.finished;
  }

  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  /** Restarts it with this release. */
  upgrade(): Promise<void> {
    this.#operator.launcher = undefined;
    return this.restart();
  }

  /** `skapi relay key`, with `--json`. */
  key(...args: string[]): Promise<Finished> {
    return this.#operator.cli(["relay", "key", ...args, "--data", this.dir, "--json"]);
  }

  /** A new owner's link. Give it to an agent as its network. */
  async link(name: string): Promise<string> {
    const { json, stderr } = await this.key("add", name);
    if (typeof json?.network !== "string") throw new Error(stderr);
    return json.network;
  }
}
