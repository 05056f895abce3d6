import type { ActiveCall } from "../requests/call-queue.ts";

/** Of one peer, running or waiting. */
const MAX_LATER_TURNS = 128;

/** Lets each session run one turn at a time, in the order that they came. */
export class TurnOrder {
  readonly #lines = new Map<string, Map<ActiveCall, () => void>>();

  isFull(peer: string): boolean {
    const calls = this.#lines.values().flatMap((line) => line.keys());
    return calls.filter((call) => call.peer === peer).toArray().length >= MAX_LATER_TURNS;
  }

  inUse(): Iterable<string> {
    return this.#lines.keys();
  }

  /** Resolves when the turns before it have ended, or the call is stopped. */
  async enter(session: string, call: ActiveCall): Promise<Disposable> {
    const line = this.#lines.get(session) ?? new Map<ActiveCall, () => void>();
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#lines.set(session, line.set(call, resolve));
    call.stop.signal.addEventListener("abort", () => resolve(), { once: true });
    if (line.size > 1 && !call.stop.signal.aborted) await promise;
    return {
      [Symbol.dispose]: () => {
        line.delete(call);
        line.values().next().value?.();
        if (line.size === 0) this.#lines.delete(session);
      },
    };
  }

  cancel(session: string): void {
    for (const call of this.#lines.get(session)?.keys() ?? []) call.stop.abort("CANCELLED");
  }
}
