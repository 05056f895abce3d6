import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import {
  type Database,
  isCorruption,
  mendableError,
  openDatabase,
} from "@skapi/host/home/database";
import type { Incoming, Mark } from "@skapi/protocol/bridge-api";
import { messageOf } from "@skapi/protocol/errors";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { logWarning } from "./log.ts";
import type { XmtpMessage } from "./connection.ts";

const MIGRATIONS = [
  `CREATE TABLE messages (
     position INTEGER PRIMARY KEY,
     sender TEXT NOT NULL,
     bytes INTEGER NOT NULL,
     text TEXT NOT NULL
   );
   CREATE TABLE known (id TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
   CREATE TABLE progress (acknowledged INTEGER NOT NULL, scanned_at INTEGER NOT NULL);
   INSERT INTO progress VALUES (0, 0);`,
  // A `source` is the name of one network's XMTP database.
  `CREATE TABLE scans (source TEXT PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
   INSERT INTO scans SELECT 'xmtp.db', scanned_at FROM progress;
   ALTER TABLE progress DROP COLUMN scanned_at;
   ALTER TABLE known ADD COLUMN source TEXT NOT NULL DEFAULT 'xmtp.db';
   CREATE TABLE routes (
     peer TEXT NOT NULL,
     network TEXT NOT NULL,
     turn INTEGER NOT NULL,
     PRIMARY KEY (peer, network)
   ) WITHOUT ROWID;
   CREATE INDEX routes_by_turn ON routes (turn);`,
  "CREATE TABLE marks (serial INTEGER, nonce TEXT, PRIMARY KEY (serial, nonce)) WITHOUT ROWID;",
];

export interface InboxLimits {
  senderBytes: number;
  totalBytes: number;
}

const LIMITS: InboxLimits = { senderBytes: 256 * MIB, totalBytes: 1024 * MIB };
/** Charged for each message, so that empty ones count too. */
const ROW_BYTES = 256;
/** The SDK's time for storing a message runs up to a minute ahead, so a scan meets it again. */
const KNOWN_FOR = 3 * MINUTE;

/** Strangers add to them too. A peer whose route has gone is looked for again. */
const MAX_ROUTES = 100_000;

const MARKS_KEPT = 64;

/** Where messages come from. */
export interface Source {
  network: string;
  /** The name of its XMTP database. */
  database: string;
}

export interface Stored extends Incoming {
  position: number;
}

/** Holds each message from its arrival until the core acknowledges it. */
export class Inbox extends EventEmitter<{
  message: [Stored];
  marks: [];
  damaged: [unknown];
  connected: [];
  arriving: [];
}> {
  /** Why the last write failed, until one succeeds. */
  fault: unknown;
  /** The newest that any network has shown, in this run or an earlier one. */
  marks: Mark[];
  /** Whether one has shown its marks in this run. */
  hasFreshMarks = false;
  /** Whether this run has made its file. */
  readonly isNew: boolean;
  readonly #path: string;
  readonly #limits: InboxLimits;
  readonly #db: Database;
  readonly #transact: (work: () => unknown) => unknown;
  readonly #heldBySender = new Map<string, number>();
  /** A message and its answer ask for the same ones. */
  #lastRoutes: { peer: string; networks: string[] } | undefined;
  #held = 0;
  #newest = 0;

  constructor(path: string, limits: InboxLimits = LIMITS) {
    super();
    this.setMaxListeners(0);
    this.isNew = !existsSync(path);
    this.#path = path;
    this.#limits = limits;
    try {
      this.#db = openDatabase(path, MIGRATIONS);
      this.#transact = this.#db.transaction((work: () => unknown) => work());
      // Messages are seldom read back, so the default 16 MB would only hold what has passed.
      this.#db.pragma("cache_size = -2048");
      this.#newest = this.acknowledged;
      this.marks = this.#db.sql("SELECT * FROM marks").all() as Mark[];
      const rows = this.#db.sql("SELECT position, sender, bytes FROM messages").raw().iterate();
      for (const [position, sender, bytes] of rows as Iterable<[number, string, number]>) {
        this.#newest = position;
        this.#charge(sender, bytes);
      }
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(error: unknown): unknown {
    const explained = mendableError(this.#path, error);
    if (isCorruption(error)) this.emit("damaged", explained);
    return explained;
  }

  #read<Value>(work: () => Value): Value {
    try {
      return work();
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #write<Value>(work: () => Value): Value {
    try {
      const value = this.#transact(work) as Value;
      this.fault = undefined;
      return value;
    } catch (error) {
      this.fault = this.#explain(error);
      throw this.fault;
    }
  }

  #charge(sender: string, bytes: number): void {
    const held = (this.#heldBySender.get(sender) ?? 0) + bytes;
    if (held === 0) this.#heldBySender.delete(sender);
    else this.#heldBySender.set(sender, held);
    this.#held += bytes;
  }

  isKnown(id: string): boolean {
    return this.#read(() => this.#db.sql("SELECT 1 FROM known WHERE id = ?").get(id)) !== undefined;
  }

  /** Ignores a repeat. Past a limit it drops the message, which its sender then sends anew. */
  add({ id, from, text }: XmtpMessage, { network, database }: Source): void {
    // First, since the answer goes by it.
    this.noteRoute(from, network);
    const now = Date.now();
    const bytes = Buffer.byteLength(text) + ROW_BYTES;
    const fits =
      (this.#heldBySender.get(from) ?? 0) + bytes <= this.#limits.senderBytes &&
      this.#held + bytes <= this.#limits.totalBytes;
    // Follows the clock, so that a cursor from a lost inbox lies before all that a new one holds.
    const position = Math.max(this.#newest + 1, now * 1000);
    const stored = this.#write(() => {
      const note = this.#db.sql("INSERT OR IGNORE INTO known VALUES (?, ?, ?)");
      const isNew = note.run(id, now, database).changes > 0;
      if (!isNew || !fits) return false;
      this.#db.sql("INSERT INTO messages VALUES (?, ?, ?, ?)").run(position, from, bytes, text);
      return true;
    });
    if (!fits) logWarning("the inbox is full", `dropped a message from ${from}`);
    if (!stored) return;
    this.#newest = position;
    this.#charge(from, bytes);
    this.emit("message", { position, from, text });
  }

  /** The position that a cursor names. Anything that this inbox never gave out names the start. */
  positionOf(cursor: unknown): number {
    const position = typeof cursor === "string" && /^\d{1,16}$/.test(cursor) ? Number(cursor) : 0;
    return position <= this.#newest ? position : 0;
  }

  next(position: number): Stored | undefined {
    const sql = this.#db.sql(
      'SELECT position, sender AS "from", text FROM messages WHERE position > ? ORDER BY position',
    );
    return this.#read(() => sql.get(position)) as Stored | undefined;
  }

  get acknowledged(): number {
    return this.#db.sql("SELECT acknowledged FROM progress").pluck().get() as number;
  }

  /** Forgets every message, and gives the position behind them. */
  empty(): number {
    this.acknowledge(this.#newest);
    return this.#newest;
  }

  acknowledge(position: number): void {
    const freed = this.#write(() => {
      this.#db.sql("UPDATE progress SET acknowledged = max(acknowledged, ?)").run(position);
      const forget = this.#db.sql(
        "DELETE FROM messages WHERE position <= ? RETURNING sender, bytes",
      );
      return forget.raw().all(position) as [string, number][];
    });
    for (const [sender, bytes] of freed) this.#charge(sender, -bytes);
  }

  /** They are stored, since a network's messages can still wait here when it is down. */
  noteMarks(seen: Mark[]): void {
    const unseen = seen.filter(({ nonce }) => !this.marks.some((mark) => mark.nonce === nonce));
    const newestFirst = [...unseen, ...this.marks].sort((a, b) => b.serial - a.serial);
    this.marks = newestFirst.slice(0, MARKS_KEPT);
    this.hasFreshMarks = true;
    this.emit("marks");
    if (unseen.length === 0) return;
    try {
      this.#write(() => {
        const add = this.#db.sql("INSERT OR IGNORE INTO marks VALUES (:serial, :nonce)");
        for (const mark of unseen) add.run(mark);
        this.#db.sql("DELETE FROM marks WHERE serial < ?").run(this.marks.at(-1)?.serial);
      });
    } catch (error) {
      logWarning("cannot store a mark", messageOf(error));
    }
  }

  /** Whatever the SDK had stored in its database by this time has been offered to `add`. */
  scannedAt({ database }: Source): number {
    const sql = this.#db.sql("SELECT at FROM scans WHERE source = ?");
    return (this.#read(() => sql.pluck().get(database)) as number | undefined) ?? 0;
  }

  markScanned(time: number, { database }: Source): void {
    this.#write(() => {
      this.#db.sql("REPLACE INTO scans VALUES (?, ?)").run(database, time);
      this.#db.sql("DELETE FROM known WHERE at < ? AND source = ?").run(time - KNOWN_FOR, database);
      if (this.#held === 0) this.#db.pragma("incremental_vacuum");
    });
  }

  /** The networks that a peer is known on, the one that it last used first. */
  routesTo(peer: string): readonly string[] {
    if (this.#lastRoutes?.peer !== peer) {
      const sql = this.#db.sql("SELECT network FROM routes WHERE peer = ? ORDER BY turn DESC");
      this.#lastRoutes = { peer, networks: this.#read(() => sql.pluck().all(peer)) as string[] };
    }
    return this.#lastRoutes.networks;
  }

  noteRoute(peer: string, network: string): void {
    if (this.routesTo(peer)[0] === network) return;
    this.#lastRoutes = undefined;
    this.#write(() => {
      const turn = this.#db
        .sql("SELECT ifnull(max(turn), 0) + 1 FROM routes")
        .pluck()
        .get() as number;
      this.#db.sql("REPLACE INTO routes VALUES (?, ?, ?)").run(peer, network, turn);
      this.#db.sql("DELETE FROM routes WHERE turn < ?").run(turn - MAX_ROUTES);
    });
  }

  forget({ network, database }: Source): void {
    this.#lastRoutes = undefined;
    this.#write(() => {
      this.#db.sql("DELETE FROM routes WHERE network = ?").run(network);
      this.#db.sql("DELETE FROM known WHERE source = ?").run(database);
      this.#db.sql("DELETE FROM scans WHERE source = ?").run(database);
    });
  }

  /** Makes a write, to bring `fault` up to date. */
  tryWriting(): void {
    try {
      this.#write(() => this.#db.sql("REPLACE INTO known VALUES ('', ?, '')").run(Date.now()));
    } catch (error) {
      logWarning("cannot write", messageOf(error));
    }
  }

  close(): void {
    this.#db.close();
  }
}
