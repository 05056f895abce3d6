import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { eventFetch } from "@skapi/host/loopback/event-fetch";
import type { Home } from "@skapi/host/home/home";
import { loopbackClient } from "@skapi/host/loopback/client";
import {
  type BRIDGE_ROUTES,
  EVENTS_PATH,
  type Incoming,
  type Mark,
  type Outgoing,
} from "@skapi/protocol/bridge-api";
import type { Requester } from "@skapi/protocol/route";
import { MIB, MINUTE, SECOND } from "@skapi/protocol/units";
import { EventSource } from "eventsource";
import { atMost } from "../alarm.ts";
import type { Store } from "../store/store.ts";
import { LargeBodies } from "./large-bodies.ts";
import { OutboxStream } from "./outbox-stream.ts";

const RECONNECT_MS = 200;
const ACK_DELAY_MS = 2 * SECOND;
const LAST_SENDS_MS = 2 * SECOND;
const BATCH_LENGTH = MIB;
/** The bridge repeats `arriving` within two seconds, and then the SDK has to open the message. */
const ARRIVING_MS = 4 * SECOND;
/** One peer's traffic must not put off another's resends for good. */
const LONGEST_BEHIND_MS = 10 * MINUTE;

export interface LinkListener {
  onMessage(message: Incoming): void;
  onMarks(marks: Mark[]): void;
  /** A network is back. */
  onConnected(): void;
  /** The bridge is back, and what its lanes held may be lost. */
  onReconnect(): void;
}

/** The core's side of the bridge: a stream in that resumes where it stopped, and batches out. */
export class BridgeLink {
  readonly request: Requester<typeof BRIDGE_ROUTES>;
  readonly large: LargeBodies;
  /** The node's clock less this machine's. A deadline on the wire is by the node's. */
  clockOffsetMs = 0;
  /** Nothing comes in or goes out until the home is known to be current. */
  isOpen = false;
  readonly #home: Home;
  readonly #store: Store;
  readonly #stream: OutboxStream;
  #cursor: string;
  #arrivingAt = -Infinity;
  #source: EventSource | undefined;
  #reconnectTimer: NodeJS.Timeout | undefined;
  #ackTimer: NodeJS.Timeout | undefined;
  #outbox: Outgoing[] = [];
  #sending: Promise<void> | undefined;

  constructor(home: Home, store: Store) {
    this.#home = home;
    this.#store = store;
    this.#stream = new OutboxStream(home);
    this.request = loopbackClient(home, "bridge");
    this.large = new LargeBodies((messages) => this.carry(messages));
    this.#cursor =
      store.get<{ value: string }>("SELECT value FROM meta WHERE key = 'cursor'")?.value ?? "";
  }

  /** Whether an answer that was asked for at `askedAt` may be in, or behind, what is arriving now. */
  mayBeArriving(askedAt: number): boolean {
    const now = Date.now();
    return now - this.#arrivingAt < ARRIVING_MS && now - askedAt < LONGEST_BEHIND_MS;
  }

  /** Whether the bridge was told of more than this database has read. */
  isBehind(acknowledged: number): boolean {
    return Number(this.#cursor) < acknowledged;
  }

  /** With the transaction of whatever the message causes: both are stored, or neither. */
  moveTo(cursor: string): void {
    this.#cursor = cursor;
    this.#store.run("REPLACE INTO meta VALUES ('cursor', ?)", cursor);
  }

  listen(listener: LinkListener, again = false): void {
    this.isOpen = true;
    const retry = (): void => {
      this.#source?.close();
      this.#reconnectTimer = setTimeout(() => this.listen(listener, true), RECONNECT_MS);
    };
    // Not the library's own retry: a restarted bridge has another port and token.
    const endpoint = readEndpoint(this.#home, "bridge");
    if (endpoint === undefined) return retry();

    const url = new URL(EVENTS_PATH, endpoint.url);
    if (this.#cursor !== "") url.searchParams.set("after", this.#cursor);
    this.#source = new EventSource(url, { fetch: eventFetch(endpoint) });
    this.#source.addEventListener("error", retry);
    if (again) this.#source.addEventListener("open", () => listener.onReconnect());
    this.#source.addEventListener("clock", (event) => {
      this.clockOffsetMs = Number(event.data);
    });
    this.#source.addEventListener("arriving", () => (this.#arrivingAt = Date.now()));
    this.#source.addEventListener("marks", (event) => {
      if (this.isOpen) listener.onMarks(JSON.parse(event.data as string) as Mark[]);
    });
    this.#source.addEventListener("connected", () => this.isOpen && listener.onConnected());
    this.#source.addEventListener("message", (event) => {
      // A stream that was closed still gives the rest of its last chunk.
      if (!this.isOpen) return;
      this.moveTo(event.lastEventId);
      this.#ackTimer ??= setTimeout(() => void this.#ack(), ACK_DELAY_MS);
      try {
        listener.onMessage(JSON.parse(event.data as string) as Incoming);
      } catch (error) {
        // A crash would read the same message again at each start.
        console.error(error);
      }
    });
  }

  /** Sends once all that led to it is stored. A loss is left to the caller's resend. */
  send(message: Outgoing): void {
    if (!this.isOpen) return;
    this.#outbox.push(message);
    this.#sending ??= this.#drain();
  }

  /** As `send`, but resolves when the lines have left or expired. It rejects if that is in doubt. */
  async carry(messages: Outgoing[]): Promise<void> {
    await this.#store.committed();
    if (!this.isOpen) throw new Error("the link is shut");
    await this.request("carry", { messages });
  }

  /** Until the next `listen`. What waited to leave is dropped. */
  shut(): void {
    this.isOpen = false;
    this.#source?.close();
    clearTimeout(this.#reconnectTimer);
    this.large.close();
  }

  async close(): Promise<void> {
    if (!this.isOpen) this.large.close();
    this.#source?.close();
    clearTimeout(this.#reconnectTimer);
    clearTimeout(this.#ackTimer);
    // After a storage failure nothing is committed, and so nothing is sent.
    const sent = Promise.resolve(this.#sending).then(() => this.#stream.end());
    await atMost(LAST_SENDS_MS, Promise.all([sent, this.large.drained()]));
    this.#stream.destroy();
    this.large.close();
  }

  async #drain(): Promise<void> {
    do {
      await this.#store.committed();
      let length = 0;
      const full = this.#outbox.findIndex(
        ({ text }) => (length += text.length + 200) > BATCH_LENGTH,
      );
      const messages = this.#outbox.splice(
        0,
        full === -1 ? this.#outbox.length : Math.max(full, 1),
      );
      // Lines can have joined the outbox, with writes of their own, since the wait began.
      await this.#store.committed();
      await this.#stream.write(messages);
    } while (this.#outbox.length > 0);
    this.#sending = undefined;
  }

  async #ack(): Promise<void> {
    const through = this.#cursor;
    this.#ackTimer = undefined;
    await this.#store.synced();
    await this.request("ack", { through }).catch(() => {});
  }
}
