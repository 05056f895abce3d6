// The marks that this home has left. Each is on disk before it leaves, so one that the network has
// and these tables lack was left by a later state of the home, or by another copy of it.

import { randomBytes } from "node:crypto";
import type { Mark } from "@skapi/protocol/bridge-api";
import type { Tables } from "../store/store.ts";

export const OWN_MARKS_KEPT = 1000;

interface OwnMark extends Mark {
  time: number;
  /** The home was stopped after it, with nothing left unmarked. */
  isLast: number;
}

export function newestMark(tables: Tables): OwnMark | undefined {
  return tables.get(
    "SELECT serial, nonce, time, is_last AS isLast FROM marks ORDER BY serial DESC LIMIT 1",
  );
}

/** No mark up to this serial counts, whoever left it and whenever a node shows it. */
function settledSerial(tables: Tables): number {
  const sql = "SELECT value FROM meta WHERE key = 'settled_mark'";
  return Number(tables.get<{ value: string }>(sql)?.value ?? 0);
}

export function settleMarks(tables: Tables, serial: number): void {
  if (serial <= settledSerial(tables)) return;
  tables.run("REPLACE INTO meta VALUES ('settled_mark', ?)", String(serial));
  tables.run("DELETE FROM marks WHERE serial < ?", serial);
}

export function addMark(tables: Tables, now: number, leastSerial: number = now): Mark {
  const last = Math.max(newestMark(tables)?.serial ?? 0, settledSerial(tables));
  const mark = { serial: Math.max(last + 1, leastSerial), nonce: randomBytes(8).toString("hex") };
  tables.run("INSERT INTO marks VALUES (?, ?, ?, 0)", mark.serial, mark.nonce, now);
  const sql = "SELECT serial FROM marks ORDER BY serial DESC LIMIT 1 OFFSET ?";
  settleMarks(tables, tables.get<Mark>(sql, OWN_MARKS_KEPT)?.serial ?? 0);
  return mark;
}

export function noteCleanStop(tables: Tables): void {
  tables.run("UPDATE marks SET is_last = 1 WHERE serial = (SELECT max(serial) FROM marks)");
}

export function hasForeignMark(tables: Tables, seen: readonly Mark[]): boolean {
  const settled = settledSerial(tables);
  const sql = "SELECT 1 FROM marks WHERE serial = ? AND nonce = ?";
  return seen.some(({ serial, nonce }) => serial > settled && !tables.get(sql, serial, nonce));
}
