// A page of a database can go bad long before anything reads it. Whoever finds that notes it beside
// the file, and the process that owns the file rebuilds it before it next opens it.

import { existsSync, rmSync, statSync } from "node:fs";
import { MIB } from "@skapi/protocol/units";
import { Database, SMALLEST_DATABASE_BYTES, storageError, suspectPath } from "./database.ts";
import { hasZeroedText, salvage, unlessCorrupt } from "./salvage.ts";

/** A larger database would hold up the start, and is checked soon after it. */
export const CHECKED_AT_START_BYTES = 4 * MIB;

/** One bad text in these fails every call of a peer or a skill, and no peer can store zeros there. */
const SETTINGS_TABLES = "'accounts', 'cards', 'skill_settings'";

function withOpen<Value>(db: Database, work: (db: Database) => Value): Value {
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** Reads every page, and changes none. */
export function isSound(path: string): boolean {
  // The slower one also compares each index with its table, as a query that has failed may have.
  const pragma = existsSync(suspectPath(path)) ? "integrity_check(1)" : "quick_check(1)";
  const check = (db: Database): boolean =>
    db.pragma(pragma, { simple: true }) === "ok" &&
    !db
      .prepare<[], string>(`SELECT name FROM sqlite_schema WHERE name IN (${SETTINGS_TABLES})`)
      .pluck()
      .all()
      .some((name) =>
        db.prepare<[], unknown[]>(`SELECT * FROM ${name}`).raw().all().some(hasZeroedText),
      );
  return (
    withOpen(new Database(path, { readonly: true }), (db) => unlessCorrupt(() => check(db))) ??
    false
  );
}

/** Whether to go on without some rows of these tables. It may write to the rebuilt database. */
type AcceptLoss = (tables: string[], rebuilt: Database) => boolean;

async function rebuild(path: string, accept: AcceptLoss): Promise<boolean> {
  const draftPath = `${path}.rebuilt`;
  const removeDraft = (): void =>
    ["", "-journal"].forEach((end) => rmSync(draftPath + end, { force: true }));
  removeDraft();
  const draft = new Database(draftPath);
  try {
    const lost = unlessCorrupt(() => withOpen(new Database(path), (db) => salvage(db, draft)));
    if (lost === undefined || (lost.length > 0 && !accept(lost, draft))) return false;
    // In one transaction, and into the same file: a new one would be taken for a restored backup.
    await draft.backup(path);
    const loss = lost.length === 0 ? "Nothing was lost" : `Rows were lost of: ${lost.join(", ")}`;
    console.error(`${path} was damaged, and has been rebuilt. ${loss}.`);
    return true;
  } finally {
    draft.close();
    removeDraft();
  }
}

/** Call it while this process has the file closed. False if the file is damaged, and is left so. */
export async function mendDatabase(path: string, accept: AcceptLoss): Promise<boolean> {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  if (size === undefined) return true;
  if (size < SMALLEST_DATABASE_BYTES) return false;
  const isDue = size <= CHECKED_AT_START_BYTES || existsSync(suspectPath(path));
  try {
    if (isDue && !isSound(path) && !(await rebuild(path, accept))) return false;
    rmSync(suspectPath(path), { force: true });
    return true;
  } catch (error) {
    throw storageError(path, error);
  }
}
