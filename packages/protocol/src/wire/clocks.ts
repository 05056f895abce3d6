import { HOUR } from "../units.ts";

/** How long past its deadline an owner remembers a request at least, so that none is taken twice. */
export const MEMORY_MS: number = HOUR;

/** So that no node can make an owner forget a request and take it again. */
export const MOST_CLOCK_CORRECTION_MS: number = MEMORY_MS / 2;
