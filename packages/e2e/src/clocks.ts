import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";

/** Restarts an agent with a clock that is so far ahead. */
export async function withClock(net: Net, agent: Agent, aheadMs: number): Promise<void> {
  const preload = net.file(
    `clock-${agent.name}.cjs`,
    `const { now } = Date; Date.now = () => now() + ${aheadMs};`,
  );
  agent.env["NODE_OPTIONS"] = `--require ${preload}`;
  await agent.restart();
}
