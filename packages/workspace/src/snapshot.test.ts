import {
  appendFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CLOCK_TICK_MS } from "@skapi/host/file-clock";
import { decoyFiles } from "@skapi/testkit/decoys";
import { expect, test } from "vitest";
import { readChunks } from "./content.ts";
import { git, Lab } from "./lab.ts";
import { preview, takeSnapshot } from "./snapshot.ts";

const KEY = `-----BEGIN PRIVATE ${"KEY"}-----\n${"MIIEvQ".repeat(11)}\n`;

async function sent(lab: Lab, request: object) {
  const { files, base, leftOut } = await preview(request, lab.home);
  const paths = (list?: { path: string }[]) => list?.map(({ path }) => path).sort();
  return { files: paths(files), base: paths(base), leftOut: paths(leftOut) };
}

test("in git it takes what is or would be tracked, and names the secrets and links it leaves", async () => {
  using lab = new Lab();
  const dir = lab.folder("", {
    ".gitignore": "*.log\nhome/run\n",
    ".skapiignore": "\ufeffdata/\r\n!.env.example\r\n",
    ...Object.fromEntries(
      [
        "a.ts",
        "gone.ts",
        "x.log",
        "data/big",
        ".env",
        ".env.example",
        "home/agent.json",
        "moved/f",
        "sub/.ssh/config",
      ].map((path) => [path, "x"]),
    ),
    "sub/.skapiignore": "private.md",
    "sub/private.md": "x",
    "deploy.json": JSON.stringify({ private_key: KEY }),
    "pem.ts": `const HEADER = "-----BEGIN PRIVATE ${"KEY"}-----";`,
    "nested/.gitignore": "out",
    "nested/out": "x",
    "Case.md": "x",
    "case.md": "x",
  });
  git(join(dir, "nested"), "init");
  git(dir, "init");
  git(dir, "add", "a.ts", "gone.ts", ".env", "moved");
  rmSync(join(dir, "gone.ts"));
  renameSync(join(dir, "moved"), join(dir, "data/moved"));
  for (const [link, target] of Object.entries({
    moved: "data/moved",
    same: "a.ts",
    env: ".env",
    log: "x.log",
    out: "/etc/hostname",
  }))
    symlinkSync(target, join(dir, link));

  expect(await sent(lab, { dir })).toEqual({
    files: [
      ".env.example",
      ".gitignore",
      ".skapiignore",
      "Case.md",
      "a.ts",
      "nested/.gitignore",
      "pem.ts",
      "same",
      "sub/.skapiignore",
    ],
    leftOut: [
      ".env",
      "case.md",
      "deploy.json",
      "env",
      "home/",
      "log",
      "moved",
      "moved/f",
      "out",
      "sub/.ssh/config",
    ],
  });
  for (const name of [".env", "deploy.json", "env", "home/agent.json", ".git/config", "data/big"])
    await expect(sent(lab, { files: [join(dir, name)], root: dir })).rejects.toThrow(
      "cannot be sent",
    );
});

test("outside git it takes all but node_modules, and a file from elsewhere goes by its name", async () => {
  using lab = new Lab();
  const dir = lab.folder("w", { "a/b.txt": "x", "a/node_modules/c.js": "x", "form.pdf": "x" });
  const other = lab.folder("other", { "form.pdf": "y", "notes.txt": "y" });
  const { files } = await sent(lab, { dir, files: [join(other, "notes.txt")] });
  expect(files).toEqual(["a/b.txt", "form.pdf", "notes.txt"]);
  await expect(sent(lab, { dir, files: [join(other, "form.pdf")] })).rejects.toThrow("collides");
  await expect(sent(lab, { dir, base: "main" })).rejects.toThrow("not in a git repository");
});

test("a commit's version leaves out what today's would, and what has since been ignored", async () => {
  using lab = new Lab();
  const dir = lab.folder("w", {
    "a.ts": "old",
    "b.ts": "b",
    ".env": "x",
    "local.cfg": "x",
    key: KEY,
  });
  git(dir, "init");
  git(dir, "add", ".");
  git(dir, "commit", "-m", "one");
  git(dir, "rm", "-q", "local.cfg", "b.ts", "key");
  lab.folder("w", { ".gitignore": "*.cfg", "a.ts": "newer" });

  const { base } = await preview({ dir, base: "HEAD" }, lab.home);
  expect(base).toEqual([
    { path: "a.ts", bytes: 3 },
    { path: "b.ts", bytes: 1 },
  ]);
  await expect(sent(lab, { dir, base: "--all" })).rejects.toThrow("has no commit --all");
});

test("among many files, each secret is found as it is among few, and is never copied", async () => {
  using lab = new Lab();
  const decoys = Object.values(decoyFiles()).map((content, at) => [`${at * 13}.decoy`, content]);
  const dir = lab.folder("w", { ...Object.fromEntries(decoys), key: KEY, ".skapiignore": "!key" });
  const few = await preview({ dir }, lab.home);
  expect(few.leftOut).toHaveLength(decoys.length);

  const plain = Array.from({ length: 1000 }, (_, at) => [`${at}.txt`, `${at} `.repeat(at)]);
  lab.folder("w", { ...Object.fromEntries(plain), large: "large ".repeat(50_000) });
  // A file that was written in this tick of the clock is read on its own.
  await sleep(2 * CLOCK_TICK_MS);
  const blobs = await lab.blobs();
  const many = await takeSnapshot({ dir }, { home: lab.home, blobs });
  expect(many.leftOut).toEqual(few.leftOut);
  expect(many.sent.size).toBe(plain.length + 3);
  expect(readdirSync(blobs.pathOf(""))).toHaveLength(many.sent.size);
  const differs = ([path, { digest }]) =>
    !readFileSync(blobs.pathOf(digest)).equals(readFileSync(join(dir, path)));
  expect([...many.sent].filter(differs)).toEqual([]);
});

test("a workspace past the limit is refused unread, with its largest folders", async () => {
  using lab = new Lab();
  const dir = lab.folder("w", { "video/a.mp4": "", "src/a.ts": "x" });
  truncateSync(join(dir, "video/a.mp4"), 2 ** 40);
  await expect(sent(lab, { dir })).rejects.toThrow(/256 MiB[^]*video\/ [^]*src\/[^]*\.skapiignore/);
});

test("a file that changes while it is read is an error, and one that changes later is seen", async () => {
  using lab = new Lab();
  const dir = lab.folder("w", { big: Buffer.alloc(600_000), small: "one" });
  const chunks = readChunks(join(dir, "big"), lstatSync(join(dir, "big")));
  chunks.next();
  appendFileSync(join(dir, "big"), "more");
  expect(() => [...chunks]).toThrow("changed while it was read");

  const keeper = { home: lab.home, blobs: await lab.blobs() };
  const first = await takeSnapshot({ dir }, keeper);
  writeFileSync(join(dir, "small"), "two");
  const second = await takeSnapshot({ dir }, { ...keeper, readings: first.readings });
  expect(second.sent.get("small")?.digest).not.toBe(first.sent.get("small")?.digest);
});
