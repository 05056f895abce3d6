import { rmSync } from "node:fs";
import { readAgent } from "@skapi/host/home/agent-file";
import { storageError } from "@skapi/host/home/database";
import { endpointPath, writeEndpoint } from "@skapi/host/loopback/endpoint";
import { createHome, type Home } from "@skapi/host/home/home";
import { loopbackServer } from "@skapi/host/loopback/server";
import { BRIDGE_ROUTES, EVENTS_PATH } from "@skapi/protocol/bridge-api";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import { within } from "./deadline.ts";
import { streamEvents } from "./events.ts";
import { noAgent } from "./faults.ts";
import { bridgeHandlers } from "./handlers.ts";
import { usableIdentity } from "./home-check.ts";
import { type InstalledIdentity, writeIdentity } from "./identity-file.ts";
import { Inbox } from "./inbox.ts";
import { install } from "./install.ts";
import { Lanes } from "./lanes.ts";
import { Link } from "./link.ts";
import { warn } from "./log.ts";
import { bridgePaths } from "./paths.ts";
import { omitLastMessages } from "./xmtp/database.ts";
import { openConnection } from "./xmtp/connection.ts";
import { pruneDatabase } from "./xmtp/prune.ts";
import { Pruner } from "./xmtp/pruner.ts";
import { newAccount } from "./xmtp/wallet.ts";

/** The largest payload that `config.yaml` allows, in parts, with room for JSON's escapes. */
const BODY_LIMIT = 192 * MIB;
const FIRST_CONNECT_WAIT = 2 * SECOND;
const FLUSH_WAIT = 2 * SECOND;

async function firstInstall(
  home: Home,
  network: string,
  begun = newAccount(),
): Promise<InstalledIdentity> {
  // The key is on disk before the network hears of it.
  writeIdentity(home, begun);
  try {
    return (await install(home, network, begun)).identity;
  } catch (error) {
    if (!(error instanceof SkapiError) || error.code !== "NETWORK_DOWN") throw error;
    throw new SkapiError("NETWORK_DOWN", `A new agent must register once. ${error.message}`);
  }
}

/** Once registered, the bridge starts whether or not the network is there, and keeps trying it. */
export async function startBridge(home: Home): Promise<{ stop(): Promise<void> }> {
  const network = readAgent(home)?.network;
  if (network === undefined) throw noAgent(home.dir);
  createHome(home);
  const paths = bridgePaths(home);
  const found = usableIdentity(home);
  const inbox = new Inbox(paths.inbox);

  let identity: InstalledIdentity;
  if (found?.installation === undefined) {
    identity = await firstInstall(home, network, found).catch((error: unknown) => {
      inbox.close();
      throw error;
    });
  } else {
    identity = { ...found, installation: found.installation };
  }
  try {
    omitLastMessages(paths.xmtp);
    pruneDatabase(paths.xmtp, Math.min(inbox.scannedAt, Date.now()));
  } catch (error) {
    warn("cannot shrink the XMTP database", messageOf(storageError(paths.xmtp, error)));
  }

  const pruner = new Pruner(paths.xmtp, paths.inbox);
  const link = new Link(
    network,
    (listener) => openConnection(network, identity, paths.xmtp, pruner, listener),
    inbox,
  );
  const lanes = new Lanes(link);
  const handlers = bridgeHandlers(identity, { inbox, lanes, link });
  const server = loopbackServer(BRIDGE_ROUTES, handlers, { bodyLimit: BODY_LIMIT });
  server.app.get<{ Querystring: { after?: unknown } }>(EVENTS_PATH, (request, reply) => {
    reply.hijack();
    streamEvents(inbox, request.headers["last-event-id"] ?? request.query.after, reply.raw);
  });

  async function stop(): Promise<void> {
    rmSync(endpointPath(home, "bridge"), { force: true });
    await server.app.close();
    await lanes.stop(link.isConnected ? FLUSH_WAIT : 0);
    await link.stop();
    inbox.close();
  }

  try {
    const endpoint = await server.listen();
    await within(FIRST_CONNECT_WAIT, link.tried).catch(() => undefined);
    if (!link.isConnected && link.fault?.code === "IDENTITY") throw link.fault;
    writeEndpoint(home, "bridge", endpoint);
  } catch (error) {
    await stop();
    throw storageError(endpointPath(home, "bridge"), error);
  }
  return { stop };
}
