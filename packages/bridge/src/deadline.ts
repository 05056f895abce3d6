import { addAbortListener } from "node:events";
import { SECOND } from "@skapi/protocol/units";

export class Timeout extends Error {}

/** When a large request or reply last got on, by `performance.now`. All else waits behind it. */
export interface Progress {
  at: number;
}

/**
 * Stops waiting on `signal`, or after `ms` with no `progress`. The SDK's calls cannot be cancelled,
 * and some hang.
 */
export async function within<Value>(
  ms: number,
  work: Promise<Value>,
  signal?: AbortSignal,
  progress?: Progress,
): Promise<Value> {
  const { promise, resolve, reject } = Promise.withResolvers<Value>();
  function timeOut(): void {
    const left = progress === undefined ? 0 : progress.at + ms - performance.now();
    if (left > 0) timer = setTimeout(timeOut, left);
    else reject(new Timeout(`no answer in ${Math.round(ms / SECOND)} s`));
  }
  let timer = setTimeout(timeOut, ms);
  using _listener = signal && addAbortListener(signal, () => reject(signal.reason));
  work.then(resolve, reject);
  return await promise.finally(() => clearTimeout(timer));
}
