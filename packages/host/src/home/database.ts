import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import Sqlite from "better-sqlite3";
import { errnoOf } from "../files.ts";

export class Database extends Sqlite {
  readonly #prepared = new Map<string, Sqlite.Statement>();

  /** Prepares each statement once, when it is first used. */
  sql(text: string): Sqlite.Statement {
    let statement = this.#prepared.get(text);
    if (statement === undefined) this.#prepared.set(text, (statement = this.prepare(text)));
    return statement;
  }
}

export const SMALLEST_DATABASE_BYTES = 512;

export function damagedError(path: string, cause?: unknown): SkapiError {
  const message = `${path} is damaged, and was left as it is. Restore it from a backup.`;
  return new SkapiError("STORAGE", message, { cause });
}

/** For a `core.db` that no start can rebuild. */
export function recordsLost(path: string): SkapiError {
  return new SkapiError(
    "STORAGE",
    `${path} is damaged beyond repair, and was left as it is. Stop skapi, and put a backup in ` +
      "its place, or move it away to go on with no peers. Then run: skapi serve --detach && skapi recover",
  );
}

export function isCorruption(error: unknown): boolean {
  const cause = error instanceof SkapiError ? error.cause : error;
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errnoOf(cause) ?? "");
}

/** While it exists, each start checks the database, whatever its size. */
export function suspectPath(path: string): string {
  return `${path}.suspect`;
}

/** As `storageError`, for a database that is in use and that a start can rebuild. */
export function mendableError(path: string, error: unknown): unknown {
  if (!isCorruption(error)) return storageError(path, error);
  noteDamage(path);
  const message = `${path} is damaged. The next start rebuilds it from what can be read.`;
  return new SkapiError("STORAGE", message, {
    cause: error instanceof SkapiError ? error.cause : error,
  });
}

export function noteDamage(path: string): void {
  // The disk may be full or read-only, and the damage is reported all the same.
  unlessThrown(() => writeFileSync(suspectPath(path), "", { mode: 0o600 }));
}

/** Turns SQLite's complaints about the disk or the file into advice; anything else stays a bug. */
export function storageError(path: string, error: unknown): unknown {
  const code = errnoOf(error) ?? "";
  const say = (text: string): SkapiError => new SkapiError("STORAGE", text, { cause: error });
  if (/^(SQLITE_FULL|ENOSPC|EDQUOT|EFBIG)/.test(code)) {
    return say(`The disk that holds ${path} is full. Free some space; what was stored is kept.`);
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damagedError(path, error);
  if (/^(SQLITE_READONLY|EROFS|EPERM)/.test(code)) {
    return say(
      `${path} is read-only here. In a sandbox, run the command outside it. Otherwise check the disk, and the owner of that path.`,
    );
  }
  if (/^(SQLITE_(IOERR|CANTOPEN)|EACCES)/.test(code)) {
    return say(`Cannot write ${path}: ${messageOf(error)}. Check for a full disk, and its owner.`);
  }
  if (/^(ENOTDIR|EEXIST)/.test(code)) {
    return say(`Cannot make the folder ${path}: a file is in the way. Choose another path.`);
  }
  return error;
}

/** Whole or not at all, so that an empty file can only mean damage and never a fresh start. */
function createDatabase(path: string): void {
  const draft = `${path}.new`;
  for (const stale of [`${path}-wal`, `${path}-shm`, suspectPath(path)])
    rmSync(stale, { force: true });
  writeFileSync(draft, "", { mode: 0o600 });
  new Database(draft).exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL").close();
  renameSync(draft, path);
}

/** False if it is missing. SQLite would take an emptied file for a new database, so that throws. */
export function databaseExists(path: string): boolean {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size !== undefined && size < SMALLEST_DATABASE_BYTES)
    throw basename(path) === "core.db" ? recordsLost(path) : damagedError(path);
  return size !== undefined;
}

/** SQL, or a function where stored JSON has to be rewritten. */
type Migration = string | ((db: Database) => void);

function apply(db: Database, migration: Migration): Database {
  if (typeof migration === "string") return db.exec(migration);
  migration(db);
  return db;
}

function versionOf(db: Database, migrations: readonly Migration[]): number {
  const version = db.pragma("user_version", { simple: true }) as number;
  if (version > migrations.length) {
    throw new SkapiError(
      "STORAGE",
      `${db.name} is from a newer skapi (format ${version}, and this one reads up to ` +
        `${migrations.length}). It was left as it is. Upgrade skapi.`,
    );
  }
  return version;
}

function migrate(db: Database, migrations: readonly Migration[]): void {
  const version = versionOf(db, migrations);
  db.pragma("journal_mode = WAL");
  db.pragma("synchronous = NORMAL");
  db.pragma("journal_size_limit = 8388608");
  for (const [index, migration] of migrations.entries()) {
    if (index < version) continue;
    db.transaction(() => apply(db, migration).pragma(`user_version = ${index + 1}`))();
  }
}

/**
 * Opens a database and applies the migrations that it lacks; migration N leaves `user_version` at N.
 * Commits survive a crash of the process. One that must survive a power cut sets `synchronous`.
 */
export function openDatabase(path: string, migrations: readonly Migration[]): Database {
  let db: Database | undefined;
  try {
    if (!databaseExists(path)) createDatabase(path);
    db = new Database(path);
    migrate(db, migrations);
    return db;
  } catch (error) {
    db?.close();
    throw storageError(path, error);
  }
}

/** A database in memory, fully migrated, with the rows of these tables. The file is only read. */
export function copyTables(
  path: string,
  migrations: readonly Migration[],
  tables: readonly string[],
): Database {
  const copy = new Database(":memory:");
  let original: Database | undefined;
  try {
    original = databaseExists(path) ? new Database(path, { readonly: true }) : undefined;
    const version = original ? versionOf(original, migrations) : 0;
    for (const migration of migrations.slice(0, version)) apply(copy, migration);
    const present = copy.prepare("SELECT name FROM sqlite_schema").pluck().all();
    for (const table of tables.filter((name) => present.includes(name))) {
      const rows = original?.prepare<[], unknown[]>(`SELECT * FROM ${table}`).raw().all() ?? [];
      for (const row of rows) {
        copy.prepare(`INSERT INTO ${table} VALUES (${row.map(() => "?").join()})`).run(row);
      }
    }
    for (const migration of migrations.slice(version)) apply(copy, migration);
    return copy;
  } catch (error) {
    throw storageError(path, error);
  } finally {
    original?.close();
  }
}

/** Does `work` on the file or folder at `path`, and explains a failure as `storageError` does. */
export function storing<Value>(path: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw storageError(path, error);
  }
}
