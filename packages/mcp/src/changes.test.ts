import { expect, test, vi } from "vitest";
import { DiffReader } from "./changes.ts";

const patchOf = ({ job, path }) => `+a line of ${job} in ${path}\n`.repeat(500);
const howTo = (_, { offset }) => `go on at ${offset}`;

test("a long diff is made once for all its parts, and is never taken for another", async () => {
  const control = vi.fn(async (_, asked) => ({ changes: [{ patch: patchOf(asked) }] }));
  const reader = new DiffReader(control, undefined);
  const show = (asked, offset = 0) => reader.show({ ...asked, offset }, 3000, howTo);

  const parts = [];
  for (let offset = 0; offset >= 0;) {
    const [note, part] = await show({ job: "one" }, offset);
    parts.push(part);
    offset = Number(/go on at (\d+)/.exec(note)?.[1]);
  }
  expect(parts.length).toBeGreaterThan(3);
  expect(parts.join("")).toBe(patchOf({ job: "one" }));
  expect(control).toHaveBeenCalledOnce();

  for (const asked of [{ job: "one" }, { job: "two" }, { job: "two", path: "a.md" }])
    expect((await show(asked))[1]).toContain(patchOf(asked).slice(0, 100));
});
