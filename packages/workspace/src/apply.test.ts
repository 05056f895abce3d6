import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { seeded } from "@skapi/testkit/prose";
import { expect, test } from "vitest";
import { applyChanges } from "./apply.ts";
import { changesFrom, following, kindOf } from "./changes.ts";
import { patchesOf } from "./diff.ts";
import { changesOf, layOut, survey, type Survey } from "./folder.ts";
import { rollBack } from "./journal.ts";
import { type Files, Lab, stored, treeOf } from "./lab.ts";
import { outFolder } from "./landing.ts";
import { differenceOf, NO_FILES } from "./manifest.ts";
import { PathSet } from "./paths.ts";

async function change(lab: Lab, name: string, before: Files, after: Files) {
  const blobs = await lab.blobs();
  const sent = await stored(blobs, before);
  const changes = changesFrom(sent, differenceOf(sent, await stored(blobs, after)));
  const root = lab.folder(name, before);
  const journal = join(lab.home, "journal.json");
  return {
    root,
    changes,
    applying: {
      blobs,
      home: lab.home,
      journal,
      place: { root, outside: [] },
      yes: true,
      umask: 0o022,
    },
  };
}

const writeChanges = (changes, out, applying) =>
  applyChanges(changes, { ...applying, place: outFolder(out) });

function randomTree(random: (below: number) => number): Record<string, string> {
  const paths = new PathSet();
  const name = () => ["a", "A", "b", "é c"][random(4)];
  const all = Array.from({ length: 6 }, () =>
    Array.from({ length: 1 + random(3) }, name).join("/"),
  );
  return Object.fromEntries(
    all.filter((path) => !paths.add(path)).map((path) => [path, `v${random(3)}\n`]),
  );
}

test("any tree becomes any other, by a layout, by an apply, and by git with the diff", async () => {
  using lab = new Lab();
  const random = seeded(3);
  const [work, stamps] = [join(lab.dir, "work"), new Map()];
  let holds: Survey = { files: NO_FILES, strays: [] };
  for (let round = 0; round < 25; round++) {
    const [before, after] = [randomTree(random), randomTree(random)];
    const { root, changes, applying } = await change(lab, `w${round}`, before, after);
    await applyChanges(changes, applying);
    expect(treeOf(root)).toEqual(after);

    const sent = await stored(applying.blobs, after);
    await layOut(work, holds, sent, applying.blobs, stamps);
    expect(treeOf(work)).toEqual(after);
    holds = await survey(work, sent, stamps);
    if (round > 3) continue;
    const patched = lab.folder(`p${round}`, before);
    const input = (await patchesOf(changes, applying.blobs)).join("");
    execFileSync("git", ["apply"], { cwd: patched, input });
    expect(treeOf(patched)).toEqual(after);
  }
});

test("what a skill leaves behind is no change, and is gone for the next call", async () => {
  using lab = new Lab();
  const blobs = await lab.blobs();
  const sent = await stored(blobs, { keep: "1", edit: "1", swap: "1", run: "1" });
  const [dir, stamps] = [join(lab.dir, "work"), new Map()];
  await layOut(dir, { files: NO_FILES, strays: [] }, sent, blobs, stamps);
  const untouched = lstatSync(join(dir, "keep")).ctimeMs;
  lab.folder("work", {
    edit: "2",
    "new/file": "1",
    ".git/config": "x",
    "new/__pycache__/x.pyc": "x",
  });
  mkdirSync(join(dir, "empty/too"), { recursive: true });
  chmodSync(join(dir, "run"), 0o755);
  rmSync(join(dir, "swap"));
  symlinkSync(lab.folder("outside", { secret: "x" }), join(dir, "swap"));

  const found = await survey(dir, sent, stamps);
  const changes = changesFrom(sent, await changesOf(found, sent));
  expect(changes.map((one) => `${kindOf(one)} ${one.path}`)).toEqual([
    "modified edit",
    "added new/file",
    "modified run",
    "deleted swap",
  ]);
  await layOut(dir, found, sent, blobs, stamps);
  expect(treeOf(dir)).toEqual({ keep: "1", edit: "1", swap: "1", run: "1" });
  expect(lstatSync(join(dir, "keep")).ctimeMs).toBe(untouched);
  expect(treeOf(join(lab.dir, "outside"))).toEqual({ secret: "x" });
});

test("no change leads out, passes a link or touches a file that was not sent", async () => {
  using lab = new Lab();
  const { root, applying } = await change(lab, "", { sent: "1" }, {});
  lab.folder("", {
    "outside/file": "1",
    "w/.env": "1",
    "w/.git/config": "1",
    "w/Docs/a": "1",
    "w/home/a": "1",
  });
  const dir = join(root, "w");
  symlinkSync("../outside", join(dir, "link"));
  symlinkSync("../outside/none", join(dir, "dangling"));
  const [after] = (await stored(applying.blobs, { x: "hostile" })).values();
  const untouched = treeOf(root);
  const names = ["..", "link", "dangling", ".env", ".ENV", ".git", "docs", "home", "", "."];
  const random = seeded(4);
  for (let round = 0; round < 200; round++) {
    const path = [
      names[random(names.length)],
      ...Array.from({ length: random(3) }, () => ["file", "..", "config"][random(3)]),
    ].join("/");
    const changes = ["fine", path].map((one) => ({ path: one, before: undefined, after }));
    const hostile = { ...applying, home: join(dir, "home"), place: { root: dir, outside: [] } };
    await expect(applyChanges(changes, hostile), path).rejects.toMatchObject({
      code: "CONFLICT",
      message: expect.not.stringContaining("by hand"),
    });
  }
  expect(treeOf(root)).toEqual(untouched);
});

test("one file that has changed stops all, and --out replaces only what was sent", async () => {
  using lab = new Lab();
  const { root, changes, applying } = await change(
    lab,
    "w",
    { a: "1", b: "1", c: "1" },
    { a: "2", b: "2", d: "2" },
  );
  writeFileSync(join(root, "b"), "mine");
  await expect(applyChanges(changes, applying)).rejects.toThrow("b has changed since it was sent");
  await expect(writeChanges(changes, root, applying)).rejects.toThrow("b exists");
  expect(treeOf(root)).toEqual({ a: "1", b: "mine", c: "1" });

  writeFileSync(join(root, "b"), "1");
  chmodSync(join(root, "b"), 0o640);
  await writeChanges(changes, root, applying);
  expect(treeOf(root)).toEqual({ a: "2", b: "2", c: "1", d: "2" });
  expect(lstatSync(join(root, "b")).mode & 0o777).toBe(0o640);
});

test("a move to a name that is skipped does not delete the file", async () => {
  using lab = new Lab();
  const rules = { ".gitignore": "*.bak\n" };
  const { root, changes, applying } = await change(
    lab,
    "w",
    { ...rules, "a.txt": "1", "b.txt": "2" },
    { ...rules, "a.txt.bak": "1" },
  );
  const { skipped } = await applyChanges(changes, { ...applying, yes: false });
  expect(skipped.map(({ path }) => path)).toEqual(["a.txt.bak", "a.txt"]);
  expect(treeOf(root)).toEqual({ ...rules, "a.txt": "1" });
});

test("a turn's file replaces what an earlier turn gave, but no edit of the caller's", async () => {
  using lab = new Lab();
  const turn = (after) => change(lab, "w", {}, after);
  const { root, applying, changes: first } = await turn({ a: "1", b: "1" });
  const second = following(first, (await turn({ a: "2", b: "1" })).changes);
  const third = following(second, (await turn({ a: "3", b: "1" })).changes);
  const out = lab.folder("out");
  for (const [dir, take] of [
    [root, (changes) => applyChanges(changes, applying)],
    [out, (changes) => writeChanges(changes, out, applying)],
  ] as const) {
    await take(first);
    await take(third);
    expect(treeOf(dir)).toEqual({ a: "3", b: "1" });
    writeFileSync(join(dir, "a"), "mine");
    await expect(take(third)).rejects.toThrow("a exists");
  }

  const edit = await change(lab, "sent", { a: "2" }, { a: "3" });
  writeFileSync(join(edit.root, "a"), "1");
  await expect(applyChanges(following(second, edit.changes), edit.applying)).rejects.toThrow(
    "a has changed since it was sent",
  );
});

test("a kill after any rename, or a failed one, leaves every file as it was", async () => {
  using lab = new Lab();
  const before = { a: "1", "dir/b": "1", c: "1" };
  const { root, changes, applying } = await change(lab, "w", before, {
    a: "2",
    dir: "2",
    "c/d/e": "2",
  });
  const { blobs, ...rest } = applying;
  const script = (fault: string, at: number) => `
    import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const rename = fs.renameSync; let count = 0;
    fs.renameSync = (from, to) => { if (!to.endsWith(".json") && ++count === ${at}) ${fault}; rename(from, to); };
    syncBuiltinESMExports();
    const { applyChanges } = await import("${import.meta.dirname}/apply.ts");
    const { BlobStore } = await import("${import.meta.dirname}/blobs.ts");
    const blobs = (await BlobStore.open("${blobs.pathOf("")}")).lease();
    await applyChanges(${JSON.stringify(changes)}, { ...${JSON.stringify(rest)}, blobs });`;
  const run = (fault: string, at: number) =>
    spawnSync(process.execPath, ["--input-type=module", "-e", script(fault, at)]);

  for (const at of [2, 4, 5]) {
    expect(run(`process.kill(process.pid, "SIGKILL")`, at).signal).toBe("SIGKILL");
    expect(readdirSync(root).some((name) => name.startsWith(".skapi-apply-"))).toBe(true);
    await rollBack(applying.journal);
    expect(treeOf(root)).toEqual(before);
  }
  const full = run(`throw Object.assign(new Error(), { code: "ENOSPC" })`, 5);
  expect(full.stderr.toString()).toContain("is full. Nothing was changed.");
  expect(treeOf(root)).toEqual(before);
});
