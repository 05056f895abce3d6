import { MINUTE, SECOND } from "@skapi/protocol/units";
import { type Call, OUT_OF_TIME } from "@skapi/tools/call";
import type { Recorder } from "@skapi/tools/journal/recorder";

/** How long before its deadline each comes: a share of the call's time, and at most so much. */
const LAST_STEP = { share: 0.3, mostMs: 6 * MINUTE };
const CUT = { share: 0.15, mostMs: 2 * MINUTE };

/** Ends a stored run early enough that what it has done can still be guarded and sent. */
export class RunClock implements Disposable {
  readonly #call: Call;
  readonly #recorder: Recorder;
  readonly #cutMs: number;
  readonly #timer: NodeJS.Timeout;

  constructor(call: Call, recorder: Recorder) {
    const wholeMs = recorder.journal.spentMs + call.binding.deadline - Date.now();
    const lead = ({ share, mostMs }: typeof CUT): number => Math.min(share * wholeMs, mostMs);
    this.#call = call;
    this.#recorder = recorder;
    call.lastStepMs = lead(LAST_STEP);
    this.#cutMs = lead(CUT);
    // Not one timeout: the deadline moves when the machine sleeps, and the first write may come late.
    this.#timer = setInterval(() => this.check(), Math.min(SECOND, this.#cutMs / 10));
  }

  /** With nothing to give, it may as well use all its time. */
  check(): void {
    const isLate = this.#call.binding.deadline - Date.now() <= this.#cutMs;
    if (isLate && this.#recorder.hasChanges) this.#call.stop({ cut: OUT_OF_TIME });
  }

  [Symbol.dispose](): void {
    clearInterval(this.#timer);
  }
}
