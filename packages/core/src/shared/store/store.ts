import { closeSync, fdatasync, openSync } from "node:fs";
import { promisify } from "node:util";
import { type Database, mendableError, openDatabase } from "@skapi/host/home/database";
import { MIGRATIONS } from "./migrations.ts";

type Value = string | number | Uint8Array | null;

/** The statements alone, for a part that has no say in when they reach the disk. */
export type Tables = Pick<Store, "get" | "all" | "run">;

const syncFile = promisify(fdatasync);
const NEVER = new Promise<never>(() => {});

/**
 * The core's database. All writes of one pass of the event loop share a transaction, so a burst of
 * calls costs one commit. Nothing may leave the process before `committed()`.
 *
 * After a failure memory is ahead of the disk. The store then confirms nothing more, and
 * `onFailure` must end the core, whose next start reads the last commit. Work that outlasts
 * `close` meets the same silence, and not an exception in an embedding program.
 */
export class Store {
  /** How many rows have changed since it was opened. */
  changes = 0;
  readonly #path: string;
  readonly #db: Database;
  readonly #onFailure: (error: unknown) => void;
  #commit: PromiseWithResolvers<void> | undefined;
  #lastSync: Promise<void> = Promise.resolve();
  #nextSync: Promise<void> | undefined;
  #log: number | undefined;
  #unsynced = false;
  #ended = false;

  constructor(path: string, onFailure: (error: unknown) => void) {
    this.#path = path;
    try {
      this.#db = openDatabase(path, MIGRATIONS);
    } catch (error) {
      throw mendableError(path, error);
    }
    this.#db.pragma("secure_delete = FAST");
    // 2 MiB: the system caches the file too, and memory must not grow with the history.
    this.#db.pragma("cache_size = -2048");
    this.#db.pragma("temp_store = MEMORY");
    this.#onFailure = onFailure;
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    if (!this.#db.open) return undefined;
    return this.#guard(() => this.#db.sql(sql).get(values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    if (!this.#db.open) return [];
    return this.#guard(() => this.#db.sql(sql).all(values) as Row[]);
  }

  run(sql: string, ...values: Value[]): { changes: number; rowid: number } {
    if (this.#ended) return { changes: 0, rowid: 0 };
    return this.#guard(() => {
      if (this.#commit === undefined) {
        this.#db.sql("BEGIN").run([]);
        this.#commit = Promise.withResolvers();
        setImmediate(() => this.#finish());
      }
      const { changes, lastInsertRowid } = this.#db.sql(sql).run(values);
      this.changes += changes;
      return { changes, rowid: Number(lastInsertRowid) };
    });
  }

  /** What was written so far survives a crash of this process. */
  committed(): Promise<void> {
    return this.#ended ? NEVER : (this.#commit?.promise ?? Promise.resolve());
  }

  /** What was written so far survives a power cut. The wait for the disk blocks no other work. */
  async synced(): Promise<void> {
    await this.committed();
    if (!this.#unsynced) return this.#lastSync;
    this.#nextSync ??= this.#lastSync.then(() => {
      this.#nextSync = undefined;
      this.#unsynced = false;
      this.#lastSync = this.#syncLog();
      return this.#lastSync;
    });
    return this.#nextSync;
  }

  /** Hands free pages back to the disk, and with them what deleted rows left behind. */
  shrink(): void {
    this.#finish();
    this.#guard(() => {
      this.#db.pragma("incremental_vacuum");
      this.#db.pragma("wal_checkpoint(TRUNCATE)");
    });
  }

  async close(): Promise<void> {
    this.#finish();
    if (!this.#ended) await this.synced();
    this.#ended = true;
    this.#db.close();
    if (this.#log !== undefined) closeSync(this.#log);
  }

  #finish(): void {
    const commit = this.#commit;
    if (commit === undefined || this.#ended) return;
    try {
      this.#db.sql("COMMIT").run([]);
      this.#commit = undefined;
      this.#unsynced = true;
      commit.resolve();
    } catch (error) {
      this.#fail(error);
    }
  }

  async #syncLog(): Promise<void> {
    try {
      // SQLite holds no lock on its write-ahead log, so a second descriptor is safe.
      this.#log ??= openSync(`${this.#path}-wal`, "r+");
      await syncFile(this.#log);
    } catch (error) {
      this.#fail(error);
      await NEVER;
    }
  }

  #guard<Answer>(work: () => Answer): Answer {
    try {
      return work();
    } catch (error) {
      throw this.#fail(error);
    }
  }

  #fail(cause: unknown): unknown {
    const error = mendableError(this.#path, cause);
    if (!this.#ended) {
      this.#ended = true;
      this.#onFailure(error);
    }
    return error;
  }
}
