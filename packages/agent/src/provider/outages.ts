// Which models cannot be used just now, as the last request of this process to each has found.

import type { ModelEndpoint } from "../model-config.ts";
import type { ModelOutage } from "./types.ts";

interface Found {
  outage: ModelOutage;
  /** In the server's words, less the key. */
  cause: string;
}

const outages = new Map<string, Found>();

function idOf({ url, name, key }: ModelEndpoint): string {
  return JSON.stringify([url, name, key]);
}

export function noteOutage(endpoint: ModelEndpoint, found: Found | undefined): void {
  if (found) outages.set(idOf(endpoint), found);
  else if (outages.size > 0) outages.delete(idOf(endpoint));
}

export function outageOf(endpoint: ModelEndpoint): Found | undefined {
  return outages.size > 0 ? outages.get(idOf(endpoint)) : undefined;
}
