// The one list of what is wrong. `status`, `doctor`, the console, the metrics and the owner's command
// all read it. To add a fault, give it a code in the protocol's `faults.ts` and a line in `findFaults`.
// A new kind in `NETWORK_FAULTS` needs neither.

import { existsSync } from "node:fs";
import { diskProblem } from "@skapi/host/home/disk";
import { homeAt } from "@skapi/host/home/home";
import { OutOfReach } from "@skapi/host/loopback/client";
import { isReplaced } from "@skapi/host/processes/upgrade";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import type { NetworkState } from "@skapi/protocol/network-state";
import type { Continuity } from "../continuity.ts";
import type { Costs } from "../owner/costs/costs.ts";
import type { BridgeLink } from "../shared/link/bridge-link.ts";
import { storageFaults } from "../shared/store/mend.ts";
import { guardFaults } from "./reviewers.ts";
import { skillFaults, type StatusParts } from "./skills.ts";
import { unpricedWarnings } from "./unpriced-models.ts";

export interface FaultParts extends StatusParts {
  homeDir: string;
  link: Pick<BridgeLink, "request">;
  costs: Pick<Costs, "warnings">;
  continuity: Pick<Continuity, "halted">;
}

interface BridgeState {
  /** 0 while there is no bridge. */
  pid: number;
  connected: boolean;
  problem: string | null;
  networks: NetworkState[];
}

const NO_BRIDGE = "The bridge is restarting. See why in daemon.log.";

/** The core outlives a bridge that is being restarted, and must still answer. */
export function bridgeState({ link }: Pick<FaultParts, "link">): Promise<BridgeState> {
  return link.request("identity", {}).catch((error: unknown) => {
    const problem = error instanceof OutOfReach ? error.message : NO_BRIDGE;
    return { pid: 0, connected: false, problem, networks: [] };
  });
}

function networkFaults({ pid, problem, networks }: BridgeState): HealthFault[] {
  if (pid === 0) return [healthFault("bridge_down", problem ?? NO_BRIDGE)];
  return networks.flatMap(({ network, connected, fault, problem: why }) => {
    if (connected && why === null) return [];
    const cause = why ?? "It is still connecting. If that lasts, see why with: skapi doctor";
    const message = `Peers cannot reach this agent on ${network}. ${cause}`;
    return healthFault(`network_${fault ?? "down"}`, message, network);
  });
}

/** A supervisor mends the first by itself. A program that embeds an agent cannot. */
function programFaults(): HealthFault[] {
  const gone = isReplaced() ? "skapi" : existsSync(process.execPath) ? undefined : "Node";
  if (gone === undefined) return [];
  const message =
    `${gone} was replaced or moved while this agent ran. Restart the program that embeds it, ` +
    "or run: skapi stop && skapi serve --detach";
  return [healthFault("program_replaced", message)];
}

/** It is asked every few seconds, so each line must be cheap. */
export async function findFaults(parts: FaultParts, bridge: BridgeState): Promise<HealthFault[]> {
  const { halted } = parts.continuity;
  const disk = diskProblem(parts.homeDir);
  const unpriced = await unpricedWarnings(parts.config, parts.catalog.surroundings.served.values());
  return [
    // A halted home has left its networks on purpose.
    ...(halted ? [healthFault("home_halted", halted.problem)] : networkFaults(bridge)),
    ...(disk === undefined ? [] : [healthFault("disk_full", disk)]),
    ...programFaults(),
    ...storageFaults(homeAt(parts.homeDir)),
    ...skillFaults(parts),
    ...guardFaults(parts),
    ...unpriced.map((message) => healthFault("model_unpriced", message)),
    ...parts.costs.warnings(),
  ];
}
