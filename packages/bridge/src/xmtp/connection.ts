import { existsSync } from "node:fs";
import { InboxId, type Mark } from "@skapi/protocol/bridge-api";
import type { JoinedNetwork } from "@skapi/protocol/network";
import { SECOND } from "@skapi/protocol/units";
import {
  ApiUrls,
  type Backend,
  Client,
  type Conversation,
  type DecodedMessage,
} from "@xmtp/node-sdk";
import type { NodeClock } from "../clock.ts";
import { within } from "../deadline.ts";
import { lostDatabase } from "../faults.ts";
import type { InstalledIdentity } from "../identity-file.ts";
import type { Listener, XmtpMessage, Connection } from "../connection.ts";
import { openAccess } from "../node-address.ts";
import { WriteRefused } from "../quota.ts";
import { asAttachment, linesOfMessage } from "./attached.ts";
import { backendAt, clientOptions } from "./client.ts";
import { Conversations } from "./conversations.ts";
import { cutoverRefusal } from "./cutover.ts";
import { openForwarder } from "./forwarder.ts";
import { fetchInstallations } from "./installations.ts";
import type { KeyPackage } from "./key-package.ts";
import type { LargeMessages } from "./large-messages.ts";
import { MarkLog } from "./mark-log.ts";
import { NodeCalls } from "./node-calls.ts";
import type { Pruner } from "./pruner.ts";
import { Refusals } from "./refusals.ts";
import { checkNodeHistory } from "./restored-node.ts";
import { identifierOf } from "./wallet.ts";

const [TEXT, ATTACHMENT] = [13, 1];
const NEWEST_FIRST = 1;
/** A message can hold a megabyte, so they are read a few at a time. */
const GLANCE = 4;
const PAGE = 16;
/** A stream that the node refuses opens like any other, and then ends. */
const REFUSED_WITHIN = 3 * SECOND;
/** Longer than anyone waits for a connection. It only lets go of one that hangs. */
const MARKS_WAIT = 20 * SECOND;
const UPKEEP_EVERY = 5 * SECOND;

/** All that reaches the node beside the SDK's client. */
interface Passage {
  backend: Backend;
  node: NodeCalls;
  marks: MarkLog;
  close(): void;
}

class XmtpConnection implements Connection {
  readonly #client: Client;
  readonly #passage: Passage;
  readonly #identity: InstalledIdentity;
  readonly #conversations: Conversations;
  readonly #refusals: Refusals;
  readonly #pruner: Pruner;
  readonly #clock: NodeClock;
  readonly #keyPackage: KeyPackage;
  #upkeep: NodeJS.Timeout | undefined;
  readonly #reached = new Set<string>();
  #stream: { end(): Promise<unknown> } | undefined;

  constructor(client: Client, passage: Passage, installed: InstalledClient) {
    const { identity, pruner, clock } = installed;
    this.#keyPackage = installed.keyPackage;
    this.#passage = passage;
    this.#clock = clock;
    this.#pruner = pruner;
    this.#client = client;
    this.#identity = identity;
    this.#conversations = new Conversations(client);
    this.#refusals = new Refusals(client);
  }

  async listen(listener: Listener): Promise<void> {
    // The SDK's own retry waits a minute, and outlives `end()`.
    const stream = await this.#client.conversations.streamAllMessages({
      disableSync: true,
      retryOnFail: false,
    });
    this.#stream = stream;
    const openedAt = performance.now();
    const deliver = async (): Promise<unknown> => {
      for await (const decoded of stream) {
        const message = await this.#admit(decoded);
        if (message !== undefined) listener.onMessage(message);
      }
      const wasRefused =
        this.#stream !== undefined && performance.now() - openedAt < REFUSED_WITHIN;
      return (wasRefused && (await cutoverRefusal(this.#passage.node))) || "the stream ended";
    };
    deliver().then(listener.onEnd, listener.onEnd);
    const keepUp = async (): Promise<void> => {
      await this.#clock.keepUp(() => this.echo());
      // Only a new connection can renew it.
      if (await this.#keyPackage.needsRenewal(this.#client)) listener.onEnd(this.#keyPackage.fault);
      if (this.#stream !== undefined) this.#upkeep?.refresh();
    };
    this.#upkeep = setTimeout(() => void keepUp().catch(listener.onEnd), UPKEEP_EVERY).unref();
  }

  async #admit(decoded: DecodedMessage): Promise<XmtpMessage | undefined> {
    const { id, senderInboxId: from, conversationId } = decoded;
    const text = from === this.#identity.id ? undefined : linesOfMessage(decoded);
    if (text === undefined) return undefined;
    this.#pruner.onStored(text);
    const isPair = await this.#conversations.isBetweenUsAnd(from, conversationId);
    if (!isPair) return undefined;
    await this.#clock.onReceived(decoded.sentAt.getTime(), () => this.echo());
    return { id, from, text };
  }

  async send(peer: string, text: string, attaches: boolean): Promise<number> {
    const write = async (): Promise<void> => {
      const conversation = await this.#conversations.toReach(peer);
      this.#refusals.onMessage();
      // As a message, and as the intent to send it.
      for (const copy of [text, text]) this.#pruner.onStored(copy);
      const began = Date.now();
      const id = await (attaches
        ? conversation.sendAttachment(asAttachment(text))
        : conversation.sendText(text));
      const nodeTime = this.#clock.isDue ? this.#nodeTimeOf(id) : undefined;
      if (nodeTime !== undefined) this.#clock.onSent(began, nodeTime);
    };
    const sending = this.#refusals.blaming(write).catch(async (error: unknown) => {
      throw (error instanceof WriteRefused && (await cutoverRefusal(this.#passage.node))) || error;
    });
    await (this.#reached.has(peer) ? sending : this.#refusals.excusing(sending));
    this.#reached.add(peer);
    return this.#refusals.take();
  }

  async sync(): Promise<boolean> {
    const { numSynced } = await this.#client.conversations.syncAll();
    this.#conversations.forgetChoices();
    return numSynced > 0;
  }

  async *unknownMessages(
    since: number,
    isKnown: (id: string) => boolean,
    thorough: boolean,
  ): AsyncIterable<XmtpMessage> {
    const filter = {
      insertedAfterNs: BigInt(since) * 1_000_000n,
      contentTypes: [TEXT, ATTACHMENT],
      excludeSenderInboxIds: [this.#identity.id],
    };
    const { conversations } = this.#client;
    // A DM's messages include those of the pair's other DMs.
    const all: Conversation[] = [...conversations.listDms(), ...conversations.listGroups()];
    for (const conversation of all) {
      const newest = await conversation.messages({
        ...filter,
        limit: GLANCE,
        direction: NEWEST_FIRST,
      });
      const isCaughtUp = newest.every((decoded) => isKnown(decoded.id));
      if (isCaughtUp && (!thorough || newest.length < GLANCE)) continue;

      for (let sentAfterNs: bigint | undefined = 0n; sentAfterNs !== undefined;) {
        const page: DecodedMessage[] = await conversation.messages({
          ...filter,
          sentAfterNs,
          limit: PAGE,
        });
        for (const decoded of page) {
          const message = isKnown(decoded.id) ? undefined : await this.#admit(decoded);
          if (message !== undefined) yield message;
        }
        sentAfterNs = page[PAGE - 1]?.sentAtNs;
      }
    }
  }

  forgetDelivered(scannedAt: number): void {
    this.#pruner.runIfDue(scannedAt);
  }

  async lookup(peer: string): Promise<string | null> {
    if (!InboxId.safeParse(peer).success) {
      const isAddress = /^0x[0-9a-f]{40}$/i.test(peer);
      return isAddress ? this.#client.fetchInboxIdByIdentifier(identifierOf(peer)) : null;
    }
    const updates = await this.#client.fetchLatestInboxUpdatesCount([peer]);
    return updates.get(peer) ? peer : null;
  }

  // Asks the node, since `isRegistered` and `syncAll` look healthy after it has lost its data.
  async standing(): Promise<{ registered: boolean; installations: number }> {
    const found = await fetchInstallations(this.#passage.backend, this.#identity);
    const registered = found.some(({ id }) => id === this.#identity.installation);
    return { registered, installations: found.length };
  }

  async echo(): Promise<number> {
    const write = (): Promise<string> => this.#conversations.ownGroup("echo").sendText("echo");
    const id = await this.#refusals.excusing(this.#refusals.blaming(write));
    const nodeTime = this.#nodeTimeOf(id);
    if (nodeTime === undefined) throw new Error("the node did not return the message");
    return nodeTime;
  }

  leaveMark(mark: Mark): Promise<void> {
    return this.#passage.marks.leave(mark, this.#clock);
  }

  #nodeTimeOf(messageId: string): number | undefined {
    return this.#client.conversations.getMessageById(messageId)?.sentAt.getTime();
  }

  async close(): Promise<void> {
    try {
      const stream = this.#stream;
      this.#stream = undefined;
      clearTimeout(this.#upkeep);
      await stream?.end();
      await this.#client.close();
    } finally {
      this.#passage.close();
    }
  }
}

/** One installation of an agent, and where it is at home. */
export interface InstalledClient {
  joined: JoinedNetwork;
  identity: InstalledIdentity;
  dbPath: string;
  pruner: Pruner;
  clock: NodeClock;
  keyPackage: KeyPackage;
  large: LargeMessages;
}

/** Never registers: the client is built without a signer. */
export async function openConnection(
  installed: InstalledClient,
  listener: Listener,
  afterGap: boolean,
): Promise<Connection> {
  const { joined, identity, dbPath } = installed;
  if (!existsSync(dbPath)) throw lostDatabase(dbPath, "is missing");
  const access = await openAccess(joined, identity, ApiUrls, listener.onRefused);
  const node = new NodeCalls(access, listener);
  const marks = new MarkLog(node, identity, listener.onMarks);
  let forwarder: Awaited<ReturnType<typeof openForwarder>> | undefined;
  const close = (): void => [forwarder, node, access].forEach((part) => part?.close());
  access.broken.addEventListener("abort", () => {
    listener.onEnd(access.broken.reason);
    close();
  });
  // Closing after a failure ends the marks' stream, which must not be taken for the cause.
  let hasFailed = false;
  const onMarksEnd = (cause: unknown): unknown => hasFailed || listener.onEnd(cause);
  const following = within(MARKS_WAIT, marks.follow(onMarksEnd));
  following.catch(() => {});
  let connection: XmtpConnection | undefined;
  try {
    if (afterGap) await checkNodeHistory(node, dbPath, identity.installation);
    // The relay on this machine has no link to spare, and a quick call would pay for the hop.
    if (joined.network !== "local") forwarder = await openForwarder(node, installed.large);
    const backend = await backendAt(joined, forwarder ?? access);
    const options = clientOptions(backend, dbPath);
    const client = await installed.keyPackage.open(() =>
      Client.build(identifierOf(identity.address), options),
    );
    connection = new XmtpConnection(client, { backend, node, marks, close }, installed);
    if (client.installationId !== identity.installation) {
      throw lostDatabase(dbPath, "belongs to another installation");
    }
    await following;
    await connection.listen(listener);
    return connection;
  } catch (error) {
    hasFailed = true;
    await (connection ?? { close }).close();
    throw error;
  }
}
