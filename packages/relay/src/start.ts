import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { type AddressInfo, createServer, isIPv6, type Socket } from "node:net";
import { join } from "node:path";
import { ServerCredentials } from "@grpc/grpc-js";
import { grpcServer } from "./grpc-server.ts";
import { Store } from "./store.ts";

export interface RelayOptions {
  host: string;
  /** 0 takes any free port. */
  port: number;
  dataDir: string;
  /** Told the number of open TCP connections whenever it changes, whether or not they speak gRPC. */
  onConnections?: (count: number) => void;
}

export interface Relay {
  url: string;
  port: number;
  stop(): Promise<void>;
}

const HOUR = 3_600_000;
/** What XMTP says to expect of its hosted networks. */
const RETENTION = 30 * 24 * HOUR;

/** Rejects with the system's own error, such as `EADDRINUSE`, when it cannot listen. */
export async function startRelay(options: RelayOptions): Promise<Relay> {
  const { host, dataDir, onConnections } = options;
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const path = join(dataDir, "relay.db");
  const store = new Store(path);
  const grpc = grpcServer(store, path);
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

  function expire(): void {
    try {
      store.forgetMessagesBefore(Date.now() - RETENTION);
    } catch (error) {
      console.error("relay: cannot delete old messages:", error);
    }
  }
  const expiry = setInterval(expire, HOUR);

  async function stop(): Promise<void> {
    clearInterval(expiry);
    const closed = new Promise((resolve) => listener.close(resolve));
    grpc.forceShutdown();
    for (const socket of sockets) socket.destroy();
    await closed;
    store.close();
  }

  try {
    await once(listener.listen(options.port, host), "listening");
  } catch (error) {
    await stop();
    throw error;
  }
  expire();
  const { port } = listener.address() as AddressInfo;
  return { url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}`, port, stop };
}
