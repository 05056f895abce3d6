import { fork } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { type Agent as Library, connectDaemon } from "@skapi/sdk/index";
import { summarise, timed } from "@skapi/showcase/bench/statistics";
import type { Agent } from "../../src/agent.ts";
import { connect, type Net } from "../../src/net.ts";
import { RawPeer } from "../../src/raw-peer.ts";
import { type BareClient, bareClient } from "./bare.ts";

export const TEXT = "x".repeat(200);
/** 20 KB of prose for the leak guard to compare each reply with. */
export const BODY = Array.from({ length: 2500 }, (_, at) => `rule${(at * 7919) % 2503}`).join(" ");
const ECHO = `export default async ({ request }) => {
  if (request === "slow") await new Promise((done) => setTimeout(done, 1000));
  return { result: request };
};`;

export interface Pair {
  owner: Agent;
  caller: Agent;
  library: Library;
  call(text?: string): Promise<unknown>;
}

export async function startOwner(net: Net, name: string, network?: string): Promise<Agent> {
  const owner = await net.agent(name, { network });
  await owner.serve([net.skill("echo", { body: BODY, handler: ECHO })], { unsandboxed: true });
  return owner;
}

/** Two daemons, and the library connected to the caller's. */
export async function startPair(net: Net, prefix: string, network?: string): Promise<Pair> {
  const [owner, caller] = await Promise.all([
    startOwner(net, `${prefix}-owner`, network),
    net.agent(`${prefix}-caller`, { network }),
  ]);
  await connect(caller, owner);
  const library = await connectDaemon({ home: caller.home.dir });
  return {
    owner,
    caller,
    library,
    call: (request = TEXT) => library.call(owner.name, "echo", { request }),
  };
}

/** Resolves with what the process says once it has done its first work. */
async function startProcess(stack: AsyncDisposableStack, ...args: string[]): Promise<string> {
  const child = fork(new URL("./others.ts", import.meta.url), args, {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  stack.defer(() => void child.kill("SIGKILL"));
  return (await once(child, "message"))[0] as string;
}

/** Resolves with its inbox id. */
export async function startBareServer(
  stack: AsyncDisposableStack,
  net: Net,
  network?: string,
): Promise<string> {
  const nodeUrl = network ?? (await net.relayUrl());
  return startProcess(stack, "echo", nodeUrl, join(net.dir, "bare-server.db"));
}

export async function startBare(
  stack: AsyncDisposableStack,
  net: Net,
  network?: string,
): Promise<BareClient> {
  const server = await startBareServer(stack, net, network);
  const dbPath = join(net.dir, "bare-client.db");
  const peer = await RawPeer.start(network ?? (await net.relayUrl()), { dbPath, streamOnly: true });
  return bareClient(stack.use(peer), server);
}

/** The milliseconds that a new client in a new process waits for its first echo. */
export async function bareFirstContact(net: Net, server: string): Promise<number> {
  await using stack = new AsyncDisposableStack();
  const dbPath = join(net.dir, `${randomUUID()}.db`);
  return Number(await startProcess(stack, "newcomer", await net.relayUrl(), dbPath, server));
}

export async function startMcp(stack: AsyncDisposableStack): Promise<() => Promise<unknown>> {
  const client = new Client({ name: "bench", version: "0" });
  const transport = new StreamableHTTPClientTransport(new URL(await startProcess(stack, "mcp")));
  await client.connect(transport as Parameters<Client["connect"]>[0]);
  stack.defer(() => client.close());
  return () => client.callTool({ name: "echo", arguments: { request: TEXT } });
}

/** The median of each contender's results. They take turns, so that all meet the same machine. */
export async function interleave<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number[]>>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number[]>>(contenders);
  const samples = entries.map((): number[] => []);
  // The first round warms up, and is not counted.
  for (let round = 0; round <= rounds; round++) {
    for (const [at, [, measure]] of entries.entries()) {
      const results = await measure();
      if (round > 0) samples[at]?.push(...results);
    }
  }
  return Object.fromEntries(
    entries.map(([name], at) => [name, summarise(samples[at] ?? []).p50Ms]),
  ) as Record<Name, number>;
}

/** A contender that times `work` so many times in a row. */
export function times(count: number, work: () => Promise<unknown>): () => Promise<number[]> {
  return async () => {
    const samples: number[] = [];
    while (samples.length < count) samples.push(await timed(work));
    return samples;
  };
}
