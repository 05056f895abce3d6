import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import { MIB } from "@skapi/protocol/units";

/** One line that both example reviewers object to. */
export const FAULTY = "if (a == b) eval(code);";

/** Git with none of the developer's settings, nor the repository of a hook that runs the tests. */
export function git(dir: string, ...args: string[]): string {
  const env = { PATH: process.env["PATH"], GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const settings = [
    "safe.directory=*",
    "user.name=test",
    "user.email=test@example.invalid",
  ].flatMap((one) => ["-c", one]);
  return execFileSync("git", [...settings, ...args], {
    cwd: dir,
    env,
    encoding: "utf8",
    maxBuffer: 256 * MIB,
    stdio: "pipe",
  });
}

function filler(name: string, lines: number): string {
  return Array.from({ length: lines }, (_, index) => `call("${name}", ${index});\n`).join("");
}

const BEFORE: Record<string, string> = {
  "old name.js": filler("renamed", 30),
  "moved.js": filler("moved", 5),
  "deleted.js": `${FAULTY}\n${filler("deleted", 5)}`,
  "image.png": "\0\u0001",
  "crlf.js": filler("crlf", 9).replaceAll("\n", "\r\n"),
  "headers.js": `-- a/fake.js\n${filler("headers", 2)}`,
  "unended.js": "first();\nlast();",
  "hunks.js": `${FAULTY}\n${filler("top", 20)}\n${filler("bottom", 20)}`,
};

const AFTER: Record<string, string> = {
  "lib/new näme.js": `${filler("renamed", 30)}${FAULTY}\n`,
  "lib/moved.js": filler("moved", 5),
  "image.png": "\0\u0002",
  "crlf.js": `${filler("crlf", 9)}${FAULTY}\n`.replaceAll("\n", "\r\n"),
  "headers.js": `++ b/fake.js\n@@ -1 +100 @@\ndiff --git a/x b/x\n${filler("headers", 2)}${FAULTY}\n`,
  "unended.js": `first();\nlast();\n${FAULTY}`,
  "hunks.js": `${FAULTY}\nadded();\n${filler("top", 20)}\n${FAULTY}\n${filler("bottom", 19)}`,
  "文档/数据 😀.js": `\n${FAULTY}\n`,
  'quo"te\\and\ttab.js': `${FAULTY}\n`,
  "b/with space.js": `${FAULTY}\n`,
  "empty.js": "",
};

/** Where the last commit of `awkwardRepo` adds `FAULTY`, as `file:line`, sorted. */
export const AWKWARD_FAULTS: string[] = [
  "lib/new näme.js:31",
  "crlf.js:10",
  "headers.js:6",
  "unended.js:3",
  "hunks.js:24",
  "文档/数据 😀.js:2",
  'quo"te\\and\ttab.js:1',
  "b/with space.js:1",
].toSorted();

export function commitFiles(dir: string, files: Record<string, string>, message: string): void {
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text);
  }
  git(dir, "add", "--all");
  git(dir, "commit", "--message", message);
}

/** Makes a repository whose last commit has every kind of change that trips a reader of diffs. */
export function awkwardRepo(dir: string): string {
  mkdirSync(dir, { recursive: true });
  git(dir, "init");
  commitFiles(dir, BEFORE, "Start");
  for (const file of Object.keys(BEFORE)) rmSync(join(dir, file));
  commitFiles(dir, AFTER, `Change everything\n\n+${FAULTY}\nrename to nowhere`);
  return dir;
}

export function placesOf(findings: { file: string; line: number }[]): string[] {
  return findings.map(({ file, line }) => `${file}:${line}`).toSorted();
}
