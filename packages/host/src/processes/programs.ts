import type { IdentityRequest, IdentityResult } from "@skapi/protocol/identity";
import { isOnNetwork } from "../home/agent-file.ts";
import { spawnChild } from "./child.ts";
import { claimHome } from "./claim.ts";
import type { Home } from "../home/home.ts";
import { holdRelay } from "./local-relay.ts";
import { type Lock, lockService } from "../home/lock.ts";
import { openLog } from "../home/log.ts";
import type { ServiceOrder } from "./service-main.ts";

export interface BridgeOrder extends ServiceOrder {
  /** Run this command instead of serving. */
  identity?: IdentityRequest;
}

/** These open the XMTP database or move the agent. The rest can run beside the daemon. */
const EXCLUSIVE: IdentityRequest["action"][] = ["export", "import", "reinstall"];

function mayUseRelay(home: Home, { action }: IdentityRequest): boolean {
  // An import learns its network from the file.
  return action === "import" || (action !== "probe" && isOnNetwork(home, "local"));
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
    for (const lock of held.toReversed()) lock.letGo();
  }
}
