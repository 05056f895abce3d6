import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { readTextFile, writePrivateFile } from "@skapi/host/files";
import { messageOf } from "@skapi/protocol/errors";
import { isOwnerKey, type JoinedNetwork } from "@skapi/protocol/network";
import { unlessThrown } from "@skapi/protocol/result";
import { MIB, SECOND } from "@skapi/protocol/units";
import type { WebSocket } from "ws";
import type { NetworkFault } from "../faults.ts";
import type { Account } from "../identity-file.ts";
import type { NodeAccess } from "../connection.ts";
import { logWarning } from "../log.ts";
import { refusalFault, relayDown } from "./faults.ts";
import { openSocket, openWithAnyKey, readNotice } from "./socket.ts";

/** More than the SDK opens. Any program on this machine can reach the port. */
const MAX_CONNECTIONS = 8;
const MAX_UNSENT_BYTES = MIB;
const PONG_EVERY = 10 * SECOND;

/** Copies bytes both ways, each side at the pace of the other. */
function splice(local: Socket, remote: WebSocket, onText: (data: Buffer) => void): void {
  let pongedAt = performance.now();
  remote.on("ping", () => (pongedAt = performance.now()));
  remote.on("message", (data: Buffer, isBinary) => {
    // The door's ping may be minutes behind what is arriving, and it ends a silent connection.
    if (performance.now() - pongedAt > PONG_EVERY) {
      pongedAt = performance.now();
      remote.pong();
    }
    if (!isBinary) onText(data);
    else if (!local.write(data)) remote.pause();
  });
  local.on("drain", () => remote.resume());
  local.on("data", (chunk: Buffer) => {
    remote.send(chunk, () => remote.bufferedAmount <= MAX_UNSENT_BYTES && local.resume());
    if (remote.bufferedAmount > MAX_UNSENT_BYTES) local.pause();
  });
  remote.resume();
}

/**
 * A port on loopback for the SDK, each of whose connections is carried through a WebSocket to a
 * public relay. The first is opened at once, so that a refusal is known before the SDK would retry.
 */
export async function openTunnel(
  joined: JoinedNetwork & { sealedPath?: string },
  account: Account,
  onRefused: (fault: NetworkFault) => void,
): Promise<NodeAccess> {
  const { network } = joined;
  const pass = randomBytes(16).toString("hex");
  const { socket: first, key } = await openWithAnyKey(joined, account, pass);
  const spare = [first];
  const open = new Set<Socket>();
  const broken = new AbortController();

  // A relay that was restored from a backup learns from this copy what became of its keys.
  const sealedPath = isOwnerKey(key) ? joined.sealedPath : undefined;
  if (sealedPath !== undefined) {
    const sealed = unlessThrown(() => readTextFile(sealedPath, MIB)) ?? "";
    first.send(JSON.stringify({ revoke: [], sealed: /^[\w-]*$/.test(sealed) ? sealed : "" }));
  }

  function keep(path: string, sealed: string): void {
    try {
      writePrivateFile(path, sealed);
    } catch (error) {
      logWarning(`cannot keep the sealed keys of ${network}`, messageOf(error));
    }
  }

  function onText(data: Buffer): void {
    const notice = readNotice(data);
    if (notice && "sealed" in notice && sealedPath) keep(sealedPath, notice.sealed);
    if (notice === undefined || !("refusal" in notice)) return;
    const fault = refusalFault(network, key, notice.refusal);
    if (fault.kind === "quota") onRefused(fault);
    // Another of the home's keys may work, and is tried without the rest that a refusal earns.
    else broken.abort(joined.keys.length > 1 ? relayDown(network, "a key has ended") : fault);
  }

  async function carry(local: Socket): Promise<void> {
    open.add(local);
    local.on("error", () => {}).once("close", () => open.delete(local));
    const remote = spare.pop() ?? (await openSocket({ network, key, account, pass }));
    if (local.destroyed) return remote.terminate();
    local.once("close", () => remote.terminate());
    const onClose = (): void => {
      if (!local.destroyed) broken.abort(relayDown(network, "the connection was lost"));
      local.destroy();
    };
    if (remote.readyState !== remote.OPEN) return onClose();
    remote.once("close", onClose);
    splice(local, remote, onText);
  }

  const listener = createServer({ noDelay: true }, (local) => {
    carry(local).catch((error: unknown) => {
      broken.abort(error);
      local.destroy();
    });
  });
  listener.maxConnections = MAX_CONNECTIONS;
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}`,
    pass,
    broken: broken.signal,
    close() {
      listener.close();
      for (const local of open) local.destroy();
      spare.pop()?.terminate();
    },
  };
}
