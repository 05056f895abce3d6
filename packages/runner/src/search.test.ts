import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import {
  docxOf,
  lockedPdf,
  pdfLines,
  pdfOf,
  SCANNED_PAGE,
  wordParagraph,
} from "@skapi/testkit/documents";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { observe } from "./run-lab.ts";

const temp = new TestFolder();
const model = await startStubModel();
const config = Config.parse({ model: { name: "stub", url: model.url } });
const files = { "references/rules.md": "Rule one.\n", "evals/case.md": "Rule of the answer.\n" };
const finder = await loadOne(temp.skill("finder", { body: "Rule of the prompt.", files }));
const NOTHING = "Nothing matches.";

let count = 0;
function folder(contents) {
  const name = `home/work-${++count}`;
  for (const [path, content] of Object.entries(contents)) temp.file(`${name}/${path}`, content);
  return join(temp.dir, name);
}

const glob = (pattern, more = {}) => ({ name: "Glob", input: { pattern, ...more } });
const grep = (pattern, more = {}) => ({ name: "Grep", input: { pattern, ...more } });
const names = (pattern, more) => grep(pattern, { output_mode: "files_with_matches", ...more });

async function results(dir, calls, { skill = finder, ...terms } = {}) {
  model.script = ({ toolResults }) => (toolResults.length > 0 ? "Done." : { calls });
  const given = { config, workspace: { dir }, reserved: [dirname(dir)], ...terms };
  expect((await observe(skill, {}, given)).status).toBe("done");
  return model.requests.at(-1).toolResults;
}

/** Each case is a call and what it must give. */
async function check(dir, cases, terms) {
  const got = await results(
    dir,
    cases.map(([call]) => call),
    terms,
  );
  expect(cases.map(([call], at) => [call, got[at]])).toEqual(cases);
}

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});
afterAll(() => Promise.all([model.stop(), temp.close()]));

test("a glob finds what a model means by it, or says what it does not understand", async () => {
  const [group, rest, id, optional] = ["(blog)/new", "[...all]", "[post-id]", "[[...p]]"].map(
    (name) => `web/${name}/view.vue`,
  );
  const paths = [
    group,
    rest,
    id,
    optional,
    "lib/a.go",
    "lib/b.rs",
    "lib/x/c.go",
    "my notes, v2.md",
    "#1",
  ];
  const dir = folder(Object.fromEntries(paths.map((path) => [path, "word"])));
  await check(dir, [
    [glob("web/(blog)/**/*.vue"), group],
    ...[rest, id, optional].map((path) => [glob(path.replace("view", "*")), path]),
    [glob("lib/[ab].*"), "lib/a.go\nlib/b.rs"],
    [glob("*.go"), "lib/a.go\nlib/x/c.go"],
    [glob("./*.md"), "my notes, v2.md"],
    [glob("my notes, v2.md"), "my notes, v2.md"],
    [glob("#*"), "#1"],
    [glob("lib/*.{go, rs}"), "lib/a.go\nlib/b.rs"],
    [glob("/skill"), "/skill/references/rules.md"],
    [glob(".", { path: "lib/x" }), "lib/x/c.go"],
    [glob("web/*"), expect.stringContaining("only folders")],
    [names("word", { glob: ".go" }), expect.stringContaining("picks no file")],
    [names("absent", { glob: "*.go" }), NOTHING],
    [names("isn't"), expect.stringContaining("curly quote")],
    [glob("lib/x/"), "lib/x/c.go"],
    [glob("/workspace/lib/*.{go,rs}"), "lib/a.go\nlib/b.rs"],
    [glob("lib/*.go", { path: "lib" }), "lib/a.go"],
    [glob("/skill/**"), "/skill/references/rules.md"],
    [glob("/skill/**", { path: "lib" }), expect.stringContaining("one place at a time")],
    [glob("/etc/*"), `${NOTHING}\n[It looked for etc/*.]`],
    [glob("../../*"), expect.stringContaining("no place that you can read")],
    [glob("lib/*.@(go|rs)"), expect.stringContaining("@(go|rs) is not understood")],
    [glob("lib/{a"), expect.stringContaining("unclosed alternate group")],
    [names("word", { glob: "*.rs,*.md" }), "lib/b.rs\nmy notes, v2.md"],
    [names("word", { glob: "!c.go *.go" }), "lib/a.go"],
    [names("word", { glob: "/workspace/lib/*.rs,/workspace/*.md" }), "lib/b.rs\nmy notes, v2.md"],
    [names("word", { type: "go" }), "lib/a.go\nlib/x/c.go"],
    [names("word", { type: "rust", glob: "lib/*" }), "lib/b.rs"],
    [names("word", { type: "golang" }), expect.stringContaining("no type golang")],
  ]);
});

test("Grep takes ripgrep's patterns and Claude Code's options", async () => {
  const dir = folder({
    "a.c": "int  sum() {\r\n  return 1;\r\n}\r\n",
    "-b.c": "--flag\nInt x, y;\n",
  });
  await check(dir, [
    [grep("int[[:space:]]+sum"), "a.c:1:int  sum() {"],
    [grep(String.raw`\{\n\s+return`), "a.c:1:int  sum() {\na.c:2:  return 1;"],
    [grep("sum.*1", { multiline: true, "-n": false }), "a.c:int  sum() {\na.c:  return 1;"],
    [grep("sum.*1"), NOTHING],
    [grep("1;$"), "a.c:2:  return 1;"],
    [names(String.raw`\r$`), "a.c"],
    [grep(String.raw`(?<=return )\d`, { "-o": true }), "a.c:2:1"],
    [grep("^int", { "-i": true, output_mode: "count" }), "-b.c:1\na.c:1"],
    [grep("--flag", { "-A": 1, path: "-b.c" }), "-b.c:1:--flag\n-b.c-2-Int x, y;"],
    [grep("return", { "-B": 1 }), "a.c-1-int  sum() {\na.c:2:  return 1;"],
    [grep("return", { context: 1, "-n": false }), "a.c-int  sum() {\na.c:  return 1;\na.c-}"],
    [grep(".", { head_limit: 1, offset: 1 }), expect.stringMatching(/^-b.c:2:.*\n.*offset 2/)],
    [grep(".", { offset: 9 }), "There are only 5 results."],
    [names("x", { "-A": 2 }), expect.stringContaining('Leave "-A" out')],
    [grep("sum("), expect.stringContaining("ripgrep's syntax: unclosed group")],
    [grep("(?=a"), expect.stringContaining("ripgrep's syntax: missing closing parenthesis")],
  ]);
});

test("Grep sees a file as Read shows it, and names those that it cannot", async () => {
  const dir = folder({
    "deal.docx": docxOf(wordParagraph("Recitals") + wordParagraph("Müller pays")),
    "deal.pdf": pdfOf([pdfLines("Cover"), pdfLines("Terms\nHe pays"), SCANNED_PAGE]),
    "decomposed.txt": "Müller".normalize("NFD"),
    "image.bin": Buffer.from("\x89\0\0\0 pays", "latin1"),
    "locked.pdf": lockedPdf(),
    "mac.txt": "one\rwho pays\r",
    "min.js": `${"é".repeat(900)}pays${"x".repeat(900)}`,
    "nul.js": "const end = '\0';\nshe pays\n",
    "old.txt": Buffer.from("Müller", "latin1"),
    "wide.txt": Buffer.from("\uFEFFit pays", "utf16le"),
  });
  const [all, beyond, named] = await results(dir, [
    grep("pays"),
    names("Müller", { glob: "*.txt" }),
    names("Müller", { glob: "!*.pdf", encoding: "cp1252" }),
  ]);
  expect(all.split("\n")).toEqual([
    "deal.docx:2:Müller pays",
    "deal.pdf (page 2):3:He pays",
    "mac.txt:2:who pays",
    expect.stringMatching(/^min.js:1:\[from column 851\] …é{50}paysx+…$/),
    "nul.js:2:she pays",
    "wide.txt:1:it pays",
    "[Not fully searched: deal.pdf (some pages are pictures).]",
    "[Not fully searched: locked.pdf (it is locked with a password).]",
  ]);
  expect(beyond).toMatch(/^decomposed.txt\n\[Not fully searched: old.txt .*"encoding"/);
  expect(named).toBe("deal.docx\ndecomposed.txt\nold.txt");
});

test("results come by name, and their pages leave none out", async () => {
  const paths = Array.from({ length: 700 }, (_, at) => `d${at % 7}/f${1000 + at}`).sort();
  const dir = folder(Object.fromEntries(paths.toReversed().map((path) => [path, "hit"])));
  const [listed, first, second] = await results(dir, [
    glob("*"),
    names("hit"),
    names("hit", { offset: 500 }),
  ]);
  const start = paths.slice(0, 500).join("\n");
  expect(listed).toBe(`${start}\n[There are 700 in all. Narrow the pattern or the path.]`);
  expect(first).toBe(`${start}\n[There are more. Go on at offset 500, or narrow the search.]`);
  expect(second).toBe(paths.slice(500).join("\n"));
});

test("no link, ignore file or setting changes what is searched", async () => {
  const secret = temp.file("outside/secret", "word planted");
  const ignores = { ".gitignore": "*", ".ignore": "*", ".rgignore": "*", "../.ignore": "*" };
  const dir = folder({
    ...ignores,
    ".ripgreprc": "--follow",
    ".ci/a": "word",
    ".git/config": "word",
  });
  symlinkSync(secret, join(dir, "link"));
  symlinkSync(dirname(secret), join(dir, "linked"));
  execFileSync("mkfifo", [join(dir, "pipe")]);
  vi.stubEnv("RIPGREP_CONFIG_PATH", temp.file("rgrc", "--glob=!a"));
  vi.stubEnv("PATH", "");
  await check(dir, [
    [grep("word"), ".ci/a:1:word"],
    [glob("{a,link,secret,pipe,config}"), ".ci/a"],
    [glob("linked/*"), NOTHING],
    [glob("/workspace/linked/*"), expect.stringContaining("There is no")],
    [grep("word", { path: "pipe" }), expect.stringContaining("There is no")],
  ]);
});

test("of the skill it searches only what Read shows, as it was loaded, and keeps no copy", async () => {
  const jailStore = join(temp.dir, "home/jail");
  const skill = await loadOne(temp.skill("edited", { body: "Rule of the prompt.", files }));
  temp.file("skills/edited/references/new.md", "Rule that nobody approved.");
  const found = "/skill/references/rules.md:1:Rule one.";
  const cases = [
    [grep("Rule", { path: "/skill" }), found],
    [grep("Rule", { path: "references" }), found],
    [grep("Rule", { path: "references/rules.md" }), found],
    [glob("references/*.md"), "/skill/references/rules.md"],
    [grep("Rule"), NOTHING],
    [grep("Rule", { path: "/skill/evals" }), expect.stringContaining("There is no")],
  ];
  await check(folder({ a: "" }), cases, { skill, jailStore });
  expect(readdirSync(jailStore)).toEqual([]);
});

test("on the owner's disk it searches what is approved, less what is closed inside that", async () => {
  const top = dirname(temp.file("approved/notes.md", "word"));
  const closed = dirname(temp.file("approved/home/key", "word"));
  symlinkSync(temp.file("beyond/secret", "word"), join(top, "link"));
  temp.file(
    "approved/own/SKILL.md",
    `---\nname: own\ndescription: Own.\nskapi:\n  authority:\n    read: [${top}]\n---\nword`,
  );
  const terms = { skill: await loadOne(join(top, "own")), reserved: [closed] };
  const dir = folder({ a: "" });
  const cases = [
    [grep("word", { path: top }), `${top}/notes.md:1:word`],
    [glob(`${top}/**`), `${top}/notes.md`],
    [glob(`${top}/home/*`), expect.stringMatching(/^Nothing/)],
    [glob(`${top}/link/*`), expect.stringMatching(/^Nothing/)],
  ];
  await check(dir, cases, terms);
  for (const path of [closed, temp.dir, join(top, "link")]) {
    model.script = () => ({ calls: [grep("word", { path })] });
    const { skill, reserved } = terms;
    const result = await observe(skill, {}, { config, workspace: { dir }, reserved });
    expect(result.trace.at(-1)).toMatchObject({ operation: "read", verdict: "halt" });
  }
});

test("a pattern cannot hang a search, and one that runs out of time gives no part", async () => {
  const dir = folder({ a: `${"a".repeat(60)}!\n` });
  await check(dir, [
    [grep("^(a+)+$"), NOTHING],
    [grep("^(?=a)(a+)+$"), expect.stringContaining("too complex")],
  ]);
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  vi.spyOn(AbortSignal, "timeout").mockImplementation((ms) => timeout(ms === 30_000 ? 0 : ms));
  await check(dir, [[grep("a"), expect.stringMatching(/^The search took too long/)]]);
});
