import { ApiUrls, type Backend, type ClientOptions, createBackend } from "@xmtp/node-sdk";
import { reachNode } from "../node-address.ts";

/** Rejects with `NETWORK_DOWN` when nothing accepts a connection there. */
export async function connectBackend(network: string): Promise<Backend> {
  const apiUrl = await reachNode(network, ApiUrls);
  const env = network === "dev" || network === "production" ? network : "local";
  return createBackend({ env, apiUrl });
}

export function clientOptions(backend: Backend, dbPath: string): ClientOptions & { codecs?: [] } {
  return {
    backend,
    dbPath,
    // It would contact a public host, whatever the network.
    disableDeviceSync: true,
    // Each connection has a cache of its own. With only one, the main thread would wait for it.
    minDbPoolSize: 2,
    maxDbPoolSize: 4,
  };
}
