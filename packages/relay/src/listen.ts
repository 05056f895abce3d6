import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { type RelayAddress, relayUrl } from "@skapi/host/processes/relay-folder";

/** A `port` of 0 takes any free one. */
export interface RelayOptions extends RelayAddress {
  dataDir: string;
  retentionMs?: number | undefined;
  /** Told the number of open TCP connections whenever it changes, whether or not they speak gRPC. */
  onConnections?: (count: number) => void;
}

export interface Listening {
  url: string;
  port: number;
  stop(): Promise<void>;
}

/** Stops, and rejects with the system's own error, such as `EADDRINUSE`, when it cannot listen. */
export async function listenAt(
  { host, port: wanted }: RelayAddress,
  server: Server,
  stop: () => Promise<void>,
): Promise<Listening> {
  try {
    await once(server.listen(wanted, host), "listening");
  } catch (error) {
    await stop();
    throw error;
  }
  const { port } = server.address() as AddressInfo;
  return { url: relayUrl({ host, port }), port, stop };
}
