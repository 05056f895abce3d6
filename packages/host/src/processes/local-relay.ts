import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";
import { poll } from "../retry.ts";
import { backoff } from "./backoff.ts";
import { spawnChild } from "./child.ts";
import { storing } from "../home/database.ts";
import { isLocked } from "../home/lock.ts";
import type { Log } from "../home/log.ts";
import { readRelayAddress, relayLockPath, type RelayOrder, relayUrl } from "./relay-folder.ts";

export interface HoldOptions {
  env: NodeJS.ProcessEnv;
  log: Log;
  /** The relay came back at another address. */
  onMoved?: () => void;
}

const REACH_TIMEOUT_MS = 60 * SECOND;

export function relayDir(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env["SKAPI_RELAY_DIR"] || join(homedir(), ".skapi-relay"));
}

/** The address of the `local` network. */
export function localRelayUrl(dir: string = relayDir()): string {
  const address = readRelayAddress(dir);
  if (address !== undefined) return relayUrl(address);
  throw new SkapiError("NETWORK_DOWN", `No relay has run in ${dir}. Start one with: skapi serve`);
}

export function createRelayDir(dir: string): void {
  storing(dir, () => mkdirSync(dir, { recursive: true, mode: 0o700 }));
}

async function startEmbedded(dir: string, env: NodeJS.ProcessEnv): Promise<void> {
  createRelayDir(dir);
  const child = spawnChild("relay", { cwd: dir, env });
  try {
    await child.start({ dir, embedded: true } satisfies RelayOrder);
    child.unref();
  } catch (error) {
    // Another home was quicker.
    if (!(error instanceof SkapiError && error.code === "ALREADY_RUNNING")) throw error;
  }
}

/** The lock shows that what listens on the stored port is the relay. */
async function reach(dir: string, env: NodeJS.ProcessEnv): Promise<Socket> {
  const reached = await poll(async () => {
    if (!isLocked(relayLockPath(dir))) await startEmbedded(dir, env);
    const address = readRelayAddress(dir);
    const socket = address && connect(address).on("error", () => {});
    return socket && (await once(socket, "connect").catch(() => false)) ? socket : undefined;
  }, REACH_TIMEOUT_MS);
  if (reached !== undefined) return reached.resume();
  throw new SkapiError(
    "NETWORK_DOWN",
    `The relay in ${dir} does not answer. End its process (skapi-relay), and start again.`,
  );
}

/**
 * Starts the embedded relay if it is down, and again whenever it dies. An idle connection keeps it
 * alive, so that it ends by itself once every holder has gone, however they went.
 */
export async function holdRelay({ env, log, onMoved }: HoldOptions): Promise<{ letGo(): void }> {
  const dir = relayDir(env);
  const abandoned = new AbortController();
  const pause = backoff(abandoned.signal);
  let socket = await reach(dir, env);
  let url = localRelayUrl(dir);

  async function recover(): Promise<void> {
    while (await pause()) {
      try {
        socket = await reach(dir, env);
        if (abandoned.signal.aborted) return void socket.destroy();
        const before = url;
        url = localRelayUrl(dir);
        log("relay", `is back at ${url}`);
        if (url !== before) onMoved?.();
        return void socket.once("close", () => void recover());
      } catch (error) {
        log("relay", messageOf(error));
      }
    }
  }
  socket.once("close", () => void recover());

  return {
    letGo() {
      abandoned.abort();
      socket.destroy();
    },
  };
}
