import { SECOND } from "@skapi/protocol/units";

/** Longer than a round trip takes, or a process to come back. */
const NOTICED_AFTER_MS = 15 * SECOND;

/**
 * How long an owner has left a job's questions unanswered. Its timers stand still while this machine
 * sleeps, so that time is not held against the owner.
 */
export class Silence {
  length: "none" | "noticed" | "long" = "none";
  heardAt: number;
  readonly #longMs: number;
  readonly #onChange: () => void;
  #timers: NodeJS.Timeout[] = [];

  constructor(heardAt: number, longMs: number, onChange: () => void) {
    this.heardAt = heardAt;
    this.#longMs = longMs;
    this.#onChange = onChange;
  }

  /** The owner has been asked something. */
  expect(): void {
    if (this.#timers.length > 0) return;
    const noticedMs = Math.min(NOTICED_AFTER_MS, this.#longMs / 2);
    this.#timers = [
      setTimeout(() => this.#become("noticed"), noticedMs).unref(),
      setTimeout(() => this.#become("long"), this.#longMs).unref(),
    ];
  }

  end(): void {
    this.heardAt = Date.now();
    this.#timers.splice(0).forEach(clearTimeout);
    if (this.length !== "none") this.#become("none");
  }

  /** Someone has begun to wait again, and gives the owner as long again. */
  forgive(): void {
    if (this.length !== "long") return;
    this.#become("noticed");
    this.#timers.at(-1)?.refresh();
  }

  #become(length: Silence["length"]): void {
    this.length = length;
    this.#onChange();
  }
}
