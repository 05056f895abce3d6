import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { type AddressInfo, createServer, isIPv6, type Socket } from "node:net";
import { ServerCredentials } from "@grpc/grpc-js";
import { DEFAULT_RETENTION } from "@skapi/host/processes/relay-folder";
import { EmbeddedNode } from "./embedded-node.ts";
import { grpcServer } from "./grpc-server.ts";

export interface RelayOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  dataDir: string;
  retentionMs?: number | undefined;
  /** Told the number of open TCP connections whenever it changes, whether or not they speak gRPC. */
  onConnections?: (count: number) => void;
}

export interface Relay {
  url: string;
  port: number;
  stop(): Promise<void>;
}

/** Rejects with the system's own error, such as `EADDRINUSE`, when it cannot listen. */
export async function startRelay(options: RelayOptions): Promise<Relay> {
  const { host, dataDir, onConnections } = options;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const node = new EmbeddedNode(dataDir, options.retentionMs ?? DEFAULT_RETENTION);
  const grpc = grpcServer(node);
  const injector = grpc.createConnectionInjector(ServerCredentials.createInsecure());

  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.once("close", () => {
      sockets.delete(socket);
      onConnections?.(sockets.size);
    });
    injector.injectConnection(socket);
    onConnections?.(sockets.size);
  });

  async function stop(): Promise<void> {
    const closed = new Promise((resolve) => listener.close(resolve));
    grpc.forceShutdown();
    for (const socket of sockets) socket.destroy();
    await closed;
    node.close();
  }

  try {
    await once(listener.listen(options.port, host), "listening");
  } catch (error) {
    await stop();
    throw error;
  }
  const { port } = listener.address() as AddressInfo;
  return { url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}`, port, stop };
}
