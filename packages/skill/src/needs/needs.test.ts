import { join } from "node:path";
import { Permissions } from "@skapi/protocol/control/permissions";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, test } from "vitest";
import { withPermissions } from "../permissions.ts";
import { findScript, leadsToScripts } from "../loader/scripts.ts";
import { loadOne } from "../load-lab.ts";
import { readinessOf } from "./readiness.ts";

const folder = new TestFolder();
afterAll(() => folder.close());

let made = 0;
const load = (written) => loadOne(folder.skill(`skill-${++made}`, written));
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

test.for([
  ["advice alone", { body: "Be brief. A good run of words helps." }, []],
  ["code to copy", { body: `See a.js.\n${fenced("js", "f()")}`, files: { "a.js": "f()" } }, []],
  ["an installation", { body: fenced("bash", "pip install tea # first") }, []],
  [
    "a script",
    { body: fenced("sh", "python scripts/a.py x"), files: { "scripts/a.py": "" } },
    ["scripts"],
  ],
  [
    "a script with no ending",
    { body: "Use bin/brew.", files: { "bin/brew": "#!/bin/sh\n" } },
    ["scripts"],
  ],
  ["a command", { body: fenced("console", "$ git log | head") }, ["shell"]],
  ["a marked command", { body: "Status: !`git status`" }, ["shell"]],
  ["a marked block", { body: fenced("!", "git status") }, ["shell"]],
  ["allowed-tools", { front: { "allowed-tools": "Bash(git:*), WebFetch" } }, ["shell", "fetch"]],
  [
    "a library of its own",
    { body: fenced("python", "from core.a import b"), files: { "core/a.py": "" } },
    ["shell", "share"],
  ],
  [
    "code to learn from",
    { body: "See examples/.", files: { "examples/a.py": "a = 1" } },
    ["share"],
  ],
  [
    "a handler",
    { body: fenced("sh", "git log"), handler: "export default (_, c) => c.runScript('a.py');" },
    ["scripts"],
  ],
])("the needs of a skill with %s", async ([, written, needs]) => {
  expect((await load(written)).expects.needs.map(({ what }) => what)).toEqual(needs);
});

test("it names the programs and packages that are not there, and no others", async () => {
  const skill = await load({
    body: `Run scripts/a.py and scripts/b.js.\n${fenced("bash", "cat x | no-such-filter 'a; b'")}`,
    files: {
      "scripts/a.py": "import json, beside\r\nfrom no_such_module.x import y\r\n",
      "scripts/beside.py": "",
      "scripts/b.js": 'require("node:fs"); require("no-such-package/x");',
    },
  });
  const { lacks, command } = await readinessOf(skill, join(folder.dir, "store"));
  expect(lacks).toContainEqual(expect.stringMatching(/programs .*: no-such-filter[.,]/));
  expect(lacks).toContainEqual(expect.stringMatching(/Node packages .*: no-such-package\./));
  expect([...skill.expects.pythonModules.keys()]).toEqual(["json", "no_such_module"]);
  expect(command).toMatch(/^skapi skill allow skill-\d+ scripts shell/);
});

test("a need is gone once it is allowed", async () => {
  const skill = await load({
    body: "Fetch https://tea.test/a, and fill in templates/a.md.",
    files: { "templates/a.md": "A." },
  });
  const readiness = (permissions) =>
    readinessOf(withPermissions(skill, Permissions.parse(permissions)), folder.dir);
  expect((await readiness({})).command).toMatch(/ --fetch https:\/\/tea.test --share templates$/);
  expect(await readiness({ fetch: ["https://tea.test/"], share: ["templates"] })).toEqual({
    ready: true,
    needs: [],
    lacks: [],
    command: null,
  });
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
