// An owner's way from a skill that cannot work to one that does.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { findPrograms } from "@skapi/jail/find-program";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { hasUv, whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { bash, direct, script } from "../src/play.ts";
import { waitFor } from "../src/wait.ts";

/** Makes the wheel of a package with one module, so that uv needs no index. */
const MAKE_WHEEL = `import sys, zipfile
folder, name = sys.argv[1:]
info = f"{name}-1.0.dist-info"
with zipfile.ZipFile(f"{folder}/{name}-1.0-py3-none-any.whl", "w") as wheel:
    wheel.writestr(f"{name}.py", f"NAME = '{name}'")
    wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: {name}\\nVersion: 1.0\\n")
    wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
    wheel.writestr(f"{info}/RECORD", "")
`;
const STAMP = {
  body: "Run ${CLAUDE_SKILL_DIR}/scripts/stamp.sh on $ARGUMENTS, with assets/seal.txt.\n\n```bash\nsealpress out.txt\n```",
  files: { "scripts/stamp.sh": "echo stamped\n", "assets/seal.txt": "seal" },
};

/** Mono, with 16 bits and 1,000 samples a second. */
function recording(samples) {
  const sound = Buffer.from(Int16Array.from(samples).buffer);
  const head = Buffer.from("RIFF....WAVEfmt ....................data....");
  for (const [at, value] of [
    [4, 36 + sound.length],
    [16, 16],
    [20, 0x10001],
    [24, 1000],
    [28, 2000],
    [32, 0x100002],
    [40, sound.length],
  ]) {
    head.writeUInt32LE(value, at);
  }
  return Buffer.concat([head, sound]);
}

describe.skipIf(await whyNoJail())("skill allow", () => {
  let net, model, owner, caller, part;

  async function play(skill, steps) {
    const played = part(steps);
    await caller.control("call", { peer: "owner", skill, input: { request: played.cue } });
    return played.seen;
  }

  async function statusOf(name) {
    return (await owner.control("skills/list", {})).skills.find((skill) => skill.name === name);
  }

  beforeAll(async () => {
    net = new Net();
    model = await startStubModel();
    part = direct(model);
    const wheels = join(net.dir, "wheels");
    mkdirSync(wheels);
    for (const name of ["listed", "inline", "chosen"]) {
      execFileSync("python3", ["-c", MAKE_WHEEL, wheels, name]);
    }
    const settings = `no-index = true\noffline = true\nno-cache = true\nfind-links = ["${wheels}"]\n`;
    const env = { ...model.env, UV_CONFIG_FILE: net.file("uv.toml", settings) };
    [owner, caller] = await Promise.all([net.agent("owner", { env }), net.agent("caller")]);
    await connect(caller, owner);
  });

  afterAll(async () => {
    await net?.close();
    await model?.stop();
  });

  test("check and serve lead with what a skill needs, and the line that they give allows it", async () => {
    const folder = net.skill("stamp", STAMP);
    const line = "skapi skill allow stamp scripts shell --share assets";
    const playing = model.script;
    const wants = [
      { what: "scripts" },
      { what: "shell", programs: ["sealpress"] },
      { what: "share", names: ["assets"] },
    ].map((want) => ({ why: "It stamps.", level: "needed", ...want }));
    const input = { job: "Stamps.", remote: "sensible", wants };
    model.script = () => ({ calls: [{ name: "Judgement", input }] });
    const checked = await owner.cli(["skill", "check", folder]);
    model.script = playing;
    expect(checked.stdout.split("\n").slice(0, 2)).toEqual([
      "stamp: needs scripts, shell, share",
      '  It needs scripts: your model says "It stamps."',
    ]);
    expect(checked.stdout).toContain("that this machine lacks: sealpress");
    const { json } = await owner.cli(["skill", "check", folder, "--json"]);
    expect(json.needs).toEqual({ stamp: ["scripts", "shell", "share"] });
    const served = await owner.cli(["serve", folder]);
    expect(served.stdout).toMatch(/^stamp +needs scripts, shell, share +served/m);
    expect(served.stderr).toContain(line);

    const before = await play("stamp", []);
    expect(before.tools).not.toContain("Bash");
    expect(before.tools).not.toContain("RunScript");
    expect(JSON.stringify(await owner.control("logs", { skill: "stamp" }))).toContain(
      "runs without scripts",
    );

    const words = line.split(" ").slice(1);
    expect((await owner.cli(words)).stderr).toMatch(/loads a caller's code[^]*--yes/);
    expect((await owner.cli([...words, "--yes"])).stdout).toContain("It is partly ready.");
    const after = await play("stamp", [script("stamp.sh"), bash("cat $SKILL_DIR/assets/seal.txt")]);
    expect(after.toolResults).toEqual(["stamped", "seal"]);
    expect(after.system).toContain("${CLAUDE_SKILL_DIR} means /skill");
    expect(after.system).toContain("Take what $ARGUMENTS would stand for from the user's request");
  });

  test("it pins the folder, so an edited script waits for approval", async () => {
    net.file("skills/stamp/scripts/stamp.sh", "echo edited\n");
    await waitFor(async () => (await statusOf("stamp")).edit?.state === "unapproved");
    expect((await play("stamp", [script("stamp.sh")])).toolResults).toEqual(["stamped"]);
    const { digest } = await owner.control("skills/approval", { skill: "stamp" });
    await owner.control("skills/approve", { skill: "stamp", digest });
    expect((await play("stamp", [script("stamp.sh")])).toolResults).toEqual(["edited"]);

    await owner.control("skills/disallow", {
      skill: "stamp",
      switches: ["scripts"],
      share: ["./assets/"],
    });
    const { tools, toolResults } = await play("stamp", [bash("ls /skill")]);
    expect([tools.includes("RunScript"), toolResults]).toEqual([false, ["[No output.]"]]);
  });

  test.for([
    [{ share: ["SKILL.md"] }, "never shared"],
    [{ share: ["."] }, "never shared"],
    [{ share: ["../stamp/SKILL.md"] }, "no such file"],
    [{ python: ["--index-url=x"] }, "not a Python package's name"],
    [{ npm: ["git+ssh://a.test/b"] }, "not an npm package's name"],
    [{ npm: ["a@file:../b"] }, "not an npm package's name"],
    [{ switches: ["scripts"], digest: "old" }, "has changed"],
  ])("%j is refused", async ([change, cause]) => {
    const { digest } = await owner.control("skills/approval", { skill: "stamp" });
    const { permissions } = await statusOf("stamp");
    await expect(
      owner.control("skills/allow", { skill: "stamp", digest, ...change }),
    ).rejects.toThrow(cause);
    expect((await statusOf("stamp")).permissions).toEqual(permissions);
  });

  test.skipIf(!hasUv())("packages come from requirements.txt, PEP 723 and --python", async () => {
    const files = {
      "requirements.txt": "listed>=1 # a comment\r\n",
      "names.py":
        '# /// script\n# dependencies = ["inline"]\n# ///\nimport listed, inline, chosen\nprint(listed.NAME, inline.NAME, chosen.NAME)\n',
    };
    const [{ readiness }] = await owner.serve([
      net.skill("names", { body: "Run names.py.", files }),
    ]);
    expect(readiness.command).toBe("skapi skill allow names scripts --python chosen");

    const allow = (python) =>
      owner.cli(["skill", "allow", "names", "scripts", "shell", "--python", python, "--yes"]);
    expect((await allow("chosen,absent")).stderr).toMatch(/uv could not install[^]*absent/);
    expect((await statusOf("names")).permissions.scripts).toBe(false);
    expect((await allow("chosen>=1,<2")).code).toBe(0);
    expect((await statusOf("names")).readiness).toMatchObject({ ready: true, lacks: [] });
    const steps = [script("names.py"), bash("python -c 'import chosen; print(chosen.NAME)'")];
    expect((await play("names", steps)).toolResults).toEqual(["listed inline chosen", "chosen"]);

    net.file("skills/names/requirements.txt", "absent\n");
    await waitFor(async () => (await statusOf("names")).edit);
    expect((await play("names", steps)).toolResults).toEqual(["listed inline chosen", "chosen"]);
  });

  test("the example trims a recording with a script, and no model", async () => {
    await owner.serve([shippedPath("docs/examples/trim-silence")]);
    const tone = [9000, -9000, 0, 9000];
    const silence = Array(250).fill(3);
    const file = net.file("mine/talk.wav", recording([...silence, ...tone, ...silence]));
    const args = [
      "call",
      "owner",
      "trim-silence",
      "file=talk.wav",
      "--file",
      file,
      "--out",
      ".",
      "--yes",
      "--json",
    ];
    const call = () => caller.cli(args, { cwd: join(net.dir, "mine") });
    const asked = model.requests.length;
    expect((await call()).code).not.toBe(0);
    const { entries } = await owner.control("logs", { skill: "trim-silence" });
    expect(JSON.stringify(entries)).toContain("skapi skill allow trim-silence scripts");

    await owner.cli(["skill", "allow", "trim-silence", "scripts", "--yes"]);
    expect((await call()).json.output).toEqual({ file: "talk-trimmed.wav", seconds_cut: 0.5 });
    expect(readFileSync(join(net.dir, "mine/talk-trimmed.wav"))).toEqual(recording(tone));
    expect(model.requests).toHaveLength(asked);
  });

  test.runIf(process.platform === "linux")(
    "with no bubblewrap such a skill is not served, until there is one",
    async () => {
      const [bubblewrap] = findPrograms("bwrap");
      const programs = join(net.dir, "programs");
      mkdirSync(programs);
      await owner.stop();
      owner.env.PATH = programs;
      await owner.start();
      await expect(play("stamp", [bash("true")])).rejects.toMatchObject({ code: "UNKNOWN_SKILL" });
      expect(await statusOf("stamp")).toMatchObject({
        state: "broken",
        problem: expect.stringContaining("apt install bubblewrap"),
        readiness: { ready: false },
      });
      const { faults } = await owner.control("status", {});
      expect(faults).toContainEqual(
        expect.objectContaining({
          code: "skill_broken",
          subject: "stamp",
          message: expect.stringContaining("skapi skill remove "),
        }),
      );
      const { json } = await owner.cli(["doctor", "--json"]);
      expect(json.checks).toEqual(
        expect.arrayContaining([
          {
            name: "jail",
            state: "warning",
            detail: expect.stringContaining("apt install bubblewrap"),
          },
          { name: "uv", state: "warning", detail: expect.stringContaining("install uv") },
          { name: "skill stamp", state: "fault", detail: expect.any(String) },
        ]),
      );

      symlinkSync(bubblewrap, join(programs, "bwrap"));
      expect((await statusOf("stamp")).state).toBe("served");
      expect((await play("stamp", [bash("echo back")])).toolResults).toEqual(["back"]);
    },
  );
});
