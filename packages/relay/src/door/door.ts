import type { IncomingMessage } from "node:http";
import { Duplex } from "node:stream";
import type { GuestLimits } from "@skapi/host/processes/relay-folder";
import {
  DOOR_HEADERS,
  type DoorNotice,
  type DoorRefusal,
  DoorRequest,
  inboxIdOf,
  signInText,
} from "@skapi/protocol/door";
import { parseJson } from "@skapi/protocol/json";
import { unlessThrown } from "@skapi/protocol/result";
import { KIB, MIB, SECOND } from "@skapi/protocol/units";
import { eip191Signer } from "micro-eth-signer";
import { type WebSocket, WebSocketServer } from "ws";
import type { XmtpNode } from "../node.ts";
import { KeyLimits } from "./key-limits.ts";
import { serveCalls, type Visitor } from "./calls.ts";
import { accountOf, type KeyHolder, keyHolderOf, Keys } from "./keys.ts";
import { Accounts } from "./accounts.ts";
import type { Records } from "./records.ts";
import type { Wallet } from "./rules.ts";
import { SealedKeys } from "./sealed-keys.ts";

const MAX_CONNECTIONS = 8192;
/** Checking a wallet's signature takes a few milliseconds, and so does a revocation. */
const SIGN_IN_UNITS = 20;
const REVOCATION_UNITS = 200;
/** Well within the minute for which proxies keep a silent connection. */
const PING_EVERY = 20 * SECOND;
const SILENT_PINGS = 3;
const KEYS_READ_EVERY = SECOND / 2;
const CLOSE_WAIT = SECOND;
/** A client sees nothing of a frame until it is whole. */
const FRAME_BYTES = 32 * KIB;

const STATUS: Record<DoorRefusal, string> = {
  "not-websocket": "426 Upgrade Required",
  "unknown-key": "401 Unauthorized",
  "revoked-key": "401 Unauthorized",
  "other-url": "421 Misdirected Request",
  connections: "429 Too Many Requests",
  rate: "429 Too Many Requests",
  storage: "429 Too Many Requests",
  disk: "429 Too Many Requests",
};

export interface DoorOptions {
  url: string;
  limits: GuestLimits;
  retentionMs: number;
}

interface Connection {
  socket: WebSocket;
  pipe: Duplex;
  silentPings: number;
  toldAt: number;
  /** It has shown its sealed copy of the keys, so a newer one may replace that. */
  isKeeper?: true;
}

interface InUse {
  keyLimits: KeyLimits;
  connections: Set<Connection>;
}

function provenWallet(request: IncomingMessage, url: string, key: string): Wallet | undefined {
  const given = String(request.headers[DOOR_HEADERS.wallet]);
  const [, address, signature] = /^(0x[0-9a-f]{40}) (0x[0-9a-f]{130})$/.exec(given) ?? [];
  if (address === undefined || signature === undefined) return undefined;
  const isSigned = unlessThrown(() =>
    eip191Signer.verify(signature, signInText(url, key), address),
  );
  return isSigned ? { address, inbox: inboxIdOf(address) } : undefined;
}

/** The socket's binary frames as a stream, in both directions. */
function pipeOf(socket: WebSocket): Duplex {
  const pipe = new Duplex({
    read: () => socket.resume(),
    writev(chunks, done) {
      let rest = Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer));
      for (; rest.length > FRAME_BYTES; rest = rest.subarray(FRAME_BYTES))
        socket.send(rest.subarray(0, FRAME_BYTES));
      socket.send(rest, () => done());
    },
  });
  return pipe.on("error", () => {});
}

function tell(socket: WebSocket, notice: DoorNotice): void {
  socket.send(JSON.stringify(notice));
}

/** Lets keys through to a node, each within its limits. */
export class Door {
  readonly #options: DoorOptions;
  readonly #records: Records;
  readonly #node: XmtpNode;
  readonly #keys: Keys;
  readonly #sealed: SealedKeys;
  readonly #accounts: Accounts;
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MIB });
  /** By account. */
  readonly #inUse = new Map<string, InUse>();
  readonly #timers: NodeJS.Timeout[];

  constructor(records: Records, node: XmtpNode, options: DoorOptions) {
    this.#options = options;
    this.#records = records;
    this.#node = node;
    this.#keys = new Keys(records);
    this.#sealed = new SealedKeys(records, this.#keys);
    this.#accounts = new Accounts(records, {
      retentionMs: options.retentionMs,
      purseBytes: options.limits.storage,
      maxStoredBytes: (account) => this.#use(account).keyLimits.maxStoredBytes,
    });
    let version = records.version;
    const readKeys = (): void => {
      if (version !== (version = records.version)) this.#onKeysChanged();
    };
    this.#timers = [setInterval(readKeys, KEYS_READ_EVERY), setInterval(this.#ping, PING_EVERY)];
  }

  #use(account: string): InUse {
    const inUse = this.#inUse.get(account) ?? {
      keyLimits: new KeyLimits(this.#options.limits, keyHolderOf(account).guest === undefined),
      connections: new Set(),
    };
    this.#inUse.set(account, inUse);
    return inUse;
  }

  readonly #ping = (): void => {
    for (const [account, { keyLimits, connections }] of this.#inUse) {
      if (connections.size === 0 && keyLimits.isAtRest) this.#inUse.delete(account);
      for (const connection of connections) {
        if (connection.silentPings++ < SILENT_PINGS) connection.socket.ping();
        else connection.socket.terminate();
      }
    }
  };

  #onKeysChanged(): void {
    const isNew = this.#sealed.refresh();
    for (const [account, { connections }] of this.#inUse) {
      for (const { socket, isKeeper } of isNew ? connections : []) {
        if (isKeeper) tell(socket, { sealed: this.#sealed.current });
      }
      if (connections.size === 0 || !this.#keys.isRevoked(keyHolderOf(account))) continue;
      for (const { socket, pipe } of connections) {
        tell(socket, { refusal: "revoked-key" });
        pipe.destroy();
      }
    }
  }

  #warn(account: string, refusal: DoorRefusal): void {
    for (const connection of this.#inUse.get(account)?.connections ?? []) {
      // A client that does not read must not be able to queue these without end.
      if (performance.now() - connection.toldAt < SECOND) continue;
      connection.toldAt = performance.now();
      tell(connection.socket, { refusal });
    }
  }

  #identify(request: IncomingMessage): (Visitor & { holder: KeyHolder }) | DoorRefusal {
    const key = request.headers.authorization?.replace(/^Bearer /, "") ?? "";
    const holder = this.#keys.holder(key);
    if (holder === undefined) return "unknown-key";
    if (this.#keys.isRevoked(holder)) return "revoked-key";
    const account = accountOf(holder);
    const { keyLimits, connections } = this.#use(account);
    const isCrowded =
      connections.size >= keyLimits.maxConnections || this.#sockets.clients.size >= MAX_CONNECTIONS;
    if (isCrowded) return "connections";
    if (keyLimits.spend(0) > 0) return "rate";
    keyLimits.spend(SIGN_IN_UNITS);
    const wallet = provenWallet(request, this.#options.url, key);
    if (wallet === undefined) return "other-url";
    if (!this.#keys.enrol(holder)) return "connections";
    return { holder, account, wallet, keyLimits, pass: String(request.headers[DOOR_HEADERS.pass]) };
  }

  #onRequest(connection: Connection, { owner, guest }: KeyHolder, text: string): void {
    const { socket } = connection;
    const request = DoorRequest.safeParse(parseJson(text)).data;
    if (request === undefined || guest !== undefined) return socket.terminate();
    if (this.#use(owner).keyLimits.take(REVOCATION_UNITS) === undefined) return socket.terminate();
    this.#keys.revokeGuests(owner, request.revoke);
    this.#sealed.merge(request.sealed ?? "");
    this.#onKeysChanged();
    tell(socket, { revoked: request.revoke.length });
    if (request.sealed === undefined) return;
    connection.isKeeper = true;
    if (request.sealed !== this.#sealed.current) tell(socket, { sealed: this.#sealed.current });
  }

  #welcome(socket: WebSocket, visitor: Visitor & { holder: KeyHolder }): void {
    const pipe = pipeOf(socket);
    const connection = { socket, pipe, silentPings: 0, toldAt: -Infinity };
    const { connections } = this.#use(visitor.account);
    connections.add(connection);

    socket.on("message", (data: Buffer, isBinary) => {
      connection.silentPings = 0;
      if (pipe.destroyed) return;
      if (isBinary) return pipe.push(data) ? undefined : socket.pause();
      try {
        this.#onRequest(connection, visitor.holder, data.toString());
      } catch (error) {
        console.error("relay: cannot change its keys:", error);
        socket.terminate();
      }
    });
    socket.on("pong", () => (connection.silentPings = 0)).on("error", () => {});
    // Each would be answered, whether or not the client reads the answers.
    socket.on("ping", () => socket.bufferedAmount > 32 * MIB && socket.terminate());
    socket.once("close", () => {
      connections.delete(connection);
      pipe.destroy();
    });
    pipe.once("close", () => {
      socket.resume();
      socket.close();
      setTimeout(() => socket.terminate(), CLOSE_WAIT).unref();
    });

    serveCalls(pipe, visitor, {
      node: this.#node,
      accounts: this.#accounts,
      onQuotaSpent: ({ account, refusal }) => account && this.#warn(account, refusal),
    });
  }

  /** For an HTTP server's `upgrade` event. Nothing is read or stored before the key is checked. */
  admit(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on("error", () => {});
    const turnAway = (answer: string): void => {
      socket.end(`HTTP/1.1 ${answer}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n`, () =>
        socket.destroy(),
      );
    };
    try {
      const visitor = this.#identify(request);
      if (typeof visitor === "string") {
        return turnAway(`${STATUS[visitor]}\r\n${DOOR_HEADERS.refusal}: ${visitor}`);
      }
      this.#sockets.handleUpgrade(request, socket, head, (made) => this.#welcome(made, visitor));
    } catch (error) {
      console.error(`relay: cannot use ${this.#records.path}:`, error);
      turnAway("503 Service Unavailable");
    }
  }

  async isHealthy(): Promise<boolean> {
    return !this.#accounts.isDiskFull && this.#node.isHealthy();
  }

  close(): void {
    this.#timers.forEach(clearInterval);
    this.#accounts.close();
    for (const socket of this.#sockets.clients) socket.terminate();
  }
}
