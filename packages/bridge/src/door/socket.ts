import { DOOR_HEADERS, DoorNotice, signInText } from "@skapi/protocol/door";
import { parseJson } from "@skapi/protocol/json";
import { isOwnerKey, type JoinedNetwork } from "@skapi/protocol/network";
import { MIB, SECOND } from "@skapi/protocol/units";
import { eip191Signer } from "micro-eth-signer";
import { WebSocket } from "ws";
import { within } from "../deadline.ts";
import { faultKind, NetworkFault } from "../faults.ts";
import type { Account } from "../identity-file.ts";
import { answerFault, connectFault, relayDown } from "./faults.ts";
import { relayProxy } from "./proxy.ts";

const TIMEOUT = 10 * SECOND;

export interface Knock {
  network: string;
  key: string;
  account: Account;
  pass: string;
}

/** A WebSocket through a relay's door, paused. It follows no redirect, which would take the key. */
export async function openSocket({ network, key, account, pass }: Knock): Promise<WebSocket> {
  const proxy = relayProxy(network);
  const signature = eip191Signer.sign(signInText(network, key), account.key);
  const socket = new WebSocket(network, {
    agent: proxy?.agent,
    perMessageDeflate: false,
    maxPayload: 32 * MIB,
    headers: {
      authorization: `Bearer ${key}`,
      [DOOR_HEADERS.wallet]: `${account.address} ${signature}`,
      [DOOR_HEADERS.pass]: pass,
    },
  });
  const { promise, resolve, reject } = Promise.withResolvers<WebSocket>();
  using _timer = setTimeout(() => reject(relayDown(network, "it is silent")), TIMEOUT);
  socket.on("error", (error) => reject(connectFault(network, error, proxy?.host)));
  socket.once("unexpected-response", (_, answer) => reject(answerFault(network, key, answer)));
  socket.once("open", () => {
    socket.pause();
    resolve(socket);
  });
  try {
    return await promise;
  } catch (error) {
    socket.terminate();
    throw error;
  }
}

/** With the first of a home's keys that the relay takes. */
export async function openWithAnyKey(
  { network, keys }: JoinedNetwork,
  account: Account,
  pass: string,
): Promise<{ socket: WebSocket; key: string }> {
  let refused: unknown;
  for (const key of keys) {
    try {
      return { socket: await openSocket({ network, key, account, pass }), key };
    } catch (error) {
      if (faultKind(error) !== "key") throw error;
      refused ??= error;
    }
  }
  throw (
    refused ??
    new NetworkFault(
      "key",
      `The relay ${network} admits only keys, and none was given. Use the whole link, ` +
        "wss://<key>@<host>, which its operator makes with: skapi relay key add <name>",
    )
  );
}

export function readNotice(data: Buffer): DoorNotice | undefined {
  return DoorNotice.safeParse(parseJson(data.toString())).data;
}

async function revokeAs(knock: Knock, guests: string[]): Promise<void> {
  const { network } = knock;
  const socket = await openSocket(knock);
  const confirmed = new Promise<void>((resolve, reject) => {
    socket.once("close", () => reject(relayDown(network, "it closed the connection")));
    socket.on("message", (data: Buffer, isBinary) => {
      if (!isBinary && "revoked" in (readNotice(data) ?? {})) resolve();
    });
  });
  socket.send(JSON.stringify({ revoke: guests }));
  socket.resume();
  await within(TIMEOUT, confirmed).finally(() => socket.terminate());
}

/** Resolves once the relay has stored it, and has ended those keys' connections. */
export async function revokeGuests(
  { network, keys }: JoinedNetwork,
  account: Account,
  guests: string[],
): Promise<void> {
  for (const key of keys.filter(isOwnerKey)) {
    await revokeAs({ network, key, account, pass: "" }, guests).catch((error: unknown) => {
      // The guests of a key that has ended have ended with it.
      if (faultKind(error) !== "key") throw error;
    });
  }
}
