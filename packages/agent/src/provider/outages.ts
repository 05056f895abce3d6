// Which models cannot be used just now, as the last request of this process to each has found.

import { SECOND } from "@skapi/protocol/units";
import type { ModelEndpoint } from "../model-config.ts";
import type { ModelOutage } from "./types.ts";

interface Found {
  outage: ModelOutage;
  /** In the server's words, less the key. */
  cause: string;
}

/** A shorter wait tells more of a caller's deadline than of the server. */
const DOUBTED_AFTER = 30 * SECOND;

const outages = new Map<string, Found>();
/** How long requests have waited in vain for each since its last answer. */
const silences = new Map<string, number>();

function idOf({ url, name, key }: ModelEndpoint): string {
  return JSON.stringify([url, name, key]);
}

export function noteOutage(endpoint: ModelEndpoint, found: Found | undefined): void {
  if (silences.size > 0) silences.delete(idOf(endpoint));
  if (found) outages.set(idOf(endpoint), found);
  else if (outages.size > 0) outages.delete(idOf(endpoint));
}

export function noteSilence(endpoint: ModelEndpoint, ms: number): void {
  silences.set(idOf(endpoint), ms + (silences.get(idOf(endpoint)) ?? 0));
}

/** It may only be slow, so a small request has to decide whether this is an outage. */
export function isDoubted(endpoint: ModelEndpoint): boolean {
  return silences.size > 0 && (silences.get(idOf(endpoint)) ?? 0) >= DOUBTED_AFTER;
}

export function outageOf(endpoint: ModelEndpoint): Found | undefined {
  return outages.size > 0 ? outages.get(idOf(endpoint)) : undefined;
}
