import type { Home } from "@skapi/host/home/home";
import { startDaemon, stopDaemon } from "@skapi/host/processes/daemon";
import type { Control } from "@skapi/protocol/control-api";
import { fieldsOf } from "@skapi/protocol/schema/declared";
import type { SkillView } from "@skapi/protocol/view";
import {
  type Load,
  measureCalls,
  measureReconnects,
  type Pace,
  type Throughput,
} from "./measure.ts";
import { ECHO_CALL, withRig } from "./rig.ts";
import { timed } from "./statistics.ts";

const WARM_UP_CALLS = 500;

export interface Reconnects {
  samples: number[];
  firstContactMs: number | null;
  afterRestartMs: number | null;
}

export function reconnectAlone(pace: Pace, signal: AbortSignal): Promise<Reconnects> {
  return withRig(signal, async ({ owner, caller, firstContact }) => {
    const firstContactMs = await timed(firstContact);
    const samples = await measureReconnects(caller.control, "owner", pace);
    await Promise.all([owner.restart(), caller.restart()]);
    return {
      samples,
      firstContactMs,
      afterRestartMs: await timed(() => caller.control("call", ECHO_CALL)),
    };
  });
}

/** No skill is called, since a real one may cost its owner money. */
export async function reconnectTo(
  control: Control,
  peer: string,
  pace: Pace,
  toRestart: Home | undefined,
): Promise<Reconnects> {
  const connected = async (): Promise<number> =>
    (await control("peers/list", {})).peers.filter((one) => one.connected).length;
  const fetchCard = (): Promise<number> => timed(() => control("discover", { peer }));

  const before = await connected();
  const firstMs = await fetchCard();
  const firstContactMs = (await connected()) > before ? firstMs : null;
  const samples = await measureReconnects(control, peer, pace);
  if (!toRestart) return { samples, firstContactMs, afterRestartMs: null };
  await stopDaemon(toRestart);
  await startDaemon(toRestart, {});
  await control("status", {}).catch(() => {});
  return { samples, firstContactMs, afterRestartMs: await fetchCard() };
}

export function callsAlone(load: Load, signal: AbortSignal): Promise<Throughput> {
  return withRig(signal, async ({ caller, firstContact }) => {
    await firstContact();
    const warmUp = { ...load, n: Math.min(load.n, WARM_UP_CALLS), perMinute: Infinity };
    await measureCalls(caller.control, ECHO_CALL, warmUp);
    return measureCalls(caller.control, ECHO_CALL, load);
  });
}

/** 200 bytes in each required text field. Any other required field needs `--input`. */
export function sampleFields({ inputSchema }: SkillView): [string, string][] {
  return fieldsOf(inputSchema)
    .filter(({ required, schema }) => required && schema["type"] === "string")
    .map(({ name }) => [name, "x".repeat(200)]);
}
