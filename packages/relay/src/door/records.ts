import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { type Database, openDatabase } from "@skapi/host/home/database";

// Apart from `relay.db`, which a door with an upstream node does not have. A key's `account` is an
// owner's id, or `<owner's id>.<guest's id>`.
const MIGRATIONS = [
  `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE owners (
     id TEXT PRIMARY KEY,
     name TEXT NOT NULL,
     root TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     revoked INTEGER NOT NULL DEFAULT 0
   ) WITHOUT ROWID;
   CREATE TABLE guests (
     owner TEXT NOT NULL,
     id TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     revoked INTEGER NOT NULL DEFAULT 0,
     PRIMARY KEY (owner, id)
   ) WITHOUT ROWID;
   CREATE TABLE charges (
     account TEXT NOT NULL,
     until INTEGER NOT NULL,
     bytes INTEGER NOT NULL,
     PRIMARY KEY (account, until)
   ) WITHOUT ROWID;
   CREATE TABLE seats (
     topic BLOB NOT NULL,
     inbox TEXT NOT NULL,
     account TEXT NOT NULL,
     PRIMARY KEY (topic, inbox)
   ) WITHOUT ROWID;`,
  `ALTER TABLE seats ADD COLUMN is_first INTEGER NOT NULL DEFAULT 0;
   CREATE TABLE key_packages (installation BLOB PRIMARY KEY, bytes INTEGER NOT NULL) WITHOUT ROWID;`,
];

/** What a door remembers: its keys, what each has stored, and who is in each conversation. */
export class Records {
  readonly path: string;
  readonly #db: Database;

  constructor(dataDir: string) {
    this.path = join(dataDir, "door.db");
    this.#db = openDatabase(this.path, MIGRATIONS);
  }

  run(text: string, ...values: unknown[]): void {
    this.#db.sql(text).run(values);
  }

  get<Row>(text: string, ...values: unknown[]): Row | undefined {
    return this.#db.sql(text).get(values) as Row | undefined;
  }

  all<Row>(text: string, ...values: unknown[]): Row[] {
    return this.#db.sql(text).all(values) as Row[];
  }

  atomically<Value>(work: () => Value): Value {
    return this.#db.transaction(work).immediate();
  }

  /** For what an operator or an owner saw confirmed, which must outlive a power cut too. */
  durably<Value>(work: () => Value): Value {
    this.#db.pragma("synchronous = FULL");
    try {
      return this.atomically(work);
    } finally {
      this.#db.pragma("synchronous = NORMAL");
    }
  }

  /** Changes whenever another process has written. */
  get version(): number {
    return this.#db.pragma("data_version", { simple: true }) as number;
  }

  #setting(name: string): string | undefined {
    return this.get<{ value: string }>("SELECT value FROM settings WHERE name = ?", name)?.value;
  }

  /** The secret with which agents' copies of the keys are sealed. */
  get seal(): string {
    const made = randomBytes(32).toString("hex");
    this.durably(() => this.run("INSERT OR IGNORE INTO settings VALUES ('seal', ?)", made));
    return this.#setting("seal") ?? made;
  }

  /** The address that links name, as the door was last started with. */
  get url(): string | undefined {
    return this.#setting("url");
  }

  set url(url: string) {
    this.run("REPLACE INTO settings VALUES ('url', ?)", url);
  }

  /** With all of the key's purses, whose names are `<account>/…`. */
  storedBytes(account: string): number {
    const sql = "SELECT total(bytes) AS bytes FROM charges WHERE account BETWEEN ? AND ?";
    const purses = this.get<{ bytes: number }>(sql, `${account}/`, `${account}/~`)?.bytes ?? 0;
    return this.bytesIn(account) + purses;
  }

  bytesIn(purse: string): number {
    const sql = "SELECT total(bytes) AS bytes FROM charges WHERE account = ?";
    return this.get<{ bytes: number }>(sql, purse)?.bytes ?? 0;
  }

  close(): void {
    this.#db.close();
  }
}
