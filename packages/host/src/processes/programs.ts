import { resolve } from "node:path";
import type { IdentityRequest, IdentityResult } from "@skapi/protocol/identity";
import { readAgent } from "../home/agent-file.ts";
import { spawnChild } from "./child.ts";
import { claimHome } from "./claim.ts";
import type { Home } from "../home/home.ts";
import { createRelayDir, holdRelay, relayDir } from "./local-relay.ts";
import { type Lock, lockService } from "./lock.ts";
import { echoToStderr, openLog } from "../home/log.ts";
import { relayLogPath, type RelayOrder } from "./relay-folder.ts";
import type { ServiceOrder } from "./service-main.ts";

export interface BridgeOrder extends ServiceOrder {
  /** Run this command instead of serving. */
  identity?: IdentityRequest;
}

export interface RelayOptions {
  port?: number | undefined;
  host?: string | undefined;
  data?: string | undefined;
}

export interface RunningRelay {
  url: string;
  dir: string;
  stop(): Promise<void>;
  /** Resolves after `stop`, and rejects with the cause if the relay dies. */
  ended: Promise<void>;
}

/** These open the XMTP database or move the agent. The rest can run beside the daemon. */
const EXCLUSIVE: IdentityRequest["action"][] = ["export", "import", "reinstall"];

function mayUseRelay(home: Home, { action }: IdentityRequest): boolean {
  // An import learns its network from the file.
  return action === "import" || (action !== "probe" && readAgent(home)?.network === "local");
}

/** Runs the bridge alone. An exclusive action fails with `ALREADY_RUNNING` beside the daemon. */
export async function runIdentityCommand<Request extends IdentityRequest>(
  home: Home,
  request: Request,
): Promise<IdentityResult<Request>> {
  const shared = !EXCLUSIVE.includes(request.action);
  const held: Lock[] = shared ? [] : [await claimHome(home, "identity")];
  const log = openLog(home.log);
  const bridge = spawnChild("bridge", { cwd: process.cwd(), env: process.env, log });
  try {
    if (!shared) held.push(await lockService(home, "core"));
    if (mayUseRelay(home, request)) held.push(await holdRelay({ env: process.env, log }));
    return await bridge.start({ home: home.dir, shared, identity: request } satisfies BridgeOrder);
  } finally {
    await bridge.stop();
    for (const lock of held.toReversed()) lock.release();
  }
}

/** `skapi relay`: a relay that runs until `stop`, or until this process ends. */
export async function runRelay({ port, host, data }: RelayOptions = {}): Promise<RunningRelay> {
  const dir = data === undefined ? relayDir() : resolve(data);
  createRelayDir(dir);
  const log = openLog(relayLogPath(dir), echoToStderr);
  const relay = spawnChild("relay", { cwd: dir, env: process.env, log });
  const url = await relay.start<string>({ dir, host, port, embedded: false } satisfies RelayOrder);
  let stopped = false;
  return {
    url,
    dir,
    stop() {
      stopped = true;
      return relay.stop();
    },
    ended: relay.ended.then((cause) => (stopped ? undefined : Promise.reject(cause))),
  };
}
