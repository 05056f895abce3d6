import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@skapi/protocol/units";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 10 * SECOND;
/** What ran this long was healthy, so its death starts a new count. */
const HEALTHY_MS = 5 * SECOND;

/** Each call pauses twice as long as the last. It gives false once `signal` has aborted. */
export function backoff(signal: AbortSignal): () => Promise<boolean> {
  let pauseMs = FIRST_PAUSE_MS;
  let resumedAt = performance.now();
  return async () => {
    if (performance.now() - resumedAt > HEALTHY_MS) pauseMs = FIRST_PAUSE_MS;
    const slept = await sleep(pauseMs, true, { signal }).catch(() => false);
    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
    resumedAt = performance.now();
    return slept;
  };
}
