import { BlockList, isIP } from "node:net";

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/;

export function isLoopbackName(hostname: string): boolean {
  return LOOPBACK.test(hostname);
}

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
function isExempt({ protocol, hostname, port }: URL, list: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, "");
  return list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      const name = entry
        .replace(new RegExp(`:${port || (protocol === "http:" ? 80 : 443)}$`), "")
        .replace(/^\*?\./, "");
      if (entry === "*" || name === host || name === hostname) return true;
      return (name !== "" && host.endsWith(`.${name}`)) || isInRange(host, entry);
    });
}

function variable(name: string): string | undefined {
  return (process.env[name.toLowerCase()] || process.env[name])?.trim() || undefined;
}

/** The proxy for a URL, from the first of these variables that is set, unless `NO_PROXY` exempts it. */
export function proxyFor(url: URL, variables: string[]): URL | undefined {
  const name = variables.find(variable);
  const given = name && variable(name);
  if (!given || isExempt(url, variable("NO_PROXY") ?? "")) return undefined;
  const proxy = URL.parse(given.includes("://") ? given : `http://${given}`);
  // A proxy on another machine cannot reach this one, and would be sent what is meant for it.
  if (LOOPBACK.test(url.hostname) && !LOOPBACK.test(proxy?.hostname ?? "")) return undefined;
  // The value may hold a password, so it is not shown.
  if (proxy === null) throw new Error(`${name} is not a URL`);
  return proxy;
}
