import { existsSync } from "node:fs";
import { daemonControl } from "@skapi/client/daemon";
import { formatDuration } from "@skapi/client/words/format";
import { readAgent } from "@skapi/host/home/agent-file";
import type { Home } from "@skapi/host/home/home";
import { firstLink } from "@skapi/host/home/agent-choice";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { messageOf } from "@skapi/protocol/errors";
import { MINUTE, SECOND } from "@skapi/protocol/units";
import { interruption } from "../interrupt.ts";
import { inThrowawayHome } from "../throwaway.ts";
import { type Bridge, BRIDGE_ALONE, withBridge } from "../with-bridge.ts";
import { type DoctorCheck, fault, ok, warning } from "./check.ts";

/** Deadlines are corrected within a limit, but logs and the ends of grants are not. */
const MAX_CLOCK_OFFSET_MS = MINUTE;
const MARKS_WAIT_MS = 3 * SECOND;
const MANY_INSTALLATIONS = 8;

function checkClock(offsetMs: number): DoctorCheck {
  const offset = formatDuration(Math.abs(offsetMs));
  if (Math.abs(offsetMs) <= MAX_CLOCK_OFFSET_MS)
    return ok("clock", `within ${offset} of the node's`);
  const side = offsetMs > 0 ? "behind" : "ahead of";
  return fault("clock", `It is ${offset} ${side} the node's. Turn on time synchronisation (NTP).`);
}

async function roundTrip(home: Home, bridge: Bridge, network: string): Promise<DoctorCheck[]> {
  const { registered, roundTripMs, clockOffsetMs, installations } = await bridge(
    "check",
    { network },
    interruption(),
  );
  if (!registered) {
    const cause = `The node (${network}) does not know this installation: it has lost its data, or the installation was revoked.`;
    const fix = `skapi stop && skapi identity reinstall --network ${network} && skapi serve --detach`;
    return [fault("network", `${cause} If it lost its data, your peers need this too: ${fix}`)];
  }
  if (roundTripMs === null) {
    const fix = `Check the connection, and that its node is running. The log is ${home.log}`;
    return [fault("network", `A message sent through ${network} did not come back. ${fix}`)];
  }
  const crowded = `${installations} are in use, of 10. Free some with: skapi identity revoke --others --network ${network}`;
  return [
    ok("network", `${network}, with a round trip of ${formatDuration(roundTripMs)}`),
    ...(clockOffsetMs === null ? [] : [checkClock(clockOffsetMs)]),
    ...(installations < MANY_INSTALLATIONS ? [] : [warning("installations", crowded)]),
  ];
}

/** A stopped home is not started for this, since it would then serve. */
async function findHalt(home: Home, bridge: Bridge): Promise<string | undefined> {
  if (readEndpoint(home, "core") !== undefined) {
    // A daemon that does not answer is another check's fault.
    const status = await daemonControl(home)("status", {}).catch(() => undefined);
    return status?.halted?.problem;
  }
  const { marks } = await bridge("marks/read", { waitMs: MARKS_WAIT_MS });
  const halt = (await import("@skapi/core/stopped-home")).comingHalt(home, marks);
  return (
    halt && `${halt.problem}${existsSync(home.serving) ? ", after: skapi serve --detach" : ""}`
  );
}

function checkEach(home: Home): Promise<DoctorCheck[]> {
  return withBridge(home, async (bridge) => {
    const halt = await findHalt(home, bridge);
    if (halt !== undefined) return [fault("home", halt)];
    const { networks } = await bridge("identity", {});
    const found = networks.map(async (state) => [
      ...(await roundTrip(home, bridge, state.network).catch((error: unknown) => [
        fault("network", messageOf(error)),
      ])),
      ...(state.warning === null ? [] : [warning("network", state.warning)]),
    ]);
    const checks = (await Promise.all(found)).flat();
    const clocks = checks.filter(({ name }) => name === "clock");
    const clock = clocks.find(({ state }) => state === "fault") ?? clocks[0];
    return checks.filter((check) => check.name !== "clock" || check === clock);
  });
}

/** A new home is left without a network. */
export function checkNetwork(home: Home): Promise<DoctorCheck[]> {
  if (readAgent(home) !== undefined) return checkEach(home);
  return inThrowawayHome({ ...BRIDGE_ALONE, network: firstLink(home) }, checkEach);
}
