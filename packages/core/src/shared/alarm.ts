import { SECOND } from "@skapi/protocol/units";

/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const LONGEST_STEP_MS = 5 * SECOND;

/** Rings once the wall clock has reached `time`. Returns the function that stops it. */
export function alarm(time: number, ring: () => void): () => void {
  const arm = (): NodeJS.Timeout =>
    setTimeout(
      () => (Date.now() >= time ? ring() : void (timer = arm())),
      Math.max(1, Math.min(time - Date.now(), LONGEST_STEP_MS)),
    );
  let timer = arm();
  return () => clearTimeout(timer);
}

/** Waits for a promise to settle, but not for longer than `ms`. */
export async function atMost(ms: number, promise: Promise<unknown>): Promise<void> {
  const late = Promise.withResolvers<void>();
  const timer = setTimeout(late.resolve, ms);
  await Promise.race([promise.catch(() => {}), late.promise]);
  clearTimeout(timer);
}
