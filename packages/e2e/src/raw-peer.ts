import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { newAccount, signerOf } from "@skapi/bridge/xmtp/wallet";
import type { Incoming } from "@skapi/protocol/bridge-api";
import { SECOND } from "@skapi/protocol/units";
import {
  Client,
  type ClientOptions,
  createBackend,
  type DecodedMessage,
  isText,
} from "@xmtp/node-sdk";

/** A stream that has brought nothing for this long is checked against the node. */
const QUIET = 2 * SECOND;
/** Covers a message that the SDK was still storing when the last scan began. */
const OVERLAP = 5 * SECOND;

interface RawPeerOptions {
  /** Without it the database is in memory. */
  dbPath?: string;
  /** If false, it reads nothing. */
  listen?: boolean;
  /** For a benchmark's floor: it never looks for what the stream has missed. */
  streamOnly?: boolean;
}

/** A bare XMTP client with a new identity, which sends and reads plain text and knows no protocol. */
export class RawPeer extends EventEmitter<{ message: [Incoming] }> implements AsyncDisposable {
  readonly client: Client;
  /** Its inbox id. */
  readonly id: string;
  readonly address: string;
  /** Every text that others have sent it. Lines that went out together are in one message. */
  readonly messages: Incoming[] = [];
  readonly #known = new Set<string>();
  #stream: { end(): Promise<unknown> } | undefined;
  #streamed = 0;
  #scannedAt = 0;
  /** Whether the SDK may hold messages that no scan has seen: it also fetches while it sends. */
  #isStale = false;
  #isClosed = false;

  private constructor(client: Client, address: string) {
    super();
    this.client = client;
    this.id = client.inboxId;
    this.address = address;
  }

  static async start(
    nodeUrl: string,
    { dbPath, listen = true, streamOnly = false }: RawPeerOptions = {},
  ): Promise<RawPeer> {
    const account = newAccount();
    const options: ClientOptions & { codecs?: [] } = {
      backend: await createBackend({ env: "local", apiUrl: nodeUrl }),
      dbPath: dbPath ?? null,
      disableDeviceSync: true,
    };
    const peer = new RawPeer(await Client.create(signerOf(account), options), account.address);
    if (listen) await peer.#listen();
    if (listen && !streamOnly) void peer.#watch();
    return peer;
  }

  /** Every line of every message so far. */
  get lines(): string[] {
    return this.messages.flatMap(({ text }) => text.split("\n"));
  }

  #isNew(decoded: DecodedMessage): decoded is DecodedMessage<string> {
    return decoded.senderInboxId !== this.id && isText(decoded) && !this.#known.has(decoded.id);
  }

  #take(decoded: DecodedMessage): void {
    if (!this.#isNew(decoded)) return;
    this.#known.add(decoded.id);
    const message = { from: decoded.senderInboxId, text: decoded.content ?? "" };
    this.messages.push(message);
    this.emit("message", message);
  }

  /** Opens a stream, in place of the one before. */
  async #listen(): Promise<void> {
    await this.#stream?.end();
    const options = { disableSync: true, retryOnFail: false };
    const stream = await this.client.conversations.streamAllMessages(options);
    this.#stream = stream;
    if (this.#isClosed) await stream.end();
    const read = async (): Promise<void> => {
      for await (const decoded of stream) {
        this.#streamed += 1;
        this.#isStale = true;
        this.#take(decoded);
      }
    };
    void read();
  }

  /**
   * The SDK's stream can stay open and deaf. A sender's SDK sometimes sends a welcome twice, and
   * ours may then join the conversation without ever subscribing to it.
   */
  async #watch(): Promise<void> {
    while (!this.#isClosed) {
      const streamed = this.#streamed;
      await sleep(QUIET, undefined, { ref: false });
      if (this.#isClosed || this.#streamed > streamed) continue;
      // A test may have taken the node away.
      const stored = await this.#scan().catch(() => []);
      if (this.#isClosed) return;
      const missed = stored.filter((decoded) => this.#isNew(decoded));
      for (const decoded of missed) this.#take(decoded);
      if (missed.length > 0) await this.#listen();
    }
  }

  /** Fetches from the node, and returns what has been stored since the last scan, oldest first. */
  async #scan(): Promise<DecodedMessage[]> {
    const { conversations } = this.client;
    const { numSynced } = await conversations.syncAll();
    if (numSynced === 0 && !this.#isStale) return [];
    this.#isStale = false;
    const startedAt = Date.now();
    const insertedAfterNs = BigInt(this.#scannedAt - OVERLAP) * 1_000_000n;
    const all = await conversations.list();
    const stored = await Promise.all(all.map((one) => one.messages({ insertedAfterNs })));
    this.#scannedAt = startedAt;
    return stored.flat().toSorted((a, b) => Number(a.sentAtNs - b.sentAtNs));
  }

  /** One XMTP message in the pair's DM. Wait for each: the SDK is slow with several at once. */
  async send(to: string, text: string): Promise<void> {
    const { conversations } = this.client;
    const dm = conversations.getDmByInboxId(to) ?? (await conversations.createDm(to));
    await dm.sendText(text);
    this.#isStale = true;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#stream?.end();
    await this.client.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
