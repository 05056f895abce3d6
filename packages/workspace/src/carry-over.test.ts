import fc from "fast-check";
import { expect, test } from "vitest";
import { carryOver } from "./carry-over.ts";
import { differenceOf } from "./manifest.ts";

const tree = (files) =>
  new Map(
    Object.entries(files).map(([path, digest]) => [path, { digest, size: 1, executable: false }]),
  );
const plain = (files) => Object.fromEntries([...files].map(([path, { digest }]) => [path, digest]));

function merged(before, skills, callers) {
  const { files, ...rest } = carryOver(
    tree(before),
    differenceOf(tree(before), tree(skills)),
    tree(callers),
  );
  return { files: plain(files), ...rest };
}

test("each file is the caller's if the caller changed it, and otherwise the skill's", () => {
  const names = ["a", "b", "c/d"];
  const trees = fc.dictionary(fc.constantFrom(...names), fc.constantFrom("1", "2", "3"));
  const holds = (before, skills, callers) => {
    const { files } = merged(before, skills, callers);
    for (const name of names)
      expect(files[name]).toBe(callers[name] === before[name] ? skills[name] : callers[name]);
  };
  fc.assert(fc.property(trees, trees, trees, holds), { seed: 1, numRuns: 500 });
});

test("it tells the caller's edits from changes that were applied, wait, or gave way", () => {
  const before = { applied: "1", waits: "1", both: "1", own: "1" };
  const skills = { applied: "2", waits: "2", both: "2", own: "1", "Notes/a": "2" };
  const callers = { applied: "2", waits: "1", both: "3", own: "3", notes: "3" };
  expect(merged(before, skills, callers)).toEqual({
    files: { applied: "2", waits: "2", both: "3", own: "3", notes: "3" },
    edited: ["both", "notes", "own"],
    pending: ["waits"],
    overwritten: ["both", "Notes/a"],
  });
});
