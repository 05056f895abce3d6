import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { logWarning } from "../log.ts";
import { databaseBytes } from "./database.ts";

const PROGRAM = fileURLToPath(new URL("./prune-main.ts", import.meta.url));
const PRUNE_AFTER_BYTES = 24 * MIB;
/** What the SDK stores beside each message's text. */
const ROW_BYTES = 1024;

/**
 * Keeps the SDK's database from growing while its client is open: later messages take the pages
 * that a pruning frees. The work is another process's, since the SDK has its own copy of SQLite,
 * and two copies in one process undo each other's file locks.
 */
export class Pruner {
  readonly #path: string;
  readonly #inboxPath: string;
  #stored = 0;
  #size: number;
  #isRunning = false;

  constructor(path: string, inboxPath: string) {
    this.#path = path;
    this.#inboxPath = inboxPath;
    this.#size = databaseBytes(path);
  }

  /** The SDK has stored one more copy of `text`. */
  onStored(text: string): void {
    this.#stored += Buffer.byteLength(text) + ROW_BYTES;
  }

  runIfDue(scannedAt: number): void {
    // The file's growth tells of messages that the bridge ignores, such as those of large groups.
    const added = Math.max(this.#stored, databaseBytes(this.#path) - this.#size);
    if (this.#isRunning || added < PRUNE_AFTER_BYTES) return;
    this.#isRunning = true;
    this.#stored = 0;
    const now = Date.now();
    const times = [Math.min(scannedAt, now), now].map(String);
    const args = [PROGRAM, this.#path, this.#inboxPath, ...times];
    execFile(process.execPath, args, { timeout: MINUTE }, (error, _, printed) => {
      this.#isRunning = false;
      this.#size = databaseBytes(this.#path);
      if (error) logWarning("cannot prune the XMTP database", printed || error.message);
    });
  }
}
