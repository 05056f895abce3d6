import { copyTables } from "@skapi/host/home/database";
import { expect, test } from "vitest";
import { MIGRATIONS } from "../store/migrations.ts";
import { addMark, hasForeignMark, OWN_MARKS_KEPT, settleMarks } from "./marks.ts";

function home() {
  const db = copyTables("", MIGRATIONS, []);
  return {
    get: (sql, ...values) => db.sql(sql).get(values),
    all: (sql, ...values) => db.sql(sql).all(values),
    run: (sql, ...values) => db.sql(sql).run(values),
  };
}

test("no mark of a home's own is foreign to it, however old, and whatever its clock does", () => {
  const tables = home();
  const clock = (turn) => 1e12 + Math.round(1e6 * Math.sin(turn));
  const left = Array.from({ length: 2 * OWN_MARKS_KEPT }, (_, turn) =>
    addMark(tables, clock(turn)),
  );
  expect(hasForeignMark(tables, left)).toBe(false);
  expect(tables.all("SELECT * FROM marks").length).toBeLessThanOrEqual(OWN_MARKS_KEPT + 1);
});

test("another copy's mark is foreign, whether it is older, as old or newer, until it is settled", () => {
  for (const time of [900, 1000, 1100]) {
    const [own, other] = [home(), home()];
    addMark(own, 1000);
    const mark = addMark(other, time);
    expect(hasForeignMark(own, [mark])).toBe(true);
    settleMarks(own, 1100);
    expect(hasForeignMark(own, [mark, addMark(own, 1000)])).toBe(false);
    expect(hasForeignMark(own, [addMark(other, 1200)])).toBe(true);
  }
});
