import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { readClaimant } from "@skapi/host/processes/claim";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, describe, expect, test } from "vitest";
import { Net } from "../src/net.ts";

const net = new Net();
afterAll(() => net.close());

test("on Windows itself, the command says to use WSL2", () => {
  const pretend = `data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})`;
  const command = join(import.meta.dirname, "../../../bin/skapi.cjs");
  const finished = spawnSync(process.execPath, ["--import", pretend, command, "--version"]);
  expect([finished.status, String(finished.stderr)]).toEqual([1, expect.stringContaining("WSL2")]);
});

test("a file from PowerShell, or with a Latin-1 byte, is read as text", async () => {
  const handler = "export default async (input) => ({ result: input.a + input.b });";
  const echo = net.skill("join", { handler, skapi: { input: { a: "str", b: "str" } } });
  const a = net.file("utf16.txt", Buffer.from("\uFEFFgröße ", "utf16le"));
  const b = net.file("latin1.txt", Buffer.from("café", "latin1"));
  const args = ["skill", "try", echo, `a=@${a}`, `b=@${b}`, "--json"];
  const { json, stderr } = await net.home("reader").cli(args);
  expect(json.output).toEqual({ result: "größe caf\uFFFD" });
  expect(stderr).toMatch(/warning: .*latin1\.txt .* line 1\./);
  expect(stderr).not.toContain("utf16.txt");
});

describe("bad input gets a clear error, and starts nothing", () => {
  const fresh = net.home("fresh");
  const image = net.file("a.png", Buffer.from("89504e470d0a1a0a0000000d", "hex"));
  const huge = net.file("huge.txt", "");
  truncateSync(huge, 2 ** 32);
  const call = ["call", "acme", "echo"];

  test.for([
    [["pnig"], 2, "USAGE", "Did you mean ping?"],
    [["trust", "promte", "acme"], 2, "USAGE", "Unknown command 'promte'. trust has: list, show"],
    [["invite", "acme"], 2, "USAGE", "Unknown command 'acme'"],
    [["skill"], 2, "USAGE", "skapi skill --help"],
    [["trust", "promote", "acme", "--for", "2"], 2, "USAGE", "such as 30s"],
    [["call", "echo", "text=a"], 2, "USAGE", "Name the peer and the skill"],
    [[...call, "two words"], 2, "USAGE", "names no key"],
    [[...call, "--input", "{text: 1}"], 2, "USAGE", "is not JSON"],
    [[...call, "--input", '{"id": 12345678901234567890}'], 2, "USAGE", "to send exactly"],
    [[...call, "--input", "-", "text=@-"], 2, "USAGE", "only one value"],
    [[...call, "--input", "[".repeat(50_000)], 1, "TOO_LARGE", "levels deep"],
    [[...call, "text=@/no/such/file"], 1, "BAD_FILE", "there is no such file"],
    [[...call, `text=@${image}`], 1, "BAD_FILE", "--file"],
    [[...call, `text=@${huge}`], 1, "TOO_LARGE", "16 MiB"],
    [["connect", "skapi1.cut"], 1, "BAD_INVITE", "cut off"],
    [["serve", "/no/such/skill", "--detach"], 1, "BAD_SKILL", "skapi skill new"],
    [["serve", "--network", "mainnet"], 2, "USAGE", "is not a network"],
    [["status"], 3, "DAEMON_DOWN", "skapi serve --detach"],
  ])("%#: $3", async ([args, exit, code, advice]) => {
    const finished = await fresh.cli([args, "--json"].flat());
    expect(finished.json).toEqual({ error: { code, message: expect.stringContaining(advice) } });
    expect(finished).toMatchObject({ code: exit, stderr: "" });
    expect(existsSync(fresh.home.agent)).toBe(false);
  });

  test("without --json the error goes to stderr", async () => {
    expect(await fresh.cli(["ping"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: "error: Missing required argument 'peer'\nSee: skapi ping --help\n",
    });
  });
});

describe("writing a skill needs no daemon", () => {
  const author = net.home("author");

  test("a new skill runs as it is, and is never overwritten", async () => {
    const path = join(net.dir, "My Skill");
    expect((await author.cli(["skill", "new", path])).code).toBe(0);
    const tried = await author.cli(["skill", "try", path, "request=one two"]);
    expect(tried).toMatchObject({ code: 0, stdout: "Words in your request: 2\n" });
    expect((await author.cli(["skill", "new", path, "--json"])).json.error.code).toBe("CONFLICT");
    expect(existsSync(author.home.agent)).toBe(false);
  });

  test("try prints a declaration with which the same call passes", async () => {
    const rules = net.file("data/rules.txt", "be kind");
    const handler = `export default async (_, ctx) => {
      await ctx.writeFile("$task/out.txt", "x");
      return { result: await ctx.readFile(${JSON.stringify(rules)}) };
    }`;
    const attempt = (authority) =>
      author.cli([
        "skill",
        "try",
        net.skill("reader", { handler, skapi: { authority } }),
        "request=x",
        "--json",
      ]);
    const halted = await attempt({ write: ["$task"] });
    expect(halted).toMatchObject({ code: 1, json: { error: { code: "SKILL_FAILED" } } });
    expect(halted.json.authority).toMatchObject({ read: [rules], write: ["$task/out.txt"] });
    expect((await attempt(halted.json.authority)).json.output).toEqual({ result: "be kind" });
  });
});

describe("in a home with faults", () => {
  const net = new Net();
  afterAll(() => net.close());
  const owner = net.home("owner");
  const broken = net.skill("broken", { skapi: { min_teir: "known" } });

  test("serve fails when no skill loads, and leaves nothing running or remembered", async () => {
    const served = await owner.cli(["serve", broken, "--detach", "--json"]);
    expect(served).toMatchObject({ code: 1, json: { error: { code: "BAD_SKILL" } } });
    expect(served.json.error.message).toContain("min_teir");
    expect(readClaimant(owner.home)).toBeUndefined();
    expect(existsSync(owner.home.serving)).toBe(false);
  });

  test("serve and doctor give the fix for each skill, and the fixes work", async () => {
    const handler = "export default () => ({ result: 'ok' })";
    net.skill("keeper", { handler, skapi: { authority: { write: ["$task"] } } });
    net.skill("prompt", { body: "Answer." });
    const served = await owner.cli(["serve", join(net.dir, "skills"), "--detach"]);
    expect(served.code).toBe(0);
    for (const fix of [
      /broken: .*min_teir/,
      /keeper: .*skapi skill approve keeper/,
      /prompt: .*SKAPI_MODEL/,
    ]) {
      expect(served.stderr).toMatch(fix);
    }

    await using model = await startStubModel(() => ({ status: 401, error: "bad key" }));
    const faults = async (env) => {
      const { code, json } = await owner.cli(["doctor", "--json"], { env });
      const found = json.checks.filter(({ state }) => state === "fault");
      expect(code).toBe(found.length > 0 ? 1 : 0);
      expect(json.checks).toContainEqual(expect.objectContaining({ name: "network", state: "ok" }));
      return Object.fromEntries(found.map(({ name, detail }) => [name, detail]));
    };
    chmodSync(owner.home.dir, 0o755);
    expect(await faults(model.env)).toEqual({
      "file modes": expect.stringContaining(`chmod go-rwx ${owner.home.dir}`),
      model: expect.stringContaining("bad key"),
      "skill broken": expect.stringContaining("min_teir"),
      "skill keeper": expect.stringContaining("skapi skill approve keeper"),
      "skill prompt": expect.stringContaining("SKAPI_MODEL"),
    });

    chmodSync(owner.home.dir, 0o700);
    const unasked = await owner.cli(["skill", "approve", "keeper"]);
    expect(unasked).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/write +\$task[^]*--yes/),
    });
    await owner.cli(["skill", "approve", "keeper", "--yes"]);
    await owner.cli(["skill", "remove", "prompt"]);
    await owner.cli(["skill", "remove", broken]);
    expect(await faults({})).toEqual({});
  });

  test("doctor examines a stopped home without serving its skills", async () => {
    await owner.stop();
    owner.configure({ limits: { payload: "lots" } });
    const { code, stdout } = await owner.cli(["doctor"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^fault +config .*line 2/m);
    expect(stdout).toMatch(/^ok +network /m);
    expect(stdout).toMatch(/^fault +daemon .*skapi serve --detach/m);
    expect(readClaimant(owner.home)).toBeUndefined();
  });
});
