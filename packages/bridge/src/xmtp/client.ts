import { ApiUrls, type Backend, type ClientOptions, createBackend } from "@xmtp/node-sdk";
import { INBOX_NONCE } from "@skapi/protocol/door";
import { isHosted, type JoinedNetwork } from "@skapi/protocol/network";
import type { NodeAccess } from "../connection.ts";
import type { NetworkFault } from "../faults.ts";
import type { Account } from "../identity-file.ts";
import { openAccess } from "../node-address.ts";

/** Rejects with `NETWORK_DOWN` when nothing accepts a connection there. Close the passage after. */
export async function connectBackend(
  joined: JoinedNetwork,
  account: Account,
  onRefused: (fault: NetworkFault) => void,
): Promise<{ backend: Backend; access: NodeAccess }> {
  const access = await openAccess(joined, account, ApiUrls, onRefused);
  const env = isHosted(joined.network) ? (joined.network as "dev" | "production") : "local";
  try {
    const backend = await createBackend({
      env,
      apiUrl: access.url,
      ...(access.pass && { appVersion: access.pass }),
    });
    return { backend, access };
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
