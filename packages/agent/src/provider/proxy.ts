import { proxyFor } from "@skapi/host/proxy";
import type { Dispatcher } from "undici";

/** One for each proxy, so that its connections are kept. */
const agents = new Map<string, Dispatcher>();

export function modelProxy(url: URL): URL | undefined {
  const secure = url.protocol === "https:" ? ["HTTPS_PROXY"] : [];
  return proxyFor(url, [...secure, "HTTP_PROXY", "ALL_PROXY"]);
}

async function routeTo(url: URL): Promise<Dispatcher> {
  const { EnvHttpProxyAgent, getGlobalDispatcher } = await import("undici");
  const proxy = modelProxy(url)?.href;
  if (proxy === undefined) return getGlobalDispatcher();
  const route = { httpProxy: proxy, httpsProxy: proxy, noProxy: "" };
  const agent = agents.get(proxy) ?? new EnvHttpProxyAgent(route);
  agents.set(proxy, agent);
  return agent;
}

/**
 * For a server that the owner has named. `fetch` gives up on one that is silent for five minutes, as
 * a local model may well be. The call's deadline is the limit here.
 */
export async function dispatcherFor(url: URL): Promise<Dispatcher> {
  return (await routeTo(url)).compose(
    (dispatch) => (options, handler) =>
      dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
}
