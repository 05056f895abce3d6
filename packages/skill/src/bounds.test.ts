import { keptIn } from "@skapi/guard/quotable";
import { seeded } from "@skapi/testkit/prose";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, expect, test } from "vitest";
import { narrowedBounds, withBounds } from "./bounds.ts";
import { loadOne } from "./load-lab.ts";
import { readSettings } from "./loader/settings.ts";
import { boundsIn } from "./loader/skapi-block.ts";

const folder = new TestFolder();
afterAll(() => folder.close());

const FILES = { "refs/a.md": "apples ripen", "refs/b.md": "beans climb", "c.md": "corn stands" };
const plain = await loadOne(folder.skill("plain", { body: "dill spreads", files: FILES }));
const declaring = (block) => {
  const { bounds } = readSettings(block);
  return { ...plain, bounds, authority: bounds.authority, marks: bounds.marks };
};

const PATHS = ["/", "/a", "/a/", "/a/b", "/ab", "/a/b/c", "$task", "$task/out"];
const URLS = ["", "v1", "v1/", "v1/x", "v10"].map((path) => `https://a.test/${path}`);
const MARKS = ["refs", "./refs/", "refs/a.md", "c.md", "dill spreads", "beans climb"];
const TIERS = ["UNTRUSTED", "KNOWN", "INTERNAL", "PRIVILEGED"];

function randomBlock(next) {
  const some = (list) => list.filter(() => next(4) === 0);
  const scope = () => ({ read: some(PATHS), fetch: some(URLS), skills: some(["x", "x/y", "z"]) });
  return {
    min_tier: TIERS[next(4)],
    hidden: next(3) === 0,
    sessions: [undefined, true, false][next(3)],
    authority: { ...scope(), tolerate: scope() },
    private: some(MARKS),
    quotable: some(MARKS),
  };
}

/** 2 if it is allowed, 1 if it is tolerated. */
function reach(authority, kind, target) {
  const steps = (text) => text.replace(/\/$/, "").split("/");
  const covers = (declared) =>
    kind === "skills"
      ? declared === target
      : steps(declared).every((step, at) => step === steps(target)[at]);
  return authority[kind].some(covers) ? 2 : Number(authority.tolerate[kind].some(covers));
}

test("a narrowed skill has just what both versions give, and quotes nothing that either keeps in", () => {
  const next = seeded(28);
  const targets = {
    read: PATHS,
    fetch: URLS.map((url) => `${url.replace(/\/$/, "")}/page`),
    skills: ["x", "x/y", "z"],
  };
  for (let round = 0; round < 150; round++) {
    const versions = [declaring(randomBlock(next)), declaring(randomBlock(next))];
    const [approved, edit] = versions;
    const bounds = narrowedBounds(approved, [edit.bounds]);
    const narrowed = withBounds(approved, bounds);
    const each = (measure) => versions.map(measure);
    expect(TIERS.indexOf(bounds.minTier)).toBe(
      Math.max(...each((one) => TIERS.indexOf(one.bounds.minTier))),
    );
    expect(narrowed.hidden).toBe(each((one) => one.bounds.hidden).includes(true));
    expect(narrowed.takesSessions).toBe(!each((one) => one.bounds.wants.sessions).includes(false));
    for (const [kind, list] of Object.entries(targets))
      for (const target of list) {
        const least = Math.min(...each(({ authority }) => reach(authority, kind, target)));
        expect(reach(narrowed.authority, kind, target), `${round} ${target}`).toBe(least);
      }
    for (const text of [...Object.values(FILES), "dill spreads"])
      if (versions.some((one) => keptIn(one)(text))) expect(keptIn(narrowed)(text)).toBe(true);
    expect(narrowedBounds(approved, [approved.bounds])).toEqual(approved.bounds);
  }
});

test("a folder that the edit narrows to one file leaves that file quotable", () => {
  const approved = declaring({ quotable: ["refs"] });
  const edit = declaring({ quotable: ["refs/a.md", "c.md"], private: ["only-in-the-edit.md"] });
  expect(narrowedBounds(approved, [edit.bounds]).marks).toEqual({
    private: [],
    quotable: ["refs/a.md"],
  });
});

test.for([
  ["", []],
  ["---\nname: half", []],
  ["---\nskapi:\n  hidden: true\n  input: { n: nonsense }\n---\n", [{ hidden: true }]],
  ["---\nskapi:\n  min_tier: privilged\n---\n", undefined],
  ["---\nskapi:\n  hiden: true\n---\n", undefined],
  ["---\nname: half\nskapi:\n  hidden: true", undefined],
])("what %j sets, though it does not load", ([source, bounds]) => {
  expect({ bounds: boundsIn(source) }).toMatchObject({ bounds });
});
