import { setImmediate } from "node:timers/promises";

const STEPS_A_TURN = 256;

/** Synchronous file calls are the quickest. Awaiting this after each gives other calls a turn. */
export function pacer(): () => Promise<void> | undefined {
  let steps = 0;
  return () => (++steps % STEPS_A_TURN === 0 ? setImmediate() : undefined);
}
