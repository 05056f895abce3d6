// P8: an owner's change runs nothing at the caller, and changes only the files that it should.
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { launcherPath } from "@skapi/host/shipped";
import { connectDaemon } from "@skapi/sdk/index";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { filesClient } from "../src/mcp-client.ts";
import { connect, Net } from "../src/net.ts";
import { run } from "../src/processes.ts";
import { git } from "../src/sample-repo.ts";
import { folderOf, repositoryOf, textAt, treeOf } from "../src/trees.ts";

/** It writes the files that its request names, and answers at the length that `say` asks for. */
const WRITER = `export default async ({ request }, ctx) => {
  const { say = 1, ...files } = JSON.parse(request);
  for (const [path, text] of Object.entries(files)) await ctx.writeFile("$task/" + path, text);
  return { result: "Done.\\n".repeat(say) };
};`;
const REPOSITORY = {
  "src/HEAD": "ref: refs/heads/main\n",
  "src/objects/x": "",
  "src/refs/x": "",
  "src/config": "[core]\n\tfsmonitor = true\n",
};

const net = new Net();
let owner, caller;

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("acme"), net.agent("caller")]);
  await owner.serve([
    net.skill("write", { skapi: { workspace: true, sessions: true }, handler: WRITER }),
  ]);
  await connect(caller, owner);
});
afterAll(() => net.close());

let projects = 0;
const project = (files = {}) =>
  repositoryOf(net, `p${++projects}`, { "src/a.ts": "a\n", ...files });
const words = (files) => ["call", "acme", "write", `request=${JSON.stringify(files)}`];
const call = async (cwd, files, ...flags) =>
  (await caller.cli([...words(files), ...flags, "--json"], { cwd })).json;
const apply = async (job, ...rest) =>
  (await caller.cli(["jobs", "apply", job, ...rest, "--json"])).json;
const paths = (list) => list.map(({ path }) => path);
const link = (dir, path, target) => {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  symlinkSync(target, join(dir, path));
};

/** Runs the command in a shell, where `"$@"` stands for it. */
const inShell = (script, args, options, agent = caller) =>
  run(
    "bash",
    [
      "-o",
      "pipefail",
      "-c",
      script,
      "bash",
      process.execPath,
      agent.launcher ?? launcherPath(),
      ...args,
    ],
    {
      ...options,
      env: { ...agent.env, ...options.env },
    },
  ).finished;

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
  ])("%s", async ([, there, added]) => {
    const dir = folderOf(net, `p${++projects}`, { "a.ts": "a", ...there });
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

describe("the right files change", () => {
  test("a session belongs to its folder", async () => {
    const [a, b] = [project(), project()];
    const { session } = await call(a, {}, "--dir", ".");
    const edit = { "src/a.ts": "b\n" };
    for (const flags of [["--continue"], ["--continue", "--dir", "."], ["--session", session]]) {
      const { error } = await call(b, edit, ...flags, "--apply");
      expect(error).toEqual({
        code: "NO_SESSION",
        message: expect.stringContaining(`belongs to ${a}`),
      });
    }
    const chat = await caller.cli(["chat", "acme", "write", "--continue"], { cwd: b });
    expect(chat.stderr).toContain(`belongs to ${a}`);
    expect(textAt(a, "src/a.ts")).toBe("a\n");

    await call(b, {}, "--dir", ".");
    expect((await call(join(a, "src"), edit, "--continue", "--apply")).session).toBe(session);
    expect([textAt(a, "src/a.ts"), textAt(b, "src/a.ts")]).toEqual(["b\n", "a\n"]);
  });

  test("one conflict does not cost the whole job", async () => {
    const dir = project({ "b.ts": "a\n", "c.ts": "a\n" });
    const { job } = await call(
      dir,
      { "src/a.ts": "b\n", "b.ts": "b\n", "c.ts": "b\n" },
      "--dir",
      ".",
    );
    writeFileSync(join(dir, "b.ts"), "mine\n");
    expect((await apply(job)).error.message).toMatch(/b\.ts has changed[^]*name their paths/);
    expect((await apply(job, "src", "typo.ts")).error.code).toBe("NOT_FOUND");
    expect(git(dir, "status", "--porcelain")).toBe(" M b.ts\n");

    const some = await apply(job, "./src/");
    expect([paths(some.changes), paths(some.skipped)]).toEqual([["src/a.ts"], ["b.ts", "c.ts"]]);
    git(dir, "checkout", "b.ts");
    const rest = await apply(job);
    expect([paths(rest.changes), paths(rest.skipped)]).toEqual([["b.ts", "c.ts"], ["src/a.ts"]]);
  });

  test("output that the caller ignores or held back never blocks an apply", async () => {
    const dir = project({ ".gitignore": "build/\n", ".env.example": "A=1", "build/m": "old" });
    const files = {
      "src/a.ts": "b\n",
      "build/m": "\0\0",
      "build/new.o": "\0\0",
      "build/report.md": "b",
      ".env.example": "A=2",
    };
    const { error, skipped } = await call(dir, files, "--dir", ".", "--apply");
    expect(error).toBeUndefined();
    expect(paths(skipped)).toEqual([".env.example", "build/m", "build/new.o"]);
    expect(
      ["src/a.ts", "build/report.md", "build/m", ".env.example"].map((path) => textAt(dir, path)),
    ).toEqual(["b\n", "b", "old", "A=1"]);
    expect(existsSync(join(dir, "build/new.o"))).toBe(false);
  });

  test("a change to a link changes its file, and the link stays", async () => {
    const dir = project({ "docs/guide.md": "a" });
    link(dir, "README.md", "docs/guide.md");
    const clash = await call(
      dir,
      { "README.md": "b", "docs/guide.md": "c" },
      "--dir",
      ".",
      "--apply",
    );
    expect(clash.error.message).toContain("changed in two ways");
    await call(dir, { "README.md": "b", "src/a.ts": "b" }, "--dir", ".", "--apply");
    expect([textAt(dir, "docs/guide.md"), textAt(dir, "src/a.ts")]).toEqual(["b", "b"]);
    expect(readlinkSync(join(dir, "README.md"))).toBe("docs/guide.md");
  });

  test.for([
    ["077", "600", "700"],
    ["002", "664", "775"],
  ])(
    "a file keeps its permissions, and a new one follows the umask %s",
    async ([umask, ...modes]) => {
      const dir = project();
      chmodSync(join(dir, "src/a.ts"), 0o640);
      await inShell(
        `umask ${umask}; "$@"`,
        [...words({ "src/a.ts": "b", "new/b.ts": "b" }), "--dir", ".", "--apply"],
        { cwd: dir },
      );
      const modeOf = (path) => (statSync(join(dir, path)).mode & 0o777).toString(8);
      expect(["src/a.ts", "new/b.ts", "new"].map(modeOf)).toEqual(["640", ...modes]);
      expect(textAt(dir, "src/a.ts")).toBe("b");
    },
  );

  test("a reader that stops early undoes no work, and changes no exit code", async () => {
    const dir = project();
    const { invite } = await owner.control("invites/create", { name: "ci" });
    const request = `request=${JSON.stringify({ "src/a.ts": "b", say: 100_000 })}`;
    const options = { cwd: dir, env: { SKAPI_INVITE: invite } };
    const guest = await inShell(
      '"$@" | head -1',
      ["call", "write", request, "--dir", ".", "--apply"],
      options,
      net.home("runner"),
    );
    expect([guest.code, guest.stdout, textAt(dir, "src/a.ts")]).toEqual([0, "Done.\n", "b"]);
    const refused = await inShell(
      '"$@" | head -1',
      [...words({ ".envrc": "b", say: 100_000 }), "--apply"],
      { cwd: dir },
    );
    expect(refused.code).toBe(1);
  });
});
