import { join } from "node:path";
import { readClaimant } from "@skapi/host/processes/claim";
import { holdRelay, localRelayUrl } from "@skapi/host/processes/local-relay";
import { isLocked } from "@skapi/host/home/lock";
import { readRelayAddress, relayLockPath } from "@skapi/host/processes/relay-folder";
import { shippedPath } from "@skapi/host/shipped";
import type { Tier } from "@skapi/protocol/tier";
import { TestFolder } from "@skapi/testkit/test-folder";
import { Agent, type AgentOptions } from "./agent.ts";
import { isAlive } from "./processes.ts";
import { waitFor } from "./wait.ts";

/** The developer's own home and model must never reach a test. */
function cleanEnvironment(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([key]) => !key.startsWith("SKAPI_"));
  return {
    NODE_COMPILE_CACHE: shippedPath("node_modules/.cache/skapi"),
    ...Object.fromEntries(kept),
  };
}

/**
 * A temporary folder with its own embedded relay, and agents in it. Close it with `await using`, or
 * in `afterAll`. Its options are the defaults of each agent.
 */
export class Net extends TestFolder {
  readonly relayDir: string = join(this.dir, "relay");
  readonly env: NodeJS.ProcessEnv;
  readonly #defaults: AgentOptions;
  readonly #agents: Agent[] = [];
  #hold: Promise<{ letGo(): void }> | undefined;

  /** A daemon that a command started is detached, and would outlive a run that ends without `close`. */
  readonly #abandon = (): void => {
    for (const claimant of this.#agents.map(({ home }) => readClaimant(home))) {
      if (claimant?.kind === "daemon") process.kill(claimant.pid, "SIGKILL");
    }
  };

  constructor(defaults: AgentOptions = {}) {
    super();
    this.#defaults = defaults;
    this.env = { ...cleanEnvironment(), SKAPI_RELAY_DIR: this.relayDir, ...defaults.env };
    process.on("exit", this.#abandon);
  }

  /** Starts the relay if no agent has, and keeps it up. Give its URL to a proxy or a raw peer. */
  async relayUrl(): Promise<string> {
    await (this.#hold ??= holdRelay({ env: this.env, log: () => {} }));
    return localRelayUrl(this.relayDir);
  }

  relayPid(): Promise<number> {
    return waitFor(() => this.#runningRelay());
  }

  /** SIGKILL, and waits for the death. Any holder then starts it again, on the same port. */
  async killRelay(): Promise<number> {
    const pid = await this.relayPid();
    process.kill(pid, "SIGKILL");
    await waitFor(() => !isAlive(pid));
    return pid;
  }

  /** A home with a `config.yaml` and no daemon yet. */
  home(name: string, options: AgentOptions = {}): Agent {
    const agent = new Agent(name, join(this.dir, "homes", name), {
      launcher: ("launcher" in options ? options : this.#defaults).launcher,
      network: options.network ?? this.#defaults.network,
      config: { ...this.#defaults.config, ...options.config },
      env: { ...this.env, ...options.env },
    });
    this.#agents.push(agent);
    return agent;
  }

  /** A running agent. Start several with `Promise.all`. */
  agent(name: string, options?: AgentOptions): Promise<Agent> {
    return this.home(name, options).start();
  }

  override async close(): Promise<void> {
    const closed = await Promise.allSettled(this.#agents.map((agent) => agent.close()));
    await this.#hold?.then((hold) => hold.letGo()).catch(() => {});
    // It would end by itself, but only after its folder had gone.
    if (this.#runningRelay() !== undefined) await this.killRelay();
    process.off("exit", this.#abandon);
    await super.close();
    for (const result of closed) if (result.status === "rejected") throw result.reason;
  }

  #runningRelay(): number | undefined {
    const pid = isLocked(relayLockPath(this.relayDir)) && readRelayAddress(this.relayDir)?.pid;
    return pid && isAlive(pid) ? pid : undefined;
  }
}

/** Redeems an invite of the owner's. Afterwards each knows the other by its name. */
export async function connect(caller: Agent, owner: Agent, tier?: Tier): Promise<void> {
  const { invite } = await owner.control("invites/create", { name: caller.name });
  await caller.control("connect", { invite, name: owner.name, timeoutMs: 120_000 });
  if (tier === undefined || tier === "KNOWN") return;
  await owner.control("trust/promote", { peer: caller.name, to: tier });
  await caller.control("discover", { peer: owner.name, timeoutMs: 120_000 });
}
