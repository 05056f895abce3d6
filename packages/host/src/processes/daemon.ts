import { SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { spawnChild } from "./child.ts";
import { alreadyRunning, type Claimant, isClaimed, readClaimant } from "./claim.ts";
import { readEndpoint, readOutage } from "../loopback/endpoint.ts";
import { isElsewhere } from "../loopback/namespaces.ts";
import { errnoOf } from "../files.ts";
import type { Home } from "../home/home.ts";
import { relayDir } from "./local-relay.ts";
import { poll } from "../retry.ts";
import { isLocked, lockPath } from "../home/lock.ts";
import { chooseAgent } from "../home/agent-choice.ts";
import type { StartOptions } from "./supervisor.ts";

export interface DaemonOrder extends StartOptions {
  home: string;
  attached: boolean;
}

export interface DaemonOptions extends StartOptions {
  env?: NodeJS.ProcessEnv;
  /** The daemon stops when this process ends, however that happens. */
  attached?: boolean;
}

/** Time for the core and then the bridge to stop, or to be killed for not stopping. */
const PATIENCE_MS = 40 * SECOND;

async function waitUntil(condition: () => boolean): Promise<boolean> {
  return (await poll(() => condition() || undefined, PATIENCE_MS)) ?? false;
}

/**
 * Starts a detached daemon, and resolves once it is ready. `ALREADY_RUNNING` comes only when the
 * other daemon has finished starting, so a caller that needs any daemon can catch it and go on.
 */
export async function startDaemon(
  home: Home,
  { env = process.env, attached = false, ...start }: DaemonOptions = {},
): Promise<void> {
  const isDecided = (): boolean =>
    !isClaimed(home) || (readEndpoint(home, "core") ?? readOutage(home)) !== undefined;
  for (;;) {
    await waitUntil(isDecided);
    chooseAgent(home, start);
    if (isClaimed(home)) throw alreadyRunning(home);
    const child = spawnChild("daemon", {
      cwd: "/",
      env: { ...env, SKAPI_RELAY_DIR: relayDir(env) },
    });
    try {
      await child.start({ ...start, home: home.dir, attached } satisfies DaemonOrder);
      return child.unref();
    } catch (error) {
      const lostRace = error instanceof SkapiError && error.code === "ALREADY_RUNNING";
      if (!(lostRace && isClaimed(home))) throw error;
    }
  }
}

function signal(home: Home, { pid, namespaces }: Claimant, name: NodeJS.Signals): void {
  try {
    // In another namespace, that id is nobody's or a stranger's.
    if (!isElsewhere("pid", namespaces)) return void process.kill(pid, name);
  } catch (error) {
    if (errnoOf(error) === "ESRCH") return;
  }
  throw new SkapiError(
    "CONFLICT",
    `skapi is running in ${home.dir}, but a sandbox or container keeps this command from its ` +
      "process. Run this where skapi was started: skapi stop",
  );
}

/** Resolves once the daemon, its core and its bridge have gone. False if none was running. */
export async function stopDaemon(home: Home): Promise<boolean> {
  await waitUntil(() => !isClaimed(home) || readClaimant(home) !== undefined);
  const claimant = readClaimant(home);
  if (claimant === undefined) return false;
  if (claimant.kind !== "daemon") throw new SkapiError("CONFLICT", alreadyRunning(home).message);

  signal(home, claimant, "SIGTERM");
  // A stopped process acts on no signal until it continues.
  signal(home, claimant, "SIGCONT");
  const replaced = (): boolean => (readClaimant(home) ?? claimant).pid !== claimant.pid;
  const holders = ["daemon", "core", "bridge"] as const;
  const gone = (): boolean => replaced() || !holders.some((one) => isLocked(lockPath(home, one)));
  if (await waitUntil(gone)) return true;
  if (readClaimant(home)?.pid === claimant.pid) signal(home, claimant, "SIGKILL");
  if (await waitUntil(gone)) return true;
  throw new SkapiError("CONFLICT", `A skapi process in ${home.dir} will not stop. See ${home.log}`);
}
