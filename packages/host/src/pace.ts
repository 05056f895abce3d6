// Long synchronous work lets other calls in every few milliseconds. Synchronous calls handle small
// files several times faster than the thread pool does.

import { setImmediate } from "node:timers/promises";

const SLICE_MS = 6;

/** Await what it gives between steps. Work that is shorter than a slice never waits. */
export function pacer(): () => Promise<void> | undefined {
  let sliceBegan = performance.now();
  return () => {
    if (performance.now() - sliceBegan < SLICE_MS) return undefined;
    return setImmediate().then(() => void (sliceBegan = performance.now()));
  };
}

/** For work that is spread over many functions. */
export const pace = pacer();

/** Work that yields wherever it may be paused. */
export type Steps<Value> = Generator<undefined, Value, undefined>;

export async function paced<Value>(steps: Steps<Value>): Promise<Value> {
  const pause = pacer();
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    const paused = pause();
    if (paused) await paused;
  }
}

export function atOnce<Value>(steps: Steps<Value>): Value {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}
