import { readFileSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tempHome } from "../../test/temp-home.ts";
import { openDatabase, storageError } from "./database.ts";

const FIRST = "CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')";
const SECOND = "ALTER TABLE notes ADD COLUMN day TEXT";

function stored(migrations) {
  const path = tempHome().coreDatabase;
  openDatabase(path, migrations).close();
  return path;
}

test("each migration runs once, in a file that only its owner reads", () => {
  const path = stored([FIRST]);
  const db = openDatabase(path, [FIRST, SECOND]);
  expect(db.prepare("SELECT * FROM notes").all()).toEqual([{ text: "kept", day: null }]);
  expect(statSync(path).mode & 0o777).toBe(0o600);
  db.close();
});

test("a migration that fails changes nothing", () => {
  const path = stored([FIRST]);
  expect(() => openDatabase(path, [FIRST, "DELETE FROM notes; NONSENSE"])).toThrow(/NONSENSE/);
  const db = openDatabase(path, [FIRST]);
  expect(db.prepare("SELECT * FROM notes").all()).toEqual([{ text: "kept" }]);
  db.close();
});

test("a database from a newer release is refused untouched", () => {
  const path = stored([FIRST, SECOND]);
  const before = readFileSync(path);
  expect(() => openDatabase(path, [FIRST])).toThrow(/from a newer skapi/);
  expect(readFileSync(path)).toEqual(before);
});

test.for([
  ["overwritten", (bytes) => bytes.fill("x")],
  ["cut short", (bytes) => bytes.subarray(0, 5000)],
  ["emptied", (bytes) => bytes.subarray(0, 0)],
  ["damaged in its schema", (bytes) => bytes.fill("x", 100, 4096)],
])("a database that is %s is refused untouched", ([, damage]) => {
  const path = stored([FIRST]);
  const damaged = damage(readFileSync(path));
  writeFileSync(path, damaged);
  expect(() => openDatabase(path, [FIRST])).toThrow(/is damaged.*, and was left as it is/);
  expect(readFileSync(path)).toEqual(damaged);
});

test("a full database says so, and keeps what it had", () => {
  const path = stored([FIRST]);
  const db = openDatabase(path, [FIRST]);
  db.pragma("max_page_count = 4");
  let failure;
  try {
    db.exec("INSERT INTO notes VALUES (zeroblob(100000))");
  } catch (error) {
    failure = storageError(path, error);
  }
  expect(failure).toMatchObject({ code: "STORAGE", message: expect.stringContaining("is full") });
  expect(db.prepare("SELECT * FROM notes").all()).toEqual([{ text: "kept" }]);
  db.close();
});
