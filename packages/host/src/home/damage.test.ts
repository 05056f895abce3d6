import { readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { tempHome } from "../../test/temp-home.ts";
import { isSound, mendDatabase } from "./damage.ts";
import { openDatabase } from "./database.ts";

const PAGE = 4096;
const SCHEMA = [
  `CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL) STRICT;
   CREATE INDEX log_by_text ON log (text);
   CREATE TABLE pairs (a TEXT, b INTEGER, c BLOB, PRIMARY KEY (b, a)) WITHOUT ROWID;
   CREATE TABLE cards (peer TEXT PRIMARY KEY, card TEXT NOT NULL);
   CREATE TABLE empty (id TEXT PRIMARY KEY, more TEXT);
   WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 200)
     INSERT INTO log (text) SELECT hex(randomblob(30)) FROM n;
   INSERT INTO pairs SELECT text, id + 9007199254740993, randomblob(9) FROM log;
   INSERT INTO cards (rowid, peer, card) VALUES (7, 'a', hex(randomblob(6000))), (9, 'b', '{}');
   CREATE TRIGGER logged AFTER INSERT ON log BEGIN DELETE FROM pairs; END;`,
];

function contents(path) {
  const db = openDatabase(path, SCHEMA);
  const rows = (from) => db.prepare(`SELECT ${from}`).raw().safeIntegers().all().map(String);
  const all = {
    schema: rows("sql FROM sqlite_schema ORDER BY name"),
    log: rows("* FROM log ORDER BY id"),
    pairs: rows("a, b, hex(c) FROM pairs"),
    cards: rows("rowid, * FROM cards"),
  };
  db.close();
  return all;
}

test("whichever page is zeroed, a rebuild keeps all else, and names each table that lost a row", async () => {
  using _ = vi.spyOn(console, "error").mockImplementation(() => {});
  const path = tempHome().coreDatabase;
  const whole = contents(path);
  const good = readFileSync(path);
  const losses = new Set();
  for (let at = PAGE; at < good.length; at += PAGE) {
    writeFileSync(path, Buffer.from(good).fill(0, at, at + PAGE));
    expect(isSound(path)).toBe(false);
    let lost = [];
    expect(await mendDatabase(path, (tables) => Boolean((lost = tables)))).toBe(true);
    expect(isSound(path)).toBe(true);
    const now = contents(path);
    expect(lost).toEqual(Object.keys(whole).filter((one) => `${now[one]}` !== `${whole[one]}`));
    for (const table of lost) expect(whole[table]).toEqual(expect.arrayContaining(now[table]));
    losses.add(lost.map((table) => `${table}: ${now[table].length > 0 ? "some" : "all"}`).join());
  }
  expect([...losses]).toEqual(
    expect.arrayContaining(["", "log: some", "pairs: some", "cards: some"]),
  );
});

test("a loss that is not accepted, or a lost schema, leaves the file as it is", async () => {
  const path = tempHome().coreDatabase;
  contents(path);
  const good = readFileSync(path);
  for (const from of [0, 3 * PAGE]) {
    const bad = Buffer.from(good).fill(0, from);
    writeFileSync(path, bad);
    expect(await mendDatabase(path, () => from === 0)).toBe(false);
    expect(readFileSync(path).equals(bad)).toBe(true);
  }
});
