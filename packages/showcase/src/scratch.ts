import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { daemonControl } from "@skapi/client/daemon";
import { type Home, homeAt } from "@skapi/host/home/home";
import { startDaemon, stopDaemon } from "@skapi/host/processes/daemon";
import { runRelay } from "@skapi/host/processes/run-relay";
import { supervise } from "@skapi/host/processes/supervisor";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";
import type { Tier } from "@skapi/protocol/tier";

export interface ScratchAgent {
  name: string;
  /** Its inbox id. */
  id: string;
  home: Home;
  control: Control;
  restart(): Promise<void>;
}

export interface Scratch {
  /** A temporary folder, which holds a home for each agent. */
  dir: string;
  /** Starts an agent. Start several with `Promise.all`. */
  agent(name: string): Promise<ScratchAgent>;
}

export interface ScratchOptions {
  /** The text of each agent's `config.yaml`. */
  config?: string;
  /** Leave everything running and in place, unless `use` throws. */
  keep?: boolean | undefined;
  signal: AbortSignal;
}

/**
 * Gives `use` a relay of its own and agents in temporary homes, and removes them afterwards, also on
 * an abort. Unless they are to be kept they are this process's children, and cannot outlive it.
 */
export async function withScratch<Value>(
  { config, keep, signal }: ScratchOptions,
  use: (scratch: Scratch) => Promise<Value>,
): Promise<Value> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "skapi-scratch-")));
  const remove = (): void => rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  process.once("exit", remove);
  const data = join(dir, "relay");
  const env = { ...process.env, SKAPI_RELAY_DIR: data };
  // Kept agents start an embedded relay, which ends by itself after the last of them.
  const relay = keep ? undefined : runRelay({ dir: data });
  const running = new Map<string, Promise<{ stop(): Promise<unknown> }>>();

  async function start(home: Home, name: string): Promise<{ stop(): Promise<unknown> }> {
    if (relay) return supervise(home, { name, network: (await relay).url, env, signal });
    await startDaemon(home, { name, network: "local", env });
    return { stop: () => stopDaemon(home) };
  }

  async function agent(name: string): Promise<ScratchAgent> {
    const home = homeAt(join(dir, name));
    mkdirSync(home.dir);
    if (config !== undefined) writeFileSync(home.config, config);
    async function restart(): Promise<void> {
      const before = running.get(name);
      const starting = Promise.resolve(before)
        .then((up) => up?.stop())
        .then(() => start(home, name));
      running.set(name, starting);
      await starting;
    }
    await restart();
    const plain = daemonControl(home);
    const control: Control = (route, input, given = signal) => plain(route, input, given);
    return { name, id: (await control("status", {})).id, home, control, restart };
  }

  let kept = false;
  try {
    const using = use({ dir, agent });
    // Calls would wait minutes for a relay that has died.
    const value = await Promise.race([
      using,
      relay?.then(({ ended }) => ended).then(() => using) ?? using,
    ]);
    signal.throwIfAborted();
    kept = keep === true;
    return value;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    if (!kept) {
      await Promise.allSettled(running.values().map(async (starting) => (await starting).stop()));
      await Promise.allSettled([relay?.then((started) => started.stop())]);
      remove();
    }
    process.off("exit", remove);
  }
}

/** Serves skills, and fails unless each of them can be called. */
export async function serveSkills(owner: ScratchAgent, paths: string[]): Promise<void> {
  const { skills } = await owner.control("skills/serve", { paths });
  const unserved = skills.find(({ state }) => state !== "served");
  if (unserved) throw new SkapiError("BAD_SKILL", `${unserved.name}: ${unserved.problem}`);
}

/** Redeems an invite of the owner's. Afterwards each knows the other by its name. */
export async function acquaint(
  caller: ScratchAgent,
  owner: ScratchAgent,
  tier?: Tier,
): Promise<void> {
  const { invite } = await owner.control("invites/create", { name: caller.name });
  await caller.control("connect", { invite, name: owner.name });
  if (tier !== undefined) await owner.control("trust/promote", { peer: caller.name, to: tier });
}
