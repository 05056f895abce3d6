import { chmodSync, existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import Sqlite from "better-sqlite3";
import { storageError } from "./database.ts";
import { errnoOf, unlessErrno } from "../files.ts";
import type { Home } from "./home.ts";
import { poll } from "../retry.ts";

type Holder = "daemon" | "core" | "bridge" | "serve";

export interface Lock {
  letGo(): void;
}

/** Long enough to outlast another process's `isLocked`, which holds the lock for an instant. */
const BRIEF_WAIT_MS = 250;
const LOOK_WAIT_MS = 10;
const PREDECESSOR_WAIT_MS = 15_000;

/** A connection that the garbage collector closed would give up its lock. */
const held = new Set<Sqlite.Database>();

export function lockPath(home: Home, holder: Holder): string {
  return join(home.run, `${holder}.lock`);
}

/** Node has no file locks, but SQLite's are the kernel's, and die with their process. */
function tryLock(path: string): Lock | undefined {
  let db: Sqlite.Database | undefined;
  try {
    // SQLite would open a file that it may not write, and then pretend to lock it.
    unlessErrno(["ENOENT"], () => chmodSync(path, 0o600));
    db = new Sqlite(path, { timeout: 0 });
    chmodSync(path, 0o600);
    db.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    db?.close();
    if (errnoOf(error) === "SQLITE_BUSY") return undefined;
    if (errnoOf(error) !== "SQLITE_NOTADB") throw storageError(path, error);
    // A lock's file holds nothing, so a damaged one is emptied for the next try.
    truncateSync(path);
    return undefined;
  }
  const connection = db;
  held.add(connection);
  return { letGo: () => held.delete(connection.close()) };
}

/** Undefined if the lock is still another's after `waitMs`. */
export function acquireLock(path: string, waitMs = BRIEF_WAIT_MS): Promise<Lock | undefined> {
  return poll(() => tryLock(path), waitMs);
}

/**
 * The one test of whether a process runs. A process id is none: it is reused, is copied with its
 * home, and means nothing in a sandbox. This works on a read-only disk too.
 */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  let db: Sqlite.Database | undefined;
  try {
    db = new Sqlite(path, { timeout: 0, fileMustExist: true });
    db.exec("PRAGMA schema_version; PRAGMA journal_mode = MEMORY");
    // A holder of an earlier release lets readers in. The wait outlasts another look like this.
    db.exec(`PRAGMA busy_timeout = ${LOOK_WAIT_MS}; BEGIN IMMEDIATE`);
    return false;
  } catch (error) {
    if (errnoOf(error) === "SQLITE_BUSY") return true;
    if (errnoOf(error) === "SQLITE_NOTADB" || !existsSync(path)) return false;
    throw storageError(path, error);
  } finally {
    db?.close();
  }
}

/** Waits for a predecessor that is still stopping. Two of a service never share a home. */
export async function lockService(home: Home, service: "core" | "bridge"): Promise<Lock> {
  const lock = await acquireLock(lockPath(home, service), PREDECESSOR_WAIT_MS);
  if (lock !== undefined) return lock;
  const message = `Another skapi-${service} is running in ${home.dir}. End that process first.`;
  throw new SkapiError("ALREADY_RUNNING", message);
}
