import { setImmediate } from "node:timers/promises";

const SLICE_MS = 8;

let sliceBegan = 0;

/**
 * Await this between steps. Synchronous calls handle small files several times faster than the
 * thread pool does, so this package makes them, and lets other work in every few milliseconds.
 */
export function pace(): Promise<void> | undefined {
  if (performance.now() - sliceBegan < SLICE_MS) return undefined;
  return setImmediate().then(() => void (sliceBegan = performance.now()));
}
