import { setMaxListeners } from "node:events";
import type { Control } from "@skapi/protocol/control-api";
import { SkapiError } from "@skapi/protocol/errors";

/** A program's use of one core, until it closes. */
export class Attachment {
  /** Whether the core is another process, which may die and come back. */
  readonly restarts: boolean;
  readonly #control: Control;
  readonly #stop: () => Promise<void>;
  readonly #closed = new AbortController();
  #closing: Promise<void> | undefined;

  /** `stop` ends an embedded agent. */
  constructor(control: Control, stop?: () => Promise<void>) {
    this.#control = control;
    this.#stop = stop ?? (async () => {});
    this.restarts = stop === undefined;
    setMaxListeners(0, this.#closed.signal);
  }

  /** Rejects with the reason once the attachment closes or `given` aborts. */
  async run<Value>(
    work: (control: Control, signal: AbortSignal) => Promise<Value>,
    given?: AbortSignal,
  ): Promise<Value> {
    const signal = given ? AbortSignal.any([this.#closed.signal, given]) : this.#closed.signal;
    signal.throwIfAborted();
    try {
      return await work(this.#control, signal);
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    }
  }

  readonly request: Control = (name, input, given) =>
    this.run((control, signal) => control(name, input, signal), given);

  close(reason: unknown = new SkapiError("DAEMON_DOWN", "The agent is closed.")): Promise<void> {
    this.#closed.abort(reason);
    return (this.#closing ??= this.#stop());
  }
}
