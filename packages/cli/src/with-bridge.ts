import type { Home } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { supervise } from "@skapi/host/processes/supervisor";
import type { BRIDGE_ROUTES } from "@skapi/protocol/bridge-api";
import type { Requester } from "@skapi/protocol/route";

export type Bridge = Requester<typeof BRIDGE_ROUTES>;

export const BRIDGE_ALONE = { services: ["bridge"] } as const;

/** A stopped home runs only its bridge, which serves nothing, for the time of `use`. */
export async function withBridge<Value>(
  home: Home,
  use: (bridge: Bridge) => Promise<Value>,
  firstNetwork?: string,
): Promise<Value> {
  const isRunning = readEndpoint(home, "bridge") !== undefined;
  const supervisor = isRunning
    ? undefined
    : await supervise(home, { ...BRIDGE_ALONE, network: firstNetwork });
  try {
    return await use(loopbackClient<typeof BRIDGE_ROUTES>(home, "bridge"));
  } finally {
    await supervisor?.stop();
  }
}
