import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { openJail } from "@skapi/jail/open";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { TestFolder } from "@skapi/testkit/test-folder";
import { BlobStore } from "@skapi/workspace/blobs";
import { withDifference } from "@skapi/workspace/manifest";
import { takeSnapshot } from "@skapi/workspace/snapshot";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { CommandJail } from "./command-jail.ts";
import { planCommands } from "./plan.ts";
import { viewOf } from "./view.ts";
import { WatchedFolders } from "./watched-folders.ts";

// A hostile owner is tested through the real processes, in e2e/test/caller-jail.test.ts.
const hasJail = (await openJail()).ok || Boolean(process.env.SKAPI_TEST_JAIL);
const folder = new TestFolder();
afterAll(() => folder.close());
const limits = {
  timeMs: MINUTE,
  memoryBytes: 1024 * MIB,
  processes: 256,
  outputBytes: MIB,
  diskBytes: 16 * MIB,
};
let made = 0;

const editable = (name) => `lib/python3/site-packages/${name}-1.0.dist-info/direct_url.json`;
const installedFrom = (path) =>
  JSON.stringify({ url: pathToFileURL(path), dir_info: { editable: true } });

/** A user's home with a project in it. A text that starts with `->` makes a link. */
function userWith(files) {
  const user = join(folder.dir, `user ${++made}`);
  const root = join(user, "my project");
  const put = (name, text) => {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (text.startsWith("->")) return symlinkSync(text.slice(2), path);
    chmodSync(folder.file(path.slice(folder.dir.length), text), text[0] === "#" ? 0o755 : 0o644);
  };
  for (const [name, text] of Object.entries(files)) put(name, text);

  async function open({ command = "bash", runWith = [], env = {}, meanwhile } = {}) {
    const home = join(user, ".skapi");
    const blobs = (await BlobStore.open(join(home, "blobs"))).lease();
    const { place, sent } = await takeSnapshot({ dir: root }, { home, blobs });
    const plan = await planCommands(
      {
        commands: [[command]],
        runWith: runWith.map((path) => join(root, path)),
        env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: user, ...env },
      },
      { place, sent, home },
    );
    const scratch = join(home, "run");
    const stored = JSON.parse(JSON.stringify(plan));
    await WatchedFolders.screenAhead(stored);
    meanwhile?.();
    const jail = new CommandJail(stored, scratch, limits);
    onTestFinished(() => jail.close());
    jail.prepare(sent, blobs);
    async function run(script, changes = {}, signal = new AbortController().signal) {
      const difference = new Map();
      for (const [path, text] of Object.entries(changes))
        difference.set(
          path,
          text && { ...(await blobs.add([Buffer.from(text)])), executable: false },
        );
      const words = Array.isArray(script) ? script : ["bash", "-c", script];
      return jail.run(words, withDifference(sent, difference), blobs, { signal, mostBytes: MIB });
    }
    const print = async (script, changes) => (await run(script, changes)).log;
    return { plan, jail, scratch, run, print };
  }
  return { user, root, put, open };
}

describe.skipIf(!hasJail)("a caller's command", () => {
  test("gets its words as they are, and a fresh copy with the changes so far", async () => {
    const { root, open } = userWith({ "a.txt": "a\n", "src/b.txt": "b\n" });
    const { run, print, jail, scratch } = await open();
    expect(await print(["printf", "[%s]", "$HOME; `id`", "", "a\nb"])).toBe(
      "[$HOME; `id`][][a\nb]",
    );
    const spoil =
      "echo x > a.txt; rm -r src; ln -s /etc src; mkfifo pipe; touch /tmp/t ~/h; chmod 0 .";
    expect(await run(`pwd; echo oh >&2; ${spoil}; echo end; exit 3`)).toMatchObject({
      exitCode: 3,
      output: `${root}\noh\nend\n`,
    });
    const look = "ls -d /tmp/t ~/h 2>&-; grep -r . . | sort";
    expect(await print(look, { "c.txt": "c" })).toBe("./a.txt:a\n./c.txt:c\n./src/b.txt:b\n");
    expect(await print(look, { "src/b.txt": null, src: "s" })).toBe("./a.txt:a\n./src:s\n");
    await jail.close();
    expect(existsSync(scratch)).toBe(false);
    expect(new Set(readdirSync(root, { recursive: true }))).toEqual(
      new Set(["a.txt", "src", "src/b.txt"]),
    );
  });

  test("ends at its signal, and the next one runs", async () => {
    const { run, print, scratch } = await userWith({ a: "a" }).open();
    const stop = new AbortController();
    const running = run("touch begun; sleep 600", {}, stop.signal);
    await vi.waitUntil(() => existsSync(join(scratch, "copy/begun")), MINUTE);
    stop.abort(new Error("cancelled"));
    await expect(running).rejects.toThrow("cancelled");
    expect(await print("ls")).toBe("a\n");
  });

  test("finds npm's and pnpm's packages, and can write a cache beside them", async () => {
    const { open, root } = userWith({
      "package.json": '{"scripts": {"test": "tool"}}',
      ".skapiignore": "dist/\n",
      "packages/own/index.js": 'module.exports = "old";',
      "node_modules/.bin/tool": "->../tool/dist/cli.js",
      "node_modules/tool/dist/cli.js": `#!/usr/bin/env node
        require("fs").mkdirSync("node_modules/.cache/tool", { recursive: true });
        console.log(require("@scope/lib"), require("own"), require("stored"));`,
      "node_modules/@scope/lib/index.js": 'module.exports = "lib";',
      "node_modules/own": "->../packages/own",
      "node_modules/stored": "->.pnpm/stored@1/node_modules/stored",
      "node_modules/.pnpm/stored@1/node_modules/stored/index.js":
        'module.exports = require("alias");',
      "node_modules/.pnpm/stored@1/node_modules/alias": "->../../../../packages/own",
    });
    const { print } = await open({ command: "npm" });
    const changes = {
      "packages/own/index.js": 'module.exports = "new";',
      "node_modules/tool": "in the way",
    };
    expect(await print(["npm", "test", "--silent"], changes)).toBe(
      "[Left out of this run, since the caller's own files are there: node_modules/tool.]\nlib new new\n",
    );
    expect(existsSync(join(root, "node_modules/.cache"))).toBe(false);
  });

  test("can write a cache when its packages are in a folder above", async () => {
    const { open } = userWith({ a: "a", "../node_modules/lib/index.js": "found\n" });
    const { print } = await open({ runWith: ["../node_modules"] });
    const script = "mkdir node_modules/.vite-temp && cat ../node_modules/lib/index.js";
    expect([await print(script), await print(script)]).toEqual(["found\n", "found\n"]);
  });

  test.for(["--symlinks", "--copies"])(
    "runs in a %s venv, which shows no kept file",
    async (kind) => {
      const { open, root, put } = userWith({
        ".gitignore": ".venv\n_version.py\n",
        ".skapiignore": "pricing.py\n",
        "app/pricing.py": "MARGIN = 42\n",
        "app/main.py": "\n",
        "app/_version.py": "\n",
      });
      execFileSync("python3", ["-m", "venv", kind, "--without-pip", join(root, ".venv")]);
      const packages = `.venv/lib/${readdirSync(join(root, ".venv/lib"))[0]}/site-packages`;
      put(`${packages}/dependency.py`, "NAME = 'found'\n");
      put(`${packages}/app/pricing.py`, "MARGIN = 42\n");
      put(`${packages}/app/__pycache__/pricing.pyc`, "MARGIN");
      const { print, plan } = await open({ command: "python" });
      const code = "import ssl, urllib.request, dependency; print(dependency.NAME)";
      expect(await print(["python", "-c", code])).toBe("found\n");
      expect(await print("grep -rs MARGIN .; echo done")).toBe("done\n");
      expect(plan.suggested.map(({ path }) => path)).toEqual([join(root, "app/_version.py")]);
    },
  );

  test("runs a script of a venv that was made through a link", async () => {
    const { open, user, put } = userWith({
      ".gitignore": ".venv\n",
      "src/calc.py": "old",
      "../link": "->my project",
      "../second": "->my project",
      ".venv/pyvenv.cfg": "",
    });
    put(".venv/bin/activate", `export VIRTUAL_ENV='${user}/link/.venv'\n`);
    put(".venv/bin/tool", `#!/bin/sh\ncat "${user}/link/src/calc.py" "${user}/second/src/calc.py"`);
    put(`.venv/${editable("calc")}`, installedFrom(`${user}/second`));
    const { print } = await open({ command: "tool" });
    expect(await print(["tool"], { "src/calc.py": "new" })).toBe("newnew");
  });

  test("is told of the packages that it needs, but not of another checkout of its own", async () => {
    const needs = (...names) => Object.fromEntries(names.map((name) => [name, "*"]));
    const { open, user, put } = userWith({
      "package.json": JSON.stringify({ dependencies: needs("@w/lib", "part", "../odd") }),
      "part/package.json": '{"name": "part"}',
      "pyproject.toml": '[project]\nname = "my-app"\ndependencies = ["Py.Lib>=1"]\n',
      "../lib/package.json": JSON.stringify({ dependencies: needs("deep") }),
      "../odd": "->unused",
      "../node_modules/@w/lib": "->../../lib",
      "../node_modules/deep": "->../deep",
      "../node_modules/part": "->../checkout",
      "../node_modules/unused": "->../unused",
      "../.venv/pyvenv.cfg": "",
    });
    const pythons = { py_lib: "py lib", my_app: "checkout", unused: "unused" };
    for (const [name, place] of Object.entries(pythons))
      put(`../.venv/${editable(name)}`, installedFrom(join(user, place)));
    for (const place of ["deep", ...Object.values(pythons)]) put(`../${place}/a`, "a");
    const wanted = ["node_modules", ".venv", "lib", "deep", "py lib"];
    const suggested = async (runWith) => {
      const { plan, jail } = await open({ runWith });
      await jail.close();
      return plan.suggested
        .map(({ path }) => relative(user, path))
        .filter((one) => !one.startsWith(".."));
    };
    expect(await suggested([])).toEqual(wanted);
    expect(await suggested(wanted.map((one) => `../${one}`))).toEqual([]);
  });

  test("sees what Yarn keeps in place of a node_modules", async () => {
    const { open, user } = userWith({
      "package.json": "{}",
      "yarn.lock": "\n",
      ".gitignore": ".pnp.*\n.yarn\n",
      ".skapiignore": ".yarn/cache/\n",
      ".pnp.cjs": "seen",
      ".yarn/unplugged/a/index.js": "seen",
      ".yarn/cache/b.zip": "seen",
      ".yarn/other": "seen",
      "../.yarn/berry/cache/c.zip": "seen",
    });
    const { print, plan } = await open();
    expect(await print("grep -rl seen . | sort")).toBe(
      "./.pnp.cjs\n./.yarn/unplugged/a/index.js\n",
    );
    expect(plan.suggested.map(({ path }) => path)).toContain(join(user, ".yarn/berry/cache"));
  });

  test("gives Maven blank settings in place of the hidden ones", async () => {
    const { open, user } = userWith({
      mvnw: "#!/bin/sh",
      "../jdk/release": "\n",
      "../maven 3/bin/mvn": "#!/bin/sh",
      "../maven 3/boot/a.jar": "\n",
      "../maven 3/conf/settings.xml": "decoy",
      "../.m2/settings.xml": "decoy",
      "../.m2/wrapper/dists/a": "\n",
    });
    const env = { PATH: `${user}/maven 3/bin:/usr/bin:/bin`, JAVA_HOME: join(user, "jdk") };
    const closed = await open({ env });
    expect(closed.plan.suggested).toMatchObject([{ path: join(user, ".m2/wrapper") }]);
    await closed.jail.close();
    const { print } = await open({ env, runWith: ["../.m2"] });
    expect(await print("cat ~/{.m2,maven*/conf}/settings.xml")).toBe("<settings/>\n".repeat(2));
  });

  test("is planned without running a program of the project's", async () => {
    const { open, user, root, put } = userWith({
      "x/pyvenv.cfg": "",
      "package.json": "{}",
      "Cargo.toml": "",
      "rust-toolchain.toml": '[toolchain]\npath = "/proc/self/cwd/own"\n',
      "../shims/rustc":
        "#!/bin/sh\ngrep -qs path rust-toolchain.toml && exec own/bin/rustc\necho ~/rust",
      "../rust/lib/std": "",
    });
    for (const program of ["x/bin/python", "bin/node", "own/bin/rustc"])
      put(program, `#!/bin/sh\necho > "${user}/ran-${program.replaceAll("/", "-")}"`);
    const PATH = `${root}/bin:${user}/shims:${dirname(process.execPath)}:/usr/bin:/bin`;
    const { plan } = await open({ env: { PATH } });
    expect(readdirSync(user).filter((name) => name.startsWith("ran-"))).toEqual([]);
    expect(plan.shown.map(({ path }) => path)).toContain(join(user, "rust/lib"));
  });

  test("sees a shared cache only when it is named, and never its tokens", async () => {
    const { open, user } = userWith({
      a: "a",
      "../.m2/settings.xml": "decoy",
      "../.m2/repository/lib.pom": "library",
      "../.cargo/credentials.toml": "decoy",
      "../.cargo/config.toml": `token = "${SERVICE_TOKENS.github}" # decoy`,
      "../.cargo/registry/crate.rs": "library",
      "../other/node_modules/x/index.js": "library",
      node_modules: "->../other/node_modules",
    });
    const look = "cd; grep -Rsl 'decoy\\|library' . | sort";
    const closed = await open();
    expect(await closed.print(look)).toBe("");
    expect(closed.plan.suggested).toMatchObject([{ path: join(user, "my project/node_modules") }]);
    await closed.jail.close();

    const { print, plan } = await open({ runWith: ["../.m2", "../.cargo", "node_modules"] });
    expect((await print(look)).split("\n")).toEqual([
      "./.cargo/registry/crate.rs",
      "./.m2/repository/lib.pom",
      "./my project/node_modules/x/index.js",
      "./other/node_modules/x/index.js",
      "",
    ]);
    expect((await viewOf(plan)).hidden.map(({ path }) => path)).toEqual(
      expect.arrayContaining(
        [".m2/settings.xml", ".cargo/credentials.toml"].map((name) => join(user, name)),
      ),
    );
  });

  test("heeds a .skapiignore outside the project, and screens a large text", async () => {
    const filler = "Nothing to see.\n".repeat(MIB / 8);
    const { open } = userWith({
      a: "a",
      "../.skapiignore": "*.csv\ndist/\n",
      "../data/.skapiignore": "private/\n",
      "../data/private/a.txt": "seen",
      "../data/b.csv": "seen",
      "../data/c.txt": "seen",
      "../data/dump.sql": `seen\n${filler}${SERVICE_TOKENS.github}\n`,
      "../data/long.sql": `seen\n${filler}`,
      "../node_modules/lib/.skapiignore": "*.csv\n",
      "../node_modules/lib/d.csv": "seen",
      "../node_modules/lib/dist/e.js": "seen",
    });
    const { print } = await open({ runWith: ["../data", "../node_modules"] });
    expect(await print("cd; grep -rsl seen . | sort")).toBe(
      "./data/c.txt\n./data/long.sql\n./node_modules/lib/dist/e.js\n",
    );
  });

  test("does not see a token that comes before a run, between two, or during one", async () => {
    const { open, put, root } = userWith({ a: "a", "node_modules/lib/settings.json": "{}" });
    const meanwhile = () => put("node_modules/lib/.npmrc", "decoy");
    const { print, scratch } = await open({ meanwhile });
    const look = "cat node_modules/lib/{settings.json,.npmrc} 2>&-; echo end";
    expect(await print(look)).toBe("{}end\n");
    put("node_modules/lib/settings.json", `{"token": "${SERVICE_TOKENS.npm}"}`);
    expect(await print(look)).toBe("end\n");

    rmSync(join(root, "node_modules"), { recursive: true });
    expect(await print(look)).toBe("end\n");
    put("node_modules/lib/settings.json", `{"token": "${SERVICE_TOKENS.npm}"}`);
    expect(await print(look)).toBe("end\n");

    const running = print(`touch begun; until [ -e node_modules/lib/.npmrc ]; do :; done; ${look}`);
    await vi.waitUntil(() => existsSync(join(scratch, "copy/begun")), MINUTE);
    put("node_modules/lib/.npmrc", "decoy");
    expect(await running).toBe("end\n");
  });

  test.for([
    [{ command: "no-such-program" }, "no-such-program, and there is no such program"],
    [{ command: "./build/tool" }, "is not among the files that are sent"],
    [{ command: "../other/venv/bin/tool" }, "is in a venv that is not shown"],
    [{ command: "build/env/bin/tool" }, /add --run-with '.*\/my project\/build\/env'\./],
    [{ command: "../shims/tool" }, "is a version manager's shim"],
    [{ runWith: [".."] }, "it would show all of your home"],
    [{ runWith: ["."] }, "that is the project"],
    [{ runWith: ["../.skapi/blobs"] }, "it is in skapi's own home"],
    [{ runWith: ["../.ssh"] }, "it is a folder of secrets"],
    [{ runWith: ["private"] }, "a .skapiignore names it"],
    [{ runWith: ["src"] }, "src/a is sent, so a command would miss the skill's changes"],
    [{ runWith: ["src/a"] }, "src/a is sent"],
    [{ runWith: ["typo"] }, "there is no such file or folder"],
  ])("is refused for %j", async ([options, message]) => {
    const { open } = userWith({
      ".gitignore": "build\n",
      ".skapiignore": "private/\n",
      "private/a": "a",
      "src/a": "a",
      "build/tool": "#!/bin/sh",
      "build/env/bin/tool": "#!/bin/sh",
      "build/env/conda-meta/history": "a",
      "../.ssh/config": "a",
      "../shims/tool": "#!/bin/sh",
      "../other/venv/pyvenv.cfg": "",
      "../other/venv/bin/tool": "#!/bin/sh",
    });
    await expect(open(options)).rejects.toThrow(message);
  });
});
