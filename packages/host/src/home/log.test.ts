import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { tempHome } from "../../test/temp-home.ts";
import { MAX_LOG_BYTES, openLog } from "./log.ts";

test("the log is bounded, and keeps its latest lines", () => {
  const { log: path } = tempHome();
  const log = openLog(path);
  for (let line = 0; line < 2000; line++) log("core", "x".repeat(100_000));
  log("core", "last");
  for (const file of [path, `${path}.1`]) {
    expect(statSync(file).size).toBeLessThan(MAX_LOG_BYTES + 3000);
  }
  expect(readFileSync(path, "utf8")).toMatch(/core: last\n$/);
});

test("neither control sequences nor the native library's warning reach a terminal", () => {
  const shown = [];
  const log = openLog(tempHome().log, (line) => shown.push(line));
  log("bridge", "WARN CORE sqlcipherCodecAttach: no codec attached to db");
  log("core", "\u001B[2Jhello\u009B");
  expect(shown).toEqual(["core:  [2Jhello "]);
});
