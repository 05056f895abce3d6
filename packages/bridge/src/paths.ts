import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "@skapi/host/home/home";

export interface BridgePaths {
  /** The wallet key, which owns the inbox. */
  identity: string;
  /** The SDK's own database: this installation's keys and its conversations. */
  xmtp: string;
  inbox: string;
}

export function bridgePaths(home: Home): BridgePaths {
  return {
    identity: join(home.bridge, "identity.json"),
    xmtp: join(home.bridge, "xmtp.db"),
    inbox: join(home.bridge, "inbox.db"),
  };
}

/** A SQLite database in WAL mode is up to three files. */
export function sqliteFiles(path: string): string[] {
  return [path, `${path}-wal`, `${path}-shm`];
}

export function removeDatabase(path: string): void {
  for (const file of sqliteFiles(path)) rmSync(file, { force: true });
}
