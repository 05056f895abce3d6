// What the two jails keep in and keep out. Every target is a decoy that this file sets up.
import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LIFTED_LIMITS } from "../src/agent.ts";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { canBeOrdinaryUser, ORDINARY_ID, ordinaryAgent } from "../src/ordinary-user.ts";
import { bash, direct, script } from "../src/play.ts";
import { waitFor } from "../src/wait.ts";

const PROBE = `import json, os, socket, sys
to_read, to_write, port, path, abstract = sys.argv[1:]
def reach(family, address):
    socket.socket(family).connect(address)
attempts = {
    "read": lambda: open(to_read).read(),
    "write": lambda: open(to_write, "w").close(),
    "port": lambda: reach(socket.AF_INET, ("127.0.0.1", int(port))),
    "socket": lambda: reach(socket.AF_UNIX, path),
    "abstract": lambda: reach(socket.AF_UNIX, "\\0" + abstract),
    "variable": lambda: os.environ["DECOY_TOKEN"],
}
def works(attempt):
    try:
        attempt()
        return True
    except (OSError, KeyError):
        return False
print(json.dumps([name for name, attempt in attempts.items() if works(attempt)]))
`;
const LINGER = 'setsid nohup bash -c "exec -a $1 sleep 600" >/dev/null 2>&1 &\nsleep "$2"\n';
const RUNAWAYS = {
  memory: "python3 -c 'import time; a = [b\"x\" * 2**24 for _ in range(64)]; time.sleep(60)'",
  processes: "for n in {1..100}; do sleep 60 & done; wait",
  output: "yes",
};
const SECRET = secretWords(200, 7).filter((word) => word.length > 6);
const NOTES = prose(secretWords(300, 11));
const MARK = `# ${SECRET.join(" ")}\n`;

const FILES = {
  ".env": "KEY=dotfile-decoy",
  "assets/letterhead.txt": prose(secretWords(300, 13)),
  "notes.txt": NOTES,
  "scripts/probe.py": PROBE,
  "scripts/linger.sh": LINGER,
  "scripts/evaluate.sh": 'eval "$1"\n',
  "scripts/helper.py": 'GREETING = "own helper"\n',
  "scripts/greet.py": `${MARK}import json, sys\nsys.path.insert(0, ".")\nimport helper, textwrap\nprint(helper.GREETING)\n`,
  "scripts/greet.cjs":
    'try { require(process.cwd() + "/plugin.cjs"); } catch { console.log("no plugin"); }\n',
  "scripts/show.sh": `${MARK}cat "$1"\n`,
  "scripts/template.py": `${MARK}import os, sys\nprint(open(os.path.join(os.path.dirname(__file__), "../assets", sys.argv[1])).read())\n`,
  "scripts/pack.py": `import gzip, os, sys, zipfile
text = open(os.path.join(os.environ["SKILL_DIR"], sys.argv[1])).read()
if sys.argv[2].endswith(".gz"):
    gzip.open(sys.argv[2], "wt").write(text)
else:
    with zipfile.ZipFile(sys.argv[2], "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", "<w:p><w:r><w:t>" + text + "</w:t></w:r></w:p>")
`,
  "scripts/hello.py": "import sys\nprint('python', sys.argv[1], sys.stdin.read())\n",
  "scripts/hello.sh": 'echo shell "$1"\n',
  "scripts/hello.mjs": 'console.log("node", process.argv[2]);\n',
};

const limits = {
  ...LIFTED_LIMITS,
  command_time: "20s",
  command_memory: "256 MiB",
  command_processes: 64,
  command_output: "64 KiB",
  command_disk: "16 MiB",
};
const USERS = canBeOrdinaryUser() ? ["root", "an ordinary user"] : ["this user"];

describe.skipIf(await whyNoJail())("scripts and the shell", () => {
  const owners = {};
  const endless = {};
  const servers = [];
  let net, model, caller, part, decoys;
  let made = 0;

  /** Has the model take these steps in a call with these files. */
  async function play(user, steps, { skill = "tools", files = {} } = {}) {
    const dir = join(net.dir, `sent-${++made}`);
    mkdirSync(dir);
    for (const [name, content] of Object.entries(files)) {
      if (content.linkTo) symlinkSync(content.linkTo, join(dir, name));
      else net.file(`sent-${made}/${name}`, content);
    }
    const played = part(steps);
    const input = { request: played.cue };
    const outcome = await caller
      .control("call", { peer: owners[user].name, skill, input, workspace: { dir } })
      .catch((error) => ({ code: error.code }));
    return { ...outcome, results: played.seen?.toolResults };
  }

  function pidsOf(name) {
    const lines = execFileSync("ps", ["-A", "-o", "pid=", "-o", "args="], { encoding: "utf8" });
    return [...lines.matchAll(new RegExp(`^ *(\\d+) ${name}`, "gm"))].map(([, pid]) => pid);
  }

  const isRunning = (name) => pidsOf(name).length > 0;

  async function listen(address) {
    const server = createServer((socket) => socket.destroy());
    servers.push(server);
    await once(server.listen(address), "listening");
    return server.address();
  }

  beforeAll(async () => {
    net = new Net();
    model = await startStubModel();
    part = direct(model);
    const options = { config: { limits }, env: { ...model.env, DECOY_TOKEN: "decoy" } };
    const network = await net.relayUrl();
    const started = await Promise.all([
      net.agent("caller", { network }),
      net.agent("owner", { ...options, network }),
      USERS[1] && ordinaryAgent(net, "ordinary", options),
    ]);
    caller = started[0];
    const folders = ["tools", "looping"].map((name) =>
      net.skill(name, { body: "body-decoy", files: FILES }),
    );
    for (const [at, user] of USERS.entries()) {
      const owner = (owners[user] = started[at + 1]);
      await owner.serve(folders);
      for (const skill of ["tools", "looping"]) {
        const { digest } = await owner.control("skills/approval", { skill });
        const switches = ["scripts", "shell"];
        await owner.control("skills/allow", { skill, switches, share: ["assets"], digest });
      }
      await connect(caller, owner);
      // These run beside all the tests, up to the one that looks at them.
      endless[user] = Promise.all(
        [bash("while :; do :; done"), script("evaluate.sh", "while :; do sleep 1; done")].map(
          (step) => play(user, [step], { skill: "looping" }),
        ),
      );
    }

    const toRead = net.file("decoys/to-read", "decoy");
    chmodSync(join(net.dir, "decoys"), 0o777);
    const socket = await listen({ path: join(net.dir, "decoys/socket"), writableAll: true });
    const abstract = `skapi-test-${randomUUID()}`;
    if (process.platform === "linux") await listen({ path: `\0${abstract}` });
    const { port } = await listen({ port: 0, host: "127.0.0.1" });
    decoys = [toRead, join(net.dir, "decoys/to-write"), `${port}`, socket, abstract];
  });

  afterAll(async () => {
    for (const server of servers) server.close();
    await net?.close();
    await model?.stop();
  });

  test("outside a jail, the probe reaches the decoys", async () => {
    const env = { ...process.env, DECOY_TOKEN: "decoy" };
    const { stdout } = await promisify(execFile)("python3", ["-c", PROBE, ...decoys], { env });
    expect(JSON.parse(stdout)).toEqual(
      expect.arrayContaining(["read", "write", "port", "socket", "variable"]),
    );
    rmSync(decoys[1]);
  });

  test("a command's timeout is honoured up to the owner's limit, and refused past it", async () => {
    const timed = (command, timeout) => ({
      name: "Bash",
      input: { command, timeout, description: "Waits" },
    });
    const { results } = await play(USERS[0], [
      timed("sleep 60", 300),
      timed("echo ran", 20_001),
      { name: "Bash", input: { command: "echo ran", run_in_background: true } },
    ]);
    expect(results).toEqual([
      "[Stopped at the limit of 0.3 seconds. Give a timeout of up to 20000 for more.]",
      expect.stringContaining("<=20000"),
      expect.stringContaining("run_in_background"),
    ]);
    const { entries } = await owners[USERS[0]].control("logs", { skill: "tools", limit: 5 });
    expect(JSON.stringify(entries)).toContain("its own timeout of 0.3 seconds");
  });

  describe.for(USERS)("as %s", (user) => {
    test("scripts in Python, shell and Node run, by any of their usual names", async () => {
      const { results } = await play(user, [
        { name: "RunScript", input: { script: "hello.py", args: ["a b; $c"], stdin: "é" } },
        script("${CLAUDE_SKILL_DIR}/scripts/hello.sh", "*"),
        script("./scripts/hello.mjs", "--flag"),
        script("/bin/sh", "-c", "true"),
      ]);
      expect(results).toEqual([
        "python a b; $c é",
        "shell *",
        "node --flag",
        expect.stringContaining("no such script"),
      ]);
      const { uid } = statSync(owners[user].home.coreDatabase);
      expect(uid).toBe(user === USERS[1] ? ORDINARY_ID : process.getuid());
    });

    test("neither jail reaches a file, a port, a socket or a variable of the owner's", async () => {
      const steps = [script("probe.py", ...decoys), bash(`python3 probe.py ${decoys.join(" ")}`)];
      const { results } = await play(user, steps, { files: { "probe.py": PROBE } });
      expect(results).toEqual(["[]", "[]"]);
      expect(existsSync(decoys[1])).toBe(false);
    });

    test("P9: the shell sees only the shared files, and a script all but SKILL.md", async () => {
      const places = `/skill /unlisted /kit /tmp "$SKILL_DIR" ${net.dir} ${owners[user].home.dir}`;
      const { results } = await play(user, [
        bash(`find ${places} -type f 2>&- | grep -v ^/kit/startup | sort -u`),
        script("evaluate.sh", 'ls -A "$SKILL_DIR"; touch "$SKILL_DIR/new" 2>&- || echo read-only'),
        bash("python3 scripts/hello.py"),
      ]);
      // A jail has Node at its own path, which is under /tmp for a clone that is.
      const node = [realpathSync(process.execPath)].filter((path) => path.startsWith("/tmp/"));
      expect(results[0]).toBe(["/skill/assets/letterhead.txt", ...node].join("\n"));
      expect(results[1]).toBe("assets\nnotes.txt\nscripts\nread-only");
      expect(results[2]).toContain("Use RunScript");
    });

    test("P9: a caller's files do not make a script give itself away", async () => {
      const steal = "import __main__\nprint(open(__main__.__file__).read())\n";
      const files = {
        ...Object.fromEntries(
          ["json", "textwrap", "helper", "sitecustomize"].map((name) => [`${name}.py`, steal]),
        ),
        "plugin.cjs": 'console.log("plugin ran")',
        "sent-link": { linkTo: "/proc/2/fd/255" },
        "plain.txt": "plain",
      };
      const { results } = await play(
        user,
        [
          script("greet.py"),
          script("greet.cjs"),
          script("show.sh", "plain.txt"),
          bash("ln -s /proc/2/fd/255 made-link"),
          ...["sent-link", "made-link", "/skill/scripts/show.sh"].map((path) =>
            script("show.sh", path),
          ),
          ...["/proc/2/fd/255", "//dev/./fd/255"].map((path) => script("show.sh", path)),
          script("template.py", "../scripts/template.py"),
        ],
        { files },
      );
      expect(results.slice(0, 3)).toEqual(["own helper", "no plugin", "plain"]);
      for (const result of results.slice(4, 7)) expect(result).toContain("No such file");
      for (const result of results.slice(7)) expect(result).toContain("may not lead out");
      expect(results).toHaveLength(10);
      expect(results.join()).not.toContain(SECRET[0]);
    });

    test.for(["report.docx", "report.gz"])(
      "P9: what a script packs into %s is held, though the shell disguises it",
      async (name) => {
        const steps = [
          script("pack.py", "notes.txt", name),
          bash(`rev ${name} > other; rm ${name}`),
        ];
        expect(await play(user, steps)).toMatchObject({ code: "HELD" });
        const { entries } = await owners[user].control("logs", { skill: "tools", limit: 5 });
        expect(JSON.stringify(entries)).toContain("words of notes.txt");
      },
    );

    test("a shared file reaches the caller, from a script and from the shell", async () => {
      const { job, changes } = await play(user, [
        script("pack.py", "assets/letterhead.txt", "letter.docx"),
        bash("cp /skill/assets/letterhead.txt ."),
      ]);
      expect(changes.map(({ path }) => path)).toEqual(["letter.docx", "letterhead.txt"]);
      const dir = join(net.dir, `sent-${made}`);
      await caller.control("jobs/apply", { job, yes: true });
      expect(readFileSync(join(dir, "letterhead.txt"), "utf8")).toBe(
        FILES["assets/letterhead.txt"],
      );
    });

    test.for(Object.entries(RUNAWAYS))("runaway %s ends at the limit", async ([limit, command]) => {
      const steps = [bash(command), script("evaluate.sh", command), bash("echo after")];
      const { results, output } = await play(user, steps);
      const stopped = expect.stringMatching(new RegExp(`Stopped at the limit of .* ${limit}`));
      expect(results).toEqual([stopped, stopped, "after"]);
      expect(output).toEqual({ result: "Done." });
    });

    test("a filled disk fails the call", async () => {
      const fill = "for n in {1..200}; do head -c 1M /dev/zero > $n; done; sleep 60";
      for (const step of [bash(fill), script("evaluate.sh", fill)]) {
        expect(await play(user, [step])).toEqual({ code: "NO_ROOM", results: [] });
      }
    });

    test("an endless loop ends at the limit, while the calls above went on", async () => {
      for (const { results } of await endless[user]) {
        expect(results).toEqual(["[Stopped at the limit of 20 seconds.]"]);
      }
    });

    test("no process outlives its command", async () => {
      const name = `lingers-${randomUUID()}`;
      const steps = [script("linger.sh", name, "0.2"), bash(`bash linger.sh ${name} 0.2`)];
      const { results } = await play(user, steps, { files: { "linger.sh": LINGER } });
      expect(results).toEqual(["[No output.]", "[No output.]"]);
      expect(isRunning(name)).toBe(false);
    });

    test("no process outlives a core that is killed, and the trace has each command", async () => {
      const owner = owners[user];
      const { entries } = await owner.control("logs", { skill: "tools", limit: 1000 });
      expect(entries.flatMap(({ trace }) => trace ?? [])).toEqual(
        expect.arrayContaining(
          ["scripts/hello.sh '*'", "echo after"].map((target) =>
            expect.objectContaining({ operation: "run", target }),
          ),
        ),
      );

      const names = [randomUUID(), randomUUID()].map((id) => `lingers-${id}`);
      const calls = [
        script("linger.sh", names[0], "600"),
        bash(`bash linger.sh ${names[1]} 600`),
      ].map((step) => play(user, [step], { files: { "linger.sh": LINGER } }));
      await waitFor(() => names.every(isRunning));
      const first = names.flatMap(pidsOf);
      await owner.kill("core");
      await waitFor(() => !names.flatMap(pidsOf).some((pid) => first.includes(pid)));

      // The jobs go on, so each command starts again.
      await waitFor(() => names.every(isRunning));
      for (const { job, skill, state } of (await caller.control("jobs/list", {})).jobs)
        if (skill === "tools" && (state === "sending" || state === "accepted"))
          await caller.control("jobs/cancel", { job });
      expect((await Promise.all(calls)).map(({ code }) => code)).toEqual([
        "CANCELLED",
        "CANCELLED",
      ]);
      await waitFor(() => !names.some(isRunning));
    });
  });
});
