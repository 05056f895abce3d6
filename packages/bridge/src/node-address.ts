import { once } from "node:events";
import { connect } from "node:net";
import { localRelayUrl } from "@skapi/host/processes/local-relay";
import { isPublicRelay, type JoinedNetwork } from "@skapi/protocol/network";
import { SECOND } from "@skapi/protocol/units";
import { type NetworkFault, networkDown } from "./faults.ts";
import type { Account } from "./identity-file.ts";
import type { NodeAccess } from "./connection.ts";

const CONNECT_TIMEOUT = 10 * SECOND;

/**
 * The node's URL, once it accepts a connection. The SDK would take 13 s to say that it does not,
 * and would be slow to notice its return.
 */
async function reachNode(network: string, hosted: Record<string, string>): Promise<string> {
  const url = network === "local" ? localRelayUrl() : (hosted[network] ?? network);
  const { hostname, port, protocol } = new URL(url);
  const socket = connect({
    host: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port || (protocol === "https:" ? 443 : 80)),
  });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT) });
    return url;
  } catch (error) {
    const { code = "ABORT_ERR" } = error as NodeJS.ErrnoException;
    throw networkDown(
      network,
      `${hostname} ${code === "ABORT_ERR" ? "is silent" : `gave ${code}`}`,
    );
  } finally {
    socket.destroy();
  }
}

export async function openAccess(
  joined: JoinedNetwork,
  account: Account,
  hosted: Record<string, string>,
  onRefused: (fault: NetworkFault) => void,
): Promise<NodeAccess> {
  if (isPublicRelay(joined.network)) {
    // Only now, so that other homes do not load a WebSocket library.
    return (await import("./door/tunnel.ts")).openTunnel(joined, account, onRefused);
  }
  const url = await reachNode(joined.network, hosted);
  return { url, broken: new AbortController().signal, close() {} };
}
