import type { Passage } from "@skapi/guard/runs";
import type { Tables } from "../../shared/store/store.ts";

const PASSAGES_A_SKILL = 500;

/** Counts one more call from which the guard withheld a passage. The rarest are forgotten. */
export function countWithheld(tables: Tables, skill: string, { text, source }: Passage): void {
  tables.run(
    `INSERT INTO withheld VALUES (?, ?, ?, 1, ?)
       ON CONFLICT DO UPDATE SET count = count + 1, time = excluded.time`,
    skill,
    text,
    source,
    Date.now(),
  );
  tables.run(
    `DELETE FROM withheld WHERE rowid IN (SELECT rowid FROM withheld WHERE skill = ?
       ORDER BY count DESC, time DESC LIMIT -1 OFFSET ?)`,
    skill,
    PASSAGES_A_SKILL,
  );
}

/** The most frequent first. */
export function listWithheld(tables: Tables, skill: string): (Passage & { count: number })[] {
  const sql = "SELECT text, source, count FROM withheld WHERE skill = ? ORDER BY count DESC, text";
  return tables.all(sql, skill);
}
