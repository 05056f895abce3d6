import { MINUTE } from "@skapi/protocol/units";
import type Sqlite from "better-sqlite3";
import { withDatabase } from "../paths.ts";

// The SDK keeps for ever what it never needs again: each payload that was sent, twice, and each
// that came. These are its own tables, where kind 1 is an application message.

/** States 4 and 5 are "failed" and "done". */
const FINISHED_SENDS = "SELECT id FROM group_intents WHERE kind = 1 AND state IN (4, 5)";
/** Status 1 is "not yet published". */
const PUBLISHED_MESSAGES = "SELECT id FROM group_messages WHERE kind = 1 AND delivery_status != 1";
/** The SDK waits for each transaction, so none may take long. */
const ROWS_AT_ONCE = 16;

function deleteRows(db: Sqlite.Database, table: string, ids: unknown[]): void {
  const remove = db.prepare(`DELETE FROM ${table} WHERE id = ?`);
  const removeSome = db.transaction((some: unknown[]) => some.forEach((id) => remove.run(id)));
  for (let at = 0; at < ids.length; at += ROWS_AT_ONCE) {
    removeSome.immediate(ids.slice(at, at + ROWS_AT_ONCE));
  }
}

/** In the SDK's nanoseconds. Its time for storing a message runs up to a minute ahead. */
function surelyScanned(scannedAt: number): bigint {
  return BigInt(scannedAt - MINUTE) * 1_000_000n;
}

/** Only while no client has the file open. Gives what a pruning has freed back to the disk. */
export function compactDatabase(path: string): void {
  withDatabase(path, (db) => {
    const pages = (name: string): number => db.pragma(name, { simple: true }) as number;
    if (pages("freelist_count") > pages("page_count") / 4) db.exec("VACUUM");
  });
}

/**
 * Beside an open client, only from a process of its own. A minute of a transfer is too much to
 * keep, so it also takes our own messages, and those that the inbox had by `deliveredBy`.
 */
export function pruneDatabase(
  path: string,
  inboxPath: string,
  scannedAt: number,
  deliveredBy: number,
): void {
  withDatabase(path, (db) => {
    db.pragma("synchronous = NORMAL");
    db.prepare("ATTACH ? AS inbox").run(inboxPath);
    const messages = db
      .prepare(
        `${PUBLISHED_MESSAGES} AND (
           lower(hex(id)) IN (SELECT id FROM inbox.known WHERE at < ?)
           OR sender_inbox_id = (SELECT inbox_id FROM identity)
           OR inserted_at_ns < ?)`,
      )
      .pluck()
      .all(deliveredBy, surelyScanned(scannedAt));
    db.exec("DETACH inbox");
    deleteRows(db, "group_messages", messages);
    deleteRows(db, "group_intents", db.prepare(FINISHED_SENDS).pluck().all());
  });
}
