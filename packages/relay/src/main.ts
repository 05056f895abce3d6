import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { format } from "node:util";
import { errnoOf } from "@skapi/host/files";
import { openLog } from "@skapi/host/home/log";
import { type ChildContext, runChild } from "@skapi/host/processes/child-main";
import { pinFile, whenLost } from "@skapi/host/processes/file-watch";
import { acquireLock } from "@skapi/host/home/lock";
import {
  readRelayAddress,
  relayLockPath,
  relayLogPath,
  type RelayOrder,
  relayUrl,
  writeRelayAddress,
} from "@skapi/host/processes/relay-folder";
import type { KeyOrder } from "@skapi/host/processes/relay-keys";
import { SkapiError } from "@skapi/protocol/errors";
import { SECOND } from "@skapi/protocol/units";

/** Long enough that `skapi stop && skapi serve` finds the same relay. */
const LINGER_MS = 3 * SECOND;
const FIRST_HOLDER_MS = 30 * SECOND;
/** Below the ports that the kernel hands out, so that nothing takes ours while the relay is down. */
const PORTS = [20_000, 32_768] as const;

/** Why the relay could not listen there, if it could not. */
function listenProblem(host: string, port: number): Promise<string | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once("error", (error) => resolve(errnoOf(error) ?? error.message));
    server.listen({ host, port }, () => server.close(() => resolve(undefined)));
  });
}

/** The port that was asked for, else the folder's own. Only an embedded relay moves by itself. */
async function choosePort(order: RelayOrder, host: string): Promise<number> {
  const usual = order.port ?? readRelayAddress(order.dir)?.port;
  for (let port = usual ?? randomInt(...PORTS); ; port = randomInt(...PORTS)) {
    const problem = await listenProblem(host, port);
    if (problem === undefined) return port;
    const taken = problem === "EADDRINUSE";
    if (taken && (order.embedded || usual === undefined)) continue;
    throw new SkapiError(
      "CONFLICT",
      `The relay cannot listen on ${host}, port ${port}: ${taken ? "it is in use" : problem}. ` +
        "Choose another with: skapi relay --host <address> --port <port>",
    );
  }
}

function alreadyRunning(dir: string): SkapiError {
  const address = readRelayAddress(dir);
  return new SkapiError(
    "ALREADY_RUNNING",
    `A relay is already running on ${dir}${address ? `, at ${relayUrl(address)}` : ""}. Stop it ` +
      "or the agents that use it, or choose another folder with: skapi relay --data <dir>",
  );
}

/** Gives the address that it listens on. */
async function serve(order: RelayOrder, { fail, stop, onStop }: ChildContext): Promise<string> {
  // An embedded relay whose last holder has just gone makes way for one that the user runs.
  const waitMs = order.embedded ? undefined : LINGER_MS + SECOND;
  const lock = await acquireLock(relayLockPath(order.dir), waitMs);
  if (lock === undefined) throw alreadyRunning(order.dir);
  // It could store nothing more, and a new agent would start a second relay beside it.
  const isLockLost = pinFile(relayLockPath(order.dir));
  void whenLost(
    () => isLockLost() || undefined,
    () => fail(new SkapiError("STORAGE", `${order.dir} was moved, replaced or deleted.`)),
  );

  if (order.embedded) {
    // No parent stays to read its output.
    const log = openLog(relayLogPath(order.dir));
    console.error = (...parts: unknown[]) => log("relay", format(...parts));
  }

  const { dir: dataDir, embedded, door, retentionMs } = order;
  let idle = embedded ? setTimeout(stop, FIRST_HOLDER_MS) : undefined;
  function onConnections(count: number): void {
    clearTimeout(idle);
    if (embedded && count === 0) idle = setTimeout(stop, LINGER_MS);
  }

  const host = order.host ?? "127.0.0.1";
  const port = await choosePort(order, host);
  // Before it listens: a holder that gets through must never read an earlier address.
  if (port !== 0) writeRelayAddress(order.dir, { host, port }, embedded);
  const options = { host, port, dataDir, onConnections, retentionMs };
  // Each kind of relay loads only what it uses.
  const relay = door
    ? await (await import("./door/start.ts")).startPublicRelay({ ...options, ...door })
    : await (await import("./start.ts")).startRelay(options);
  if (port === 0) writeRelayAddress(order.dir, { host, port: relay.port }, embedded);
  onStop(() => relay.stop());
  return relay.url;
}

runChild<RelayOrder | KeyOrder>(
  "relay",
  async (order, context) =>
    "keys" in order
      ? (await import("./door/key-command.ts")).keyCommand(order.dir, order.keys)
      : serve(order, context),
  (order) => "embedded" in order && order.embedded,
);
