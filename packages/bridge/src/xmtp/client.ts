import { ApiUrls, type Backend, type ClientOptions, createBackend } from "@xmtp/node-sdk";
import { INBOX_NONCE } from "@skapi/protocol/door";
import { isHosted, type JoinedNetwork } from "@skapi/protocol/network";
import type { NodeAccess } from "../connection.ts";
import type { NetworkFault } from "../faults.ts";
import type { Account } from "../identity-file.ts";
import { openAccess } from "../node-address.ts";

export function backendAt(
  { network }: JoinedNetwork,
  { url, pass }: Pick<NodeAccess, "url" | "pass">,
): Promise<Backend> {
  const env = isHosted(network) ? (network as "dev" | "production") : "local";
  return createBackend({ env, apiUrl: url, ...(pass && { appVersion: pass }) });
}

/** Rejects with `NETWORK_DOWN` when nothing accepts a connection there. Close the passage after. */
export async function connectBackend(
  joined: JoinedNetwork,
  account: Account,
  onRefused: (fault: NetworkFault) => void,
): Promise<{ backend: Backend; access: NodeAccess }> {
  const access = await openAccess(joined, account, ApiUrls, onRefused);
  try {
    return { backend: await backendAt(joined, access), access };
  } catch (error) {
    access.close();
    throw error;
  }
}

export function clientOptions(backend: Backend, dbPath: string): ClientOptions & { codecs?: [] } {
  return {
    backend,
    dbPath,
    nonce: INBOX_NONCE,
    // It would contact a public host, whatever the network.
    disableDeviceSync: true,
    // Each connection has a cache of its own. With only one, the main thread would wait for it.
    minDbPoolSize: 2,
    maxDbPoolSize: 4,
  };
}
