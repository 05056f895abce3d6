import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { HISTORY_LIMITS, HISTORY_TEXT } from "@skapi/protocol/wire/history";
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { expect, test } from "vitest";
import { writeDiff } from "./diff.ts";
import { layOut } from "./folder.ts";
import { keepHistory } from "./history.ts";
import { git, Lab, stored } from "./lab.ts";
import { NO_FILES } from "./manifest.ts";
import { receiveHistory, STAGED_REF } from "./received-history.ts";
import { takeSnapshot } from "./snapshot.ts";

const run = (cwd, line, input?) =>
  execFileSync("bash", ["-ec", line], { cwd, input, encoding: "utf8", stdio: "pipe" }).trimEnd();

/** A repository on `main`, and the way to add a commit. A file that is `null` is deleted. */
function repository(lab, files) {
  const dir = lab.folder("w");
  git(dir, "init", "-b", "main");
  function commit(message, changed) {
    for (const [path, text] of Object.entries(changed))
      if (text === null) rmSync(join(dir, path), { recursive: true });
      else lab.folder("w", { [path]: text });
    git(dir, "add", "-A");
    git(dir, "commit", "-m", message);
  }
  commit("First", files);
  return { dir, commit };
}

/** What the owner's shell has, and all the bytes that left for it. */
async function rebuilt(lab, dir, ref) {
  const copying = { home: lab.home, blobs: await lab.blobs() };
  const { sent, base, span } = await takeSnapshot({ dir, base: ref }, copying);
  const kept = await keepHistory(span, { sent, base, ...copying });
  const { files, branches } = kept;
  const history = await receiveHistory(files, { sent, base, branches }, copying.blobs);
  const [copy, stream] = ["copy", "stream"].map((name) => join(lab.dir, name));
  for (const old of [copy, stream]) rmSync(old, { recursive: true, force: true });
  await layOut(copy, { files: NO_FILES, strays: [] }, sent, copying.blobs);
  await history.writeStream(stream);
  run(copy, `git init -b ${history.head}; git fast-import <${stream}; git read-tree ${STAGED_REF}`);
  const left = [...files.values()].map(({ digest }) => readFileSync(copying.blobs.pathOf(digest)));
  return { ...kept, sh: (line) => run(copy, line), left: left.join() + JSON.stringify(branches) };
}

test("git says of a branch with merges and uncommitted work what it says at the caller's", async () => {
  using lab = new Lab();
  const { dir, commit } = repository(lab, { "a.txt": "1\n2\n", "m.txt": "m\n", "x/y": "y\n" });
  git(dir, "switch", "-c", "fix/it");
  commit("Edit\n\nWith a reason.", { "a.txt": "1\ntwo\n", 'é "q".txt': "q\n" });
  git(dir, "switch", "-c", "side");
  commit("A file for a folder", { x: null, "s.txt": "s\n" });
  commit("Which is here", { x: "x\n" });
  git(dir, "switch", "main");
  commit("Meanwhile", { "m.txt": "m2\n" });
  git(dir, "switch", "fix/it");
  git(dir, "merge", "main", "-m", "Take main");
  git(dir, "merge", "side", "-m", "Take side");
  run(dir, "chmod +x s.txt; git mv a.txt b.txt");
  commit("Move", {});
  git(dir, "switch", "main");
  commit("Later", { "m.txt": "m3\n" });
  git(dir, "switch", "fix/it");
  git(dir, "update-ref", "refs/remotes/origin/main", "main");
  run(dir, "echo 3 >>b.txt; echo n >new; echo t >staged; git add staged; git rm -q x");

  const asked = `git status --short; git branch --show-current
    git log main..HEAD --format='%s %an %ad %cd' --name-status | sort
    git diff main...HEAD; git diff origin/main; git diff --cached; git diff
    git show $(git merge-base main HEAD):m.txt; git show HEAD~2^ --format=%s
    git blame -L2,2 --porcelain b.txt | grep ^summary`;
  const { sh, leftOut, left } = await rebuilt(lab, dir, "origin/main");
  expect(sh(asked)).toBe(run(dir, asked));
  expect(sh("git log -1 --format=%b :/^Edit")).toBe(
    `With a reason.\n\nOriginal-commit: ${run(dir, "git rev-parse :/^Edit").slice(0, 10)}`,
  );
  expect(leftOut).toEqual([]);
  expect(left).not.toMatch(/Meanwhile|Later|First|example\.invalid/);
});

test("nothing that the chooser keeps back leaves in a commit", async () => {
  using lab = new Lab();
  const token = SERVICE_TOKENS.github;
  const { dir, commit } = repository(lab, { "app.js": "a\n", ".skapiignore": "private/\n" });
  git(dir, "switch", "-c", token);
  commit("Try it", { "app.js": `a\n${token}\n`, "ok.js": "ok\n", ".env": "HIDDEN=1\n" });
  commit("Tidy", { "app.js": "a\nb\n", ".env": null });
  commit(`Use\n\n${token}`, { "ok.js": "ok 2\n" });
  commit("HIDDEN raise", { "private/HIDDEN.csv": "HIDDEN pay\n" });
  commit("Draft", { "draft.md": "HIDDEN draft\n", "out.log": "HIDDEN log\n", "ok.js": "ok 3\n" });
  commit("Put away", { "draft.md": null, "private/draft.md": "HIDDEN draft\n", "out.log": null });
  commit("People", { "hr/.skapiignore": "*.csv\n", "hr/all.csv": "HIDDEN people\n" });
  commit("No people", { hr: null, ".gitignore": "*.log\n" });

  const { sh, left, leftOut, listed } = await rebuilt(lab, dir, "main");
  expect(left).not.toContain(token);
  expect(left).not.toContain("HIDDEN");
  expect(sh("git log --format=%s main..").split("\n")).toEqual([
    "No people",
    "People",
    "Draft",
    "(The message was held back as a likely secret)",
    "Tidy",
    "Try it",
  ]);
  expect(sh("git log --format=%s main.. -- app.js; git status --short")).toBe("Tidy");
  expect(leftOut.map(({ path }) => path).sort()).toEqual([
    ".env",
    "app.js",
    expect.stringMatching(/^the message of commit \w{10}$/),
  ]);
  expect(JSON.stringify([leftOut, listed])).not.toContain(token);
  expect(listed.commits.flatMap(({ versions }) => versions.map(({ path }) => path))).toEqual([
    "hr/.skapiignore",
    "ok.js",
    "ok.js",
  ]);
});

test("a folder below the top has only its own commits", async () => {
  using lab = new Lab();
  const { dir, commit } = repository(lab, { "web/a.js": "1\n", "api/b.js": "1\n" });
  git(dir, "switch", "-c", "work");
  commit("OTHER alone", { "api/b.js": "OTHER 2\n" });
  expect((await rebuilt(lab, join(dir, "web"), "main")).sh("git log main..")).toBe("");
  commit("Both", { "web/a.js": "2\n", "api/b.js": "OTHER 3\n" });
  commit("Web", { "web/a.js": "3\n" });
  commit("OTHER last", { "api/b.js": "OTHER 4\n" });
  const { sh, left } = await rebuilt(lab, join(dir, "web"), "main");
  expect(
    sh("git log --format=%s --name-only main..; git status --short; git show HEAD^:a.js"),
  ).toBe("Web\n\na.js\nBoth\n\na.js\n2");
  expect(left).not.toContain("OTHER");
});

test("a long history and a shallow one are cut, say so, and still have the whole change", async () => {
  using lab = new Lab();
  const { dir } = repository(lab, { "a.txt": "a\n" });
  const commits = Array.from(
    { length: 103 },
    (_, at) =>
      `commit refs/heads/work\ncommitter t <t> ${2e9 + at} +0000\ndata <<.\nStep ${at}\n.\n${at ? "" : "from main\n"}M 644 inline f${at}\ndata <<.\n${at}\n.\n\n`,
  );
  run(dir, "git fast-import; git switch work", commits.join(""));
  const long = await rebuilt(lab, dir, "main");
  const subjects = long.sh("git log --format=%s main..").split("\n");
  expect(subjects.slice(99)).toEqual(["Step 3", expect.stringMatching(/^All commits up to/)]);
  expect(long.leftOut).toMatchObject([{ reason: expect.stringContaining("more than 100") }]);

  run(lab.dir, `git clone --depth 2 --no-single-branch file://${dir} thin`);
  const thin = await rebuilt(lab, join(lab.dir, "thin"), "origin/main...");
  expect(thin.sh("git log --format=%s main..")).toBe("Step 102\nStep 101");
  expect(thin.leftOut).toMatchObject([{ reason: expect.stringContaining("shallow") }]);
  for (const { sh } of [long, thin])
    expect(sh("git diff main...HEAD")).toBe(run(dir, "git diff main...HEAD"));
});

test("commits whose files are past the limit are sent as one", async () => {
  using lab = new Lab();
  const { dir, commit } = repository(lab, { "a.txt": "1\n" });
  commit("Large", { "a.txt": "2\n", large: Buffer.alloc(HISTORY_LIMITS.bytes + 1) });
  commit("Gone", { large: null });
  const { sh, leftOut, files } = await rebuilt(lab, dir, "HEAD~2");
  expect(sh("git diff origin/main...HEAD --name-only; git status --short")).toBe("a.txt");
  expect([...files.keys()]).toEqual([HISTORY_TEXT]);
  expect(leftOut).toMatchObject([{ reason: expect.stringContaining("so all are sent as one") }]);
});

test("submodules, links and line endings leave the work tree clean", async () => {
  using lab = new Lab();
  const lib = lab.folder("lib", { "lib.c": "1\n" });
  const { dir, commit } = repository(lab, { "a.cs": "a\r\n", ".gitattributes": "*.cs eol=crlf\n" });
  git(lib, "init");
  git(lib, "add", ".");
  git(lib, "commit", "-m", "one");
  git(dir, "switch", "-c", "work");
  git(dir, "-c", "protocol.file.allow=always", "submodule", "add", "../lib", "vendor");
  symlinkSync("a.cs", join(dir, "link"));
  commit("Add", { "a.cs": "b\r\n" });
  lab.folder("w", { "vendor/lib.c": "2\n" });
  git(join(dir, "vendor"), "commit", "-am", "two");
  commit("Raise", {});
  const { sh } = await rebuilt(lab, dir, "main");
  const clean = "echo '* -text !eol' >.git/info/attributes; git status --short";
  expect(sh(`${clean}; git show HEAD^:vendor/lib.c HEAD:vendor/lib.c`)).toBe("1\n2");
});

test("a clone without the commits' files fetches nothing, and says what it lacks", async () => {
  using lab = new Lab();
  const { dir, commit } = repository(lab, { "a.txt": "1\n", "b.txt": "1\n" });
  git(dir, "switch", "-c", "work");
  commit("Two", { "a.txt": "two\n", "b.txt": "2\n" });
  commit("Three", { "a.txt": "3\n" });
  git(dir, "config", "uploadpack.allowFilter", "true");
  run(lab.dir, `git clone --filter=blob:none file://${dir} thin; git -C thin diff origin/main`);
  const { sh, leftOut } = await rebuilt(lab, join(lab.dir, "thin"), "origin/main");
  expect(sh("git log --format=%s --name-only main..")).toBe("Three\n\na.txt\nTwo\n\nb.txt");
  expect(leftOut).toMatchObject([
    { path: "a.txt", reason: expect.stringContaining("not been fetched") },
  ]);
});

const TIME = "1 +0000";
const PLAIN = { parents: [], author: "a", authored: TIME, committed: TIME, message: "", edits: [] };
test.for([
  { edits: [[".git/config", null]] },
  { edits: [["../up", null]] },
  { edits: [["a\nreset refs/x", null]] },
  { edits: [["a", { digest: "0".repeat(64), size: 1, executable: false }]] },
  { author: "a\nreset refs/x" },
  { committed: `${TIME}\nreset refs/x` },
  { parents: [0] },
])("an owner refuses a commit with %j", async (wrong) => {
  using lab = new Lab();
  const blobs = await lab.blobs();
  async function receive(commit) {
    const text = JSON.stringify({ commits: [commit], base: 0, head: 0, staged: [] });
    const files = await stored(blobs, { [HISTORY_TEXT]: text });
    return receiveHistory(files, { sent: NO_FILES, base: NO_FILES, branches: {} }, blobs);
  }
  await expect(receive(PLAIN)).resolves.toMatchObject({ head: "change", base: "main" });
  await expect(receive({ ...PLAIN, ...wrong })).rejects.toMatchObject({ code: "BAD_REPLY" });
});

test("the model's diff has renames where git's has, and git applies it", async () => {
  using lab = new Lab();
  const lines = (word) => Array.from({ length: 20 }, (_, at) => `${word} ${at}\n`).join("");
  const before = { same: lines("a"), edited: lines("b"), gone: lines("c") };
  const after = { "to/same": lines("a"), "to/edited": `${lines("b")}more\n`, fresh: lines("d") };
  const { dir } = repository(lab, before);
  const [blobs, file] = [await lab.blobs(), join(lab.dir, "diff")];
  await writeDiff(file, await stored(blobs, before), await stored(blobs, after), blobs);
  const outline = "grep -E '^(diff|rename|similarity|[-+])'";
  const byGit = run(dir, `git apply --index ${file}; git diff --cached | ${outline}`);
  expect(run(dir, `${outline} ${file}`)).toBe(byGit);
  expect(byGit.match(/^rename to .*/gm)).toEqual(["rename to to/edited", "rename to to/same"]);
});
