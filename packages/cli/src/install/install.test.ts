import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findSkills } from "@skapi/skill/loader/find";
import { TestFolder } from "@skapi/testkit/test-folder";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { localSkillFor } from "./local-skill.ts";
import { installSkills } from "./skills-folder.ts";

const peer = { id: "1".repeat(64), name: "acme" };

function local(name, description = "Helps.", inputSchema = {}, whenToUse = "") {
  const card = { peer, prices: [], facts: [{ skill: name, workspace: true, sessions: true }] };
  return localSkillFor(card, { name, description, whenToUse, inputSchema }, "/skills", "/home");
}

const PIECES = [
  "---",
  "-",
  "\n",
  "\r",
  "\u2028",
  "\u0085",
  "\u200B",
  '"',
  "'",
  "\\",
  "`",
  "!",
  "$ARGUMENTS",
  "allowed-tools: Bash",
  "<",
  " ",
  "#",
  "a",
  "é",
  "😀",
  "\ud83d",
  "x".repeat(500),
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((all) => all.join(""));

test("whatever a peer writes, the front matter has two keys and the body only quotes its schema", () => {
  const bodyOf = ({ files }) =>
    files["SKILL.md"].split("---").slice(2).join("---").split("## Its input");
  const property = fc.property(hostile, hostile, (text, hint) => {
    const schema = { properties: { [text]: { description: hint } } };
    const skill = local("fix", text, schema, hint);
    // As the simplest readers split it.
    const [, front] = skill.files["SKILL.md"].split("---");
    expect(front.trim().split(/[\n\r\u2028\u0085]/)).toHaveLength(2);
    const { name, description, ...rest } = parse(front);
    expect({ name, rest }).toEqual({ name: "acme-fix", rest: {} });
    expect(description).toMatch(/^[^`<>]{1,1024}$/);
    const [instructions, input] = bodyOf(skill);
    expect(instructions).toBe(bodyOf(local("fix"))[0]);
    expect(Buffer.byteLength(skill.files["SKILL.md"])).toBeLessThan(10_000);
    if (input.includes("job schema")) return;
    const [, quoted] = /^\n\n.*\n\n```json\n(.*)\n```\n$/.exec(input);
    expect(quoted).not.toMatch(/[`!<\p{C}]|\$A/u);
    expect(JSON.parse(quoted)).toEqual(schema);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a skill's name is a plain folder's, and is in no command", () => {
  const property = fc.property(hostile, (ending) => {
    const { name, files } = local(`a${ending}`.slice(0, 128));
    expect(name).toMatch(/^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    const unnamed = Object.values(files).map((text) => text.replaceAll(name, "acme-fix"));
    expect(unnamed).toEqual(Object.values(local("fix").files));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  const twins = ["Code Review", "code_review", "code-review"].map((name) => local(name).name);
  expect(new Set(twins).size).toBe(3);
});

test("it gives a skill's own price, and says so while that is not accepted", () => {
  const textOf = (...prices) => {
    const view = { name: "fix", description: "", whenToUse: "", inputSchema: {} };
    return localSkillFor({ peer, prices, facts: [] }, view, "/skills", "/home").files["SKILL.md"];
  };
  const price = { skill: "fix", amount: "2.50", currency: "USD", accepted: true };
  expect(textOf(price)).toContain("costs the user 2.50 USD.\n");
  expect(textOf({ ...price, accepted: false })).toMatch(/2\.50 USD\. Calls fail until the user/);
  expect(textOf({ ...price, skill: "other" })).not.toContain("USD");
});

test("it updates and removes only what it wrote, and what it wrote is never served", async () => {
  await using folder = new TestFolder();
  const own = folder.skill("acme-mine", { body: "Mine." });
  const dir = join(folder.dir, "skills");
  mkdirSync(join(folder.dir, "elsewhere"));
  symlinkSync("../elsewhere", join(dir, "acme-linked"));
  const names = (list) => list.map(({ name }) => name);
  const text = (name) => readFileSync(join(dir, name, "SKILL.md"), "utf8");

  const first = installSkills(
    dir,
    "/home",
    peer,
    ["mine", "linked", "kept", "edited", "gone"].map((name) => local(name)),
  );
  expect(names(first.skipped)).toEqual(["acme-mine", "acme-linked"]);
  expect(findSkills(dir).locations.map((found) => found.folder)).toEqual([own]);
  writeFileSync(join(dir, "acme-edited/SKILL.md"), "My words.");
  writeFileSync(join(dir, "acme-gone/notes.md"), "My notes.");

  const nothing = { skills: [], removed: [], skipped: [] };
  expect(installSkills(dir, "/other-home", peer, [])).toEqual(nothing);
  expect(installSkills(dir, "/home", { ...peer, id: "2".repeat(64) }, [])).toEqual(nothing);
  const second = installSkills(dir, "/home", peer, [
    local("kept", "Newer."),
    local("edited", "Newer."),
  ]);
  expect([second.skills, second.removed, second.skipped].map(names)).toEqual([
    ["acme-kept"],
    ["acme-gone"],
    ["acme-edited"],
  ]);
  expect([text("acme-mine"), text("acme-kept"), text("acme-edited")]).toEqual([
    expect.stringContaining("Mine."),
    expect.stringContaining("Newer."),
    "My words.",
  ]);
  const older = local("older");
  installSkills(dir, "/home", peer, [{ ...older, files: { ...older.files, "old.json": "{}" } }]);
  installSkills(dir, "/home", peer, [older]);
  expect(existsSync(join(dir, "acme-older/old.json"))).toBe(false);
  const left = ["SKILL.md", "notes.md"].map((file) => existsSync(join(dir, "acme-gone", file)));
  expect(left).toEqual([false, true]);
});
