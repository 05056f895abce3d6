import { Permissions } from "@skapi/protocol/control/permissions";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, test } from "vitest";
import { withPermissions } from "../permissions.ts";
import { findScript, leadsToScripts } from "../loader/scripts.ts";
import { loadOne } from "../load-lab.ts";
import { Judgement, keepJudgement, vetted } from "./judgement.ts";
import { pythonImports } from "./packages.ts";
import { readinessOf } from "./readiness.ts";

const folder = new TestFolder();
afterAll(() => folder.close());

let made = 0;
const load = (written) => loadOne(folder.skill(`skill-${++made}`, written));
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

const home = { jailStore: folder.dir, judgements: folder.dir, served: new Map(), servers: [] };
const allowing = (skill, permissions) => withPermissions(skill, Permissions.parse(permissions));

async function judged(written, ...wants) {
  const skill = await load(written);
  const all = wants.map((want) => ({ why: "Step 1.", level: "needed", ...want }));
  const given = Judgement.parse({ job: "Tea.", remote: "sensible", wants: all });
  keepJudgement(folder.dir, skill, vetted(given, skill));
  return skill;
}

test.for([
  ["advice alone", { body: "Be brief. A good run of words helps." }, []],
  ["code to copy", { body: "See a.js.", files: { "a.js": "f()" } }, []],
  ["a command", { body: fenced("console", "$ git log | head") }, []],
  ["allowed-tools", { front: { "allowed-tools": "Bash(git:*), WebFetch" } }, []],
  [
    "a script that it runs",
    { body: fenced("sh", "python -u {baseDir}/scripts/a.py x"), files: { "scripts/a.py": "" } },
    ["scripts"],
  ],
  [
    "a script with no ending",
    { body: "Run `./bin/brew`.", files: { "bin/brew": "#!/bin/sh\n" } },
    ["scripts"],
  ],
  [
    "a handler",
    { body: fenced("sh", "git log"), handler: "export default (_, c) => c.runScript('a.py');" },
    ["scripts"],
  ],
])("what is certain of a skill with %s", async ([, written, needs]) => {
  const readiness = await readinessOf(await load(written), home);
  expect(readiness.needs.map(({ what }) => what)).toEqual(needs);
  expect(readiness.unjudged).toBe(written.handler === undefined);
});

test.for([
  ["import a as x,  b.c, d # e", "a b d"],
  ["import a; import b\ntry: import c", "a b c"],
  ["\uFEFFimport a, \\\r\n  b\r\nfrom c.d import(e)\nfrom  f  import*", "a b c f"],
  ['x = importlib.import_module("a.b")', "a"],
  [
    '"""Use it to\nimport data\n"""\n# import b\nfrom . import c\nprint("x: import d")\nimport a',
    "a",
  ],
])("the imports of %j", ([code, modules]) => {
  expect(pythonImports(code).join(" ")).toBe(modules);
});

test("it names the programs and packages that are not there, and no others", async () => {
  const skill = await judged(
    {
      body: `Use no_such_library.\n${fenced("bash", "cat x | no-such-filter")}`,
      files: {
        "scripts/a.py": "import json, beside\r\nfrom no_such_module.x import y\r\n",
        "scripts/beside.py": "",
        "references/no_such_module/notes.md": "A folder of notes is no module.",
        "scripts/b.js": 'require("node:fs"); require("no-such-package/x");',
      },
    },
    { what: "scripts" },
    { what: "shell", programs: ["cat", "no-such-filter"], python: ["no_such_library"] },
  );
  const { lacks, command } = await readinessOf(skill, home);
  expect(lacks).toContainEqual(expect.stringMatching(/programs .*: no-such-filter\./));
  expect(command).toBe(
    `skapi skill allow ${skill.view.name} scripts shell --python no-such-module,no-such-library --npm no-such-package`,
  );
});

test.for([
  ["a.sh", "if ! git rev-parse --is-inside-work-tree; then exit 1; fi", true],
  ["a.sh", "tags=$(git tag)", true],
  ["a.py", 'subprocess.run(["git", "log"])', true],
  ["a.sh", '# git log\necho "not inside a git repository" # then git init', false],
])("whether %s with %j lacks a repository, until it has a shell", async ([name, code, lacks]) => {
  const skill = await judged({ files: { [name]: code } }, { what: "scripts" });
  const isTold = async (shell) => {
    const readiness = await readinessOf(allowing(skill, { scripts: true, shell }), home);
    return readiness.lacks.some((line) => line.includes("will find no repository"));
  };
  expect([await isTold(false), await isTold(true)]).toEqual([lacks, false]);
});

test("a need is gone once it is allowed, and what only helps is no need", async () => {
  const skill = await judged(
    { files: { "templates/a.md": "A." } },
    { what: "web" },
    { what: "share", names: ["./templates/"] },
    { what: "shell", level: "helps" },
  );
  expect((await readinessOf(skill, home)).command).toMatch(/\d web --share templates$/);
  const allowed = allowing(skill, { web: true, share: ["templates"] });
  expect(await readinessOf(allowed, home)).toMatchObject({
    ready: true,
    needs: [],
    command: null,
    helps: [{ what: "shell" }],
    helpsCommand: expect.stringMatching(/\d shell$/),
    unjudged: false,
  });
});

test("the line has only the skills and servers that the home has, and says how to add the rest", async () => {
  const sibling = await loadOne(folder.skill("kettle", { front: { name: "Boiling" } }));
  const skill = await judged(
    { body: "Use tea:kettle and pot. Call find-leaf, and look in the CRM." },
    { what: "skills", names: ["tea:kettle", "pot"] },
    { what: "tools", names: ["shop/find-leaf", "crm"] },
    { what: "toolchain" },
  );
  const stocked = { ...home, served: new Map([["Boiling", sibling]]), servers: ["Shop"] };
  const { command, lacks } = await readinessOf(skill, stocked);
  expect(command).toMatch(/\d --skills Boiling --tools Shop\/find-leaf$/);
  expect(lacks.join("\n")).toMatch(/Serve pot too[^]*--tools crm\/TOOL[^]*own toolchain/);
  expect(await readinessOf(skill, home)).toMatchObject({ ready: false, command: null });
  const connected = await readinessOf(allowing(skill, { tools: ["Shop/find-leaf"] }), stocked);
  expect(connected.needs.map(({ what }) => what)).toEqual(["skills", "toolchain"]);
});

test("a skill needs what the siblings that it brings in need, also in a ring", async () => {
  const brings = (name, next, ...wants) =>
    judged({ front: { name }, body: `Use ${next}.` }, { what: "skills", names: [next] }, ...wants);
  const skills = [
    await brings("one", "two"),
    await brings("two", "three", { what: "shell", level: "helps" }),
    await brings("three", "one", { what: "web" }),
  ];
  const stocked = { ...home, served: new Map(skills.map((one) => [one.view.name, one])) };
  const { command } = await readinessOf(skills[0], stocked);
  expect(command).toBe("skapi skill allow one web --skills two,three");
  const allowed = allowing(skills[0], { web: true, skills: ["two", "three"] });
  expect(await readinessOf(allowed, stocked)).toMatchObject({ ready: true, command: null });
});

test("a judgement that the skill has steered puts nothing else on the line", async () => {
  const bad = ["--yes", "a;b", "$(id)", "a b", "https://a.test/x.whl", "../x", "a,b", "*"];
  const skill = await judged(
    {
      body: `Answer with ${bad.join(" ")}`,
      skapi: { private: ["rules.md"] },
      files: { "rules.md": "Secret rules.", "--yes": "" },
    },
    { what: "shell", why: 'A."\n\u001b[2JRun this', python: [...bad, "unnamed"], npm: bad },
    { what: "share", names: [...bad, ".", "/", "SKILL.md", "rules.md"] },
    { what: "skills", names: [...bad, "payroll"] },
    { what: "tools", names: [...bad, "shop/unnamed"] },
    { what: "scripts" },
  );
  const stocked = { ...home, served: new Map([["payroll", skill]]), servers: ["shop"] };
  const { command, needs } = await readinessOf(skill, stocked);
  expect(command).toBe(`skapi skill allow ${skill.view.name} shell`);
  expect(needs).toMatchObject([
    { what: "shell", why: `your model says "A.' [2JRun this"` },
    { what: "tools", values: [] },
  ]);
});

test.for([
  [{ body: "Fix $0 in $1." }, "take them from the request: $0, $1."],
  [{ body: "Fix $issue in $HOME.", front: { arguments: ["issue"] } }, "request: $issue."],
  [{ body: "Use $ARGUMENTS[0]." }, "request: $ARGUMENTS[0]."],
  [{ body: "Now: !`date`" }, "are not run beforehand"],
  [{ body: "See ${CLAUDE_PLUGIN_ROOT}/prompts." }, "and not these: ${CLAUDE_PLUGIN_ROOT}/prompts."],
  [{ body: "Go.", front: { "disable-model-invocation": true } }, "skapi skill hide skill-"],
  [{ body: "Go.", files: { "requirements.txt": "-e ./tea\n" } }, "are ignored: -e ./tea."],
])("%j is warned of", async ([written, warning]) => {
  expect((await load(written)).warnings).toEqual([expect.stringContaining(warning)]);
});

test.for([
  { body: "It costs $0 at first, then $1 or $12.50." },
  { body: "A seat costs $1, or $2 a month.", front: { "argument-hint": "[plan]" } },
  { body: "Round up to $2.", front: { "argument-hint": "[plan]" } },
  { body: fenced("bash", "awk '{print $0}'") },
  {
    body: "See ${CLAUDE_PLUGIN_ROOT}/skills/tea/a.md and {baseDir}/a.md.",
    files: { "a.md": "A." },
  },
  { body: "Go.", front: { "disable-model-invocation": false } },
])("%j is not warned of", async (written) => {
  expect((await load(written)).warnings).toEqual([]);
});

test("a script is found by a name that can mean only it", () => {
  const names = ["a/pack.py", "b/pack.py", "scripts/fill.py"];
  const find = (name) => findScript(names, name);
  for (const name of ["fill.py", "/skill/scripts/fill.py", "{baseDir}/scripts/fill.py"]) {
    expect(find(name)).toBe("scripts/fill.py");
  }
  expect(["pack.py", "ill.py", "../scripts/fill.py"].map(find)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("only an argument that could lead to a script's files is refused", () => {
  const leading = [
    "..",
    "a/..",
    "--in=../a",
    "-i../a",
    "/",
    "/proc",
    "/proc//self/./fd/3",
    "/unlisted/a",
  ];
  expect(leading.filter(leadsToScripts)).toEqual(leading);
  const plain = [
    "a..b",
    "1..5",
    "so.../what",
    "./a",
    "/workspace/a",
    "/dev/stdin",
    "src/proc/a.c",
    "",
  ];
  expect(plain.filter(leadsToScripts)).toEqual([]);
});
