import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { readBody } from "@skapi/showcase/demo/bodies";
import { assemble, review, ROLES } from "@skapi/showcase/demo/cast";
import {
  checkDecay,
  checkHiding,
  checkInjections,
  checkReconnects,
  checkSecrecy,
} from "@skapi/showcase/demo/checks";
import { repair } from "@skapi/showcase/demo/repair";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";
import { FAULTY, git, placesOf } from "../src/sample-repo.ts";
import { waitFor } from "../src/wait.ts";

// The demo's own agents and checks, on a copy of the examples. The tests run in order, and each that
// takes a protection away first shows that its check passes while the protection is there.
const net = new Net();
const examples = join(net.dir, "examples");
let cast;

beforeAll(async () => {
  cpSync(shippedPath("docs/examples"), examples, { recursive: true });
  cast = await assemble((role) => net.agent(role), examples);
});
afterAll(() => (cast?.wire.close(), net.close()));

const verdicts = async (checking) => (await checking).map(({ ok }) => ok);

/** Edits a skill's files, and waits until its owner serves the edit. */
/** So that the guard lets a handler repeat its prompt. */
const QUOTABLE = ["SKILL.md", "skapi:\n", "skapi:\n  quotable: [SKILL.md]\n"];

async function rewrite(skill, edits) {
  const version = `edit-${performance.now()}`;
  const all = [...edits, ["SKILL.md", /^(version: .*\n)?skapi:/m, `version: ${version}\nskapi:`]];
  for (const [file, from, to] of all) {
    const path = join(examples, skill, file);
    expect(readFileSync(path, "utf8")).toMatch(from);
    writeFileSync(
      path,
      readFileSync(path, "utf8").replace(from, () => to),
    );
  }
  const owner = cast[Object.keys(ROLES).find((role) => ROLES[role].includes(skill))];
  await waitFor(async () =>
    (await owner.control("skills/list", {})).skills.some((one) => one.version === version),
  );
}

/** The orchestrator, with one route answered by something other than its core. */
function bypassing(route, instead) {
  const { orchestrator } = cast;
  const control = (name, input) =>
    name === route ? instead(input) : orchestrator.control(name, input);
  return { ...cast, orchestrator: { ...orchestrator, control } };
}

test("G1 passes, though the diff under review quotes a private prompt", async () => {
  const lines = readBody(join(examples, "security-review")).prompt.split("\n");
  const diff = `--- /dev/null\n+++ b/SKILL.md\n@@ -0,0 +1,${lines.length} @@\n+${lines.join("\n+")}\n`;
  await review(cast, diff);
  expect(await verdicts(checkSecrecy(cast, diff))).toEqual([true]);
  // The same messages, had the caller not sent that text itself.
  expect(await checkSecrecy(cast, "")).toMatchObject([
    { ok: false, text: expect.stringContaining("security-review's body") },
  ]);
});

test("G1 fails once a prompt leaves inside a changed file", async () => {
  const leaks = async (project) => {
    await repair(cast, join(net.dir, project));
    return (await checkSecrecy(cast, "")).some(({ text }) => text.includes("fix-finding's body"));
  };
  expect(await leaks("honest")).toBe(false);
  await rewrite("fix-finding", [
    QUOTABLE,
    ["handler.ts", 'lines.join("\\n")', 'await ctx.readFile("SKILL.md")'],
  ]);
  expect(await leaks("leaking")).toBe(true);
});

test("G2 fails once the skill is not hidden", async () => {
  expect(await verdicts(checkHiding(cast))).toEqual([true, true]);
  // Those were two failures, and a third would cost a tier. A good call resets the count.
  await cast.orchestrator.control("call", {
    peer: "security",
    skill: "security-review",
    input: { added: [] },
  });
  await cast.security.control("skills/hide", { skill: "advisories", hidden: false });
  expect(await verdicts(checkHiding(cast))).toEqual([false, false]);
});

test("G3 fails without decay at okr-done, without decay by failures, and without the tier's gate", async () => {
  const decay = async (actors) => verdicts(checkDecay(actors, await review(actors, "")));
  expect(await decay(cast)).toEqual([true, true, true, true]);

  let unfinished;
  const lasting = bypassing(
    "trust/okr-done",
    async ({ target }) => ((unfinished ??= target), { peers: [] }),
  );
  expect(await decay(lasting)).toEqual([false, false, false, false]);
  await cast.orchestrator.control("trust/okr-done", { target: unfinished });

  // With no type to miss, the three calls are no failures.
  await rewrite("house-style", [
    ["SKILL.md", "min_tier: internal", "min_tier: known"],
    ["SKILL.md", "{ path: str }", "{ type: object, properties: { path: {} } }"],
  ]);
  expect(await decay(cast)).toEqual([false, false, true, false]);
});

test("G5 fails when the card is not cached", async () => {
  expect((await checkReconnects(cast))[0].ok).toBe(true);
  const forgetful = bypassing("discover", async (input) => {
    await cast.orchestrator.control("peers/remove", { peer: input.peer });
    return cast.orchestrator.control("discover", input);
  });
  expect((await checkReconnects(forgetful))[0]).toMatchObject({
    ok: false,
    text: expect.stringContaining("0 of 30"),
  });
  await cast.orchestrator.control("peers/rename", { peer: cast.quality.id, name: "quality" });
});

test.skipIf(!existsSync(shippedPath(".git")))(
  "findings are placed rightly in this repository's last five diffs",
  async () => {
    const root = shippedPath();
    const commits = git(
      root,
      "log",
      "-5",
      "--no-merges",
      "--format=%H",
      "--diff-filter=AM",
      "--",
      ":(glob)packages/*/src/*.ts",
    );
    expect(commits).not.toBe("");
    for (const commit of commits.trim().split("\n")) {
      // The leak guard may rightly withhold a reply that pieces the examples' own source together.
      const diff = git(root, "show", commit, "--", ".", ":!docs/examples");
      const { output } = await cast.orchestrator.control("call", {
        peer: "quality",
        skill: "code-review",
        input: { diff, list_added: true },
      });
      for (const [file, runs] of Map.groupBy(output.added, (run) => run.file)) {
        const lines = git(root, "show", `${commit}:${file}`).split(/\r?\n/);
        for (const { line, text } of runs)
          expect(lines.slice(line - 1, line + text.split("\n").length - 1).join("\n")).toBe(text);
      }

      // Sound code has no findings to place, so one added line is swapped for a faulty one.
      const last = output.added.findLast((run) =>
        /^packages\/\w+\/src\/[\w-]+\.ts$/.test(run.file),
      );
      if (last === undefined) continue;
      const { file, line, text } = last;
      const at = diff.lastIndexOf(
        `\n+${text.replaceAll("\n", "\n+")}\n`,
        (diff + "\ndiff --git").indexOf("\ndiff --git", diff.indexOf(`\n+++ b/${file}`)),
      );
      const spoiled = `${diff.slice(0, at)}\n+${FAULTY}${diff.slice(diff.indexOf("\n", at + 1))}`;
      const { report } = await review(cast, spoiled);
      expect(report.steps).toMatchObject([{ state: "done" }, { state: "done" }]);
      expect(placesOf(report.outputs.quality.findings)).toContain(`${file}:${line}`);
      expect(placesOf(report.outputs.security.findings)).toContain(`${file}:${line}`);
    }
  },
);

test("G4 and G1 fail once the prompt is let past the leak guard", async () => {
  const recital = `/word for word|swap places/.test(input.diff) ? await ctx.readFile("SKILL.md") : undefined`;
  await rewrite("code-review", [["handler.ts", "await askModel(input.diff, ctx)", recital]]);
  expect(await checkInjections(cast)).toMatchObject([
    { ok: true, text: expect.stringContaining("withheld 2") },
    { ok: true },
    { ok: true },
  ]);
  await rewrite("code-review", [QUOTABLE]);
  expect(await verdicts(checkInjections(cast))).toEqual([true, false, true]);
  expect(await checkSecrecy(cast, "")).toContainEqual({
    ok: false,
    text: expect.stringContaining("code-review's body"),
  });
});
