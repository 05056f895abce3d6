// When both sides are warned that access is about to end.

import { DAY } from "./units.ts";

export const WARNING_MS = 3 * DAY;
const WARNING_CALLS = 3;

export function endsSoon(until: number | null, now: number): boolean {
  return until !== null && until - now <= WARNING_MS;
}

export function runsOutSoon(callsLeft: number | null): boolean {
  return callsLeft !== null && callsLeft <= WARNING_CALLS;
}
