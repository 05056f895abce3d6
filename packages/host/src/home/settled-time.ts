// A clock that has leapt ahead looks just like a machine that was off, and a relay on this machine
// has the same clock. So whatever cannot be undone goes by the settled time, which takes a leap only
// once it has held through a day of running.

import { readFileSync } from "node:fs";
import { parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { DAY, MINUTE } from "@skapi/protocol/units";
import { z } from "zod";
import { writePrivateFile } from "../files.ts";

const HOLDS_FOR = DAY;
const SAVE_EVERY = 5 * MINUTE;
const LEAST_LEAP = 2 * SAVE_EVERY;

/** The clock as it was last seen, and its leaps, each with the running time that it still needs. */
const Saved = z.object({
  at: z.number(),
  leaps: z.array(z.object({ ms: z.number(), left: z.number() })),
});

export class SettledTime {
  readonly #path: string;
  #seen: z.infer<typeof Saved>;
  /** By the clock that only runs with the process. */
  #lookedAt = performance.now();
  #savedAt = -Infinity;

  /** `lastKnown` is for when there is no file yet. */
  constructor(path: string, lastKnown: number = Date.now()) {
    this.#path = path;
    const saved = Saved.safeParse(parseJson(unlessThrown(() => readFileSync(path, "utf8")) ?? ""));
    this.#seen = saved.data ?? { at: lastKnown, leaps: [] };
  }

  /** With `isDoubted`, the time since the last look confirms no leap. */
  now(isDoubted: boolean = false): number {
    const [at, lookedAt] = [Date.now(), performance.now()];
    const ran = lookedAt - this.#lookedAt;
    const step = at - this.#seen.at - ran;
    let back = step <= -LEAST_LEAP ? -step : 0;
    const leaps = this.#seen.leaps
      .toReversed()
      .flatMap(({ ms, left }) => {
        const undone = Math.min(ms, back);
        back -= undone;
        const rest = { ms: ms - undone, left: isDoubted ? left : left - ran };
        return rest.ms >= LEAST_LEAP && rest.left > 0 ? rest : [];
      })
      .reverse();
    if (step >= LEAST_LEAP) leaps.push({ ms: step, left: HOLDS_FOR });
    if (Math.abs(step) >= LEAST_LEAP) this.#savedAt = -Infinity;
    this.#seen = { at, leaps };
    this.#lookedAt = lookedAt;
    return leaps.reduce((time, { ms }) => time - ms, at);
  }

  /** Call it often. A note that is lost only makes the next leap seem longer. */
  save(): void {
    if (this.#lookedAt - this.#savedAt < SAVE_EVERY) return;
    this.#savedAt = this.#lookedAt;
    unlessThrown(() => writePrivateFile(this.#path, JSON.stringify(this.#seen)));
  }
}
