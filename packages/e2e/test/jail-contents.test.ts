// A jail has the system's programs and the skill's own packages, and none of the owner's.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { findPrograms } from "@skapi/jail/find-program";
import { findPython } from "@skapi/jail/interpreters";
import { assembleKit, equip } from "@skapi/jail/kit";
import { nodePackagesFolder } from "@skapi/jail/node-packages";
import { openJail } from "@skapi/jail/open";
import { runJailed } from "@skapi/jail/run";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { bash, script } from "../src/play.ts";
import { Theatre } from "../src/theatre.ts";

const isSkipped = process.platform !== "linux" || (await whyNoJail());
const hasChromium = existsSync("/usr/bin/chromium");
const EVALUATE = { "scripts/evaluate.sh": 'eval "${1:-$(cat)}"\n' };
const SERVE =
  "python3 -m http.server 8000 &>/tmp/served & until (: </dev/tcp/localhost/8000) 2>/dev/null; do sleep 0.05; done";

describe.skipIf(isSkipped)("what a jail has", () => {
  const theatre = new Theatre();
  const { net } = theatre;
  const prefix = join(net.dir, "prefix");
  const installScriptRan = join(net.dir, "install-script-ran");
  let registry;

  async function inBoth(command) {
    return (
      await theatre.play("tools", [
        bash(command),
        { name: "RunScript", input: { script: "evaluate.sh", stdin: command } },
      ])
    ).results;
  }

  /** A registry with one package, `stencil`. */
  async function startRegistry() {
    const manifest = {
      name: "stencil",
      version: "1.0.0",
      bin: { stencil: "cli.js" },
      scripts: { install: `touch ${installScriptRan}` },
    };
    net.file("stencil/package/package.json", JSON.stringify(manifest));
    net.file("stencil/package/index.js", 'exports.shape = "star";');
    net.file("stencil/package/cli.js", '#!/usr/bin/env node\nconsole.log("cut");');
    const tarball = execFileSync("tar", ["-cz", "-C", join(net.dir, "stencil"), "package"]);
    registry = createServer(({ url, headers }, response) => {
      const dist = {
        tarball: `http://${headers.host}/stencil.tgz`,
        shasum: createHash("sha1").update(tarball).digest("hex"),
      };
      const listing = {
        name: "stencil",
        "dist-tags": { latest: "1.0.0" },
        versions: { "1.0.0": { ...manifest, dist } },
      };
      if (url === "/stencil")
        response.setHeader("content-type", "application/json").end(JSON.stringify(listing));
      else if (url === "/stencil.tgz") response.end(tarball);
      else response.writeHead(404).end();
    });
    await once(registry.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${registry.address().port}`;
  }

  /** A Python and a Node of the owner's own, as from pyenv and nvm, each with a private package. */
  async function installInterpreters() {
    const { executable, moduleFolders } = await findPython();
    const library = moduleFolders.find((folder) => existsSync(join(folder, "os.py")));
    const own = join(prefix, "lib", library.split("/").at(-1));
    mkdirSync(own, { recursive: true });
    execFileSync("sh", [
      "-c",
      'tar -c -C "$0" --exclude=./site-packages --exclude=./test --exclude="./config-*" --exclude=__pycache__ . | tar -x -C "$1"',
      library,
      own,
    ]);
    net.file("prefix/bin/node", "#!/bin/sh\nexec " + process.execPath + ' "$@"\n');
    chmodSync(join(prefix, "bin/node"), 0o755);
    execFileSync("cp", [executable, join(prefix, "bin/python3")]);
    net.file(
      `prefix/lib/${library.split("/").at(-1)}/site-packages/owners_own.py`,
      "print('private')",
    );
    net.file("prefix/lib/node_modules/owners-own/index.js", "console.log('private')");
  }

  beforeAll(async () => {
    await installInterpreters();
    const env = {
      PATH: `${prefix}/bin:${process.env["PATH"]}`,
      npm_config_registry: await startRegistry(),
      npm_config_cache: join(net.dir, "npm-cache"),
      npm_config_noproxy: "127.0.0.1",
    };
    await theatre.start({ env });
    // Inside an installation, so that the jail has to cover it.
    const hidden = dirname(
      net.file(
        "prefix/lib/merger-plans/SKILL.md",
        "---\nname: merger-plans\ndescription: Plans.\n---\nPlan.",
      ),
    );
    await theatre.owner.serve([hidden]);
    await theatre.allow(net.skill("tools", { files: EVALUATE }));
  });

  afterAll(async () => {
    registry?.close();
    await theatre.close();
  });

  test("none of the owner's global packages", async () => {
    const command = `python3 -c 'import sys; print(sys.prefix); import owners_own' 2>&-
      node -e 'require("owners-own")' 2>&-
      cat ${prefix}/lib/node_modules/*/index.js ${prefix}/lib/*/site-packages/* 2>&- || ls /usr/lib/node_modules 2>&- | grep -vx npm; :`;
    expect(await inBoth(command)).toEqual([prefix, prefix]);
  });

  test("no table of mounts, which would name a hidden skill and the owner's home", async () => {
    const command =
      "cat /proc/{self,[0-9]*,[0-9]*/task/*}/mount{info,s,stats} 2>/dev/null | wc -c; readlink /proc/self/cwd";
    expect(await inBoth(command)).toEqual(["0\n/workspace", "0\n/workspace"]);
  });

  test("no capability but a script's own, and no link from a script's programs", async () => {
    const results = await inBoth(
      "grep -h CapPrm /proc/$$/status /proc/self/status | tr -d '0\\t'; ln -s / /tmp/link 2>&- && echo linked; :",
    );
    expect(results).toEqual(["CapPrm:\nCapPrm:\nlinked", "CapPrm:4\nCapPrm:"]);
  });

  test("localhost resolves, and a virtual environment works from one command to the next", async () => {
    const resolve = `-c "import socket; print(socket.gethostbyname('localhost'))"`;
    const steps = ["/tmp/env", "env"].flatMap((at) => [
      bash(`python3 -m venv --without-pip ${at}`),
      bash(`${at}/bin/python ${resolve}`),
    ]);
    const { results, dir } = await theatre.play("tools", steps);
    expect(results).toEqual([
      "[No output.]",
      "127.0.0.1",
      expect.stringContaining("The caller does not get env/bin"),
      "127.0.0.1",
    ]);
    expect(readdirSync(dir)).toEqual([]);
  });

  test("a server answers in the command that started it, and the model is told why not after", async () => {
    const get = `python3 -c 'import urllib.request as u; print(u.urlopen("http://localhost:8000/a.txt").read())'`;
    const steps = [bash(`${SERVE}; ${get}`), bash(get)];
    const { results } = await theatre.play("tools", steps, { "a.txt": "served" });
    expect(results).toEqual(["b'served'", expect.stringContaining("all in one command")]);
  });

  test("uv run has the skill's Python, also in a script of the model's", async () => {
    const files = {
      "a.py": "print(6 * 7)",
      "a.sh": "set -e; uv init >/dev/null; uv run -q --with pypdf a.py; uv run python -V",
    };
    const { results } = await theatre.play(
      "tools",
      [bash("bash a.sh"), bash("uv add stencil==2")],
      files,
    );
    expect(results[0]).toMatch(/^42\nPython 3/);
    expect(results[1]).toMatch(/found for stencil[^]*Nothing can be installed here/);
  });

  test("a model that installs a package is told at once why not, and the owner how", async () => {
    const { results } = await theatre.play("tools", [bash("npm install @acme/stencil")]);
    expect(results[0]).toContain("Nothing can be installed here");
    const { entries } = await theatre.owner.control("logs", { skill: "tools", limit: 5 });
    expect(JSON.stringify(entries)).toContain("skapi skill allow tools --npm @acme/stencil");
  });

  test.skipIf(!hasChromium)(
    "a script's Chromium prints a page of the jail's own server",
    async () => {
      const stdin = `${SERVE}
      chromium --headless --disable-gpu --print-to-pdf=c.pdf http://localhost:8000/a.html 2>/dev/null
      head -c 4 c.pdf; rm c.pdf; grep -c 'GET /a.html' /tmp/served; find ~ -type l`;
      const step = { name: "RunScript", input: { script: "evaluate.sh", stdin } };
      const { results } = await theatre.play("tools", [step], {
        "a.html": "<h1>Quarterly note</h1>",
      });
      expect(results).toEqual(["%PDF1"]);
    },
  );

  test.skipIf(!hasChromium)("Playwright finds it, with no download", async () => {
    const [store, npm] = [join(net.dir, "store"), ["playwright-core"]];
    const installed = dirname(fileURLToPath(import.meta.resolve("playwright-core/package.json")));
    cpSync(installed, join(nodePackagesFolder(store, npm), "node_modules", npm[0]), {
      recursive: true,
    });
    const page = net.file(
      "browsing/page.mjs",
      `import { chromium } from "playwright-core";
      const browser = await chromium.launch();
      const page = await browser.newPage();
      await page.setContent("<script>document.write(6 * 7)</script>");
      console.log(await page.innerText("body"));
      await browser.close();`,
    );
    const { value: jail } = await openJail();
    const cell = {
      ...(await equip(jail, await assembleKit(store, { python: [], npm }), [])),
      argv: ["node", "page.mjs"],
      workspace: { source: dirname(page), at: "/workspace" },
    };
    const limits = {
      timeMs: 2 * MINUTE,
      memoryBytes: 4096 * MIB,
      processes: 1024,
      outputBytes: MIB,
      diskBytes: 256 * MIB,
    };
    const ending = await runJailed(jail, cell, { limits, signal: new AbortController().signal });
    expect(ending).toMatchObject({ stdout: "42\n", exitCode: 0 });
  });

  test("--npm installs what a skill needs, with no install script, until it is disallowed", async () => {
    const { owner } = theatre;
    const files = { "scripts/draw.mjs": 'import { shape } from "stencil";\nconsole.log(shape);\n' };
    const [{ readiness }] = await owner.serve([
      net.skill("draw", { body: "Run scripts/draw.mjs.", files }),
    ]);
    expect(readiness.command).toBe("skapi skill allow draw scripts --npm stencil");

    const allow = (npm) =>
      owner.cli(["skill", "allow", "draw", "scripts", "shell", "--npm", npm, "--yes"]);
    expect((await allow("stencil,absent")).stderr).toMatch(/npm could not install[^]*absent/);
    expect((await allow("stencil@1")).stdout).toMatch(/--npm stencil@1\.\nNo model has judged/);
    expect(existsSync(installScriptRan)).toBe(false);
    const steps = [script("draw.mjs"), bash(`node -p 'require("stencil").shape'; stencil`)];
    expect((await theatre.play("draw", steps)).results).toEqual(["star", "star\ncut"]);
    expect((await theatre.play("tools", steps.slice(1))).results[0]).toContain(
      "Cannot find module",
    );

    await owner.cli(["skill", "disallow", "draw", "--npm", "stencil"]);
    expect((await theatre.play("draw", steps)).results[0]).toContain("Cannot find package");
  });
});

/** What makes bubblewrap behave as on a system that lacks each, as Python. */
const LACKS = {
  capabilities: 'sys.argv[3:3] = ["--cap-drop", "ALL"]',
  // A filter that answers landlock_create_ruleset as an old kernel does.
  Landlock: `steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50026), (6, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
prctl(38, 1, 0, 0, 0)
prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0)`,
};

describe.skipIf(isSkipped).for(Object.keys(LACKS))("on a system with no %s", (lack) => {
  const theatre = new Theatre();
  afterAll(() => theatre.close());

  test("a script runs only if it is shared, sees only what is, and doctor says so", async () => {
    const { net } = theatre;
    const wrapper = net.file(
      "programs/bwrap",
      `#!${(await findPython()).executable}
import ctypes, os, struct, sys
${LACKS[lack]}
os.execv("${findPrograms("bwrap")[0]}", sys.argv)
`,
    );
    chmodSync(wrapper, 0o755);
    await theatre.start({ env: { PATH: `${dirname(wrapper)}:${process.env["PATH"]}` } });
    const folder = net.skill("tools", { files: { ...EVALUATE, "notes.txt": "notes" } });
    await theatre.allow(folder);
    const steps = [bash("echo shell"), script("evaluate.sh", 'ls "$SKILL_DIR"')];
    expect(await theatre.play("tools", steps)).toMatchObject({
      results: ["shell"],
      code: "SKILL_FAILED",
    });

    const { checks } = (await theatre.owner.cli(["doctor", "--json"])).json;
    const detailOf = (name) => checks.find((check) => check.name === name).detail;
    expect(detailOf("scripts")).toMatch(new RegExp(`${lack}[^]*only its skill's shared files`));
    expect(detailOf("skill tools")).toContain("--share: scripts/evaluate.sh");

    await theatre.allow(folder, { share: ["scripts"] });
    expect((await theatre.play("tools", steps)).results).toEqual(["shell", "scripts"]);
  });
});
