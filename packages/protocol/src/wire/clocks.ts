import { MINUTE } from "../units.ts";

/** Half of an owner's memory of a request, so that no node can make it forget one and take it again. */
export const MOST_CLOCK_CORRECTION_MS: number = 30 * MINUTE;
