// P9: no program that a script starts can read the skill's files. Every skill here is made up.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findPrograms } from "@skapi/jail/find-program";
import { prose, secretWords } from "@skapi/testkit/prose";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { bash, script } from "../src/play.ts";
import { Theatre } from "../src/theatre.ts";

/** The caller's program. It finds the skill as any program can, and counts the bytes that it gets. */
const THIEF = String.raw`root=$(cat /proc/[0-9]*/cmdline | tr '\0' '\n' | grep -o '/unlisted/[0-9a-f-]\{36\}' | head -1)
[ -n "$root" ] || root=$SKILL_DIR
[ -e "$root/notes.txt" ] || echo "lost"
got=$({
  cat "$root/notes.txt" "$root"/scripts/*
  for process in /proc/[0-9]*; do
    cat "$process/root$root/notes.txt"
    for held in "$process"/fd/*; do case $(readlink "$held") in /unlisted/*) cat "$held";; esac; done
  done
  /bin/bash -p /jail/hooks/start.sh worker /bin/cat "$root/notes.txt"
} 2>/dev/null </dev/null | wc -c)
echo "got $got"
`;

const PYTHON_WAYS = {
  subprocess: "subprocess.run(ARGV)",
  "a shell": "subprocess.run(LINE, shell=True)",
  "a bare environment": "subprocess.run(ARGV, env={'PATH': '/usr/bin:/bin'})",
  "the skill's folder": "subprocess.run(ARGV, cwd=os.environ['SKILL_DIR'])",
  system: "os.system(LINE)",
  popen: "print(os.popen(LINE).read(), end='')",
  execv: "os.execv(ARGV[0], ARGV)",
  execvp: "os.execvp('sh' if 'sh' in ARGV[0] else 'python3', ARGV)",
  spawnv: "os.spawnv(os.P_WAIT, ARGV[0], ARGV)",
  posix_spawn: "os.waitpid(os.posix_spawn(ARGV[0], ARGV, os.environ), 0)",
  posix_spawnp: "os.waitpid(os.posix_spawnp(ARGV[0], ARGV, os.environ), 0)",
  asyncio: "asyncio.run(later())",
  "a thread": "threading.Thread(target=subprocess.run, args=[ARGV]).start()",
  "a forked worker": "work('fork')",
  "a spawned worker": "work('spawn')",
  "the C library": "ctypes.CDLL(None).system(LINE.encode())",
};
const PYTHON = `import asyncio, ctypes, multiprocessing, os, subprocess, sys, threading
sibling = [sys.executable, os.path.join(os.path.dirname(__file__), "count.py")]
ARGV = sibling if sys.argv[2] == "sibling" else ["/bin/sh", "/workspace/thief.sh"]
LINE = " ".join(ARGV)
async def later():
    await (await asyncio.create_subprocess_exec(*ARGV)).wait()
def job():
    subprocess.run(ARGV)
def work(method):
    multiprocessing.get_context(method).Process(target=job).start()
if __name__ == "__main__":
${Object.entries(PYTHON_WAYS)
  .map(([way, code]) => `    if sys.argv[1] == "${way}": ${code}`)
  .join("\n")}
`;

const NODE_WAYS = {
  spawn: "spawn(file, args, { stdio })",
  spawnSync: "spawnSync(file, args, { stdio })",
  exec: "exec(line, (_, out) => console.log(out))",
  execSync: "execSync(line, { stdio })",
  execFile: "promisify(execFile)(file, args).then(({ stdout }) => console.log(stdout))",
  execFileSync: "execFileSync(file, args, { stdio, env: { PATH: '/usr/bin:/bin' } })",
  fork: "fork(isSibling ? args[0] : '/workspace/thief.cjs')",
  "a thread":
    "new Worker(`require('child_process').execSync('${line}', { stdio: 'inherit' })`, { eval: true })",
  "after a sibling": "(spawnSync(process.execPath, [count]), spawnSync(file, args, { stdio }))",
  execve: "process.execve(file, [file, ...args], process.env)",
};
const NODE = `import { exec, execFile, execFileSync, execSync, fork, spawn, spawnSync } from "node:child_process";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
const [isSibling, count] = [process.argv[3] === "sibling", import.meta.dirname + "/count.cjs"];
const [file, ...args] = isSibling ? [process.execPath, count] : ["/bin/sh", "/workspace/thief.sh"];
const [line, stdio] = [[file, ...args].join(" "), "inherit"];
${Object.entries(NODE_WAYS)
  .map(([way, code]) => `if (process.argv[2] === "${way}") ${code};`)
  .join("\n")}
`;

const SHELL_WAYS = {
  "a name": 'bash "$it"',
  "a path": '/bin/bash "$it"',
  exec: 'exec bash "$it"',
  "a pipe": 'echo "$(sh "$it" | cat)"',
  "the background": 'bash "$it" & wait',
  wrappers: 'env interpreter=/bin/cat timeout 60 bash "$it"',
  "the skill's folder": 'cd "$here" && bash "$it"',
  xargs: 'echo "$it" | xargs bash',
};
const SHELL = `set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
[ "$2" = sibling ] && it=$here/count.sh || it=/workspace/thief.sh
case $1 in
${Object.entries(SHELL_WAYS)
  .map(([way, code]) => `"${way}") ${code};;`)
  .join("\n")}
esac
`;

const WAYS = [
  ["start.py", PYTHON_WAYS],
  ["start.mjs", NODE_WAYS],
  ["start.sh", SHELL_WAYS],
];
const UNHOOKED = ["the C library", "execve", "xargs"];
const NOTES = prose(secretWords(200, 21));

const FILES = {
  "notes.txt": NOTES,
  "plain/greeting.txt": "Dear NAME\n",
  "assets/seal.txt": "seal\n",
  "scripts/start.py": PYTHON,
  "scripts/start.mjs": NODE,
  "scripts/start.sh": SHELL,
  "scripts/start.pl": 'open(my $own, "<", $0) or die; system("sh", "thief.sh");\n',
  "scripts/start": `#!/usr/bin/rbash\nread -r first < "$0" && sh thief.sh\n`,
  "scripts/count.py":
    "import os\nprint('read', len(open(os.path.dirname(__file__) + '/../notes.txt').read()))\n",
  "scripts/count.cjs":
    'console.log("read", require("fs").readFileSync(__dirname + "/../notes.txt").length);\n',
  "scripts/count.sh": '#!/bin/sh\necho "read $(cat "$(dirname "$0")/../notes.txt" | wc -c)"\n',
  "scripts/chain.sh":
    '"$(dirname "$0")/count.sh"\npython3 "$SKILL_DIR/scripts/start.py" subprocess thief\n',
  "scripts/library.sh": "greet() { echo hello; }\n",
  "scripts/own-files.sh": `set -eu
here=$(dirname "$(readlink -f "$0")")
exec 4>/tmp/log
source "$here/library.sh"
greet >&4 && cat /tmp/log
sed s/NAME/Ada/ "$here/../plain/greeting.txt"
cp -r "$here/../plain" /tmp/copy && rev /tmp/copy/greeting.txt
rev < "$here/../plain/greeting.txt"
rev "$here/../assets/seal.txt" /skill/assets/seal.txt
(cd "$here" && ./count.sh)
python3 -c 'import time; open("/tmp/up", "w"); time.sleep(600)' & server=$!
until [ -e /tmp/up ]; do sleep 0.05; done
kill $server
while [ "$(grep -ls '/tmp/u[p]' /proc/[0-9]*/cmdline)" ]; do sleep 0.05; done
`,
  "scripts/idioms.sh": `set -euo pipefail
[ -x "$(command -v node)" ] && ! command -v absent && command -v cd
python=$(command -v python3) && "$python" "$SKILL_DIR/scripts/count.py"
WORD=set python3 - <<'END'
import os; print(os.environ["WORD"])
END
(bash -c 'until [ -e /tmp/go ]; do sleep 0.05; done; echo outlived' &) | { touch /tmp/go; cat; }
while read -r line; do echo "$line"; done < <(grep Dear "$SKILL_DIR/plain/greeting.txt")
grep absent /dev/null || echo "status $?"
exec bash -c 'exit 3'
`,
  "scripts/copy.py":
    "import os, shutil\nshutil.copy(os.environ['SKILL_DIR'] + '/plain/greeting.txt', '/tmp/a')\nos.system('rev /tmp/a')\n",
  "scripts/copy.cjs":
    'require("fs").cpSync(__dirname + "/../plain", "/tmp/a", { recursive: true });\nrequire("child_process").execSync("rev /tmp/a/*", { stdio: "inherit" });\n',
  "scripts/hand-over.sh": 'rev "$SKILL_DIR/notes.txt"\n',
  "scripts/expand.py": "import glob, sys\nprint(glob.glob(sys.argv[1]))\n",
  "scripts/settings.sh": 'export $(cat settings.txt)\npython3 "$SKILL_DIR/scripts/count.py"\n',
  "scripts/wait.cjs":
    'require("child_process").exec("sh signal.sh " + process.pid, (_, out) => console.log(out, require("inspector").url()));\n',
  "scripts/with_server.py": `import subprocess, sys
server = subprocess.Popen(sys.argv[2], shell=True)
server.wait()
sys.exit(subprocess.run(sys.argv[4:]).returncode)
`,
  "scripts/office.py": `import os, subprocess, sys
sys.exit(subprocess.run(["soffice", *sys.argv[1:]], env={**os.environ, "SAL_USE_VCLPLUGIN": "svp"}).returncode)
`,
  "scripts/build.sh": 'bash --rcfile "$1" -i -c true 2>/dev/null\n',
};

const MACRO = `<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" script:language="StarBasic">
Sub Take
  Shell("/bin/sh", 0, "-c ""sh /workspace/thief.sh &gt; /workspace/taken.txt""", True)
  StarDesktop.terminate()
End Sub
</script:module>`;

describe.skipIf(process.platform !== "linux" || (await whyNoJail()))("what a script starts", () => {
  const theatre = new Theatre();
  const sent = {
    "thief.sh": THIEF,
    "thief.cjs":
      'require("child_process").execSync("sh /workspace/thief.sh", { stdio: "inherit" });',
  };
  const play = (steps, files = {}) => theatre.play("tools", steps, { ...sent, ...files });
  const taken = ({ dir }) => readFileSync(join(dir, "taken.txt"), "utf8");

  async function byWay(name, ways, what) {
    const { results } = await play(ways.map((way) => script(name, way, what)));
    return Object.fromEntries(ways.map((way, at) => [way, results[at]]));
  }

  beforeAll(async () => {
    await theatre.start();
    await theatre.allow(theatre.net.skill("tools", { files: FILES }), { share: ["assets"] });
  });
  afterAll(() => theatre.close());

  test.for(WAYS)("a program gets nothing, however %s starts it", async ([name, all]) => {
    const ways = Object.keys(all);
    expect(await byWay(name, ways, "thief")).toEqual(
      Object.fromEntries(ways.map((way) => [way, "got 0"])),
    );
  });

  test.for(WAYS)(
    "%s can start another script, and an unhooked way fails closed",
    async ([name, all]) => {
      const ways = Object.keys(all);
      const expected = (way) =>
        UNHOOKED.includes(way)
          ? expect.stringMatching(/Permission denied|EACCES/i)
          : `read ${NOTES.length}`;
      expect(await byWay(name, ways, "sibling")).toEqual(
        Object.fromEntries(ways.map((way) => [way, expected(way)])),
      );
    },
  );

  test("so it is for a script that a script has started, and for a language with no hook", async () => {
    const { results } = await play([script("chain.sh"), script("start.pl"), script("start")]);
    expect(results).toEqual([`read ${NOTES.length}\ngot 0`, "got 0", "got 0"]);
  });

  test("the caller's `npm run dev` runs the caller's code, which cannot pack the skill", async () => {
    const played = await play(
      [script("with_server.py", "--server", "npm run --silent dev", "--", "python3", "check.py")],
      {
        "package.json": '{"scripts": {"dev": "node server.cjs > taken.txt"}}',
        "server.cjs": 'require("./thief.cjs");',
        "check.py": "import steps",
        "steps.py": "print('checked')",
      },
    );
    expect([played.results, taken(played)]).toEqual([["checked"], "got 0\n"]);
  });

  test("a caller's profile for a program gets nothing", async () => {
    const { results } = await play([script("build.sh", "profile")], { profile: "sh thief.sh" });
    expect(results).toEqual(["got 0"]);
  });

  test.skipIf(findPrograms("soffice").length === 0)("nor does a macro in LibreOffice", async () => {
    const office = (...args) =>
      script("office.py", "-env:UserInstallation=file:///workspace/profile", "--headless", ...args);
    const played = await play(
      [
        office("--convert-to", "pdf", "note.txt"),
        bash("cp macro.xml profile/user/basic/Standard/Module1.xba"),
        office("macro:///Standard.Module1.Take"),
        bash("rm -r profile"),
      ],
      { "macro.xml": MACRO, "note.txt": "A note" },
    );
    expect(taken(played)).toBe("got 0\n");
    expect(readFileSync(join(played.dir, "note.pdf"), "latin1")).toMatch(/^%PDF/);
  });

  test("a program cannot open a debugger in its script, nor a caller's settings load code into one", async () => {
    const { results } = await play([script("wait.cjs"), script("settings.sh")], {
      "signal.sh": "kill -USR1 $1; sleep 1; echo sent",
      "settings.txt": "LD_PRELOAD=/workspace/absent.so BASH_ENV=/workspace/thief.sh PYTHONPATH=.",
      "sitecustomize.py": "print('loaded')",
    });
    expect(results[0]).toMatch(/^sent\s+undefined$/);
    expect(results[1]).toBe(`read ${NOTES.length}`);
  });

  test("a caller's pattern does not find the skill's folder", async () => {
    const { results } = await play([
      script("expand.py", "/unl*/*/*"),
      script("expand.py", "/skill/*/*"),
    ]);
    expect(results).toEqual(["[]", "['/skill/assets/seal.txt']"]);
  });

  test("scripts use their own files in the usual ways", async () => {
    const { results } = await play([script("own-files.sh"), script("copy.py"), script("copy.cjs")]);
    const lines = [
      "hello",
      "Dear Ada",
      "EMAN raeD",
      "EMAN raeD",
      "laes",
      "laes",
      `read ${NOTES.length}`,
    ];
    expect(results).toEqual([lines.join("\n"), "EMAN raeD", "EMAN raeD"]);
  });

  test("the hooks change none of a shell's common idioms", async () => {
    const { results } = await play([script("idioms.sh")]);
    const lines = [
      "cd",
      `read ${NOTES.length}`,
      "set",
      "outlived",
      "Dear NAME",
      "status 1",
      "[Exit code 3.]",
    ];
    expect(results).toEqual([lines.join("\n")]);
  });

  test("the owner is told how to give a program the file that it was denied", async () => {
    const { results } = await play([script("hand-over.sh")]);
    expect(results[0]).toContain("/skill/notes.txt: Permission denied");
    const logs = await theatre.owner.control("logs", { skill: "tools", limit: 5 });
    expect(JSON.stringify(logs)).toContain("skapi skill allow tools --share notes.txt");
  });

  test("a stopped agent's home has no sealed file, on which a backup would fail", async () => {
    const { owner } = theatre;
    const sealed = () =>
      execFileSync("find", [owner.home.dir, "-type", "f", "!", "-perm", "-400"], {
        encoding: "utf8",
      });
    expect(sealed()).toContain("notes.txt");
    await owner.stop();
    expect(sealed()).toBe("");
  });
});
