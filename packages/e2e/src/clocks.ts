import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";

/** With this environment, the repeating timers of one program run so many times as fast. */
export function hurried(net: Net, program: string, times: number): NodeJS.ProcessEnv {
  const preload = net.file(
    `hurry-${program}`,
    `const real = setInterval;
     if (process.argv[1]?.endsWith("/${program}"))
       globalThis.setInterval = (tick, ms) => real(tick, ms / ${times});`,
  );
  return { NODE_OPTIONS: `--require ${preload}` };
}

/** Restarts an agent with a clock that is so far ahead. */
export async function withClock(net: Net, agent: Agent, aheadMs: number): Promise<void> {
  const preload = net.file(
    `clock-${agent.name}.cjs`,
    `const { now } = Date; Date.now = () => now() + ${aheadMs};`,
  );
  agent.env["NODE_OPTIONS"] = `--require ${preload}`;
  await agent.restart();
}
