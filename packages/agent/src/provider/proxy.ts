import type { Dispatcher } from "undici";

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/;

/** One for each proxy, so that its connections are kept. */
const agents = new Map<string, Dispatcher>();

function variable(name: string): string | undefined {
  return process.env[name.toLowerCase()] || process.env[name] || undefined;
}

/** The proxy that the environment names for a URL. NO_PROXY may still exempt it. */
export function proxyFor(url: URL): URL | undefined {
  const secure = url.protocol === "https:" ? variable("HTTPS_PROXY") : undefined;
  const given = secure ?? variable("HTTP_PROXY") ?? variable("ALL_PROXY");
  if (given === undefined) return undefined;
  const proxy = URL.parse(given.includes("://") ? given : `http://${given}`);
  // A proxy on another machine cannot reach a model on this one, and would be sent the prompt.
  if (LOOPBACK.test(url.hostname) && !LOOPBACK.test(proxy?.hostname ?? "")) return undefined;
  if (proxy === null) throw new Error("HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not a URL");
  return proxy;
}

export async function dispatcherFor(url: URL): Promise<Dispatcher> {
  const { EnvHttpProxyAgent, getGlobalDispatcher } = await import("undici");
  const proxy = proxyFor(url)?.href;
  if (proxy === undefined) return getGlobalDispatcher();
  const agent = agents.get(proxy) ?? new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy });
  agents.set(proxy, agent);
  return agent;
}
