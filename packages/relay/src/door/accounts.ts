import { statfsSync } from "node:fs";
import type { DoorRefusal } from "@skapi/protocol/door";
import { MIB, SECOND } from "@skapi/protocol/units";
import { expiryPeriod } from "../embedded-node.ts";
import { GrpcFailure, GRPC } from "../wire.ts";
import { keyHolderOf } from "./keys.ts";
import type { Records } from "./records.ts";
import { forbidden, type Purpose } from "./rules.ts";

/** What a database keeps beside an item's own bytes. */
const ROW_BYTES = 512;
const FOR_EVER = Number.MAX_SAFE_INTEGER;
/** Left for the machine's other work, and for deleting, which takes space too. */
const DISK_RESERVE = 256 * MIB;

/** A call that a quota stopped. The connections of `account` are told why. */
export class QuotaSpent extends GrpcFailure {
  readonly account: string;
  readonly refusal: DoorRefusal;

  constructor(account: string, refusal: DoorRefusal) {
    super(GRPC.RESOURCE_EXHAUSTED, `the relay's limit on ${refusal} is reached`);
    this.account = account;
    this.refusal = refusal;
  }
}

interface Seat {
  inbox: string;
  account: string;
}

export interface AccountsOptions {
  retentionMs: number;
  maxStoredBytes: (account: string) => number;
}

/** Who may write in each conversation, and who pays for what is stored. */
export class Accounts {
  readonly #records: Records;
  readonly #options: AccountsOptions;
  readonly #stored = new Map<string, number>();
  readonly #expiry: NodeJS.Timeout;
  #disk = { freeBytes: 0, seenAt: -Infinity };

  constructor(records: Records, options: AccountsOptions) {
    this.#records = records;
    this.#options = options;
    this.#expiry = setInterval(() => this.#expire(), expiryPeriod(options.retentionMs));
    this.#expire();
  }

  #expire(): void {
    try {
      this.#records.run("DELETE FROM charges WHERE until <= ?", Date.now());
      this.#stored.clear();
    } catch (error) {
      console.error("relay: cannot renew the quotas:", error);
    }
  }

  get isDiskFull(): boolean {
    if (performance.now() - this.#disk.seenAt > SECOND) {
      const { bavail, bsize } = statfsSync(this.#records.path);
      this.#disk = { freeBytes: bavail * bsize, seenAt: performance.now() };
    }
    return this.#disk.freeBytes < DISK_RESERVE;
  }

  #seatsIn(topic: Buffer): Seat[] {
    return this.#records.all("SELECT inbox, account FROM seats WHERE topic = ?", topic);
  }

  #sit(topic: Buffer, { inbox, account }: Seat): void {
    this.#records.run("REPLACE INTO seats VALUES (?, ?, ?)", topic, inbox, account);
  }

  #charge(account: string, bytes: number, until: number): void {
    const stored = (this.#stored.get(account) ?? this.#records.storedBytes(account)) + bytes;
    if (stored > this.#options.maxStoredBytes(account)) throw new QuotaSpent(account, "storage");
    this.#records.run(
      "INSERT INTO charges VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes",
      account,
      until,
      bytes,
    );
    this.#stored.set(account, stored);
  }

  /**
   * A conversation has two seats: one for the inbox that first writes in it, and one for the next
   * that comes, which only a welcome has told its id. Returns who pays: a guest does for what its
   * own owner writes to it, or it could spend the owner's quota by asking for long answers.
   */
  #enter(topic: Buffer, writer: Seat): string {
    const seats = this.#seatsIn(topic);
    const own = seats.find(({ inbox }) => inbox === writer.inbox);
    if (own === undefined) {
      if (seats.length >= 2) throw forbidden("the conversation is between two others");
      this.#charge(writer.account, ROW_BYTES, FOR_EVER);
    }
    if (own?.account !== writer.account) this.#sit(topic, writer);
    const other = seats.find((seat) => seat !== own)?.account ?? writer.account;
    return keyHolderOf(other).owner === writer.account ? other : writer.account;
  }

  /** Throws a `GrpcFailure`, or charges for a call of `bytes`, whether or not the node takes it. */
  admit(caller: Seat, intent: Purpose, bytes: number): void {
    const { readsIn, writesIn = [], messages = 0, isLasting } = intent;
    if (readsIn !== undefined) {
      const [first, second] = this.#seatsIn(readsIn);
      if (first && !second && first.inbox !== caller.inbox) this.#sit(readsIn, caller);
    }
    if (messages === 0 && !isLasting) return;
    if (this.isDiskFull) throw new QuotaSpent(caller.account, "disk");

    const { retentionMs } = this.#options;
    const period = expiryPeriod(retentionMs);
    const until = isLasting ? FOR_EVER : Math.ceil((Date.now() + retentionMs) / period) * period;
    try {
      this.#records.atomically(() => {
        const payers = new Set(writesIn.map((topic) => this.#enter(topic, caller)));
        const [payer = caller.account] = payers.size === 1 ? payers : [];
        this.#charge(payer, bytes + Math.max(messages, 1) * ROW_BYTES, until);
      });
    } catch (error) {
      this.#stored.delete(caller.account);
      throw error;
    }
  }

  close(): void {
    clearInterval(this.#expiry);
  }
}
