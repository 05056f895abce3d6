import { join, resolve } from "node:path";
import { echoToStderr, openLog } from "../home/log.ts";
import { spawnChild } from "./child.ts";
import { createRelayDir, relayDir } from "./local-relay.ts";
import { type KeyOrder, type KeyRequest, type KeyResult } from "./relay-keys.ts";
import { relayLogPath, type RelayOrder } from "./relay-folder.ts";

export interface RunningRelay {
  /** Where it listens. */
  url: string;
  stop(): Promise<void>;
  /** Resolves after `stop`, and rejects with the cause if the relay dies. */
  ended: Promise<void>;
}

/** A public relay has a folder of its own, so that it can run beside the `local` network. */
export function dataDirOf(given: string | undefined, isPublic: boolean): string {
  if (given !== undefined) return resolve(given);
  return isPublic ? join(relayDir(), "public") : relayDir();
}

/** `skapi relay`: a relay that runs until `stop`, or until this process ends. */
export async function runRelay(order: Omit<RelayOrder, "embedded">): Promise<RunningRelay> {
  createRelayDir(order.dir);
  const log = openLog(relayLogPath(order.dir), echoToStderr);
  const relay = spawnChild("relay", { cwd: order.dir, env: process.env, log, watched: true });
  const url = await relay.start<string>({ ...order, embedded: false } satisfies RelayOrder);
  let stopped = false;
  return {
    url,
    stop() {
      stopped = true;
      return relay.stop();
    },
    ended: relay.ended.then((cause) => (stopped ? undefined : Promise.reject(cause))),
  };
}

/** `skapi relay key`. Only the relay's program opens its databases. */
export async function runKeyCommand(dir: string, keys: KeyRequest): Promise<KeyResult> {
  const child = spawnChild("relay", { cwd: "/", env: process.env });
  try {
    return await child.start({ dir, keys } satisfies KeyOrder);
  } finally {
    await child.stop();
  }
}
