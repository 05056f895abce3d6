import { hash } from "node:crypto";
import fs, { appendFileSync, existsSync, symlinkSync, utimesSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { expect, test, vi } from "vitest";
import { changesFrom } from "./changes.ts";
import { isAtRest, pour } from "./content.ts";
import { patchesOf } from "./diff.ts";
import { git, Lab } from "./lab.ts";
import { differenceOf } from "./manifest.ts";
import { takeSnapshot } from "./snapshot.ts";

function commit(dir) {
  git(dir, "init");
  git(dir, "add", ".");
  git(dir, "commit", "-m", "one");
}

/** The lines that the model's `/changes.diff` takes out and puts in. */
async function changedLines(lab, dir) {
  const blobs = await lab.blobs();
  const { sent, base, leftOut } = await takeSnapshot(
    { dir, base: "HEAD" },
    { home: lab.home, blobs },
  );
  const patches = await patchesOf(changesFrom(base, differenceOf(base, sent)), blobs);
  return { lines: patches.join("").match(/^(diff --git \S+|[-+](?![-+]).*)/gm), leftOut };
}

test("the base differs from today where git says so, whatever git converts", async () => {
  using lab = new Lab();
  commit(lab.folder("lib", { "lib.c": "lib\n", "other.c": "one\n" }));
  const dir = lab.folder("w", {
    ".gitattributes":
      "*.cs text eol=crlf\n*.txt text=auto\n*.rc text working-tree-encoding=UTF-16LE-BOM\n",
    "A.cs": "a\r\nb\r\n",
    "B.cs": "x\r\ny\r\n",
    "saved-lf.cs": "a\nb\n",
    "saved-crlf.txt": "a\r\nb\r\n",
    "wide.rc": Buffer.from("\uFEFFa\nb\n", "utf16le"),
  });
  symlinkSync("B.cs", join(dir, "link.cs"));
  git(dir, "init");
  git(dir, "-c", "protocol.file.allow=always", "submodule", "add", "../lib", "vendor");
  commit(dir);
  lab.folder("w", {
    "A.cs": "a\r\nB\r\n",
    "saved-lf.cs": "a\nB\n",
    "saved-crlf.txt": "a\r\nB\r\n",
    "wide.rc": Buffer.from("\uFEFFa\nB\n", "utf16le"),
    "vendor/other.c": "two\n",
  });
  const edit = (path, from = "-b", to = "+B") => [`diff --git a/${path}`, from, to];
  expect((await changedLines(lab, dir)).lines).toEqual([
    ...edit("A.cs"),
    ...edit("saved-crlf.txt"),
    ...edit("saved-lf.cs"),
    ...edit("vendor/other.c", "-one", "+two"),
    ...edit("wide.rc"),
  ]);
});

test("a file of Git LFS is compared by its content, and no filter is run", async () => {
  using lab = new Lab();
  const pointer = (text) =>
    `version https://git-lfs.github.com/spec/v1\noid sha256:${hash("sha256", text)}\nsize ${text.length}\n`;
  const names = ["same", "changed", "unfetched"];
  const dir = lab.folder(
    "w",
    Object.fromEntries(names.map((name) => [`${name}.csv`, pointer(`${name}\n`)])),
  );
  lab.folder("w", { ".gitattributes": "*.csv filter=lfs -text\n" });
  commit(dir);
  const ran = join(lab.dir, "ran");
  for (const key of ["clean", "smudge"])
    git(dir, "config", `filter.lfs.${key}`, `touch ${ran}; cat`);
  git(dir, "config", "filter.lfs.required", "true");
  const digest = hash("sha256", "changed\n");
  lab.folder("w", {
    [`.git/lfs/objects/${digest.slice(0, 2)}/${digest.slice(2, 4)}/${digest}`]: "changed\n",
    "same.csv": "same\n",
    "changed.csv": "now\n",
    "unfetched.csv": "new\n",
  });
  utimesSync(join(dir, ".gitattributes"), 1, 1);
  const { lines, leftOut } = await changedLines(lab, dir);
  expect(lines).toEqual([
    "diff --git a/changed.csv",
    "-changed",
    "+now",
    "diff --git a/unfetched.csv",
    "+new",
  ]);
  expect(leftOut).toEqual([
    { path: "unfetched.csv", reason: expect.stringContaining("not been fetched") },
  ]);
  expect(existsSync(ran)).toBe(false);
});

test("a second snapshot opens no unchanged file, be it sent, held back or sent on purpose", async () => {
  using lab = new Lab();
  const token = SERVICE_TOKENS.github;
  const files = {
    "plain.ts": "x",
    "held.ts": token,
    "wanted.ts": token,
    "old.ts": token,
    "edited.ts": "x",
  };
  const dir = lab.folder("w", { ...files, ".skapiignore": "!wanted.ts" });
  commit(dir);
  lab.folder("w", { "old.ts": "mended" });
  await expect.poll(() => isAtRest(fs.statSync(join(dir, "old.ts")))).toBe(true);
  const copying = { home: lab.home, blobs: await lab.blobs() };
  const first = await takeSnapshot({ dir, base: "HEAD" }, copying);
  expect(first.unsent).toEqual({ files: ["held.ts"], base: ["old.ts"], more: 0 });

  const opened = vi.spyOn(fs, "openSync");
  syncBuiltinESMExports();
  const second = await takeSnapshot(
    { dir, base: "HEAD" },
    { ...copying, readings: first.readings },
  );
  const paths = opened.mock.calls.map(([path]) => String(path));
  appendFileSync(join(dir, "edited.ts"), `\n${token}`);
  lab.folder("w", { ".skapiignore": "" });
  const third = await takeSnapshot({ dir }, { ...copying, readings: second.readings });
  const later = opened.mock.calls.map(([path]) => String(path));
  opened.mockRestore();
  syncBuiltinESMExports();

  expect(paths.filter((path) => path.endsWith(".ts"))).toEqual([]);
  expect(later).toContain(join(dir, "edited.ts"));
  expect([second.sent, second.base, second.leftOut]).toEqual([
    first.sent,
    first.base,
    first.leftOut,
  ]);
  expect(third.unsent.files).toEqual(["edited.ts", "held.ts", "wanted.ts"]);
});

test("a base's files pass through the scratch folder that is named, and do not stay", async () => {
  using lab = new Lab();
  const dir = lab.folder("w", { "a.md": "old" });
  commit(dir);
  lab.folder("w", { "a.md": "new" });
  const passing = () => fs.globSync("own/scratch-*/files/a.md", { cwd: lab.home });
  const seen = [];
  const blobs = { has: () => false, add: (chunks) => (seen.push(...passing()), pour(chunks)) };
  const own = { home: lab.home, scratch: join(lab.home, "own/scratch-") };
  await takeSnapshot({ dir, base: "HEAD" }, { ...own, blobs });
  expect(seen).toHaveLength(1);
  expect(passing()).toEqual([]);
});
