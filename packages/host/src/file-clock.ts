import { chmodSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

/** Longer than the tick of the clock that a kernel stamps files with. */
export const CLOCK_TICK_MS = 20;

/**
 * Waits for the next tick of a folder's clock, which lags behind the process's. No later change
 * there has an earlier time than the one it gives. Every change so far has, unless the disk counts
 * in whole seconds.
 */
export async function nextFileTime(folder: string): Promise<number> {
  const stamp = (): number => {
    chmodSync(folder, statSync(folder).mode);
    return statSync(folder).ctimeMs;
  };
  const first = stamp();
  for (let waited = 0; waited < CLOCK_TICK_MS; waited++) {
    const now = stamp();
    if (now > first) return now;
    await setTimeout(1);
  }
  return first;
}
