// Usage: node packages/e2e/bench/networks.ts [hot] [memory] [connections] [idle]
// What a public relay and a further network cost. Linux only. `idle` takes over five minutes.

import { setTimeout as sleep } from "node:timers/promises";
import { MIB, MINUTE, SECOND } from "@skapi/protocol/units";
import { encode } from "@skapi/relay/wire";
import { median } from "es-toolkit";
import type { Agent } from "../src/agent.ts";
import { Deployment } from "../src/deployment.ts";
import { DoorClient, guestOf } from "../src/door-client.ts";
import { Net } from "../src/net.ts";
import { PublicRelay } from "../src/public-relay.ts";
import { memory } from "./performance/memory.ts";

const ECHO = "export default ({ request }) => ({ result: request });";
const CALL = { peer: "owner", skill: "echo", input: { request: "x".repeat(200) } };
const WARM_CALLS = 300;
const TIMED_CALLS = 600;
const CONNECTIONS = 500;

function report(what: string, value: number, unit: string, most: number): void {
  console.log(`${what}: ${value.toFixed(2)} ${unit} (target: at most ${most})`);
  if (value > most) process.exitCode = 1;
}

async function pairOn(net: Net, network: string): Promise<{ owner: Agent; caller: Agent }> {
  const owner = await net.agent("owner", { network });
  await owner.serve([net.skill("echo", { handler: ECHO })], { unsandboxed: true });
  return { owner, caller: await newCaller(net, owner, "caller") };
}

/** It is on the one network that the invite names. */
async function newCaller(net: Net, owner: Agent, name: string, network?: string): Promise<Agent> {
  const { invite } = await owner.control("invites/create", { name, network });
  const caller = net.home(name);
  const { code, stderr } = await caller.cli(["connect", invite, "--as", "owner"]);
  if (code !== 0) throw new Error(stderr);
  return caller;
}

async function timeCall(caller: Agent): Promise<number> {
  const began = performance.now();
  await caller.control("call", CALL);
  return performance.now() - began;
}

async function hot(): Promise<void> {
  await using plainNet = new Net();
  await using doorNet = new Net();
  const plain = await pairOn(plainNet, "local");
  const door = await pairOn(doorNet, await (await PublicRelay.start(doorNet)).link("me"));
  const times: [number, number][] = [];
  // In turn, so that both meet the same machine.
  while (times.length < WARM_CALLS + TIMED_CALLS) {
    times.push([await timeCall(plain.caller), await timeCall(door.caller)]);
  }
  const middle = (side: 0 | 1): number => median(times.slice(WARM_CALLS).map((pair) => pair[side]));
  const both = `${middle(1).toFixed(1)} ms through the door, ${middle(0).toFixed(1)} ms without`;
  report(`Hot call, ${both}`, middle(1) / middle(0), "×", 1.15);
}

async function furtherNetworks(): Promise<void> {
  await using net = new Net();
  const { owner, caller } = await pairOn(net, "local");
  // Networks live only here. In a sum, the core's heap could shrink and hide their cost.
  const bridge = await owner.pid("bridge");
  async function mebibytesAfter(from: Agent, calls: number): Promise<number> {
    for (let made = 0; made < calls; made++) await from.control("call", CALL);
    return memory(bridge) / MIB;
  }
  let before = await mebibytesAfter(caller, 2 * WARM_CALLS);
  console.log(`A bridge on one network: ${before.toFixed(0)} MiB`);
  for (const name of ["second", "third"]) {
    const relay = await PublicRelay.start(net, { name });
    await owner.cli(["network", "add", await relay.link("me")]);
    const after = await mebibytesAfter(await newCaller(net, owner, name, relay.url), WARM_CALLS);
    report(`Its ${name} network adds`, after - before, "MiB", 40);
    before = after;
  }
}

/** Each has a key of its own and does what an idle agent does: two subscriptions, two reads in 5 s. */
async function connections(): Promise<void> {
  await using net = new Net();
  using open = new DisposableStack();
  const relay = await PublicRelay.start(net);
  const link = await relay.link("me");
  const clients: DoorClient[] = [];
  while (clients.length < CONNECTIONS) {
    const client = open.use(await DoorClient.open(guestOf(link, clients.length)));
    const filters = encode("Filters", { items: [{ topic: Buffer.from(client.account.id) }] });
    for (const log of ["Group", "Welcome"]) client.begin(`Subscribe${log}Messages`, filters);
    clients.push(client);
  }
  for (let round = 0; round < 6; round++) {
    const reads = clients.flatMap((client) =>
      ["Group", "Welcome"].map((log) => client.call(`Query${log}Messages`, encode("Query", {}))),
    );
    if ((await Promise.all(reads)).some(({ status }) => status !== 0))
      throw new Error("A read failed.");
    await sleep(5 * SECOND);
  }
  const peak = relay.pids.reduce((sum, pid) => sum + memory(pid, "VmHWM"), 0) / MIB;
  report(`A relay with ${CONNECTIONS} idle connections, at its peak`, peak, "MiB", 300);
}

async function idle(): Promise<void> {
  await using deployment = new Deployment();
  await deployment.start();
  await deployment.useEverything();
  const reconnections = (): number =>
    deployment.agents.flatMap((agent) => agent.log().match(/reconnecting/g) ?? []).length;
  const before = reconnections();
  await sleep(5 * MINUTE);
  await deployment.useEverything();
  report("Through nginx, after five idle minutes", reconnections() - before, "reconnections", 0);
  await deployment.restartProxies();
  await deployment.useEverything();
  console.log("Calls, a workspace and a CI invite worked then, and after both proxies restarted.");
}

const CASES = { hot, memory: furtherNetworks, connections, idle };
const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !(name in CASES));
if (unknown !== undefined)
  throw new Error(`${unknown} is none of: ${Object.keys(CASES).join(", ")}`);
for (const [name, measure] of Object.entries(CASES)) {
  if (chosen.length === 0 || chosen.includes(name)) await measure();
}
