import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { TestFolder } from "@skapi/testkit/test-folder";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import type { Cell, Jail } from "./jail.ts";
import { assembleKit, equip } from "./kit.ts";
import { openJail } from "./open.ts";
import { isRequirement } from "./python-packages.ts";
import { NextJail, runJailed } from "./run.ts";
import { seatbeltCommand } from "./seatbelt.ts";
import { selfTest } from "./self-test.ts";
import { removeTree } from "./tidy.ts";

// The promises themselves are tested through the real processes, in e2e/test/scripts*.test.ts.
const opened = await openJail();
const folder = new TestFolder();
afterAll(() => removeTree(folder.dir));

const limits = {
  timeMs: MINUTE,
  memoryBytes: 256 * MIB,
  processes: 64,
  outputBytes: MIB,
  diskBytes: 8 * MIB,
};
let made = 0;

describe.skipIf(!opened.ok && !process.env["SKAPI_TEST_JAIL"])("in the jail", () => {
  const jail = (opened.ok ? opened.value : undefined) as Jail;

  async function run(command: string, extra: Partial<Cell> = {}, own = {}) {
    const source = join(folder.dir, `workspace-${++made}`);
    mkdirSync(source);
    const kit = await assembleKit(join(folder.dir, "store"), { python: [], npm: [] });
    const workspace = { source, at: "/workspace" };
    const cell = {
      ...(await equip(jail, kit, [])),
      argv: ["bash", "-c", command],
      workspace,
      ...extra,
    };
    const outcome = await runJailed(jail, cell, {
      limits: { ...limits, ...own },
      signal: new AbortController().signal,
    });
    return { ...outcome, source };
  }

  test("the three streams work by their paths too, and the exit code comes back", async () => {
    const command = "cat /dev/stdin > /dev/stdout; echo oh > /dev/stderr; exit 3";
    expect(await run(command, { stdin: "é\n" })).toMatchObject({
      stdout: "é\n",
      stderr: "oh\n",
      exitCode: 3,
      stoppedBy: undefined,
    });
  });

  test("only plain files that their owner can read are left", async () => {
    const { source, written, removed } = await run(
      "mkfifo pipe; ln -s /tmp link; touch $'\\xff'; mkdir d; touch d/f; chmod 4000 d/f; chmod 0 d",
    );
    expect(readdirSync(source)).toEqual(["d"]);
    expect(written).toEqual(["d/f"]);
    expect(removed).toContain("pipe");
    expect(statSync(join(source, "d/f")).mode & 0o7777).toBe(0o600);
  });

  test.for([
    ["deleted files", 'for n in 4 5 6; do eval "exec $n>f"; rm f; head -c 4M /dev/zero >&$n; done'],
    ["a closed folder", "mkdir -m 300 d; for n in 4 5 6; do head -c 4M /dev/zero > d/$n; done"],
    ["empty files", "touch {1..3000}"],
    ["a deep folder", "mkdir -p $(printf 'deep/%.0s' {1..300})"],
  ])("the limit on disk counts %s", async ([, command]) => {
    expect((await run(`${command}; sleep 60`)).stoppedBy).toBe("disk");
  });

  test("memory that forked workers share counts once, and what each changes counts for each", async () => {
    const forks = (work: string) => `python3 -c '
import os, time
data = bytearray(b"x") * (80 << 20)
for _ in range(4):
    if os.fork() == 0:
        ${work}
        os._exit(0)
for _ in range(4): os.wait()'`;
    expect(await run(forks("time.sleep(0.5)"))).toMatchObject({
      exitCode: 0,
      stoppedBy: undefined,
    });
    const changing = 'data[::4096] = b"y" * (20 << 10); time.sleep(60)';
    expect((await run(forks(changing))).stoppedBy).toBe("memory");
  });

  test("when programs together have too much memory, only the largest is stopped", async () => {
    const source = join(folder.dir, "beside");
    mkdirSync(source);
    const shared = { sharedMemoryBytes: 100 * MIB };
    const waits = "until [ -e go ]; do sleep 0.05; done";
    const small = run(waits, { workspace: { source, at: "/workspace" } }, shared);
    const grows = `python3 -c 'import time; a = b"x" * (120 << 20); time.sleep(60)'`;
    expect((await run(grows, {}, shared)).stoppedBy).toBe("machine");
    folder.file("beside/go", "");
    expect(await small).toMatchObject({ exitCode: 0, stoppedBy: undefined });
  });

  test("a concealed folder does not show through an installation", async () => {
    const installation = join(folder.dir, "installed");
    folder.file("installed/lib/tool.txt", "tool");
    const concealed = [folder.file("installed/one.md", "private"), join(installation, "skills")];
    folder.file("installed/skills/a/SKILL.md", "private");
    const { stdout } = await run(`grep -rsh . ${installation}`, {
      installations: [installation],
      concealed,
    });
    expect(stdout).toBe("tool\n");
  });

  test("the self-test fails a jail that shows too much", async () => {
    const leaky: Jail = {
      ...jail,
      start: (cell, given) =>
        jail.start({ ...cell, installations: [join(cell.workspace.source, "..")] }, given),
    };
    await expect(selfTest(leaky)).rejects.toThrow("read a file outside it");
  });

  test("a series of programs uses the jail that stands ready, unless its folders have changed", async () => {
    if (!jail.canWait) return;
    const [job, next] = [new AbortController(), new NextJail()];
    onTestFinished(() => job.abort());
    const start = vi.fn<Jail["start"]>((...given) => jail.start(...given));
    const source = join(folder.dir, "series");
    const cell = { env: {}, installations: [], concealed: [], readable: [] };
    async function inTurn(command: string, timeMs = MINUTE) {
      const own = { argv: ["/bin/sh", "-c", command], workspace: { source, at: "/workspace" } };
      const options = { limits: { ...limits, timeMs }, signal: job.signal, next };
      writeFileSync(join(source, "just-before"), command);
      const ending = await runJailed({ ...jail, start }, { ...cell, ...own }, options);
      const starts = start.mock.calls.length;
      await vi.waitUntil(() => start.mock.calls.length > starts, MINUTE);
      return { ...ending, starts };
    }
    mkdirSync(source);
    expect(await inTurn("touch a")).toMatchObject({ starts: 1, written: ["a"] });
    const second = { starts: 2, written: ["b"], stdout: "out\n", stderr: "err\n", exitCode: 3 };
    expect(await inTurn("touch b; echo out; echo err >&2; exit 3")).toMatchObject(second);
    expect(await inTurn("sleep 600", 50)).toMatchObject({ starts: 3, stoppedBy: "time" });
    await removeTree(source);
    mkdirSync(source);
    expect(await inTurn("touch c")).toMatchObject({ starts: 5, written: ["c"] });
    job.abort();
    await once(start.mock.results.at(-1)!.value.child, "close");
  });

  test("a jail ends with a process that is killed while it is being built", async () => {
    if (!jail.canWait) return;
    const source = join(folder.dir, "orphan");
    mkdirSync(source);
    const nothing = { env: {}, installations: [], concealed: [], readable: [] };
    const cell = { ...nothing, argv: [], workspace: { source, at: "/workspace" } };
    const code = `import { openJail } from "${import.meta.resolve("./open.ts")}";
      (await openJail()).value.start(...${JSON.stringify([cell, limits])});
      process.kill(process.pid, "SIGKILL");`;
    // All that it starts inherits so high a descriptor, so this closes only once they have ended.
    const stdio = [...Array(100).fill("ignore"), "pipe"];
    const child = spawn(process.execPath, ["--input-type=module", "-e", code], { stdio });
    expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  });

  test("a jail that cannot be built runs nothing", async () => {
    const readable = [{ source: join(folder.dir, "absent"), at: "/absent" }];
    await expect(run("touch ran", { readable })).rejects.toThrow(/did not start.*absent/);
    expect(existsSync(join(folder.dir, `workspace-${made}`, "ran"))).toBe(false);
  });
});

test("the macOS profile denies reading by default, and opens no network", () => {
  const workspace = { source: join(folder.dir, "work"), at: "/workspace" };
  const cell = { argv: ["true"], env: {}, workspace, installations: [], readable: [] };
  const command = seatbeltCommand(
    { ...cell, concealed: ["/usr/local/skills"] },
    limits,
    "/scratch",
  );
  expect(command).toMatch(/\(deny file-read\*\s+\(subpath "\/"\)/);
  expect(command).toContain(`(subpath "${workspace.source}")`);
  expect(command).toMatch(/\(allow file-read\*[^]*\(deny file-read\*[^;]*\/usr\/local\/skills/);
  expect(command).not.toContain("(allow network");
  expect(command).toContain("/usr/bin/env -i");
});

test("a requirement is a package's name, and never a place or an option", () => {
  const names = ["pypdf", "Pillow>=10.0,<12", "markitdown[pptx]", 'a==1.*; python_version<"3.12"'];
  expect(names.filter(isRequirement)).toEqual(names);
  const others = ["-e .", "--index-url x", "./a", "a @ https://a.test/a.whl", "a-1-any.whl", ""];
  expect(others.filter(isRequirement)).toEqual([]);
});
