import { setImmediate } from "node:timers/promises";

/** Work that yields wherever it may be paused. */
export type Steps<Value> = Generator<undefined, Value, undefined>;

const SLICE_MS = 4;

/** Runs the steps in slices, so that a huge reply or skill does not hold up other calls. */
export async function paced<Value>(steps: Steps<Value>): Promise<Value> {
  let since = performance.now();
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    if (performance.now() - since < SLICE_MS) continue;
    await setImmediate();
    since = performance.now();
  }
}

export function atOnce<Value>(steps: Steps<Value>): Value {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}
