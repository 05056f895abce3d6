import { EventEmitter } from "node:events";
import { newAccount, signerOf } from "@skapi/bridge/xmtp/wallet";
import type { Incoming } from "@skapi/protocol/bridge-api";
import { Client, type ClientOptions, createBackend, isText } from "@xmtp/node-sdk";

/** A bare XMTP client with a new identity, which sends and reads plain text and knows no protocol. */
export class RawPeer extends EventEmitter<{ message: [Incoming] }> implements AsyncDisposable {
  readonly client: Client;
  /** Its inbox id. */
  readonly id: string;
  readonly address: string;
  /** Every text that others have sent it. Lines that went out together are in one message. */
  readonly messages: Incoming[] = [];
  #stream: { end(): Promise<unknown> } | undefined;

  private constructor(client: Client, address: string) {
    super();
    this.client = client;
    this.id = client.inboxId;
    this.address = address;
  }

  /** Its database is in memory unless `dbPath` is given. With `listen: false` it reads nothing. */
  static async start(
    nodeUrl: string,
    { dbPath, listen = true }: { dbPath?: string; listen?: boolean } = {},
  ): Promise<RawPeer> {
    const account = newAccount();
    const options: ClientOptions & { codecs?: [] } = {
      backend: await createBackend({ env: "local", apiUrl: nodeUrl }),
      dbPath: dbPath ?? null,
      disableDeviceSync: true,
    };
    const peer = new RawPeer(await Client.create(signerOf(account), options), account.address);
    if (listen) await peer.#listen();
    return peer;
  }

  /** Every line of every message so far. */
  get lines(): string[] {
    return this.messages.flatMap(({ text }) => text.split("\n"));
  }

  async #listen(): Promise<void> {
    const options = { disableSync: true, retryOnFail: false };
    const stream = await this.client.conversations.streamAllMessages(options);
    this.#stream = stream;
    const read = async (): Promise<void> => {
      for await (const decoded of stream) {
        if (decoded.senderInboxId === this.id || !isText(decoded)) continue;
        const message = { from: decoded.senderInboxId, text: decoded.content ?? "" };
        this.messages.push(message);
        this.emit("message", message);
      }
    };
    void read();
  }

  /** One XMTP message in the pair's DM. Wait for each: the SDK is slow with several at once. */
  async send(to: string, text: string): Promise<void> {
    const { conversations } = this.client;
    const dm = conversations.getDmByInboxId(to) ?? (await conversations.createDm(to));
    await dm.sendText(text);
  }

  async close(): Promise<void> {
    await this.#stream?.end();
    await this.client.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
