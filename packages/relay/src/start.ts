import { mkdirSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { ServerCredentials } from "@grpc/grpc-js";
import { DEFAULT_RETENTION } from "@skapi/host/processes/relay-folder";
import { EmbeddedNode } from "./embedded-node.ts";
import { grpcServer } from "./grpc-server.ts";
import { listenAt, type Listening, type RelayOptions } from "./listen.ts";

export async function startRelay(options: RelayOptions): Promise<Listening> {
  const { dataDir, onConnections } = options;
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

  return listenAt(options, listener, stop);
}
