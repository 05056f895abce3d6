import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Artifacts } from "./artifacts.ts";

test("a job's files are written out once, or again if that failed, and are no other job's", async () => {
  let applies = 0;
  const artifacts = new Artifacts(async (route, { job, out }) => {
    if (route !== "jobs/apply") return { output: {}, changes: [{ path: "a", change: "added" }] };
    if (++applies === 1) throw new Error("The disk is full.");
    writeFileSync(join(out, "a"), job);
  });
  const fileOf = async (job) =>
    (await artifacts.of({ job, state: "done", peer: {} })).at(-1).parts[0].content.value;

  expect((await fileOf("one")).saveWith).toBe("skapi jobs apply one --out DIR");
  for (const job of ["one", "one", "two"]) expect(String(await fileOf(job))).toBe(job);
  expect(applies).toBe(3);
});
