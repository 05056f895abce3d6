import { statfsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { DoorRefusal } from "@skapi/protocol/door";
import { KIB, MIB, SECOND } from "@skapi/protocol/units";
import { expiryPeriod } from "../embedded-node.ts";
import { GrpcFailure, GRPC } from "../wire.ts";
import { keyHolderOf } from "./keys.ts";
import type { Records } from "./records.ts";
import { forbidden, type Purpose } from "./rules.ts";

/** What a database keeps beside an item's own bytes. */
const ROW_BYTES = 512;
/** More than a mark, or the commit that opens a conversation. */
const SMALL_BYTES = 4 * KIB;
const FOR_EVER = Number.MAX_SAFE_INTEGER;
/** Left for the machine's other work, and for deleting, which takes space too. */
const DISK_RESERVE = 256 * MIB;

/** A call that a quota stopped. The connections of `account`, if there is one, are told why. */
export class QuotaSpent extends GrpcFailure {
  readonly account: string | undefined;
  readonly refusal: DoorRefusal;

  constructor(account: string | undefined, refusal: DoorRefusal) {
    super(GRPC.RESOURCE_EXHAUSTED, `the relay's limit on ${refusal} is reached`);
    this.account = account;
    this.refusal = refusal;
  }
}

interface Seat {
  inbox: string;
  account: string;
}

interface TakenSeat extends Seat {
  isFirst: number;
}

/**
 * What a write is charged to: the quota of the key `account`, or with `other`, a purse beside it. A
 * purse has a guest's quota, and holds what that key has asked of one other.
 */
interface Payer {
  account: string;
  other?: string;
}

/** In place of `other`, while nobody else has come into the conversation. */
const NOBODY = "";

/**
 * An owner answers whoever asks, so nothing that it writes to another key may spend its own quota.
 * Nor may it spend that key's, unless it gave that key out itself.
 */
function payerOf(writer: TakenSeat, reader: Seat | undefined, bytes: number): Payer {
  const { account } = writer;
  if (keyHolderOf(account).guest !== undefined) return { account };
  // A client that stays out of the conversation can still have asked for what is written in it.
  if (reader === undefined) return bytes > SMALL_BYTES ? { account, other: NOBODY } : { account };
  const { owner, guest } = keyHolderOf(reader.account);
  if (owner === account) return { account: reader.account };
  // Of two owners, the client is the one who made first contact.
  return guest === undefined && writer.isFirst
    ? { account, other: reader.account }
    : { account: reader.account, other: account };
}

export interface AccountsOptions {
  retentionMs: number;
  purseBytes: number;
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

  #seatsIn(topic: Buffer): TakenSeat[] {
    const sql = "SELECT inbox, account, is_first AS isFirst FROM seats WHERE topic = ?";
    return this.#records.all(sql, topic);
  }

  #sit(topic: Buffer, { inbox, account, isFirst }: TakenSeat): void {
    this.#records.run("REPLACE INTO seats VALUES (?, ?, ?, ?)", topic, inbox, account, isFirst);
  }

  #charge({ account, other }: Payer, bytes: number, until: number): void {
    const { purseBytes, maxStoredBytes } = this.#options;
    const purse = other === undefined ? account : `${account}/${other}`;
    const stored = (this.#stored.get(purse) ?? this.#records.bytesIn(purse)) + bytes;
    if (stored > (other === undefined ? maxStoredBytes(account) : purseBytes)) {
      throw new QuotaSpent(other === NOBODY ? undefined : account, "storage");
    }
    this.#records.run(
      "INSERT INTO charges VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes",
      purse,
      until,
      bytes,
    );
    this.#stored.set(purse, stored);
  }

  /**
   * A conversation has two seats: one for the inbox that first writes in it, and one for the next
   * that comes, which only a welcome has told its id.
   */
  #enter(topic: Buffer, writer: Seat, bytes: number): Payer {
    const seats = this.#seatsIn(topic);
    const own = seats.find(({ inbox }) => inbox === writer.inbox);
    if (own === undefined) {
      if (seats.length >= 2) throw forbidden("the conversation is between two others");
      this.#charge(writer, ROW_BYTES, FOR_EVER);
    }
    const seat = { ...writer, isFirst: own?.isFirst ?? Number(seats.length === 0) };
    if (own?.account !== writer.account) this.#sit(topic, seat);
    const reader = seats.find((one) => one !== own);
    return payerOf(seat, reader, bytes);
  }

  /** Each welcome makes its recipient replace its key package, which takes no more room for that. */
  #growthOf(installation: Buffer, bytes: number): number {
    const sql = "SELECT bytes FROM key_packages WHERE installation = ?";
    const paid = this.#records.get<{ bytes: number }>(sql, installation)?.bytes ?? 0;
    if (bytes <= paid) return 0;
    this.#records.run("REPLACE INTO key_packages VALUES (?, ?)", installation, bytes);
    return bytes - paid;
  }

  /** Throws a `GrpcFailure`, or charges for a call of `bytes`, whether or not the node takes it. */
  admit(caller: Seat, intent: Purpose, bytes: number): void {
    const { readsIn, writesIn = [], messages = 0, isLasting, replaces } = intent;
    if (readsIn !== undefined) {
      const [first, second] = this.#seatsIn(readsIn);
      const isFree = first && !second && first.inbox !== caller.inbox;
      if (isFree) this.#sit(readsIn, { ...caller, isFirst: 0 });
    }
    if (messages === 0 && !isLasting) return;
    if (this.isDiskFull) throw new QuotaSpent(caller.account, "disk");

    const { retentionMs } = this.#options;
    const period = expiryPeriod(retentionMs);
    const until = isLasting ? FOR_EVER : Math.ceil((Date.now() + retentionMs) / period) * period;
    const cost = bytes + Math.max(messages, 1) * ROW_BYTES;
    try {
      this.#records.atomically(() => {
        const payers = writesIn.map((topic) => this.#enter(topic, caller, bytes));
        const [first = caller] = payers;
        const payer = payers.every((one) => isDeepStrictEqual(one, first)) ? first : caller;
        this.#charge(payer, replaces ? this.#growthOf(replaces, cost) : cost, until);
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
