import { type Database, isCorruption } from "./database.ts";

/** SQLite has no checksums, and so reads a long text whose last page is zeroed without complaint. */
const ZEROED = "\0".repeat(512);

export function hasZeroedText(row: unknown[]): boolean {
  return row.some((value) => typeof value === "string" && value.includes(ZEROED));
}

/** Undefined if the work meets damage. */
export function unlessCorrupt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (isCorruption(error)) return undefined;
    throw error;
  }
}

/** Reads up to the damage from both ends, and never by an index. False if a row may be lost. */
function copyRows(from: Database, to: Database, table: string): boolean {
  const ask = (sql: string): string[] => from.prepare<[string], string>(sql).pluck().all(table);
  const hasRowid = ask("SELECT name FROM pragma_table_list(?) WHERE NOT wr").length > 0;
  const quoted = `SELECT '"' || name || '"' FROM pragma_table_info(?)`;
  const key = hasRowid ? ["rowid"] : ask(`${quoted} WHERE pk ORDER BY pk`);
  const columns = [...(hasRowid ? key : []), ...ask(quoted)];
  const insert = to.prepare(
    `INSERT OR IGNORE INTO "${table}" (${columns.join()}) VALUES (${columns.map(() => "?").join()})`,
  );
  let copied = 0;
  function copy(direction: "ASC" | "DESC"): number {
    const order = key.map((column) => `${column} ${direction}`).join();
    const sql = `SELECT ${columns.join()} FROM "${table}" NOT INDEXED ORDER BY ${order}`;
    let read = 0;
    for (const row of from.prepare<[], unknown[]>(sql).raw().safeIntegers().iterate()) {
      read++;
      if (!hasZeroedText(row)) copied += insert.run(row).changes;
    }
    return read;
  }
  const all = unlessCorrupt(() => copy("ASC"));
  if (all !== undefined) return all === copied;
  unlessCorrupt(() => copy("DESC"));
  // An index that is whole still knows how many rows there were, which may be none.
  const count = from.prepare(`SELECT count(*) FROM "${table}"`).pluck();
  return unlessCorrupt(() => count.get()) === copied;
}

/** Fills the empty database `to` with what can be read of `from`. Gives the tables that lost rows. */
export function salvage(from: Database, to: Database): string[] {
  const schema = from
    .prepare<[], Record<"type" | "name" | "sql", string>>(
      "SELECT type, name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid",
    )
    .all();
  const tables = schema.filter(({ type }) => type === "table");
  for (const setting of ["page_size", "auto_vacuum", "user_version"])
    to.pragma(`${setting} = ${Number(from.pragma(setting, { simple: true }))}`);
  to.pragma("foreign_keys = OFF");
  return to.transaction(() => {
    for (const { sql } of tables) to.exec(sql);
    // First, since the rows would set it too. Without it, an id goes on from the highest that is left.
    if (tables.some(({ sql }) => /AUTOINCREMENT/i.test(sql))) copyRows(from, to, "sqlite_sequence");
    const lost = tables.map(({ name }) => name).filter((name) => !copyRows(from, to, name));
    for (const { type, sql } of schema) if (type !== "table") to.exec(sql);
    return lost;
  })();
}
