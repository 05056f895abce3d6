import { SECOND } from "@skapi/protocol/units";

export class Timeout extends Error {}

/** Stops waiting after `ms` or on `signal`. The SDK's calls cannot be cancelled, and some hang. */
export function within<Value>(
  ms: number,
  work: Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const { promise, resolve, reject } = Promise.withResolvers<Value>();
  const abort = (): void => reject(signal?.reason);
  const timer = setTimeout(
    () => reject(new Timeout(`no answer in ${Math.round(ms / SECOND)} s`)),
    ms,
  );
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  work.then(resolve, reject);
  return promise.finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  });
}
