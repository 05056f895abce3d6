/** What the worker needs to drive the handler's timers. */
export interface Clock {
  /** Runs one timer that was due at `now`, if there is any. */
  tick(now: number): boolean;
  /** When the next one is due. */
  next(): number;
}

// The sandbox evaluates the source of each function here, so none may use anything outside itself.

export function installTimers(): Clock {
  const timers = new Map<number, { due: number; every: number | undefined; run(): void }>();
  let lastId = 0;
  const schedule =
    (repeats: boolean) =>
    (callback: (...args: unknown[]) => void, delay?: unknown, ...args: unknown[]): number => {
      const ms = Math.max(1, Number(delay) || 0);
      const every = repeats ? ms : undefined;
      timers.set(++lastId, { due: Date.now() + ms, every, run: () => callback(...args) });
      return lastId;
    };
  const clear = (id: number): void => void timers.delete(id);
  Object.assign(globalThis, {
    setTimeout: schedule(false),
    setInterval: schedule(true),
    setImmediate: (callback: () => void, ...args: unknown[]) =>
      schedule(false)(callback, 0, ...args),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  });

  const next = (): number =>
    timers.values().reduce((due, timer) => Math.min(due, timer.due), Infinity);
  return {
    next,
    tick(now) {
      const due = next();
      const [id, timer] = timers.entries().find((entry) => entry[1].due === due) ?? [];
      if (id === undefined || timer === undefined || due > now) return false;
      if (timer.every === undefined) timers.delete(id);
      else timer.due = Date.now() + timer.every;
      timer.run();
      return true;
    },
  };
}

export function installConsole(write: (text: string) => void): void {
  const plain = (_key: string, value: unknown): unknown => {
    if (value instanceof Map || value instanceof Set) return [...value];
    return value instanceof Error || typeof value === "bigint" ? String(value) : value;
  };
  const show = (value: unknown): string => {
    if (typeof value === "string" || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value, plain) ?? String(value);
    } catch {
      return String(value);
    }
  };
  const log = (...values: unknown[]): void => write(values.map(show).join(" "));
  const loud = ["log", "info", "warn", "error", "debug", "trace", "dir", "table", "group"];
  const quiet = ["groupCollapsed", "groupEnd", "time", "timeLog", "timeEnd", "count", "clear"];
  const console = {
    ...Object.fromEntries(loud.map((name) => [name, log])),
    ...Object.fromEntries(quiet.map((name) => [name, () => {}])),
    assert(holds: unknown, ...values: unknown[]): void {
      if (!holds) log("Failed:", ...values);
    },
  };
  Object.assign(globalThis, { console });
}

export function installAbort(): void {
  type Listener = (event: { type: string; target: unknown }) => void;
  const listeners = new WeakMap<object, Set<Listener>>();

  class Signal {
    aborted = false;
    reason: unknown;
    onabort: Listener | null = null;
    constructor() {
      listeners.set(this, new Set());
    }
    addEventListener(_type: string, listener: Listener): void {
      listeners.get(this)?.add(listener);
    }
    removeEventListener(_type: string, listener: Listener): void {
      listeners.get(this)?.delete(listener);
    }
    throwIfAborted(): void {
      if (this.aborted) throw this.reason;
    }
    static abort(reason?: unknown): Signal {
      const controller = new Controller();
      controller.abort(reason);
      return controller.signal;
    }
    static timeout(ms: number): Signal {
      const signal = new Signal();
      setTimeout(() => abort(signal, new DOMException("The time is up.", "TimeoutError")), ms);
      return signal;
    }
    static any(sources: Signal[]): Signal {
      const signal = new Signal();
      for (const source of sources) {
        if (source.aborted) abort(signal, source.reason);
        source.addEventListener("abort", () => abort(signal, source.reason));
      }
      return signal;
    }
  }

  function abort(signal: Signal, reason: unknown): void {
    if (signal.aborted) return;
    Object.assign(signal, { aborted: true, reason });
    for (const listener of [signal.onabort, ...(listeners.get(signal) ?? [])]) {
      listener?.({ type: "abort", target: signal });
    }
  }

  class Controller {
    signal = new Signal();
    abort(reason: unknown = new DOMException("It was aborted.", "AbortError")): void {
      abort(this.signal, reason);
    }
  }
  Object.assign(globalThis, { AbortSignal: Signal, AbortController: Controller });
}

/** Every call starts from one memory image, and with it from the same seed. */
export function installRandom(): void {
  const words = new Uint32Array(256);
  let left = 0;
  Math.random = () => {
    if (left === 0) left = crypto.getRandomValues(words).length;
    left -= 2;
    return ((words[left] ?? 0) * 2 ** 21 + ((words[left + 1] ?? 0) >>> 11)) / 2 ** 53;
  };
}
