import { KIB, SECOND } from "../units.ts";

/** The least that a transfer puts in one message, and what it begins with. */
export const FIRST_STRIDE_BYTES: number = 128 * KIB;
const STRIDE_MS = 4 * SECOND;

/**
 * How much the next message of a transfer should hold, if `bytes` took `ms`. On a slow link small
 * ones show that it is alive, let other messages past, and lose little when it is cut.
 */
export function nextStride(bytes: number, ms: number, most: number): number {
  return Math.max(FIRST_STRIDE_BYTES, Math.min(most, bytes * Math.min(4, STRIDE_MS / ms)));
}
