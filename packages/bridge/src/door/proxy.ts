import { Agent } from "node:https";
import { BlockList, isIP } from "node:net";
import { NetworkFault } from "../faults.ts";

function isInRange(host: string, entry: string): boolean {
  const [, base = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  const family = isIP(host);
  if (family === 0 || isIP(base) !== family || Number(bits) > (family === 4 ? 32 : 128))
    return false;
  const range = new BlockList();
  range.addSubnet(base, Number(bits), family === 4 ? "ipv4" : "ipv6");
  return range.check(host, family === 4 ? "ipv4" : "ipv6");
}

/** As curl reads `NO_PROXY`: a name covers its subdomains, and an address may be a range. */
function isExempt({ hostname, port }: URL, list: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const name = entry.replace(new RegExp(`:${port || 443}$`), "").replace(/^\*?\./, "");
      if (entry === "*" || name === host || name === hostname) return true;
      return (name !== "" && host.endsWith(`.${name}`)) || isInRange(host, entry);
    });
}

/** The proxy to reach a relay through. Never for `ws://`, which would show it the key. */
export function proxyFor(
  network: string,
  env: NodeJS.ProcessEnv = process.env,
): { host: string; agent: Agent } | undefined {
  const given = (env["https_proxy"] || env["HTTPS_PROXY"])?.trim();
  if (!given || !network.startsWith("wss:")) return undefined;
  if (isExempt(new URL(network), env["no_proxy"] || env["NO_PROXY"] || "")) return undefined;
  const url = URL.parse(given.includes("://") ? given : `http://${given}`);
  if (url === null || !/^https?:$/.test(url.protocol)) {
    // It may hold a password.
    throw new NetworkFault(
      "proxy",
      "HTTPS_PROXY is not an http:// or https:// URL. Correct it, and start skapi again.",
    );
  }
  return { host: url.host, agent: new Agent({ proxyEnv: { HTTPS_PROXY: url.href } }) };
}
