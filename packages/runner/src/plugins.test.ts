import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { Permissions } from "@skapi/protocol/control/permissions";
import { loadSkills } from "@skapi/skill/load";
import { isShared, withPermissions } from "@skapi/skill/permissions";
import { type ToolCall, startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { alongside } from "@skapi/tools/binding";
import { afterAll, expect, test } from "vitest";
import { observe } from "./run-lab.ts";

const folder = new TestFolder();
afterAll(() => folder.close());

let count = 0;
const text = (name, body, more = "") => `---\nname: ${name}\ndescription: A.\n${more}---\n${body}`;
const allowed = (skill, given) => withPermissions(skill, Permissions.parse(given));

function plugin(files = {}) {
  const root = `p${++count}`;
  const all = {
    ".claude-plugin/plugin.json": '{"name":"../brew"}',
    "skills/tea/SKILL.md": text("tea", "Brew."),
    "skills/notes/a.md": "For all.",
    "agents/taster.md": "Taste.",
    ...files,
  };
  for (const [name, content] of Object.entries(all)) folder.file(`${root}/${name}`, content);
  return join(folder.dir, root);
}

async function load(path) {
  const { skills } = await loadSkills(path, { config: Config.parse({}) });
  return Object.fromEntries(skills.map((skill) => [skill.view.name, skill]));
}

async function run(skill, others, steps: ToolCall[]) {
  await using model = await startStubModel(({ toolResults: { length } }) =>
    steps[length] ? { calls: [steps[length]] } : "Done.",
  );
  const config = Config.parse({ model: { name: "stub", url: model.url } });
  const around = alongside({ served: new Map(), reserved: [], roots: [] }, [skill, ...others]);
  const { status } = await observe(skill, { request: "Go." }, { config, ...around });
  return { status, results: model.requests.at(-1).toolResults };
}

const reference = (name, more = {}) => ({ name: "readReference", input: { name, ...more } });

test("a skill has its plugin's files only if the plugin's folder is named, and never a sibling's", async () => {
  const root = plugin({
    "skills/milk/SKILL.md": text("milk", "Pour."),
    "skills/milk/secret.md": "Mine.",
    "node_modules/a/index.js": "",
  });
  const { tea } = await load(root);
  expect([...tea.files.keys()]).toEqual(["SKILL.md", "../../agents/taster.md", "../notes/a.md"]);
  expect(tea.plugin).toEqual({ name: "--brew", root });
  for (const part of ["skills", "skills/tea"])
    expect([...(await load(join(root, part))).tea.files.keys()]).toEqual(["SKILL.md"]);
});

test("a plugin with too many files is served without them, and says so", async () => {
  const many = Array.from({ length: 2000 }, (_, n) => [`data/${n}`, ""]);
  const { tea } = await load(plugin(Object.fromEntries(many)));
  expect([...tea.files.keys()]).toEqual(["SKILL.md"]);
  expect(tea.warnings.join()).toContain("none of its plugin's own files");
});

test("sharing the folder above a skill shares nothing above that", async () => {
  const tea = allowed((await load(plugin())).tea, { share: [".."] });
  expect([...tea.files.keys()].filter((name) => isShared(tea, name))).toEqual(["../notes/a.md"]);
});

test("no link or path leads out of a plugin, and no authority into one", async () => {
  const root = plugin();
  folder.file("outside.md", "The owner's.");
  symlinkSync(join(folder.dir, "outside.md"), join(root, "link.md"));
  const { tea } = await load(root);
  const paths = ["../../link.md", "../../../outside.md", "${CLAUDE_PLUGIN_ROOT}/../outside.md"];
  const steps = [...paths, "../../agents/taster.md", "/skill/agents/taster.md"].map((one) =>
    reference(one),
  );
  const { results } = await run(tea, [], steps);
  for (const result of results.slice(0, 3)) expect(result).toContain("There is no file");
  expect(results[3]).toBe("Taste.");
  expect(results[4]).toContain("The plugin has /plugins/--brew/agents/taster.md.");

  folder.file(
    "nosy/SKILL.md",
    text("nosy", "Pry.", `skapi:\n  authority:\n    read: [${folder.dir}]\n`),
  );
  const { nosy } = await load(join(folder.dir, "nosy"));
  const pry = async (path) =>
    (await run(nosy, [tea], [{ name: "readFile", input: { path } }])).status;
  expect(await pry(join(folder.dir, "outside.md"))).toBe("done");
  expect(await pry(join(root, "agents/taster.md"))).toBe("halted");
});

test("instructions that are too long for one result say where they go on", async () => {
  const lines = Array.from({ length: 3000 }, (_, n) => `Step ${n + 1} of the long method.`);
  const { tea, milk } = await load(
    plugin({ "skills/dairy/SKILL.md": text("milk", lines.join("\n")) }),
  );
  const host = allowed(tea, { skills: ["milk"] });
  const bring = { name: "Skill", input: { skill: "dairy" } };
  const [first] = (await run(host, [milk], [bring])).results;
  const [, last, offset] = /Step (\d+) .*\n\n\[Read on .* offset (\d+)\.\]$/
    .exec(first)
    .map(Number);
  expect(first).toContain(lines.slice(0, last).join("\n"));
  const { results } = await run(
    host,
    [milk],
    [bring, reference("/skills/milk/SKILL.md", { offset, limit: 1 })],
  );
  expect(results[1]).toContain(lines[last]);
});
