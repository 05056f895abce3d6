import { formatDuration } from "@skapi/client/words/format";
import { readAgent } from "@skapi/host/home/agent-file";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import type { Home } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import { supervise } from "@skapi/host/processes/supervisor";
import type { BRIDGE_ROUTES } from "@skapi/protocol/bridge-api";
import { MINUTE } from "@skapi/protocol/units";
import { interruption } from "../interrupt.ts";
import { inThrowawayHome } from "../throwaway.ts";
import { type Check, fault, ok, warning } from "./check.ts";

/** Deadlines are absolute, so a clock that is off shortens or voids them. */
const MAX_CLOCK_OFFSET_MS = MINUTE;
const MANY_INSTALLATIONS = 8;
const BRIDGE_ALONE = { services: ["bridge"] } as const;

function checkClock(offsetMs: number): Check {
  const offset = formatDuration(Math.abs(offsetMs));
  if (Math.abs(offsetMs) <= MAX_CLOCK_OFFSET_MS)
    return ok("clock", `within ${offset} of the node's`);
  const side = offsetMs > 0 ? "behind" : "ahead of";
  return fault("clock", `It is ${offset} ${side} the node's. Turn on time synchronisation (NTP).`);
}

async function roundTrip(home: Home): Promise<Check[]> {
  const network = readAgent(home)?.network;
  const bridge = loopbackClient<typeof BRIDGE_ROUTES>(home, "bridge");
  const { registered, roundTripMs, clockOffsetMs, installations } = await bridge(
    "check",
    {},
    interruption(),
  );
  if (!registered) {
    const cause = `The node (${network}) does not know this installation: it has lost its data, or the installation was revoked.`;
    const fix = "skapi stop && skapi identity reinstall && skapi serve --detach";
    return [fault("network", `${cause} If it lost its data, your peers need this too: ${fix}`)];
  }
  if (roundTripMs === null) {
    const fix = `Check the connection, and that its node is running. The log is ${home.log}`;
    return [fault("network", `A message sent through ${network} did not come back. ${fix}`)];
  }
  const crowded = `${installations} are in use, of 10. Free some with: skapi identity revoke --others`;
  return [
    ok("network", `${network}, with a round trip of ${formatDuration(roundTripMs)}`),
    ...(clockOffsetMs === null ? [] : [checkClock(clockOffsetMs)]),
    ...(installations < MANY_INSTALLATIONS ? [] : [warning("installations", crowded)]),
  ];
}

/** A stopped home runs only its bridge, which serves nothing. A new one is left without a network. */
export async function checkNetwork(home: Home): Promise<Check[]> {
  if (readEndpoint(home, "bridge") !== undefined) return roundTrip(home);
  if (readAgent(home) === undefined) return inThrowawayHome(BRIDGE_ALONE, roundTrip);
  const supervisor = await supervise(home, BRIDGE_ALONE);
  try {
    return await roundTrip(home);
  } finally {
    await supervisor.stop();
  }
}
