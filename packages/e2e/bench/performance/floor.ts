// What calls cost in skapi's three programs before its cores do any work of their own.

import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { callBatches } from "@skapi/client/call-batches";
import { writeAgent } from "@skapi/host/home/agent-file";
import { createHome, type Home, homeAt } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import { spawnChild } from "@skapi/host/processes/child";
import type { BRIDGE_ROUTES } from "@skapi/protocol/bridge-api";
import type { Net } from "../../src/net.ts";
import { waitFor } from "../../src/wait.ts";
import type { Pair } from "./contenders.ts";
import type { HollowCall } from "./hollow-core.ts";

/** A real bridge and a hollow core. */
async function startHollowAgent(
  stack: AsyncDisposableStack,
  net: Net,
  name: string,
): Promise<{ home: Home; id: string }> {
  const home = homeAt(join(net.dir, name));
  createHome(home);
  writeAgent(home, { name, network: "local" });
  const bridge = spawnChild("bridge", { cwd: net.dir, env: net.env });
  stack.defer(() => bridge.stop());
  await bridge.start({ home: home.dir });
  const core = fork(new URL("./hollow-core.ts", import.meta.url), [home.dir]);
  stack.defer(() => void core.kill("SIGKILL"));
  await once(core, "message");
  const { id } = await loopbackClient<typeof BRIDGE_ROUTES>(home, "bridge")("identity", {});
  return { home, id };
}

/** The lengths of what `work` sends and is answered. */
async function lengthsOf(
  { owner, caller }: Pair,
  work: () => Promise<unknown>,
): Promise<HollowCall["lengths"]> {
  await work();
  const taps = await Promise.all([owner.tap(), caller.tap()]);
  // A tap starts with what its inbox still holds.
  await caller.control("ping", { peer: owner.id });
  await work();
  const [requests, answers] = taps;
  await waitFor(() => requests.messages.at(-2)?.text.includes('"type":"ping"'));
  await waitFor(() => answers.messages.at(-2)?.text.endsWith("\t{}"));
  for (const tap of taps) tap.close();
  return taps.map(({ messages }) => messages.at(-1)?.text.length) as HollowCall["lengths"];
}

/** Its lines are as long as the real pair's. */
export async function startHollow(
  stack: AsyncDisposableStack,
  net: Net,
  pair: Pair,
): Promise<Record<"call" | "reconnect", () => Promise<unknown>>> {
  const ofCall = await lengthsOf(pair, () => pair.call());
  const ofReconnect = await lengthsOf(pair, () => pair.library.discover(pair.owner.name));
  const { id: to } = await startHollowAgent(stack, net, "hollow-owner");
  const ask = callBatches((await startHollowAgent(stack, net, "hollow-caller")).home);
  return {
    call: () => ask({ to, lengths: ofCall } satisfies HollowCall),
    reconnect: () => ask({ to, lengths: ofReconnect, isRepeatable: true } satisfies HollowCall),
  };
}
