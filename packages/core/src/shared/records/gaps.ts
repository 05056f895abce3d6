import type { Gap, Halt } from "@skapi/protocol/control/recovery";
import { iso } from "../iso.ts";
import type { Tables } from "../store/store.ts";

type Row = Pick<Halt, "cause"> & { since: number | null; until: number | null };

const STOPPED = "so it serves and calls nothing.";
const NEXT = "To see who has access, and go on from here: skapi recover";

function problemOf({ cause, since }: Row): string {
  const known = since === null ? "" : ` of ${iso(since).slice(0, 19).replace("T", " ")} UTC`;
  return {
    earlier_copy: `This home has gone back in time to its state${known}, or a copy of it has run since, ${STOPPED} If you have a newer copy, stop this one and use that.`,
    second_copy: `Another copy of this home has run beside it, so this one serves and calls nothing. Keep only one, and stop the other for good.`,
    lost_records: `This home has lost core.db, with its peers, blocks and charges, ${STOPPED} If you have a backup, stop skapi and put that back.`,
    damaged_records: `This home's core.db was damaged, and some of its records could not be read, ${STOPPED} daemon.log names their tables. If you have a backup, stop skapi and put that back. Otherwise look over your blocks, hidden skills and prices.`,
  }[cause];
}

export function openGap(tables: Tables, cause: Halt["cause"], since: number | null): void {
  tables.run("INSERT INTO gaps VALUES (?, ?, NULL)", cause, since);
}

export function closeGap(tables: Tables, now: number): void {
  tables.run("UPDATE gaps SET until = ? WHERE until IS NULL", now);
}

/** A home is halted while its gap is open. */
export function storedHalt(tables: Tables): Halt | undefined {
  const row = tables.get<Row>("SELECT * FROM gaps WHERE until IS NULL");
  return row && { cause: row.cause, since: iso(row.since), problem: `${problemOf(row)} ${NEXT}` };
}

/** A call that was made before this time may have run without a record here. 0 if none may. */
export function doubtedBefore(tables: Tables): number {
  const sql = "SELECT value FROM meta WHERE key = 'doubted_before'";
  return Number(tables.get<{ value: string }>(sql)?.value ?? 0);
}

export function doubtCallsBefore(tables: Tables, time: number): void {
  tables.run("REPLACE INTO meta VALUES ('doubted_before', ?)", String(time));
}

export function gapsWithin(tables: Tables, span: { since: number; before: number }): Gap[] {
  const sql =
    "SELECT * FROM gaps WHERE ifnull(until, ?) >= ? AND ifnull(since, 0) < ? ORDER BY rowid";
  return tables
    .all<Row>(sql, Date.now(), span.since, span.before)
    .map(({ since, until }) => ({ since: iso(since), until: iso(until) }));
}
