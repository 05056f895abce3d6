import { Agent } from "node:https";
import { proxyFor } from "@skapi/host/proxy";
import { NetworkFault } from "../faults.ts";

/** The proxy to reach a relay through. Never for `ws://`, which would show it the key. */
export function relayProxy(network: string): { host: string; agent: Agent } | undefined {
  try {
    const url = network.startsWith("wss:")
      ? proxyFor(new URL(network), ["HTTPS_PROXY"])
      : undefined;
    if (url === undefined) return undefined;
    if (/^https?:$/.test(url.protocol))
      return { host: url.host, agent: new Agent({ proxyEnv: { HTTPS_PROXY: url.href } }) };
  } catch {
    // Told below, in the same words as a proxy of another kind.
  }
  throw new NetworkFault(
    "proxy",
    "HTTPS_PROXY is not an http:// or https:// URL. Correct it, and start skapi again.",
  );
}
