import { errnoOf } from "@skapi/host/files";
import { messageOf } from "@skapi/protocol/errors";
import { DAY } from "@skapi/protocol/units";
import { z } from "zod";
import type { Frame } from "@skapi/tools/call";
import { perform } from "../handler/operations.ts";
import type { EffectAnswer } from "./messages.ts";
import { OPERATIONS } from "@skapi/skill/context";

const Request = z.tuple([z.int(), z.enum(OPERATIONS), z.array(z.unknown())]);

/** A sandboxed handler's effects, from its request until it has the answer. */
export class Mailbox {
  readonly #frame: Frame;
  #answers: EffectAnswer[] = [];
  #unanswered = 0;
  /** What the host holds for the handler counts against its memory too. */
  #heldBytes = 0;
  #isOverfull = false;
  #wake: (() => void) | undefined;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  get unanswered(): number {
    return this.#unanswered;
  }

  /** All in one tick, so that the gate sees them as asked for together. */
  submit(effects: string[]): void {
    for (const text of effects) {
      const [id, operation, args] = Request.parse(JSON.parse(text));
      this.#unanswered += 1;
      this.#hold(text.length);
      void perform(this.#frame, operation, args)
        .then((value) => JSON.stringify([id, null, value]))
        .catch((error: unknown) =>
          JSON.stringify([id, { message: messageOf(error), code: errnoOf(error) }]),
        )
        .then((answer) => {
          this.#unanswered -= 1;
          this.#hold(answer.length - text.length);
          if (!this.#isOverfull) this.#answers.push(answer);
          this.#wake?.();
        });
    }
  }

  /** Resolves on an answer, on the handler's next timer, or when the call stops. */
  wait(wakeIn: number): Promise<void> {
    const { signal } = this.#frame.call;
    if (this.#answers.length > 0 || this.#isOverfull || signal.aborted) return Promise.resolve();
    if (this.#unanswered === 0 && wakeIn === Infinity) {
      throw new Error("The handler waits for a promise that nothing will settle.");
    }
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(Math.max(wakeIn, 0) || 0, DAY));
      signal.addEventListener("abort", wake);
      this.#wake = wake;
    });
  }

  collect(): EffectAnswer[] {
    if (this.#isOverfull)
      throw new Error("The handler's effects hold more than limits.sandbox_memory.");
    const answers = this.#answers;
    this.#answers = [];
    for (const answer of answers) this.#heldBytes -= answer.length;
    return answers;
  }

  #hold(bytes: number): void {
    this.#heldBytes += bytes;
    this.#isOverfull ||= this.#heldBytes > this.#frame.call.binding.config.limits.sandbox_memory;
  }
}
