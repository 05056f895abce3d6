import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import { poll } from "../retry.ts";
import { backoff } from "./backoff.ts";
import { spawnChild } from "./child.ts";
import { storing } from "../home/database.ts";
import { isLocked } from "../home/lock.ts";
import type { Log } from "../home/log.ts";
import { STUCK_SECONDS, takePulse } from "./pulse.ts";
import { readRelayAddress, relayLockPath, type RelayOrder, relayUrl } from "./relay-folder.ts";

export interface HoldOptions {
  env: NodeJS.ProcessEnv;
  log: Log;
  /** The relay came back at another address. */
  onMoved?: () => void;
}

const REACH_TIMEOUT_MS = 60 * SECOND;
/** What opens HTTP/2, and an empty SETTINGS frame, which a server acknowledges (RFC 9113 §3.4, §6.5). */
const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const NO_SETTINGS = Uint8Array.of(0, 0, 0, 4, 0, 0, 0, 0, 0);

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

/** Its holders stand in for its parent. While the connection is open, the process id is still its own. */
function watchRelay(dir: string, socket: Socket, log: Log): void {
  const { pid = 0, port, isOurs } = readRelayAddress(dir) ?? {};
  if (!isOurs || port !== socket.remotePort || !isLocked(relayLockPath(dir))) return;
  const send = (signal: NodeJS.Signals): unknown => unlessThrown(() => process.kill(pid, signal));
  socket.write(Buffer.concat([Buffer.from(PREFACE), NO_SETTINGS]));
  const pulse = takePulse({
    ask: () => socket.write(NO_SETTINGS),
    resume: () => send("SIGCONT"),
    onStuck() {
      pulse.stop();
      log("relay", `restarting: The relay was stuck for ${STUCK_SECONDS} s`);
      send("SIGKILL");
    },
  });
  socket.on("data", pulse.onAnswer).once("close", pulse.stop);
}

/** The lock shows that what listens on the stored port is the relay. */
async function reach(dir: string, env: NodeJS.ProcessEnv, log: Log): Promise<Socket> {
  const reached = await poll(async () => {
    if (!isLocked(relayLockPath(dir))) await startEmbedded(dir, env);
    const address = readRelayAddress(dir);
    const socket = address && connect(address).on("error", () => {});
    return socket && (await once(socket, "connect").catch(() => false)) ? socket : undefined;
  }, REACH_TIMEOUT_MS);
  if (reached !== undefined) {
    watchRelay(dir, reached, log);
    return reached.resume();
  }
  throw new SkapiError(
    "NETWORK_DOWN",
    `The relay in ${dir} does not answer. End its process (skapi-relay), and start again.`,
  );
}

/**
 * Starts the embedded relay if it is down, and again whenever it dies or is stuck. An idle connection keeps it
 * alive, so that it ends by itself once every holder has gone, however they went.
 */
export async function holdRelay({ env, log, onMoved }: HoldOptions): Promise<{ letGo(): void }> {
  const dir = relayDir(env);
  const abandoned = new AbortController();
  const pause = backoff(abandoned.signal);
  let socket = await reach(dir, env, log);
  let url = localRelayUrl(dir);

  async function recover(): Promise<void> {
    while (await pause()) {
      try {
        socket = await reach(dir, env, log);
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
