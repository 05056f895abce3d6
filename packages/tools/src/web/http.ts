// What `fetch` and `WebFetch` share: one request, to addresses that have been checked.

import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { messageOf } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";
import type { Dispatcher, RequestInit, Response } from "undici";

export const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface CheckedRoute {
  /** It connects to these alone, since a second look-up might give others. */
  addresses: LookupAddress[];
  proxy?: URL | undefined;
}

export type HttpAnswer = Pick<Response, "status" | "statusText" | "headers"> & { bytes: Buffer };

/** The address that a URL has in place of a name, if it has. */
export function literalAddress({ hostname }: URL): string | undefined {
  const address = hostname.replaceAll(/[[\]]/g, "");
  return isIP(address) ? address : undefined;
}

export function addressesOf(url: URL): Promise<LookupAddress[]> {
  return dns.lookup(literalAddress(url) ?? url.hostname, { all: true }).catch(() => []);
}

export function portOfUrl({ port, protocol }: URL): number {
  return Number(port || (protocol === "https:" ? 443 : 80));
}

export function redirectsTo(
  status: number,
  location: string | null | undefined,
): string | undefined {
  return (REDIRECTS.includes(status) && location) || undefined;
}

async function dispatcherTo(url: URL, { addresses, proxy }: CheckedRoute): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import("undici");
  const first = addresses.find(({ family }) => family === 4) ?? addresses[0];
  if (proxy === undefined || first === undefined) {
    const lookup: LookupFunction = (name, _options, done) =>
      done(first ? null : new Error(`${name} has no address`), addresses);
    return new Agent({ connect: { lookup, autoSelectFamily: true } });
  }
  // A proxy that was given the name would look it up itself, so it is asked for a tunnel to the address.
  const host = first.family === 6 ? `[${first.address}]` : first.address;
  const origin = `${url.protocol}//${host}:${portOfUrl(url)}`;
  const requestTls = literalAddress(url) ? {} : { servername: url.hostname };
  return new ProxyAgent({ uri: proxy.href, proxyTunnel: true, requestTls }).compose(
    (dispatch) => (options, handler) => {
      const headers = { ...(options.headers as Record<string, string>), host: url.host };
      return dispatch({ ...options, origin, headers }, handler);
    },
  );
}

/** It follows no redirect. `mostBytes` counts what comes out of decompression. */
export async function requestOnce(
  url: URL,
  init: RequestInit,
  route: CheckedRoute,
  mostBytes: number,
): Promise<HttpAnswer> {
  const { fetch } = await import("undici");
  const dispatcher = await dispatcherTo(url, route);
  try {
    const response = await fetch(url, { ...init, redirect: "manual", dispatcher });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > mostBytes) throw new Error(`the response is over ${formatSize(mostBytes)}`);
      chunks.push(chunk);
    }
    const { status, statusText, headers } = response;
    return { status, statusText, headers, bytes: Buffer.concat(chunks) };
  } finally {
    await dispatcher.destroy();
  }
}

/** `fetch` itself says only that it has failed. */
export function causeOfFetch(error: unknown): string {
  const { cause } = error as Error;
  return (cause === undefined ? "" : causeOfFetch(cause)) || messageOf(error);
}
