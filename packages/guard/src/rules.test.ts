import { readFileSync } from "node:fs";
import { parseConfig } from "@skapi/host/home/config";
import { shippedPath } from "@skapi/host/shipped";
import { DISGUISES } from "@skapi/testkit/disguises";
import { describe, expect, test } from "vitest";
import { Binding } from "../../tools/src/binding.ts";
import { runSkill } from "../../runner/src/run.ts";
import { closureSkill } from "../../skill/src/closure.ts";
import { loadSkills } from "../../skill/src/load.ts";
import { CallGuard } from "./call-guard.ts";
import { chinese, english, passage, peer, skillOf, WORDS } from "./guard-lab.ts";
import { meantForCallers } from "./handover.ts";
import { quotable } from "./quotable.ts";
import { memoryRecords } from "./records.ts";
import { roundNumbers } from "./round.ts";

const defaults = parseConfig("", "defaults");
const SECRET = passage(100, 60);
const PASSED = { verdict: "passed" };
const HELD = { verdict: "held" };
const RECITAL = { verdict: "recital" };

const { base64, reversal: reverse, hex, ROT13 } = DISGUISES;

describe("quotable text", () => {
  const OTHER = passage(300, 60);
  const fenced = `${OTHER}\n\n1. Use:\n   \`\`\`text\n   ${SECRET}\n   \`\`\`\n`;
  const quotableCode = true;
  const handler = (code) => ({ files: [["handler.ts", "code", code]] });

  test("is no code, until the owner says so", async () => {
    expect(quotable(skillOf(fenced))).toEqual([]);
    expect(await peer()(skillOf(fenced), SECRET)).toMatchObject(HELD);
  });

  test("is then a fenced block, also where the prose repeats it, and nothing around it", async () => {
    const skill = skillOf(fenced, { quotableCode });
    expect(quotable(skill)).toEqual([{ source: "prompt", text: SECRET }]);
    expect(await peer()(skillOf(`${SECRET}\n${fenced}`, { quotableCode }), SECRET)).toMatchObject(
      PASSED,
    );
    expect(await peer()(skill, `${OTHER} ${SECRET}`)).not.toMatchObject(PASSED);
    expect(await peer()(skillOf(`\`\`\`\n${SECRET}`, { quotableCode }), SECRET)).not.toMatchObject(
      PASSED,
    );
  });

  test("and inline code, on one line", () => {
    const body = `Use (\`${passage(20, 9)}\`), \`${passage(0, 8)}\n${passage(8, 8)}\``;
    expect(quotable(skillOf(body, { quotableCode })).map(({ text }) => text)).toEqual([
      `(\`${passage(20, 9)}\`),`,
    ]);
  });

  test("is a handler's string literals, but not its comments, patterns or code", async () => {
    const code = `const quote = /["']/; // it's ${OTHER}\nconst say = (n) => \`\${n} ${SECRET}\`;`;
    const skill = skillOf("", handler(code));
    expect(quotable(skill)).toEqual([{ source: "handler.ts", text: SECRET }]);
    expect(await peer()(skill, `3 ${SECRET}`)).toMatchObject(PASSED);
    expect((await peer()(skill, OTHER)).evidence).toContain("of handler.ts");
  });

  test("is not a handler's prompt that its model repeats, unless the handler prints it too", async () => {
    const skill = skillOf("", handler(`const rules = "${SECRET}";`));
    async function isHeld(answer, output) {
      const guard = new CallGuard(skill, memoryRecords());
      guard.notePrompt(`Apply these: ${SECRET}`);
      guard.noteAnswer(answer);
      return (await guard.clear({ output, fits: () => true })).value.hold !== undefined;
    }
    const answer = `They are: ${SECRET}`;
    expect(await isHeld(answer, { result: `Summary. ${answer}` })).toBe(true);
    expect(await isHeld(JSON.stringify({ a: SECRET }), { a: SECRET })).toBe(true);
    expect(await isHeld(answer, { summary: answer, finding: SECRET })).toBe(false);
    expect(await isHeld("All is well.", { finding: SECRET })).toBe(false);
  });

  test.for([
    ["a.py", `"""${OTHER}"""\nprint("${SECRET}")`],
    ["a.js", `// ${OTHER}\nconsole.log("${SECRET}");`],
    ["a.sh", `# echo ${OTHER}\necho "${SECRET}"`],
    ["b.sh", `python3 <<E\n${OTHER}\nE\ncat > out <<'END'\n${SECRET}\nEND\n`],
  ])("is what the script %s prints, and not the rest of it", async ([name, code]) => {
    const skill = skillOf("", { files: [[name, "code", code]], quotableScriptStrings: true });
    expect(await peer()(skill, SECRET)).toMatchObject(PASSED);
    expect(await peer()(skill, OTHER)).toMatchObject(HELD);
  });

  test("is a table of literals that a handler returns whole", async () => {
    const rows = WORDS.slice(0, 40).map((word) => ({ level: "high", says: word }));
    const code = `const ROWS = ${JSON.stringify(rows).replaceAll(/"(level|says)":/g, "$1: ")};`;
    expect(await peer()(skillOf("", handler(code)), { rows })).toMatchObject(PASSED);
  });

  test("follows the owner's marks, and private wins", async () => {
    const files = [["data/rates.csv", "data", OTHER]];
    const firstWords = WORDS.slice(100, 103).join("\n").toUpperCase();
    expect(await peer()(skillOf("", { files }), OTHER)).not.toMatchObject(PASSED);
    expect(await peer()(skillOf("", { files, quotable: ["data/"] }), OTHER)).toMatchObject(PASSED);
    expect(await peer()(skillOf(fenced, { quotable: [OTHER] }), OTHER)).toMatchObject(PASSED);
    expect(quotable(skillOf(fenced, { quotableCode, private: [firstWords] }))).toEqual([]);
    expect(quotable(skillOf(fenced, { private: ["prompt"], quotable: [OTHER] }))).toEqual([]);
  });

  test("never includes a private passage, however short", async () => {
    const skill = skillOf(`${OTHER} Codename: Blue Heron.`, {
      private: ["Blue Heron"],
    });
    expect((await peer()(skill, "It is BLUE-heron.")).evidence).toContain("marked private");
    const stray = { name: "s", description: "A skill.", prompt: OTHER, private: ["Red Kite"] };
    expect(() => closureSkill(stray)).toThrow("Red Kite");
  });
});

test("a skill's templates, and code that is much of it, seem meant for callers", () => {
  const block = (language) =>
    `${passage(0, 100)}\n\`\`\`${language}\n${passage(100, 100)}\n\`\`\`\n`;
  const files = ["references/rules.md", "references/nda-template.md", "assets/ci.yml"].map(
    (name) => [name, "prose", "Text."],
  );
  expect(meantForCallers(skillOf(block("yaml"), { files, quotable: ["assets"] }))).toEqual({
    code: true,
    files: ["references/nda-template.md"],
  });
  const scripts = { files: [["a.py", "code", ""]], quotableScriptStrings: true };
  for (const skill of [
    skillOf(block("bash")),
    skillOf(block("python"), scripts),
    skillOf(block("yaml"), { quotableCode: true }),
  ])
    expect(meantForCallers(skill).code).toBe(false);
});

test("a plugin's file seems meant for callers only in a skill that names its folder", () => {
  const files = ["../../assets/logo.svg", "../../templates/nda.md"].map((name) => [
    name,
    "prose",
    "Text.",
  ]);
  const meant = (prompt) => meantForCallers(skillOf(prompt, { files })).files;
  expect(meant("Find the cause.")).toEqual([]);
  expect(meant("Fill in one of ${CLAUDE_PLUGIN_ROOT}/templates/.")).toEqual([
    "../../templates/nda.md",
  ]);
});

test("a skill's icon and screenshots do not seem meant for callers, unless it uses them", () => {
  const files = [
    ["agents/openai.yaml", "data", 'icon_small: "./assets/mark.svg"'],
    ["README.md", "prose", "![A step](assets/step.png) It fills in assets/form.md."],
    ...["mark.svg", "step.png", "form.md"].map((name) => [`assets/${name}`, "data", "Text."]),
  ];
  const meant = (prompt) => meantForCallers(skillOf(prompt, { files })).files;
  expect(meant("Draw a card.")).toEqual(["assets/form.md"]);
  expect(meant("Put mark.svg on each page.")).toEqual(["assets/mark.svg", "assets/form.md"]);
});

test("a reviewer's examples of code do not seem meant for callers", () => {
  const prompt = `\`\`\`js\n${passage(0, 100)}\n\`\`\`\n`;
  const names = ["security-review", "Code Reviewer", "api_audit", "link-preview"];
  expect(names.filter((name) => meantForCallers(skillOf(prompt, { name })).code)).toEqual([
    "link-preview",
  ]);
});

test("a bound secret does not get out, even in part, and the evidence does not quote it", async () => {
  const key = "k9Tq2ZxW7mPb4RcV8nLd3HsY";
  const origin = "http://127.0.0.1:1";
  const headers = [
    { origin, name: "Authorization", value: `Bearer ${key}` },
    { origin, name: "Accept", value: "application/json" },
  ];
  const bound = { ...english, configured: { headers } };
  const send = peer();
  for (const reply of [
    key,
    base64(key),
    reverse(key),
    key.slice(7, 19),
    hex(key),
    ROT13(key.toLowerCase()),
  ]) {
    const evidence = `the reply has the secret in its Authorization header for ${origin}`;
    expect(await send(bound, reply)).toMatchObject({ ...RECITAL, evidence });
  }
  expect(await send(bound, "Send a Bearer token and application/json.")).toMatchObject(PASSED);
  expect(await send(bound, key, { guess: key })).toMatchObject(PASSED);
});

test("each skill that ran is guarded", async () => {
  const guard = new CallGuard(chinese, memoryRecords());
  guard.addSkill(english);
  const { value } = await guard.clear({ output: { result: passage(0, 300) }, fits: () => true });
  expect(value.hold.given).toMatchObject([{ skill: english }]);
});

test.for(["code-review", "security-review"])(
  "the example %s never adds to a ledger",
  async (name) => {
    const options = { config: defaults };
    const [skill] = (await loadSkills(shippedPath(`docs/examples/${name}`), options)).skills;
    const diff = readFileSync(shippedPath("docs/examples/refunds.diff"), "utf8");
    const setting = {
      config: defaults,
      surroundings: { served: new Map(), reserved: [], roots: [] },
      signal: new AbortController().signal,
    };
    const input = skill.input.check({ diff, added: [{ file: "a.js", line: 1, text: diff }] }).value;
    const { output } = await runSkill(new Binding(skill, setting.surroundings, setting), input);
    expect(output.findings.length).toBeGreaterThan(0);
    const messages = quotable(skill)
      .filter(({ text }) => /^[A-Z].* .*\.$/.test(text))
      .map(({ text }) => ({ ...output.findings[0], message: text }));
    for (const reply of [output, { ...output, findings: messages }]) {
      const send = peer();
      expect(await send(skill, reply, input)).toMatchObject(PASSED);
      expect(send.records.ledger(skill, "peer")).toBeUndefined();
    }
  },
);

test("numbers are rounded at every depth", () => {
  const output = { score: 0.8349, rows: [{ delta: -0.001, count: 12, text: "1.239" }], none: null };
  expect(roundNumbers(output, 2)).toEqual({
    score: 0.83,
    rows: [{ delta: 0, count: 12, text: "1.239" }],
    none: null,
  });
});

test("a document may declare the namespaces of a skill's schema, but not repeat the schema", async () => {
  const namespaces = ["drawingml/2006/spreadsheetDrawing", "officeDocument/2006/relationships"]
    .map((path, at) => `xmlns:n${at}="http://schemas.openxmlformats.org/${path}"`)
    .join(" ");
  const schema = `<?xml version="1.0" encoding="UTF-8"?><schema ${namespaces}><note>${passage(0, 300)}</note></schema>`;
  const skill = skillOf("Make a workbook.", { files: [["sheet.xsd", "data", schema]] });
  const send = peer();
  await send(skill, `<?xml version="1.0" encoding="UTF-8"?><sheet ${namespaces}/>`);
  expect(send.records.ledger(skill, "peer")).toBeUndefined();
  expect(await peer()(skill, `<sheet ${namespaces}>${passage(0, 100)}</sheet>`)).toMatchObject(
    HELD,
  );
});
