import { hash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readAgent } from "@skapi/host/home/agent-file";
import { suspectPath } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import Sqlite from "better-sqlite3";

export function isFirstNetwork(home: Home, network: string): boolean {
  return readAgent(home)?.network === network;
}

/** Networks do not interconnect, so each has an installation and a database of its own. */
export function xmtpDatabase(home: Home, network: string): string {
  if (isFirstNetwork(home, network)) return home.xmtp;
  return join(home.bridge, `xmtp-${hash("sha256", network).slice(0, 16)}.db`);
}

/** Where an owner keeps a public relay's sealed copy of its keys. */
export function sealedKeysPath(home: Home, network: string): string {
  return join(home.bridge, `relay-${hash("sha256", network).slice(0, 16)}.sealed`);
}

/** A SQLite database in WAL mode is up to three files. */
export function sqliteFiles(path: string): string[] {
  return [path, `${path}-wal`, `${path}-shm`];
}

export function removeDatabase(path: string): void {
  for (const file of [...sqliteFiles(path), suspectPath(path)]) rmSync(file, { force: true });
}

/** Opens a database that must exist, for one piece of work. */
export function withDatabase<Value>(path: string, work: (db: Sqlite.Database) => Value): Value {
  const db = new Sqlite(path, { fileMustExist: true });
  try {
    return work(db);
  } finally {
    db.close();
  }
}
