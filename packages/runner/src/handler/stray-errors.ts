import { AsyncLocalStorage } from "node:async_hooks";

const listeners = new AsyncLocalStorage<(error: unknown) => void>();

/** Node asks for the capture callback right after the monitors, so it takes this error alone. */
function divert(): void {
  const listener = listeners.getStore();
  if (listener === undefined || process.hasUncaughtExceptionCaptureCallback()) return;
  process.setUncaughtExceptionCaptureCallback((error) => {
    process.setUncaughtExceptionCaptureCallback(null);
    outsideHandler(() => listener(error));
  });
}

/** What `work`'s callbacks throw, and its unhandled rejections, go to `listener` and no further. */
export function catchStrayErrors<Value>(
  work: () => Value,
  listener: (error: unknown) => void,
): Value {
  if (process.listenerCount("uncaughtExceptionMonitor", divert) === 0) {
    process.on("uncaughtExceptionMonitor", divert);
  }
  return listeners.run(listener, work);
}

/** An abort listener runs as part of whoever aborts. This signal's run as part of the handler. */
export function handlerSignal(source: AbortSignal): AbortSignal {
  const own = new AbortController();
  // Not `AsyncLocalStorage.bind`, whose getter would keep the whole call until a full collection.
  const listener = listeners.getStore()!;
  const abort = (): void => listeners.run(listener, () => own.abort(source.reason));
  if (source.aborted) abort();
  source.addEventListener("abort", abort);
  return own.signal;
}

/** For the agent's own code when a handler calls it: a fault in that must not be swallowed. */
export function outsideHandler<Value>(work: () => Value): Value {
  return listeners.exit(work);
}
