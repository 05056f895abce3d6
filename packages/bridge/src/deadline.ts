import { addAbortListener } from "node:events";
import { SECOND } from "@skapi/protocol/units";

export class Timeout extends Error {}

/** Stops waiting after `ms` or on `signal`. The SDK's calls cannot be cancelled, and some hang. */
export async function within<Value>(
  ms: number,
  work: Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const { promise, resolve, reject } = Promise.withResolvers<Value>();
  const timeOut = (): void => reject(new Timeout(`no answer in ${Math.round(ms / SECOND)} s`));
  const timer = setTimeout(timeOut, ms);
  using _listener = signal && addAbortListener(signal, () => reject(signal.reason));
  work.then(resolve, reject);
  return await promise.finally(() => clearTimeout(timer));
}
