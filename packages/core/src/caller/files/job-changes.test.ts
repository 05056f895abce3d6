import { chmodSync } from "node:fs";
import { join } from "node:path";
import { patchesOf } from "@skapi/workspace/diff";
import { Lab, stored } from "@skapi/workspace/lab";
import { expect, test, vi } from "vitest";
import { Stores } from "../../shared/files/stores.ts";
import { JobChanges } from "./job-changes.ts";

vi.mock("@skapi/workspace/diff", { spy: true });

test("a diff is made once, is never taken for another, and is judged anew each time", async () => {
  using lab = new Lab();
  const place = { root: lab.folder("w", { "a.md": "old\n", "b.md": "old\n" }), outside: [] };
  const changes = new JobChanges(new Stores(lab.folder("home"), {}));
  const [one, two] = ["one", "two"].map((id) => ({ id, peer: "acme" }));
  for (const job of [one, two]) {
    const texts = { before: "old\n", after: `${job.id}\n` };
    const versions = Object.fromEntries(await stored(await changes.blobsOf(job), texts));
    changes.record(job, {
      place,
      changes: ["a.md", "b.md"].map((path) => ({ path, ...versions })),
    });
  }

  const [a, b] = await changes.diff(one);
  expect(a).toEqual({ path: "a.md", change: "modified", patch: expect.stringContaining("+one") });
  chmodSync(join(place.root, "a.md"), 0o755);
  expect(await changes.diff(one)).toEqual([{ ...a, caution: "an executable" }, b]);
  expect(patchesOf).toHaveBeenCalledOnce();

  expect(await changes.diff(one, "b.md")).toEqual([b]);
  expect((await changes.diff(two, "b.md"))[0].patch).toContain("+two");
});
