import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

type Truthy<Value> = Exclude<Value, false | null | undefined | 0 | "">;

const REPEAT_AFTER_MS = 2000;

/** Resolves with the first truthy result. A `condition` that throws is not yet met. */
export async function waitFor<Value>(
  condition: () => Value | Promise<Value>,
  timeoutMs = 90_000,
): Promise<Truthy<Value>> {
  const deadline = performance.now() + timeoutMs;
  let last: unknown;
  while (performance.now() < deadline) {
    try {
      last = await condition();
      if (last) return last as Truthy<Value>;
    } catch (error) {
      last = error;
    }
    await sleep(25);
  }
  throw new Error(`Gave up waiting for ${String(condition)}, which last gave ${inspect(last)}`);
}

/** An owner that is still sending an answer does not send it twice, so a repeat may get none. */
export function repeatUntil<Value>(
  ask: () => Promise<unknown>,
  answered: () => Value | Promise<Value>,
): Promise<Truthy<Truthy<Value>>> {
  return waitFor(async () => {
    await ask();
    return waitFor(answered, REPEAT_AFTER_MS);
  });
}
