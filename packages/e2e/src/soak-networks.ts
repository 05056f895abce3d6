// The networks that the soak runs on, each behind a link that can be broken.

import { setTimeout as sleep } from "node:timers/promises";
import { FaultProxy } from "./fault-proxy.ts";
import type { Net } from "./net.ts";
import { PublicRelay } from "./public-relay.ts";

/** The embedded relay, or a public relay's WebSocket door. */
export type NetworkKind = "node" | "door";

export interface SoakNetwork extends AsyncDisposable {
  kind: NetworkKind;
  proxy: FaultProxy;
  /** What the owner joins it with. */
  link: string;
  /** The relay's folder. */
  dir: string;
  pid: () => Promise<number>;
  kill(): Promise<unknown>;
}

export type Fault = [name: string, cause: () => Promise<unknown>];

const OUTAGE_MS = 1000;

export async function startNetwork(net: Net, kind: NetworkKind): Promise<SoakNetwork> {
  const relay = kind === "door" ? await PublicRelay.behindFaults(net) : undefined;
  const proxy = relay?.proxy ?? (await FaultProxy.start(await net.relayUrl()));
  return {
    kind,
    proxy,
    link: (await relay?.link("owner")) ?? proxy.url,
    dir: relay?.dir ?? net.relayDir,
    pid: async () => relay?.pid ?? net.relayPid(),
    kill: () => relay?.restart() ?? net.killRelay(),
    [Symbol.asyncDispose]: async () => proxy.close(),
  };
}

/** With `lingering`, connections that a black hole caught stay dead until a timeout finds them. */
export function linkFaults(networks: SoakNetwork[], lingering: boolean): Fault[] {
  async function outage(how: "blackHole" | "refuse", broken: SoakNetwork[]): Promise<void> {
    for (const { proxy } of broken) proxy[how]();
    await sleep(OUTAGE_MS);
    for (const { proxy } of broken) {
      await proxy.heal();
      if (!lingering) proxy.reset();
    }
  }
  const faults = networks.flatMap((one): Fault[] => [
    [`reset ${one.kind}`, async () => one.proxy.reset()],
    [`black hole ${one.kind}`, () => outage("blackHole", [one])],
    [`refuse ${one.kind}`, () => outage("refuse", [one])],
  ]);
  if (networks.length > 1) faults.push(["refuse all", () => outage("refuse", networks)]);
  return faults;
}
