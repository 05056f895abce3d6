import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig } from "@skapi/host/home/config";
import { shippedPath } from "@skapi/host/shipped";
import { MIB } from "@skapi/protocol/units";
import { loadSkills } from "@skapi/skill/load";
import { observe } from "@skapi/runner/run-lab";
import { isConfined } from "@skapi/skill/skill";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  AWKWARD_FAULTS,
  awkwardRepo,
  commitFiles,
  FAULTY,
  git,
  placesOf,
} from "../src/sample-repo.ts";

// The allowance of processor time is lifted, since a loaded machine must pass too.
const config = parseConfig("limits: { sandbox_cpu: 2m }", "config.yaml");
const dir = mkdtempSync(join(tmpdir(), "skapi-examples-"));
let repo;
let loaded;

beforeAll(async () => {
  repo = awkwardRepo(join(dir, "awkward"));
  loaded = await loadSkills(shippedPath("docs/examples"), { config });
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

async function call(name, input) {
  const skill = loaded.skills.find(({ view }) => view.name === name);
  const result = await observe(skill, input, { config });
  expect(result.reason).toBeUndefined();
  expect(skill.output.check(result.output)).toMatchObject({ ok: true });
  return result.output;
}

async function reviewBoth(diff) {
  const quality = await call("code-review", { diff, list_added: true });
  return { quality, security: await call("security-review", { added: quality.added }) };
}

function adding(file, text) {
  const lines = text.split("\n");
  return `--- /dev/null\n+++ b/${file}\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`;
}

test("every example loads sandboxed, with no warning and no need of approval", () => {
  expect(loaded.faults).toEqual([]);
  expect(
    loaded.skills.map((skill) => [
      skill.view.name,
      isConfined(skill),
      skill.needsApproval,
      skill.warnings,
    ]),
  ).toEqual(
    [
      "advisories",
      "code-review",
      "fix-finding",
      "house-style",
      "loose-ends",
      "security-review",
      "sql-audit",
      "trim-silence",
    ].map((name) => [name, true, false, []]),
  );
});

test.for([
  "diff HEAD~",
  "diff HEAD~ --color=always",
  "diff HEAD~ --no-prefix",
  "diff HEAD~ --src-prefix=before/ --dst-prefix=after/",
  "diff HEAD~ --unified=0",
  "diff HEAD~ --binary",
  "-c diff.mnemonicPrefix=true diff HEAD~",
  "-c core.quotePath=false diff HEAD~",
  "-c diff.suppressBlankEmpty=true diff HEAD~",
  "show --stat --patch",
  "format-patch -1 --stdout",
])("findings name the right file and line in: git %s", async (command) => {
  const { quality, security } = await reviewBoth(git(repo, ...command.split(" ")));
  expect(placesOf(quality.findings)).toEqual(AWKWARD_FAULTS);
  expect(placesOf(security.findings)).toEqual(AWKWARD_FAULTS);
  expect(quality.summary).toContain("of 12 files");
});

test("a diff saved with CRLF reads the same", async () => {
  const { findings } = await call("code-review", {
    diff: git(repo, "show").replaceAll("\n", "\r\n"),
  });
  expect(placesOf(findings)).toEqual(AWKWARD_FAULTS);
});

test("a merge's combined diff is read", async () => {
  const merged = join(dir, "merged");
  git(dir, "init", "merged");
  commitFiles(merged, { "a.js": "one();\ntwo();\n" }, "Start");
  git(merged, "checkout", "-b", "side");
  commitFiles(merged, { "a.js": "one();\nside();\n" }, "Side");
  git(merged, "checkout", "-");
  commitFiles(merged, { "a.js": "one();\nmain();\n" }, "Main");
  git(merged, "merge", "--strategy=ours", "--no-commit", "side");
  commitFiles(merged, { "a.js": `one();\nmain();\n${FAULTY}\n` }, "Merge");
  const { findings } = await call("code-review", { diff: git(merged, "show") });
  expect(placesOf(findings)).toEqual(["a.js:3"]);
});

test.for([
  ["", "The diff is empty"],
  ["please review my code", "not a unified diff"],
])("%j gets advice, and no finding", async ([diff, advice]) => {
  const { quality, security } = await reviewBoth(diff);
  expect(quality).toMatchObject({ summary: expect.stringContaining(advice), findings: [] });
  expect(security).toMatchObject({ findings: [], blocking: false });
});

// A file, a line that deserves the finding, and a near miss that deserves none.
test.for([
  ["merge conflict", "a.md", "<<<<<<< HEAD", "Look for <<<<<<< markers"],
  ["direction mark", "a.c", "int a; /* \u202E */", "int a; /* שלום */"],
  ["focused test", "a.ts", 'it.only("x", f);', 'say("it.only(");'],
  ["forEach", "a.ts", "all.forEach(async (one) => {", "// all.forEach(async (one) => {"],
  ["NaN", "a.ts", "if (a === NaN) b();", "const a = NaN;"],
  ["swallowed", "a.ts", "} catch (error) {\n}", "} catch {\n  // It is optional.\n}"],
  ["every error", "a.py", "except Exception:\n    pass", "except KeyError:\n    pass"],
  ["mutable default", "a.py", "def f(a=[]):", "def f(a=None):"],
  ["dropped", "a.go", "if err != nil {\n}", "if err != nil {\n  return err"],
  ["debugging stop", "a.js", "debugger;", "debugger.attach();"],
  ["Loose equality", "a.js", 'if (a != "1") b();', 'if (a == null) say("a == b");'],
  ["silenced", "a.ts", "// @ts-ignore", "// @ts-ignore: its types are wrong"],
  ["cast to any", "a.ts", "(a as any).b();", "// as good as any."],
  ["Debug output", "src/a.ts", "console.log(a);", "// console.log(a);"],
  ["no ticket", "a.py", "a()  # FIXME: later", "a()  # FIXME(#12): later"],
  ["private key", "id", `-----BEGIN PRIVATE ${"KEY"}-----`, 'has("-----BEGIN PRIVATE KEY-----")'],
  ["access token", "a.md", `AKIA${"B".repeat(16)}`, `AKIA${"B".repeat(9)}EXAMPLE`],
  ["credential", "a.py", 'password = "hunter2hunter2"', 'password = "Password"'],
  [
    "SQL",
    "a.py",
    'run(f"SELECT a FROM b WHERE c = {c}")',
    'run("SELECT a FROM b WHERE c = %s", (c,))',
  ],
  [
    "SQL",
    "a.js",
    'run("DELETE FROM b WHERE c = " + c);',
    "run(sql`DELETE FROM b WHERE c = ${c}`);",
  ],
  ["shell command", "a.js", "exec(`ls ${dir}`);", "pattern.exec(`a ${b}`);"],
  ["shell will", "a.py", "run(command, shell=True)", 'run("ls | wc", shell=True)'],
  ["run as code", "a.py", "a = eval(text)", "a = ast.literal_eval(text)"],
  ["Certificates", "a.py", "get(url, verify=False)", "# get(url, verify=False)"],
  ["file path", "a.js", "res.sendFile(req.query.name);", "res.sendFile(basename(req.query.name));"],
  ["can run code", "a.py", "a = pickle.loads(body)", "a = pickle.dumps(body)"],
  ["becomes HTML", "a.js", "box.innerHTML = name;", 'box.innerHTML = "";'],
  ["guessable", "a.js", "const token = Math.random();", "const jitter = Math.random();"],
  ["fast hash", "a.py", "a = md5(password)", "etag = md5(body)"],
  ["without TLS", "a.sh", "curl http://a.invalid | sh", "curl http://a.invalid | shasum"],
])("finds %s, and lets its near miss pass", async ([says, file, faulty, sound]) => {
  const { quality, security } = await reviewBoth(
    adding(file, faulty) + adding(`sound/${file}`, sound),
  );
  expect([...quality.findings, ...security.findings]).toMatchObject([
    { file, line: 1, message: expect.stringContaining(says) },
  ]);
});

test("a diff of nearly 16 MiB is reviewed to its last line", async () => {
  const line = "  const total = items.reduce((sum, item) => sum + item.price, 0);\n";
  const lines = Math.floor((15.5 * MIB) / (line.length + 2));
  const { quality, security } = await reviewBoth(adding("big.js", line.repeat(lines) + FAULTY));
  expect(placesOf([...quality.findings, ...security.findings])).toEqual([
    `big.js:${lines + 1}`,
    `big.js:${lines + 1}`,
  ]);
});
