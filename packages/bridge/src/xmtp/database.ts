import { existsSync, fstatSync, readdirSync, statSync } from "node:fs";
import { isSound } from "@skapi/host/home/damage";
import { noteDamage, storageError, suspectPath } from "@skapi/host/home/database";
import { errnoOf } from "@skapi/host/files";
import { poll } from "@skapi/host/retry";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { unlessThrown } from "@skapi/protocol/result";
import { SECOND } from "@skapi/protocol/units";
import { lostDatabase } from "../faults.ts";
import { sqliteFiles, withDatabase } from "../paths.ts";

// These use the pinned SDK's own tables. Call them only while this process has no client open: the
// SDK has a second copy of SQLite, and two copies in one process undo each other's file locks.

const CLOSING_PATIENCE = 5 * SECOND;

function isOpenHere(path: string): boolean {
  const file = statSync(path, { throwIfNoEntry: false });
  const descriptors = (file && unlessThrown(() => readdirSync("/dev/fd"))) ?? [];
  return descriptors.some((descriptor) => {
    const open = unlessThrown(() => fstatSync(Number(descriptor)));
    return open?.ino === file?.ino && open?.dev === file?.dev;
  });
}

/**
 * A client's `close` resolves too soon if its pool is opening one more connection. All of them then
 * stay open, and are closed later from a thread of the SDK's, which may still write. False if
 * that has not happened in time.
 */
export async function untilSdkHasClosed(path: string): Promise<boolean> {
  return (await poll(() => !isOpenHere(path) || undefined, CLOSING_PATIENCE)) ?? false;
}

function otherSchema(path: string, error: unknown): SkapiError {
  return new SkapiError(
    "STORAGE",
    `${path} is sound, but its tables are those of another version of the XMTP SDK ` +
      `(${messageOf(error)}). It was left as it is. Run the skapi that last used this home, or a ` +
      "newer one. To go on with this one instead: skapi identity reinstall",
  );
}

/** Throws unless the file holds an installation of this inbox. */
export function checkDatabase(path: string, inboxId: string): void {
  if (!existsSync(path)) throw lostDatabase(path, "is missing");
  if (statSync(path).size === 0 && databaseBytes(path) === 0) throw lostDatabase(path, "is empty");
  let owner: unknown;
  try {
    owner = withDatabase(path, (db) => db.prepare("SELECT inbox_id FROM identity").pluck().get());
  } catch (error) {
    // A full disk or a wrong owner is no reason to spend an installation.
    const code = errnoOf(error) ?? "";
    if (code === "SQLITE_ERROR") throw otherSchema(path, error);
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(code)) throw storageError(path, error);
    noteDamage(path);
    throw lostDatabase(path, `is damaged (${messageOf(error)})`);
  }
  if (existsSync(suspectPath(path)) && !isSound(path)) throw lostDatabase(path, "is damaged");
  if (owner !== inboxId) throw lostDatabase(path, "is not this agent's");
}

/**
 * To find each conversation's last message, the SDK sorts the text of all messages in memory, at
 * every sync and every listing. The bridge never asks for one, so this leaves it none to sort.
 */
export function omitLastMessages(path: string): void {
  withDatabase(path, (db) => {
    const definition = db.prepare("SELECT sql FROM sqlite_schema WHERE name = 'conversation_list'");
    const view = definition.pluck().get() as string;
    const without = view.replace("gm.kind = 1", "FALSE");
    if (without === view) return;
    db.transaction(() => db.exec("DROP VIEW conversation_list").exec(without))();
  });
}

/** The SDK has no call to renew a key package. Each of its tasks works out its next date anew when it runs. */
export async function makeRenewalDue(dbPath: string): Promise<void> {
  if (!(await untilSdkHasClosed(dbPath))) return;
  withDatabase(dbPath, (db) => {
    const now = BigInt(Date.now()) * 1_000_000n;
    db.prepare("UPDATE identity SET next_key_package_rotation_ns = ?").run(now);
    db.prepare("UPDATE tasks SET next_attempt_at_ns = min(next_attempt_at_ns, ?)").run(now);
    // Until that date it would not notice a peer that has reinstalled.
    db.prepare(
      "UPDATE groups SET installations_last_checked = 0 WHERE installations_last_checked > ?",
    ).run(now);
  });
}

export function databaseBytes(path: string): number {
  const sizes = sqliteFiles(path).map((file) => statSync(file, { throwIfNoEntry: false })?.size);
  return sizes.reduce((sum: number, size = 0) => sum + size, 0);
}
