import { closeSync, openSync, writeSync } from "node:fs";
import { Database } from "@skapi/host/home/database";

const PAGE_BYTES = 4096;

/** Call it while the database is closed, or it may undo this process's locks. */
export function inDatabase<Value>(path: string, work: (db: Database) => Value): Value {
  const db = new Database(path);
  try {
    return work(db);
  } finally {
    db.close();
  }
}

/** Zeroes the last page of that type in a table or an index. */
export function zeroPage(path: string, name: string, type = "leaf"): void {
  const page = inDatabase(path, (db) => {
    db.pragma("wal_checkpoint(TRUNCATE)");
    const sql = "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = ? ORDER BY path DESC";
    return db.prepare<string[], number>(sql).pluck().get(name, type);
  });
  if (page === undefined) throw new Error(`${name} has no ${type} page.`);
  const file = openSync(path, "r+");
  writeSync(file, Buffer.alloc(PAGE_BYTES), 0, PAGE_BYTES, (page - 1) * PAGE_BYTES);
  closeSync(file);
}

/** Adds about so many bytes of finished jobs to a `core.db`, each with 50 kB of output. */
export function fillCore(path: string, bytes: number): void {
  const now = Date.now();
  inDatabase(path, (db) =>
    db.exec(`
      WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < ${bytes / 50_000})
      INSERT INTO jobs (id, peer, skill, state, created_at, deadline, finished_at)
        SELECT hex(randomblob(8)), 'nobody', 'filler', 'done', ${now}, ${now}, ${now} FROM n;
      INSERT INTO job_payloads
        SELECT seq, json_object('result', hex(randomblob(25000))) FROM jobs
        WHERE seq NOT IN (SELECT seq FROM job_payloads) AND skill = 'filler';`),
  );
}
