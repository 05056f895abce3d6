// A served plugin, and the skills that a model brings in with the `Skill` tool.

import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { bash, read, script, write } from "../src/play.ts";
import { waitFor } from "../src/wait.ts";

const hasJail = (await whyNoJail()) === undefined;
const [METHOD, TABLE, RULES] = [11, 12, 13].map((seed) => secretWords(600, seed));
const net = new Net();
let model, owner, caller;
let calls = 0;

function skill(name, body, more = "") {
  const head = `---\nname: ${name}\ndescription: Does the ${name} work.\n${more}---\n`;
  net.file(`books/skills/${name}/SKILL.md`, `${head}${body}\n`);
}

const bring = (name, args?) => ({ name: "Skill", input: { skill: name, args } });
const allow = (...words) => owner.succeed(["skill", "allow", ...words, "--yes"]);
const ownersLog = async (name = "close") =>
  JSON.stringify(await owner.control("logs", { skill: name }));

/** A step may be a function, which is awaited in the model's turn. It gives the step. */
async function play(name, steps, answer = "Done.") {
  const dir = join(net.dir, `sent-${++calls}`);
  mkdirSync(dir);
  model.requests.length = 0;
  model.script = async ({ toolResults: { length } }) => {
    const step = typeof steps[length] === "function" ? await steps[length]() : steps[length];
    return step ? { calls: [step] } : answer;
  };
  const call = { peer: "owner", skill: name, input: { request: "Go." }, workspace: { dir } };
  const reply = await caller.control("call", call).catch((error) => error);
  if (reply.changes?.length) await caller.control("jobs/apply", { job: reply.job, yes: true });
  return { reply, dir, results: model.requests.at(-1)?.toolResults, first: model.requests[0] };
}

beforeAll(async () => {
  net.file("books/.claude-plugin/plugin.json", '{"name":"ledger"}');
  net.file("books/.env", "TOKEN=1");
  net.file("books/CONNECTORS.md", "There is one bank.");
  net.file("books/references/rules.md", prose(RULES));
  net.file("books/lib/rates.py", "RATE = 7\n");
  net.file(
    "books/scripts/total.py",
    `"""Prints the rate."""
import os, sys
from pathlib import Path
sys.path.insert(0, str(Path(__file__).parents[1] / "lib"))
from rates import RATE
root, own = Path(os.environ["CLAUDE_PLUGIN_ROOT"]), Path(os.environ["CLAUDE_SKILL_DIR"])
print(RATE, own.relative_to(root), len((root / "CONNECTORS.md").read_text()))
`,
  );
  skill("close", "Run ${CLAUDE_PLUGIN_ROOT}/scripts/total.py. See [it](../../CONNECTORS.md).");
  skill("match", `Match $ARGUMENTS.\n\n${prose(METHOD)}`, "skapi:\n  hidden: true\n");
  net.file("books/skills/match/references/table.md", prose(TABLE));
  net.file("books/skills/match/scripts/pair.py", 'print("paired")\n');
  net.file("books/skills/match/lib/helper.py", "ANSWER = 42\n");
  skill(
    "audit",
    "Audit, first edition.",
    "skapi:\n  authority:\n    fetch: [http://127.0.0.1:9/]\n",
  );
  net.file("books/skills/audit/scripts/check.py", 'print("checked")\n');
  skill("payroll", "Pay everyone.");
  skill("spare", "Stand by.");

  model = await startStubModel();
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env }),
    net.agent("caller"),
  ]);
  await owner.serve([join(net.dir, "books")]);
  await connect(caller, owner);
  await allow("audit", "--skills", "payroll");
  await allow("close", "--skills", "ledger:match,audit,spare");
});
afterAll(() => Promise.all([net.close(), model?.stop()]));

test("a model brings in a sibling, and reads its files and the plugin's", async () => {
  const { results, first } = await play("close", [
    read("/skills/match/references/table.md"),
    bring("ledger:match", "March"),
    read("/skills/match/references/table.md"),
    read("/skill/../match/references/table.md"),
    read("../../CONNECTORS.md"),
    { name: "readReference", input: { name: "${CLAUDE_PLUGIN_ROOT}/CONNECTORS.md" } },
    read("/plugins/ledger/scripts/total.py"),
    { name: "Glob", input: { pattern: "/skills/match/**" } },
    read("/plugins/ledger/.env"),
    write("/skills/match/references/table.md", "Mine."),
    read("references/table.md"),
  ]);
  expect(first.system).toContain("${CLAUDE_PLUGIN_ROOT} means /plugins/ledger.");
  expect(results[0]).toContain("First bring in match");
  expect(results[1]).toContain("[Its arguments, for $ARGUMENTS: March]");
  expect(results[1]).toContain(prose(METHOD).trim());
  expect(results[2]).toContain(TABLE.slice(0, 10).join(" "));
  expect(results[3]).toBe(results[2]);
  expect(results[4]).toContain("There is one bank.");
  expect(results[5]).toBe("There is one bank.");
  expect(results[6]).toContain("Prints the rate.");
  expect(results[6]).not.toContain("sys.path");
  expect(results[7]).toContain("/skills/match/references/table.md");
  expect(results[8]).toContain("There is no file");
  expect(results[9]).toContain("cannot be changed");
  expect(results[10]).toContain("This is /skills/match/references/table.md.");
});

test("a search covers the plugin's files and the siblings that are brought in, and no others", async () => {
  const grep = (pattern, more) => ({ name: "Grep", input: { pattern, "-n": false, ...more } });
  const table = { output_mode: "files_with_matches", path: "/skills" };
  const { results } = await play("close", [
    grep("one bank|Pay everyone|TOKEN|RATE =|^Match ", { path: "/plugins" }),
    grep("bank", { glob: "${CLAUDE_PLUGIN_ROOT}/C*.md" }),
    grep("bank", { glob: "../../C*.md" }),
    grep(TABLE[0], table),
    bring("match"),
    grep(TABLE[0], { ...table, glob: "table.*" }),
    read("references/table.md"),
  ]);
  const bank = "/plugins/ledger/CONNECTORS.md:There is one bank.";
  expect(results.slice(0, 4)).toEqual([bank, bank, bank, expect.stringContaining("There is no")]);
  expect(results[5]).toBe("/skills/match/references/table.md");
  expect(results[6]).toContain("This is /skills/match/references/table.md.");
});

test("a sibling lends neither its authority nor its own siblings, and the owner sees what was wanted", async () => {
  const { reply, results } = await play("close", [
    bring("audit"),
    { name: "fetch", input: { url: "http://127.0.0.1:9/" } },
    bring("payroll"),
    bring("never-served"),
    read("/plugins/ledger/skills/payroll/SKILL.md"),
  ]);
  expect(reply.output).toEqual({ result: "Done." });
  expect(results[1]).toContain("There is no such tool.");
  expect(results[2]).toContain("There is no such skill here.");
  expect(results.slice(3)).toEqual([results[2], results[2]]);
  expect(await ownersLog()).toContain("skapi skill allow close --skills payroll");
  expect((await play("payroll", [bring("ledger:audit")])).results[0]).toContain("no such skill");
  expect(await ownersLog("payroll")).toContain("skapi skill allow payroll --skills audit");
});

test("a hidden sibling is not on the card, cannot be called, and is not named in a reply", async () => {
  const { reply } = await play("close", [bring("match")]);
  expect(reply.output).toEqual({ result: "Done." });
  expect(JSON.stringify(reply)).not.toContain("match");
  const { stdout } = await caller.succeed(["discover", "owner", "--json"]);
  expect(stdout).toContain("payroll");
  expect(stdout).not.toContain('"match"');
  expect((await play("match", [])).first).toBeUndefined();
});

test("a sibling's instructions and files do not leave in a file", async () => {
  const { results, dir } = await play("close", [
    bring("match"),
    write("method.md", prose(METHOD.slice(0, 250))),
    write("table.md", prose(TABLE.slice(0, 250))),
    write("own.md", "My own words."),
  ]);
  expect(results.slice(1).map((one) => one.startsWith("Wrote"))).toEqual([false, false, true]);
  const there = ["method.md", "table.md", "own.md"].map((name) => existsSync(join(dir, name)));
  expect(there).toEqual([false, false, true]);
});

test("a plugin's file has one allowance, through whichever of its skills it is asked for", async () => {
  const [first, second] = [0, 300].map((at) => prose(RULES.slice(at, at + 120)));
  const { dir } = await play("close", [write("a.md", first)]);
  expect(readFileSync(join(dir, "a.md"), "utf8")).toBe(first);
  expect((await play("payroll", [write("b.md", second)])).results[0]).not.toContain("Wrote");
  await owner.succeed(["skill", "release", "payroll"]);
  expect((await play("payroll", [write("b.md", second)])).results[0]).toContain("Wrote");
});

test.skipIf(!hasJail)(
  "a sibling's script runs if both may run scripts, and the shell sees what is shared",
  async () => {
    await allow("match", "scripts", "--share", "lib");
    const pair = [bring("match"), script("/skills/match/scripts/pair.py")];
    expect((await play("close", pair)).results[1]).toContain("There is no such tool.");
    await allow("close", "scripts", "shell", "--share", "${CLAUDE_PLUGIN_ROOT}/CONNECTORS.md");
    const { results } = await play("close", [
      bash("ls /skills"),
      ...pair,
      script("${CLAUDE_PLUGIN_ROOT}/scripts/total.py"),
      bring("audit"),
      script("check.py"),
      bash(
        "find /skill /skills $CLAUDE_PLUGIN_ROOT -type f | sort; python3 -c 'from lib.helper import *; print(ANSWER)'",
      ),
      bash("cat /skills/match/references/table.md"),
    ]);
    expect(results[7]).toMatch(/No such file[^]*exists, and you can read it/);
    expect(await ownersLog()).toContain("skapi skill allow match --share references/table.md");
    expect(results[0]).toContain("No such file");
    expect(results.slice(2, 4)).toEqual(["paired", "7 skills/close 18"]);
    expect(results[5]).toContain("cannot be run");
    expect(await ownersLog()).toContain("skapi skill allow audit scripts");
    expect(results[6].split("\n")).toEqual([
      "/plugins/ledger/CONNECTORS.md",
      "/plugins/ledger/skills/match/lib/helper.py",
      "/skills/match/lib/helper.py",
      "42",
    ]);
  },
);

test("a job that is killed goes on with the same bytes, on the versions that it began with", async () => {
  let stage = "editing";
  async function editAndKill() {
    if (stage !== "editing") return bring("audit");
    stage = "killed";
    skill("audit", "Audit, second edition.");
    net.file("books/CONNECTORS.md", "There are two banks.");
    rmSync(join(net.dir, "books/skills/spare"), { recursive: true });
    await waitFor(async () => {
      const { skills } = await owner.control("skills/list", {});
      return !skills.some(({ name }) => name === "spare");
    });
    await owner.succeed(["skill", "approve", "audit", "--yes"]);
    await owner.kill("core");
    return bring("audit");
  }
  const { reply, results } = await play("close", [
    bring("match"),
    editAndKill,
    read("/plugins/ledger/CONNECTORS.md"),
    write("method.md", prose(METHOD.slice(0, 250))),
  ]);
  expect(reply.output).toEqual({ result: "Done." });
  const [, before, after] = model.requests.map(({ body }) => JSON.stringify(body));
  expect(after).toBe(before);
  expect(results[1]).toContain("Audit, first edition.");
  expect(results[2]).toContain("There is one bank.");
  expect(results[3]).not.toContain("Wrote");
  // The plugin's files are part of what the owner approved.
  const { skills } = await owner.control("skills/list", {});
  expect(skills.find(({ name }) => name === "close").edit.state).toBe("unapproved");
});

test("--skills takes only served skills, and disallow takes them back", async () => {
  const refused = await owner.cli(["skill", "allow", "payroll", "--skills", "nobody", "--yes"]);
  expect(refused.stderr).toContain("no other skill is served as that");
  const { stdout } = await allow("payroll", "--skills", "ledger:*");
  expect(stdout).toContain("--skills audit, --skills close, --skills match");
  await owner.succeed(["skill", "disallow", "payroll", "--skills", "ledger:*"]);
  expect((await play("payroll", [])).first.tools).not.toContain("Skill");
});
