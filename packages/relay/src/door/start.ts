import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { readTextFile } from "@skapi/host/files";
import {
  DEFAULT_LIMITS,
  DEFAULT_RETENTION,
  type DoorSettings,
} from "@skapi/host/processes/relay-folder";
import { DOOR_HEADERS, type DoorRefusal } from "@skapi/protocol/door";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import { EmbeddedNode } from "../embedded-node.ts";
import { listenAt, type Listening, type RelayOptions } from "../listen.ts";
import { Door } from "./door.ts";
import { Records } from "./records.ts";

/** Whoever has not shown a key by then is dropped. */
const HTTP_OPTIONS = {
  headersTimeout: 10 * SECOND,
  requestTimeout: 10 * SECOND,
  connectionsCheckingInterval: 2 * SECOND,
  maxHeaderSize: 8192,
};
const MAX_SOCKETS = 16_384;
/** So that the health check, which needs no key, cannot be used to load the node. */
const HEALTH_KEPT = SECOND;

function httpServer(tls: DoorSettings["tls"]): Server {
  if (tls === undefined) return createServer(HTTP_OPTIONS);
  const [cert, key] = [tls.cert, tls.key].map((path) => readTextFile(path, MIB));
  try {
    return createTlsServer({ ...HTTP_OPTIONS, cert, key, handshakeTimeout: 10 * SECOND });
  } catch (error) {
    throw new SkapiError(
      "BAD_FILE",
      `${tls.cert} and ${tls.key} are not a certificate and its key in PEM: ${messageOf(error)}`,
    );
  }
}

function plainRequests(door: Door): RequestListener {
  let health = { isHealthy: Promise.resolve(false), askedAt: -Infinity };
  return (request, response) => {
    response.setHeader("content-type", "text/plain").setHeader("cache-control", "no-store");
    if (!request.url?.endsWith("/health")) {
      response.writeHead(426, { [DOOR_HEADERS.refusal]: "not-websocket" satisfies DoorRefusal });
      response.end("This is a skapi relay. It speaks WebSocket, to those who have a key.\n");
      return;
    }
    if (performance.now() - health.askedAt > HEALTH_KEPT) {
      health = { isHealthy: door.isHealthy().catch(() => false), askedAt: performance.now() };
    }
    void health.isHealthy.then((ok) =>
      response.writeHead(ok ? 200 : 503).end(ok ? "ok\n" : "failing\n"),
    );
  };
}

export async function startPublicRelay(options: RelayOptions & DoorSettings): Promise<Listening> {
  const { url, upstream, retentionMs = DEFAULT_RETENTION } = options;
  const server = httpServer(options.tls);
  const records = new Records(options.dataDir);
  records.url = url;
  const node =
    upstream === undefined
      ? new EmbeddedNode(options.dataDir, retentionMs)
      : new (await import("../upstream-node.ts")).UpstreamNode(upstream);
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const door = new Door(records, node, { url, limits, retentionMs });
  server.maxConnections = MAX_SOCKETS;
  server.on("request", plainRequests(door));
  server.on("upgrade", (request, socket, head) => door.admit(request, socket, head));

  async function stop(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    door.close();
    await closed;
    node.close();
    records.close();
  }

  return listenAt(options, server, stop);
}
