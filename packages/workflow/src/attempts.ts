// A resumed run tries each step that failed once more, and repeats none that succeeded.

import type { WorkflowRun } from "./store.ts";

export interface RunAttempt<Value> {
  /** Counted from 0. */
  number: number;
  /** What it is recorded under. */
  name: string;
  /** How the one before it ended. */
  last: Value | undefined;
}

export function attemptName(base: string, number: number): string {
  return number === 0 ? base : `${base}-again-${number}`;
}

/** The first attempt that has no record, or whose record stands. */
export function nextAttempt<Value>(
  run: WorkflowRun,
  base: string,
  isSpent: (recorded: Value) => boolean,
): RunAttempt<Value> {
  let last: Value | undefined;
  for (let number = 0; ; number++) {
    const name = attemptName(base, number);
    const recorded = run.recorded<Value>(name);
    if (recorded === undefined || !isSpent(recorded)) return { number, name, last };
    last = recorded;
  }
}
