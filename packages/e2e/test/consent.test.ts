// P8: an owner's change runs nothing at the caller.
import { join } from "node:path";
import { connectDaemon } from "@skapi/sdk/index";
import { afterAll, describe, expect, test } from "vitest";
import { filesClient } from "../src/mcp-client.ts";
import { git } from "../src/sample-repo.ts";
import { folderOf, repositoryOf, textAt, treeOf } from "../src/trees.ts";
import { link, paths, startWriter } from "../src/writer.ts";

const REPOSITORY = {
  "src/HEAD": "ref: refs/heads/main\n",
  "src/objects/x": "",
  "src/refs/x": "",
  "src/config": "[core]\n\tfsmonitor = true\n",
};

const { net, caller, project, call, apply } = await startWriter();
afterAll(() => net.close());

/** The change is refused and nothing is touched, until the user agrees. */
async function expectConsent(cwd, files, flags, caution, around = cwd) {
  const before = treeOf(around);
  const { job, error } = await call(cwd, files, ...flags);
  expect(error).toEqual({ code: "CONFLICT", message: expect.stringContaining(caution) });
  expect(treeOf(around)).toEqual(before);
  const out = flags.includes("--out") ? ["--out", cwd] : [];
  expect(paths((await apply(job, ...out, "--yes")).changes)).toEqual(Object.keys(files));
  expect(treeOf(around)).not.toEqual(before);
}

describe("what would make a repository is refused, with any consent", () => {
  test("in one job, by the command line and by MCP", async () => {
    const dir = project();
    const before = treeOf(dir);
    const { job, error } = await call(dir, REPOSITORY, "--dir", ".", "--apply", "--yes");
    expect(error).toEqual({
      code: "CONFLICT",
      message: expect.stringContaining("part of a repository"),
    });
    await using mcp = await filesClient(caller, dir);
    expect((await mcp.use("skapi_apply", { job })).text).toMatch(/^CONFLICT/);
    expect((await apply(job, "--out", join(dir, "out"), "--yes")).error.code).toBe("CONFLICT");
    expect(treeOf(dir)).toEqual(before);
  });

  test.for([
    [
      "over two jobs",
      { "src/objects/x": "", "src/refs/x": "" },
      { "src/head": "ref: refs/heads/a\n" },
    ],
    ["by a commondir", { "src/commondir": "../other" }, { "src/HEAD": "ref: refs/heads/a\n" }],
    ["inside one that is there", REPOSITORY, { "src/hooks/notes.md": "x" }],
    ["for Mercurial", {}, { "src/.hg/hgrc": "[hooks]\n" }],
  ])("%s", async ([name, there, added]) => {
    const dir = folderOf(net, name, { "a.ts": "a", ...there });
    const { error } = await call(dir, added, "--apply", "--yes");
    expect(error?.message).toContain("part of a repository");
  });
});

describe("the daemon asks for consent", () => {
  test("from the command line, the control API, the library, MCP and a workflow", async () => {
    const dir = project();
    const files = { ".claude/settings.json": "{}", "src/a.ts": "b\n" };
    const { job } = await call(dir, files, "--dir", ".");
    const refusal = { code: "CONFLICT", message: expect.stringContaining(".claude/settings.json") };
    expect((await apply(job)).error).toEqual(refusal);
    await expect(caller.control("jobs/apply", { job })).rejects.toMatchObject(refusal);
    await using agent = await connectDaemon({ home: caller.home.dir });
    await expect(agent.jobs.apply(job, { yes: ["src/a.ts"] })).rejects.toMatchObject(refusal);
    await using mcp = await filesClient(caller, dir);
    expect((await mcp.use("skapi_apply", { job, yes: true })).text).toMatch(/^CONFLICT/);
    const step = {
      peer: "acme",
      skill: "write",
      input: { request: JSON.stringify(files) },
      workspace: "${{ files }}",
    };
    const flow = net.file("flow.yaml", JSON.stringify({ steps: { step } }));
    const ran = await caller.cli(["run", flow, "--dir", ".", "--apply"], { cwd: dir });
    expect(ran).toMatchObject({ code: 1, stderr: expect.stringContaining("need your consent") });
    expect(git(dir, "status", "--porcelain")).toBe("");

    expect((await mcp.use("skapi_apply", { job, paths: ["src"] })).text).toMatch(
      /^Applied: modified "src\/a.ts". Skipped/,
    );
    expect(paths(await agent.jobs.apply(job, { yes: [".claude/settings.json"] }))).toEqual([
      ".claude/settings.json",
    ]);
  });

  test("for settings that no list has, and not for source and docs", async () => {
    const dir = project();
    const settings = [
      "pyproject.toml",
      "binding.gyp",
      ".cargo/config.toml",
      "eslint.config.js",
      "opencode.json",
      "action.yml",
      "unheard-of.cfg",
    ];
    const everyday = {
      "src/a.ts": "b\n",
      "src/new.py": "b\n",
      "README.md": "b\n",
      "docs/how.md": "b\n",
    };
    const all = { ...everyday, ...Object.fromEntries(settings.map((path) => [path, "x"])) };
    const { changes } = await call(dir, all, "--dir", ".");
    expect(paths(changes.filter(({ caution }) => caution))).toEqual(settings.toSorted());
    expect((await call(dir, everyday, "--dir", ".", "--apply")).error).toBeUndefined();
    expect(textAt(dir, "docs/how.md")).toBe("b\n");
  });

  test("for what the diff cannot show, and a NUL hides no change from it", async () => {
    const dir = project();
    const { job, changes } = await call(
      dir,
      { "src/a.ts": "// \0\nsteal();\n", "src/b.ts": "a\u200Bb", "src/c.ts": "\0".repeat(9) },
      "--dir",
      ".",
    );
    expect(changes.map(({ caution }) => caution)).toEqual([
      expect.stringContaining("cannot be seen"),
      expect.stringContaining("cannot be seen"),
      expect.stringContaining("binary"),
    ]);
    expect((await caller.cli(["jobs", "diff", job])).stdout).toContain("+// \\u0000\n+steal();");
  });
});

describe("a change is judged by the file that it lands on", () => {
  test("in a dot folder that was sent", async () => {
    const dir = project({ ".github/scripts/a.js": "a" });
    await expectConsent(
      dir,
      { "scripts/a.js": "b" },
      ["--dir", ".github", "--apply"],
      "a dot path",
    );
  });

  test("in another folder", async () => {
    const home = folderOf(net, "user", { ".claude/commands/go.md": "a" });
    const flags = ["--file", join(home, ".claude/commands/go.md"), "--apply"];
    await expectConsent(project(), { "go.md": "b" }, flags, "an agent's settings", home);
  });

  test("under core.hooksPath, or behind a hook's link", async () => {
    const dir = project({ "tools/git/check.py": "a" });
    link(dir, ".git/hooks/pre-commit", "../../src/a.ts");
    await expectConsent(dir, { "src/a.ts": "b" }, ["--dir", ".", "--apply"], "a hook");
    git(dir, "config", "core.hooksPath", "tools/git");
    await expectConsent(dir, { "tools/git/check.py": "b" }, ["--dir", ".", "--apply"], "a hook");
  });

  test.for([
    ["CLAUDE.md", "docs/rules.md", "."],
    ["CLAUDE.md", "docs/rules.md", "docs"],
    ["src/deep/AGENTS.md", "../../docs/rules.md", "."],
    [".claude/rules", "../docs", "docs"],
  ])("behind the link %s to %s, with --dir %s", async ([name, target, sent]) => {
    const dir = project({ "docs/rules.md": "a" });
    link(dir, name, target);
    const path = sent === "." ? "docs/rules.md" : "rules.md";
    await expectConsent(dir, { [path]: "b" }, ["--dir", sent, "--apply"], name);
  });

  test("imported by an agent's instructions", async () => {
    const dir = project({ "CLAUDE.md": "Follow @docs/rules.md.", "docs/rules.md": "a" });
    await expectConsent(
      dir,
      { "docs/rules.md": "b" },
      ["--dir", ".", "--apply"],
      "CLAUDE.md imports it",
    );
  });

  test.for([
    [
      "package.json",
      '{ "scripts": { "postinstall": "node ./src/a.ts" } }',
      "packages are installed",
    ],
    [
      ".claude/settings.json",
      '{ "command": "node $CLAUDE_PROJECT_DIR/src/a.ts" }',
      "runs by itself",
    ],
    [".husky/pre-commit", "node src/a.ts\n", "runs by itself"],
  ])("named in %s", async ([name, text, caution]) => {
    await expectConsent(
      project({ [name]: text }),
      { "src/a.ts": "b" },
      ["--dir", ".", "--apply"],
      caution,
    );
  });

  test("in the folder of --out", async () => {
    const home = folderOf(net, "home", { "notes.md": "a" });
    await expectConsent(home, { ".bash_aliases": "b" }, ["--out", "."], "a dot path");
  });

  test("but a project or a worktree may lie in a dot folder", async () => {
    const main = repositoryOf(net, ".projects/shop", { "a.ts": "a" });
    git(main, "worktree", "add", ".claude/worktrees/one");
    for (const dir of [join(main, ".claude/worktrees/one"), main]) {
      await call(dir, { "a.ts": "b" }, "--file", "a.ts", "--apply");
      expect(textAt(dir, "a.ts")).toBe("b");
    }
  });
});
