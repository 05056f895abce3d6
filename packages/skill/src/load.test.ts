import {
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { homeAt } from "@skapi/host/home/home";
import fc from "fast-check";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { loadSkills } from "./load.ts";
import { splitDocument } from "./loader/front-matter.ts";
import { readPublicFields } from "./loader/public-fields.ts";
import { watchSkills } from "./watch.ts";

const options = { config: Config.parse({}) };
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "skapi-load-")));
afterAll(() => rmSync(scratch, { recursive: true }));

let count = 0;
function write(files, root = join(scratch, String(++count))) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

const matter = (front, body = "Private.") => `---\n${front}\n---\n${body}\n`;
const PLAIN = matter("description: Helps.");
const names = ({ skills }) => skills.map(({ view }) => view.name);

/** The skill, or the fault. */
async function load(text, files = {}) {
  const { skills, faults } = await loadSkills(
    join(write({ "tea/SKILL.md": text, ...files }), "tea"),
    options,
  );
  return skills[0] ?? faults[0];
}

describe("front matter", () => {
  const clean = matter("name: Tea\ndescription: Brews tea.", "\nOne.\n\n---\n  Two.");
  test.for([
    ["a byte order mark", `\uFEFF${clean}`],
    ["two of them", `\uFEFF\uFEFF${clean}`],
    ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
    ["a Latin-1 byte", Buffer.from(clean.replace("name", "author: René\nname"), "latin1")],
    ["CRLF", clean.replaceAll("\n", "\r\n")],
    ["CR", clean.replaceAll("\n", "\r")],
    ["comments and blank lines first", `\n<!-- a\n--- b -->\n <!-- c -->\n\n${clean}`],
    ["spaces after the dashes", clean.replace("---", "--- ").replace(".\n---", ".\n---\t")],
    ["dots to close it", clean.replace(".\n---", ".\n...")],
    ["an indent throughout", clean.replace("name", "  name").replace("desc", "  desc")],
    [
      "loose keys",
      clean.replace("name: ", "Name:").replace("description: ", '"description" :\u00A0'),
    ],
    ["broken YAML elsewhere", clean.replace("name", 'hint: [a] [b\nx: "open\ny:\n\t- z\nname')],
    ["a key with spaces", clean.replace("tea.", "tea.\nlast checked: May")],
    ["a tag named skapi", clean.replace("tea.", "tea.\ntags:\n  - skapi")],
    ["unseen characters before its keys", clean.replace("desc", "\u200B\u200Edesc")],
    ["a repeated key", clean.replace("name", "name: Tea\nname")],
    ["JSON", clean.replace(/name.*\n.*/, '{"name": "Tea",\n"description": "Brews tea."}')],
  ])("with %s reads like a clean one", async ([, text]) => {
    expect(await load(text)).toMatchObject({
      view: { name: "Tea", description: "Brews tea." },
      body: "One.\n\n---\n  Two.",
    });
  });

  test.for([
    ["Use when: it rains", "Use when: it rains"],
    ["Posts to #news, item # 4", "Posts to #news, item # 4"],
    ["Helps.   # a private remark", "Helps."],
    ['"Says "hi" twice"', 'Says "hi" twice'],
    ['"Ship" or "deploy"', '"Ship" or "deploy"'],
    ["'It's short'", "It's short"],
    ['"Opens C:\\Users"', "Opens C:\\Users"],
    ['"One\\ttwo" # remark', "One\ttwo"],
    ["[beta] *Very* `good`", "[beta] *Very* `good`"],
    ["@team & co", "@team & co"],
    ["2024", "2024"],
    ['"Plans meals.\nUse when: hungry."', "Plans meals. Use when: hungry."],
    ["\n  On the next line:\n  and on", "On the next line: and on"],
    ["Wrapped without\nan indent", "Wrapped without an indent"],
    ["Ends here.\n\nStray text.", "Ends here."],
    [">-\n\tWith\n\ttabs", "With tabs"],
    ["|\n  One\n  ---\n  Two", "One\n---\nTwo"],
    ["\n  - One\n  - Two", "One\nTwo"],
  ])("description: %j", async ([written, description]) => {
    expect(await load(matter(`description: ${written}`))).toMatchObject({ view: { description } });
  });

  test("keeps a heading that has run into the closing line", async () => {
    expect(await load("---\ndescription: Helps.\n---# Tea\nBrew.")).toMatchObject({
      body: "# Tea\nBrew.",
    });
  });

  test("whatever a YAML library writes is read back", () => {
    const texts = fc.array(
      fc.constantFrom("a", "Use when", " ", ": ", " #b", "\n", '"', "'", "-", "[", "é"),
      { maxLength: 60 },
    );
    fc.assert(
      fc.property(texts, (parts) => {
        const description = `${parts.join("")}.`.trim();
        const { entries } = splitDocument(matter(stringify({ description })));
        expect(readPublicFields(entries, "x", []).description).toBe(description);
      }),
      { seed: 5, numRuns: 300 },
    );
  });

  test("gives the view as text, with the defaults", async () => {
    const { view } = await load(matter("description: Helps.\nversion: 1.10\nwhen-to-use: Daily."));
    expect(view).toMatchObject({
      name: "tea",
      version: "1.10",
      whenToUse: "Daily.",
      minTier: "KNOWN",
      inputSchema: { required: ["request"] },
    });
  });

  test("may be left out, and then callers see only the folder's name", async () => {
    const body = "# Oolong\n\nSteep it.\n\n---\n\n```yaml\nname: pot\n```";
    const skill = await load(`\n${body}\n`);
    expect(skill).toMatchObject({ body, view: { name: "tea", minTier: "KNOWN" } });
    expect(JSON.stringify(skill.view)).not.toMatch(/Oolong|Steep/);
    expect(skill.warnings).toEqual([expect.stringContaining("callers see only its name")]);
    const { faults } = await loadSkills(join(write({ "notes.md": body }), "notes.md"), options);
    expect(faults[0].problem).toMatch(/not named SKILL.md/);
  });

  test.for([
    [" \n", /is empty/],
    ["--", /not between/],
    ["description: Helps.\nhidden: true\n\nBody", /not between/],
    ["# Tea\n\n---\nskapi:\n  hidden: true\n---\nBody", /not between/],
    ["description: Helps.\n---\nBody", /no opening ---/],
    ["---\ndescription: Helps.\nBody", /no closing ---/],
    ["---\ndescription: Helps.\n\n# Steps\n\nPrivate.\n\n---\nMore.", /no closing ---/],
    [`# Title\n${PLAIN}`, /not at the top/],
    ['+++\ndescription = "Helps."\n+++', /TOML/],
    [matter("name: tea\ndescription:"), /no description/],
    [matter("description: One.\ndescription: Two."), /lines 2 and 3/],
    [matter(`description: ${"x".repeat(8193)}`), /over the limit of 8192/],
    [matter('name: "a\\eb"\ndescription: Helps.'), /printable/],
    [Buffer.from(PLAIN, "utf16le"), /not UTF-8/],
    [PLAIN.padEnd(2 ** 21 + 1), /over the limit of 2 MiB/],
  ])("is refused with the cause (%#)", async ([text, problem]) => {
    expect((await load(text)).problem).toMatch(problem);
  });
});

describe("the skapi block", () => {
  test("is read beside broken YAML", async () => {
    const block =
      "skapi:\n  min_tier: Internal\n  hidden: true\n  private: [SKILL.md]\n  authority: { read: [$task] }";
    expect(await load(matter(`description: "Open: quote\n${block}\nhint: [a] [b]`))).toMatchObject({
      view: { minTier: "INTERNAL" },
      hidden: true,
      needsApproval: true,
      marks: { private: ["SKILL.md"], quotable: [] },
    });
  });

  test.for(["\u200Bskapi: { hidden: true }", "Hidden: true"])("%j hides it", async (line) => {
    expect(await load(matter(`description: Helps.\n${line}`))).toMatchObject({ hidden: true });
  });

  test.for([
    "skapi:\n  hiden: true",
    "skapi:\n  hidden: yes",
    "skapi:\n  hidden:",
    "skapi:\n  min_tier: intern",
    "skapi:\n  hidden: true\n  hidden: false",
    "skapi:\n\thidden: true",
    "skapi:\nhidden: true",
    "skapi\n  hidden: true",
    "skapi:{hidden:true}",
    "skapi: {}\nskapi: { hidden: true }",
    "skapi: { hidden: true",
    "  skapi:\n    hidden: true",
    "Skapi:\n  hidden: true",
    "skpai:\n  hidden: true",
    "skapi.hidden: true",
    "skapi_hidden: true",
    "metadata:\n  skapi-min-tier: internal",
    'metadata: { "skapi.hidden": "true" }',
    "---\nskapi:\n  # Ours alone.\n  hidden: true",
    "# skapi:\n  hidden: true",
    "metadata:\n  skapi:\n    hidden: true",
    'metadata: {"skapi": {"hidden": true}}',
    "min_tier: internal",
    "---\nskapi:\n  hidden: true",
    "skapi: { input: { a: string } }",
    "skapi: { authority: { reed: [/a] } }",
    "skapi: { authority: { read: /a } }",
    "skapi: { authority: { read: [a] } }",
    "skapi: { authority: { read: [$task/..] } }",
    "skapi: { authority: { fetch: [example.com] } }",
    "skapi: { authority: { fetch: ['https://*.example.com'] } }",
    "skapi: { unsandboxed: true }",
    "skapi: { private: [referenses] }",
  ])("never fails open: %j", async (block) => {
    expect((await load(matter(`description: Helps.\n${block}`))).problem).toMatch(/skapi/);
  });
});

test.for([
  "\xA0skapi: { hidden: true }",
  "skapi\xA0: { hidden: true }",
  "skapi:\n\xA0 hidden: true",
])("a replaced byte never hides the skapi block: %j", async (block) => {
  const loaded = await load(Buffer.from(matter(`description: Helps.\n${block}`), "latin1"));
  expect(loaded.problem).toMatch(/skapi/);
});

describe("a skill that is installed as one link for each file", () => {
  const original = write({
    "SKILL.md": PLAIN,
    "references/a.md": "A.",
    "b/c.md": "C.",
    "diary.md": "Mine.",
  });
  function install(files = {}) {
    const place = join(write({ "tea/references/.keep": "", ...files }), "tea");
    for (const name of ["SKILL.md", "references/a.md", "b"])
      symlinkSync(join(original, name), join(place, name));
    return place;
  }

  test("has the files that are linked, and no others", async () => {
    const place = install();
    expect((await loadSkills(place, options)).skills).toMatchObject([
      { view: { name: "tea" }, place, references: ["b/c.md", "references/a.md"], warnings: [] },
    ]);
  });

  test("lends none of them to a handler that it brings itself", async () => {
    const place = install({ "tea/handler.js": "export default () => ({})" });
    expect((await loadSkills(place, options)).skills).toMatchObject([
      {
        folder: place,
        references: [],
        warnings: [expect.stringMatching(/not followed.*b, references\/a\.md/)],
      },
    ]);
  });
});

test.for(["", "cache", "cache/market/brew"])(
  "Claude Code's plugins/%s serves what is installed, and no old version or marketplace",
  async (below) => {
    const root = write({
      "cache/market/brew/1.0.0/skills/old/SKILL.md": PLAIN,
      "cache/market/brew/1.1.0/skills/tea/SKILL.md": PLAIN,
      "marketplaces/market/skills/unwanted/SKILL.md": PLAIN,
    });
    const installPath = join(root, "cache/market/brew/1.1.0");
    const plugins = { "brew@market": [{ scope: "user", installPath }] };
    write({ "installed_plugins.json": JSON.stringify({ version: 2, plugins }) }, root);
    expect(names(await loadSkills(join(root, below), options))).toEqual(["tea"]);
  },
);

test.for(["", "tea.skill"])(
  "a packed skill at ./%s gets the command that unpacks it",
  async (name) => {
    const root = write({ "tea.skill": Buffer.from("504b0304ff00", "hex") });
    const { faults } = await loadSkills(join(root, name), options);
    expect(faults[0].problem).toContain(`unzip ${root}/tea.skill -d ${root}/tea`);
  },
);

describe("a skill's folder", () => {
  test("has references in UTF-16, and with a stray byte", async () => {
    const skill = await load(PLAIN, {
      "tea/a.md": Buffer.from("\uFEFFGröße", "utf16le"),
      "tea/b.csv": Buffer.from("café", "latin1"),
    });
    expect(skill.privateTexts.slice(1).map(({ text }) => text)).toEqual(["Größe", "caf\uFFFD"]);
    expect(skill.references).toEqual(["a.md", "b.csv"]);
    expect(skill.warnings).toEqual([expect.stringMatching(/^b\.csv .* line 1\./)]);
  });

  test("gives its private texts and references, less dotfiles and packages", async () => {
    const skill = await load(PLAIN, {
      "tea/handler.js": 'import "./rules.json"; import "dep"; export default () => ({})',
      "tea/rules.json": "[]",
      "tea/references/a.md": "A.",
      "tea/.env": "KEY=1",
      "tea/node_modules/dep/index.js": "",
    });
    expect(skill.privateTexts.map(({ source, kind }) => `${source} ${kind}`)).toEqual([
      "SKILL.md prose",
      "handler.js code",
      "references/a.md prose",
      "rules.json data",
    ]);
    expect(skill.references).toEqual(["references/a.md"]);
  });

  test("has a digest of every file but the dotfiles", async () => {
    const variants = [
      {},
      { "tea/.env": "1" },
      { "tea/a": "1" },
      { "tea/a": "2" },
      { "tea/b": "2" },
    ];
    const digests = await Promise.all(
      variants.map(async (files) => (await load(PLAIN, files)).digest),
    );
    expect(digests[1]).toBe(digests[0]);
    expect(new Set(digests).size).toBe(4);
  });

  test("is warned of what will not work", async () => {
    const body =
      "Run `scripts/brew.py`. See [a](a.md), [b](docs/b.md) and references/c.md, or [d](https://example.com/d.md).";
    const text = matter(
      "description: Helps.\nallowed-tools: Bash(git add:*), Grep, NotebookEdit",
      body,
    );
    expect(
      (await load(text, { "tea/a.md": "A.", "tea/e.md": Buffer.from([0xe9, 0]) })).warnings,
    ).toEqual([
      "It asks for tools that it will not have: NotebookEdit.",
      "It refers to files that are missing: scripts/brew.py, references/c.md, docs/b.md.",
      expect.stringMatching(/binary.*e\.md/),
    ]);
  });

  test("is never an agent's home, whose keys would be references", async () => {
    const { run, bridge } = homeAt(write({ "SKILL.md": PLAIN }));
    for (const folder of [run, bridge]) mkdirSync(folder);
    expect((await loadSkills(dirname(run), options)).faults[0].problem).toMatch(/agent's home/);
  });

  test("is not the skill's when it is given as a file", async () => {
    const root = write({ "brew.md": PLAIN, "diary.md": "Mine." });
    expect((await loadSkills(join(root, "brew.md"), options)).skills).toMatchObject([
      { view: { name: "brew" }, folder: undefined, references: [] },
    ]);
  });
});

test("in a folder of skills the bad ones are reported and the rest load", async () => {
  const root = write({
    "a/SKILL.md": PLAIN,
    "bad/SKILL.md": "---\nNo end.",
    "copy/SKILL.md": matter("name: a\ndescription: Helps."),
    "group/b/skill.md": PLAIN,
    "notepad/SKILL.md.txt": PLAIN,
    ".system/c/SKILL.md": PLAIN,
    "README.md": "Skills.",
  });
  symlinkSync(write({ "SKILL.md": PLAIN }), join(root, "linked"));
  symlinkSync(join(root, "gone"), join(root, "dangling"));
  symlinkSync(root, join(root, "loop"));
  const loaded = await loadSkills(root, options);
  expect(names(loaded)).toEqual(["a", "b", "linked"]);
  expect(loaded.faults.map(({ name }) => name).sort()).toEqual(["a", "bad", "dangling", "notepad"]);
});

test("a watched path is followed as it appears, changes, breaks and is replaced", async () => {
  const root = join(scratch, "watched", "skills");
  let loaded;
  const watcher = await watchSkills(root, options, (latest) => (loaded = latest));
  onTestFinished(() => watcher.close());
  expect(loaded.faults[0].problem).toMatch(/does not exist/);

  write({ "a/SKILL.md": PLAIN, "b/SKILL.md": PLAIN, "b/references/r.md": "1" }, root);
  await expect.poll(() => names(loaded)).toEqual(["a", "b"]);
  const [a, b] = loaded.skills;
  write({ "a/SKILL.md": PLAIN, "b/references/r.md": "2" }, root);
  await expect.poll(() => loaded.skills[1].digest).not.toBe(b.digest);
  expect(loaded.skills[0]).toBe(a);

  write({ "b/SKILL.md": matter("description: Helps.\nskapi: { hiden: true }") }, root);
  await expect.poll(() => loaded.faults.map(({ name }) => name)).toEqual(["b"]);

  rmSync(root, { recursive: true });
  renameSync(write({ "a/SKILL.md": matter("name: new\ndescription: Helps.") }), root);
  await expect.poll(() => names(loaded)).toEqual(["new"]);
  write({ "a/SKILL.md": matter("name: newer\ndescription: Helps.") }, root);
  await expect.poll(() => names(loaded)).toEqual(["newer"]);
});
