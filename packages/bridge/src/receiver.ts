import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@skapi/protocol/errors";
import { MIB, SECOND } from "@skapi/protocol/units";
import { type Progress, within } from "./deadline.ts";
import type { Inbox, Source } from "./inbox.ts";
import { logWarning } from "./log.ts";
import type { XmtpMessage, Connection } from "./connection.ts";

/** An idle check is two reads, however many peers there are. */
const CHECK_EVERY = 5 * SECOND;
const SHORTEST_GAP = SECOND;
/** Covers a message that the SDK was still storing when the last scan began. */
const OVERLAP = 5 * SECOND;
/** The stream does not move the SDK's cursor, and a later fetch of over 25 MiB would fail. */
const SYNC_AFTER_BYTES = 12 * MIB;

/**
 * Fills the inbox during one connection. The live stream does the work; a periodic check finds what
 * it left out, and so tells a deaf stream from a quiet one.
 */
export class Receiver {
  readonly #inbox: Inbox;
  readonly #source: Source;
  readonly #timeout: number;
  readonly #progress: Progress;
  /** A message that a check found first, until the stream brings it too. */
  #awaited: string | undefined;
  /** Whether the SDK may hold messages that no scan has seen: it also fetches while it sends. */
  #isStale = true;
  #streamedBytes = 0;
  #lastStreamedAt = 0;
  #wake = Promise.withResolvers<void>();

  constructor(inbox: Inbox, source: Source, timeout: number, progress: Progress) {
    this.#timeout = timeout;
    this.#progress = progress;
    this.#inbox = inbox;
    this.#source = source;
  }

  onStreamed(message: XmtpMessage): void {
    if (message.id === this.#awaited) this.#awaited = undefined;
    this.#lastStreamedAt = Date.now();
    this.#isStale = true;
    try {
      this.#inbox.add(message, this.#source);
    } catch (error) {
      logWarning("cannot store a message", messageOf(error));
    }
    this.#streamedBytes += message.text.length;
    if (this.#streamedBytes > SYNC_AFTER_BYTES) this.checkSoon();
  }

  onSent(text: string): void {
    this.#isStale = true;
    // What we send comes back on the stream too.
    this.#streamedBytes += text.length;
    if (this.#streamedBytes > SYNC_AFTER_BYTES) this.checkSoon();
  }

  checkSoon(): void {
    this.#wake.resolve();
  }

  /** Rejects when the connection should be replaced. `thorough` is for a first check after a gap. */
  async watch(connection: Connection, thorough: boolean, signal: AbortSignal): Promise<never> {
    for (let isFirst = true; ; isFirst = false) {
      this.#wake = Promise.withResolvers();
      this.#streamedBytes = 0;
      const startedAt = Date.now();
      const found = await this.#check(connection, isFirst && thorough, signal);
      // What came before the stream opened is no evidence against it.
      if (isFirst) this.#awaited = undefined;
      do {
        await sleep(SHORTEST_GAP, undefined, { signal });
      } while (this.#awaited !== undefined && this.#isStreamBusy(startedAt));
      if (this.#awaited !== undefined) throw new Error("the stream has gone deaf");
      connection.forgetDelivered(this.#inbox.scannedAt(this.#source));
      // The node gives a long backlog in several helpings.
      if (found !== undefined) continue;
      await within(CHECK_EVERY - SHORTEST_GAP, this.#wake.promise, signal).catch(() => undefined);
      signal.throwIfAborted();
    }
  }

  /** A stream that is working through a backlog, or waits behind a large message, is not deaf. */
  #isStreamBusy(checkedAt: number): boolean {
    if (performance.now() - this.#progress.at < this.#timeout / 2) return true;
    return Date.now() - this.#lastStreamedAt < SHORTEST_GAP && Date.now() - checkedAt < CHECK_EVERY;
  }

  /** Returns the id of the last message that the stream had not brought. */
  async #check(
    connection: Connection,
    thorough: boolean,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const fetched = await within(this.#timeout, connection.sync(), signal, this.#progress);
    if (!fetched && !this.#isStale) return undefined;
    this.#isStale = false;

    const inbox = this.#inbox;
    const scannedAt = Date.now();
    // A clock that was set back must not hide what is stored from now on.
    const since = Math.max(0, Math.min(inbox.scannedAt(this.#source), scannedAt) - OVERLAP);
    const isKnown = (id: string): boolean => inbox.isKnown(id);
    let found: string | undefined;
    for await (const message of connection.unknownMessages(
      since,
      isKnown,
      thorough || !!inbox.fault,
    )) {
      signal.throwIfAborted();
      if (isKnown(message.id)) continue;
      inbox.add(message, this.#source);
      found = this.#awaited = message.id;
    }
    inbox.markScanned(scannedAt, this.#source);
    return found;
  }
}
