// P8: an apply changes the files that it should, and no others.
import { chmodSync, existsSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { launcherPath } from "@skapi/host/shipped";
import { afterAll, describe, expect, test } from "vitest";
import { run } from "../src/processes.ts";
import { git } from "../src/sample-repo.ts";
import { repositoryOf, textAt } from "../src/trees.ts";
import { link, paths, startWriter, writing } from "../src/writer.ts";

const { net, owner, caller, project, call, apply } = await startWriter();
afterAll(() => net.close());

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
    const nested = repositoryOf(net, `${basename(a)}/vendor/other`, { "a.ts": "a" });
    expect((await call(nested, edit, "--continue", "--apply")).error.code).toBe("NO_SESSION");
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

  test("a path is taken from the current folder, and one that could mean two files is refused", async () => {
    const dir = project({ "a.ts": "a\n" });
    const { job } = await call(dir, { "a.ts": "b\n", "src/a.ts": "b\n" }, "--dir", ".");
    const inSource = (path) => caller.cli(["jobs", "apply", job, path], { cwd: join(dir, "src") });
    expect((await inSource("a.ts")).stderr).toContain("could mean src/a.ts or a.ts");
    expect((await inSource("./a.ts")).stdout).toContain(`Applied 1 change in ${dir}`);
    expect(git(dir, "status", "--porcelain")).toBe(" M src/a.ts\n");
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
        [...writing({ "src/a.ts": "b", "new/b.ts": "b" }), "--dir", ".", "--apply"],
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
      [...writing({ ".envrc": "b", say: 100_000 }), "--apply"],
      { cwd: dir },
    );
    expect(refused.code).toBe(1);
  });
});
