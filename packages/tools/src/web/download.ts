// GET of a public page. Every request goes to an address that was checked for that very request.

import { addAbortListener } from "node:events";
import { networkInterfaces } from "node:os";
import { modelProxy } from "@skapi/agent/provider/proxy";
import { MIB, SECOND } from "@skapi/protocol/units";
import { isOpenToAll, isPrivateName } from "./address.ts";
import {
  addressesOf,
  causeOfFetch,
  type CheckedRoute,
  type HttpAnswer,
  literalAddress,
  MAX_REDIRECTS,
  portOfUrl,
  redirectsTo,
  requestOnce,
} from "./http.ts";

/** The time is for a page with all its redirects and look-ups. */
export const PAGE_LIMITS = { bytes: 10 * MIB, timeMs: 30 * SECOND };

const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; skapi)",
  accept: "text/html, text/markdown;q=0.9, */*;q=0.8",
};

export interface Downloaded extends HttpAnswer {
  url: URL;
  redirects: { status: number; from: URL }[];
}

interface Downloading {
  signal: AbortSignal;
  onRedirect: (to: URL) => void;
  /** For the owner: what a model may not learn of the owner's network. */
  log: (text: string) => void;
}

export function whyNoPage({ protocol, username, password }: URL): string | undefined {
  if (protocol !== "http:" && protocol !== "https:") return "it is no http or https URL";
  return username || password ? "it has a user name or a password" : undefined;
}

async function routeFor(url: URL, { signal, log }: Downloading): Promise<CheckedRoute> {
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  using _ = addAbortListener(signal, () => reject(signal.reason));
  const isInward = literalAddress(url) === undefined && isPrivateName(url.hostname);
  const found = await Promise.race([isInward ? [] : addressesOf(url), aborted]);
  const attached = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  const addresses = found.filter(({ address }) => isOpenToAll(address, portOfUrl(url), attached));
  if (addresses.length > 0) return { addresses, proxy: modelProxy(url) };
  const why = found[0]
    ? `${found[0].address} is private`
    : isInward
      ? "its name is private"
      : "this machine finds no address for its name";
  log(`WebFetch refused ${url.href}: ${why}.`);
  // The same words for each, or a caller could find out which private names exist.
  throw new Error(`${url.hostname} has no public address`);
}

async function hop(url: URL, how: Downloading): Promise<HttpAnswer> {
  const fault = whyNoPage(url);
  if (fault !== undefined) throw new Error(fault);
  const route = await routeFor(url, how);
  const init = { headers: HEADERS, signal: how.signal };
  return requestOnce(url, init, route, PAGE_LIMITS.bytes).catch((error: unknown) => {
    // The system's own words may name the owner's proxy, or this machine's address.
    const { syscall, code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
    const cause = causeOfFetch(error);
    if (!how.signal.aborted)
      how.log(`WebFetch failed for ${url.href}${route.proxy ? ", by your proxy" : ""}: ${cause}`);
    const isSystems = syscall !== undefined || /TIME/.test(code ?? "") || cause === "fetch failed";
    throw new Error(isSystems ? `no connection (${code})` : cause);
  });
}

export async function downloadPage(first: URL, how: Downloading): Promise<Downloaded> {
  const time = AbortSignal.timeout(PAGE_LIMITS.timeMs);
  const signal = AbortSignal.any([how.signal, time]);
  const redirects: Downloaded["redirects"] = [];
  let url = first;
  try {
    for (;;) {
      const answer = await hop(url, { ...how, signal });
      const location = redirectsTo(answer.status, answer.headers.get("location"));
      if (location === undefined) return { ...answer, url, redirects };
      if (redirects.push({ status: answer.status, from: url }) > MAX_REDIRECTS)
        throw new Error(`it has more than ${MAX_REDIRECTS} redirects`);
      url = new URL(location, url);
      how.onRedirect(url);
    }
  } catch (error) {
    const cause = time.aborted
      ? `it takes over ${PAGE_LIMITS.timeMs / SECOND} seconds`
      : causeOfFetch(error);
    const via = url === first ? "" : ", which redirects";
    throw new Error(`Cannot fetch ${first.href}${via}: ${cause}.`);
  }
}
