import { rmSync } from "node:fs";
import { readAgent, readNetworks } from "@skapi/host/home/agent-file";
import { storageError } from "@skapi/host/home/database";
import { endpointPath, writeEndpoint } from "@skapi/host/loopback/endpoint";
import { createHome, type Home } from "@skapi/host/home/home";
import { keepReserve } from "@skapi/host/home/reserve";
import { loopbackServer } from "@skapi/host/loopback/server";
import { BRIDGE_ROUTES, EVENTS_PATH } from "@skapi/protocol/bridge-api";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import { within } from "./deadline.ts";
import { streamEvents } from "./events.ts";
import { noAgent } from "./faults.ts";
import { bridgeHandlers } from "./handlers.ts";
import { usableIdentity } from "./home-check.ts";
import { hasInstallation, type Identity, writeIdentity } from "./identity-file.ts";
import { Inbox } from "./inbox.ts";
import { installOnEach } from "./install.ts";
import { logWarning } from "./log.ts";
import { mendBridgeDatabases } from "./mend.ts";
import { Networks } from "./networks.ts";
import { mountOutbox } from "./outbox.ts";
import { Router } from "./router.ts";
import { newAccount } from "./xmtp/wallet.ts";

/** The largest payload that `config.yaml` allows, in parts, with room for JSON's escapes. */
const BODY_LIMIT = 192 * MIB;
const FIRST_CONNECT_WAIT = 2 * SECOND;

async function firstInstall(home: Home, begun: Identity = newAccount()): Promise<Identity> {
  // The key is on disk before the network hears of it.
  writeIdentity(home, begun);
  try {
    await installOnEach(home, readNetworks(home), begun);
    return begun;
  } catch (error) {
    if (!(error instanceof SkapiError) || error.code !== "NETWORK_DOWN") throw error;
    throw new SkapiError(
      "NETWORK_DOWN",
      `A new agent must register once. ${error.message}
The next command tries this network ` +
        "again. Choose another with: skapi serve --network <local, or a link>",
    );
  }
}

/** Once registered, the bridge starts whether or not its networks are there, and keeps trying. */
export async function startBridge(
  home: Home,
  onFatal: (error: unknown) => void,
): Promise<{ stop(): Promise<void> }> {
  if (readAgent(home) === undefined) throw noAgent(home.dir);
  createHome(home);
  await mendBridgeDatabases(home);
  const found = usableIdentity(home);
  const inbox = new Inbox(home.inbox).once("damaged", onFatal);
  const identity =
    found && hasInstallation(found)
      ? found
      : await firstInstall(home, found).catch((error: unknown) => {
          inbox.close();
          throw error;
        });

  const networks = new Networks(home, inbox);
  const router = new Router(networks, inbox);
  const handlers = bridgeHandlers(identity, inbox, networks, router);
  const server = loopbackServer(BRIDGE_ROUTES, handlers, { bodyLimit: BODY_LIMIT });
  mountOutbox(server.app, (messages) => router.send(messages));
  server.app.get<{ Querystring: { after?: unknown } }>(EVENTS_PATH, (request, reply) => {
    reply.hijack();
    const cursor = request.headers["last-event-id"] ?? request.query.after;
    streamEvents(inbox, networks.clocks, cursor, reply.raw);
  });

  async function stop(): Promise<void> {
    rmSync(endpointPath(home, "bridge"), { force: true });
    await server.app.close();
    await networks.stop();
    inbox.close();
  }

  try {
    const endpoint = await server.listen();
    const links = networks.all.map(({ link }) => link);
    const tried = Promise.all(links.map((link) => link.tried));
    await within(FIRST_CONNECT_WAIT, tried).catch(() => undefined);
    const isLost = links.every((link) => !link.isConnected && link.fault?.code === "IDENTITY");
    if (isLost) throw links[0]?.fault;
    writeEndpoint(home, "bridge", endpoint);
  } catch (error) {
    await stop();
    throw storageError(endpointPath(home, "bridge"), error);
  }
  try {
    keepReserve(home.dir);
  } catch (error) {
    logWarning("cannot set disk space aside", messageOf(error));
  }
  return { stop };
}
