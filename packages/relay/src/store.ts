import { hash } from "node:crypto";
import { EventEmitter } from "node:events";
import { type Database, openDatabase, storing } from "@skapi/host/home/database";

const MIGRATIONS = [
  `CREATE TABLE entries (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     log TEXT NOT NULL,
     topic BLOB NOT NULL,
     digest BLOB NOT NULL,
     created_at INTEGER NOT NULL,
     encoded BLOB NOT NULL
   );
   CREATE INDEX entries_by_topic ON entries (log, topic, id);
   CREATE INDEX entries_by_age ON entries (log, created_at);
   CREATE UNIQUE INDEX entries_once ON entries (digest);
   CREATE TABLE key_packages (installation BLOB PRIMARY KEY, data BLOB NOT NULL);
   CREATE TABLE addresses (address TEXT PRIMARY KEY, inbox TEXT NOT NULL);`,
];

export type LogKind = "group" | "welcome" | "commit" | "identity" | "start";

const NO_TOPIC = Buffer.alloc(0);

export interface LogItem {
  id: number;
  /** As a client receives it. */
  encoded: Buffer;
}

export interface Stamp {
  id: number;
  createdNs: string;
}

function eventName(log: LogKind, topic: Buffer): string {
  return `${log}/${topic.toString("hex")}`;
}

function digestOf(log: LogKind, topic: Buffer, data: Buffer): Buffer {
  return hash("sha256", `${eventName(log, topic)}/${hash("sha256", data)}`, "buffer");
}

/** Append-only logs by topic, the newest key package of each installation, and wallets' inboxes. */
export class RelayStore {
  readonly #db: Database;
  readonly #appended = new EventEmitter().setMaxListeners(0);
  #lastId: number;
  #lastNs = 0n;

  constructor(path: string) {
    this.#db = openDatabase(path, MIGRATIONS);
    const found = (this.#value("SELECT seq FROM sqlite_sequence") as number | undefined) ?? 0;
    // The file may be from a backup. Each run's ids start from the clock, past all that clients
    // have seen, and its first entry says which ids it has skipped.
    this.#lastId = Math.max(found, Date.now() * 1000);
    const skippedFrom = Buffer.from(String(found));
    storing(path, () => this.append("start", NO_TOPIC, skippedFrom, () => skippedFrom));
  }

  get lastId(): number {
    return this.#lastId;
  }

  /** Whether only a later state of this file can have given out that id. */
  hasLost(id: number): boolean {
    const [start] = this.after("start", NO_TOPIC, id);
    return id > (start === undefined ? this.#lastId : Number(start.encoded.toString()));
  }

  #value(text: string, ...values: unknown[]): unknown {
    return this.#db.sql(text).pluck().get(values);
  }

  atomically(work: () => void): void {
    this.#db.transaction(work)();
  }

  has(log: LogKind, topic: Buffer, data: Buffer): boolean {
    return this.#value("SELECT 1 FROM entries WHERE digest = ?", digestOf(log, topic, data)) === 1;
  }

  /** Ignores `data` that the topic already holds, since a client repeats a write that timed out. */
  append(log: LogKind, topic: Buffer, data: Buffer, encode: (stamp: Stamp) => Buffer): void {
    const now = Date.now();
    const nowNs = BigInt(now) * 1_000_000n;
    // Clients find a message again by its time, so no two may share one.
    this.#lastNs = nowNs > this.#lastNs ? nowNs : this.#lastNs + 1000n;
    const id = ++this.#lastId;
    this.#db
      .sql("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?)")
      .run([
        id,
        log,
        topic,
        digestOf(log, topic, data),
        now,
        encode({ id, createdNs: String(this.#lastNs) }),
      ]);
    // Once any transaction around this has ended.
    queueMicrotask(() => this.#appended.emit(eventName(log, topic)));
  }

  /** Returns the function that ends the watch. */
  watch(log: LogKind, topic: Buffer, onAppend: () => void): () => void {
    this.#appended.on(eventName(log, topic), onAppend);
    return () => this.#appended.off(eventName(log, topic), onAppend);
  }

  after(log: LogKind, topic: Buffer, id: number): Iterable<LogItem> {
    return this.#db
      .sql("SELECT id, encoded FROM entries WHERE log = ? AND topic = ? AND id > ? ORDER BY id")
      .iterate([log, topic, id]) as Iterable<LogItem>;
  }

  /** Newest first. */
  before(log: LogKind, topic: Buffer, id: number): Iterable<LogItem> {
    return this.#db
      .sql(
        "SELECT id, encoded FROM entries WHERE log = ? AND topic = ? AND id < ? ORDER BY id DESC",
      )
      .iterate([log, topic, id]) as Iterable<LogItem>;
  }

  count(log: LogKind, topic: Buffer): number {
    const sql = "SELECT count(*) FROM entries WHERE log = ? AND topic = ?";
    return this.#value(sql, log, topic) as number;
  }

  /** Identity logs are kept for ever: without its start, a log proves nothing. */
  forgetMessagesBefore(time: number): void {
    const sql =
      "DELETE FROM entries WHERE log IN ('group', 'welcome', 'commit') AND created_at < ?";
    this.#db.sql(sql).run([time]);
    this.#db.pragma("incremental_vacuum");
    // The file shrinks only once the log has been written back.
    this.#db.pragma("wal_checkpoint(TRUNCATE)");
  }

  keyPackage(installation: Buffer): Buffer | undefined {
    const sql = "SELECT data FROM key_packages WHERE installation = ?";
    return this.#value(sql, installation) as Buffer | undefined;
  }

  putKeyPackage(installation: Buffer, data: Buffer): void {
    this.#db.sql("REPLACE INTO key_packages VALUES (?, ?)").run([installation, data]);
  }

  inboxOf(address: string): string | undefined {
    const sql = "SELECT inbox FROM addresses WHERE address = ?";
    return this.#value(sql, address) as string | undefined;
  }

  link(address: string, inbox: string): void {
    this.#db.sql("REPLACE INTO addresses VALUES (?, ?)").run([address, inbox]);
  }

  unlink(address: string, inbox: string): void {
    this.#db.sql("DELETE FROM addresses WHERE address = ? AND inbox = ?").run([address, inbox]);
  }

  close(): void {
    this.#appended.removeAllListeners();
    this.#db.close();
  }
}
