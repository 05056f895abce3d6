// The one list of what is wrong. `status`, `doctor`, the console, the metrics and the owner's command
// all read it. To add a fault, give it a code in the protocol's `faults.ts` and a line in `findFaults`.
// A new kind in `NETWORK_FAULTS` needs neither.

import { existsSync } from "node:fs";
import { retiredWarning } from "@skapi/host/home/config";
import { diskProblem } from "@skapi/host/home/disk";
import { homeAt } from "@skapi/host/home/home";
import { OutOfReach } from "@skapi/host/loopback/client";
import { isReplaced } from "@skapi/host/processes/upgrade";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import type { NetworkState } from "@skapi/protocol/network-state";
import type { Continuity } from "../continuity.ts";
import type { Costs } from "../owner/costs/costs.ts";
import type { Usage } from "../owner/records/usage.ts";
import type { BridgeLink } from "../shared/link/bridge-link.ts";
import { storageFaults } from "../shared/store/mend.ts";
import type { Peers } from "../shared/peers/peers.ts";
import type { Tables } from "../shared/store/store.ts";
import { expiredWarnings } from "./held.ts";
import { endpointsOf, modelFaults } from "./model-faults.ts";
import { reviewerFaults } from "./reviewers.ts";
import { skillFaults, type StatusParts } from "./skills.ts";
import { unpricedWarnings } from "./unpriced-models.ts";

export interface FaultParts extends StatusParts {
  homeDir: string;
  store: Tables;
  /** Those that are found by an event. Whoever sets one deletes it once it is over. */
  raised: Map<string, HealthFault>;
  usage: Pick<Usage, "spentBySkill" | "spentByPeer" | "peersToday">;
  peers: Pick<Peers, "get">;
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
    const message = `Nobody can reach this agent on ${network}. ${cause}`;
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

function budgetFaults({ catalog, usage, peers }: FaultParts): HealthFault[] {
  const words = (why: string): string =>
    `It is refused until midnight UTC, since ${why}. To allow more, raise that in config.yaml and restart.`;
  const skills = catalog.entries().flatMap(({ id, name, state, skill }) => {
    const why = state === "served" && usage.spentBySkill(id, skill?.configured.budget);
    return why ? healthFault("skill_budget", words(why), name) : [];
  });
  const limited = usage.peersToday().flatMap((id) => {
    const peer = peers.get(id);
    const why = usage.spentByPeer(peer);
    return why ? healthFault("peer_limited", `${peer.name}: ${words(why)}`, peer.name) : [];
  });
  return [...skills, ...limited];
}

/** It is asked every few seconds, so each line must be cheap. */
export async function findFaults(parts: FaultParts, bridge: BridgeState): Promise<HealthFault[]> {
  const { halted } = parts.continuity;
  const disk = diskProblem(parts.homeDir);
  const retired = retiredWarning(parts.config);
  const served = [...parts.catalog.surroundings.served.values()];
  const endpoints = endpointsOf(parts.config, served);
  const unpriced = await unpricedWarnings(endpoints);
  return [
    // A halted home has left its networks on purpose.
    ...(halted ? [healthFault("home_halted", halted.problem)] : networkFaults(bridge)),
    ...(disk === undefined ? [] : [healthFault("disk_full", disk)]),
    ...programFaults(),
    ...storageFaults(homeAt(parts.homeDir)),
    ...(await skillFaults(parts)),
    ...budgetFaults(parts),
    ...modelFaults(endpoints),
    ...reviewerFaults(parts, served),
    ...(retired === undefined ? [] : [healthFault("config_retired", retired)]),
    ...unpriced.map((message) => healthFault("model_unpriced", message)),
    ...parts.costs.warnings(),
    ...expiredWarnings(parts),
    ...parts.raised.values(),
  ];
}
