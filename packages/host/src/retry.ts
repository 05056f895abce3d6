import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 20;
const NOT_YET = new Error("not yet");

export interface Retrying {
  /** How long to pause before the next try, or undefined to give up. `tries` counts from 1. */
  pauseAfter(error: unknown, tries: number): number | undefined;
  /** Ends a pause, with its reason as the error. */
  signal?: AbortSignal | undefined;
  /** False lets the process end during a pause. */
  ref?: boolean;
}

/** The one loop that tries again. What differs between its users is only when, and for how long. */
export async function retry<Value>(
  attempt: () => Value | PromiseLike<Value>,
  retrying: Retrying,
): Promise<Value> {
  const { signal, ref } = retrying;
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      const pauseMs = retrying.pauseAfter(error, tries);
      if (pauseMs === undefined) throw error;
      await sleep(pauseMs, undefined, { signal, ref });
    }
  }
}

export function doubled(firstMs: number, tries: number, longestMs = Infinity): number {
  return Math.min(firstMs * 2 ** (tries - 1), longestMs);
}

/** What `look` finds, or undefined if it still finds nothing once `patienceMs` have passed. */
export function poll<Value>(
  look: () => Value | undefined | Promise<Value | undefined>,
  patienceMs: number,
): Promise<Value | undefined> {
  const deadline = performance.now() + patienceMs;
  async function attempt(): Promise<Value | undefined> {
    const isLast = performance.now() >= deadline;
    const found = await look();
    if (found === undefined && !isLast) throw NOT_YET;
    return found;
  }
  return retry(attempt, { pauseAfter: (error) => (error === NOT_YET ? POLL_MS : undefined) });
}
