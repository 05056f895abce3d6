import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";
import { doubled } from "../retry.ts";

/** What ran for `healthyMs` was healthy, so its end starts a new count. */
const FOR_PROCESSES = { firstMs: 100, longestMs: 10 * SECOND, healthyMs: 5 * SECOND };

/**
 * For what is kept running. Each call pauses twice as long as the last, unless it is told how long.
 * It gives false once `signal` has aborted.
 */
export function backoff(
  signal: AbortSignal,
  { firstMs, longestMs, healthyMs } = FOR_PROCESSES,
): (restMs?: number) => Promise<boolean> {
  let [tries, resumedAt] = [0, performance.now()];
  return async (restMs) => {
    tries = performance.now() - resumedAt > healthyMs ? 1 : tries + 1;
    const pauseMs = restMs ?? doubled(firstMs, tries, longestMs);
    const slept = await sleep(pauseMs, true, { signal }).catch(() => false);
    resumedAt = performance.now();
    return slept;
  };
}
