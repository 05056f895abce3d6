import { ApiUrls, type Backend, type ClientOptions, createBackend } from "@xmtp/node-sdk";
import { reachNode } from "../node-address.ts";

/** Rejects with `NETWORK_DOWN` when nothing accepts a connection there. */
export async function connectBackend(network: string): Promise<Backend> {
  const apiUrl = await reachNode(network, ApiUrls);
  const env = network === "dev" || network === "production" ? network : "local";
  return createBackend({ env, apiUrl });
}

export function clientOptions(backend: Backend, dbPath: string): ClientOptions & { codecs?: [] } {
  // Device sync would contact a public host, whatever the network.
  return { backend, dbPath, disableDeviceSync: true, minDbPoolSize: 2, maxDbPoolSize: 4 };
}
