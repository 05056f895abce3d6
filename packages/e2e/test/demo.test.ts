import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { homeAt } from "@skapi/host/home/home";
import { readEndpoint } from "@skapi/host/loopback/endpoint";
import { stopDaemon } from "@skapi/host/processes/daemon";
import { readRelayAddress } from "@skapi/host/processes/relay-folder";
import { shippedPath } from "@skapi/host/shipped";
import { startStubModel } from "@skapi/testkit/stub-model";
import { promptOf } from "@skapi/testkit/instructions";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Net } from "../src/net.ts";
import { isAlive, run } from "../src/processes.ts";
import { AWKWARD_FAULTS, awkwardRepo, git, placesOf } from "../src/sample-repo.ts";
import { waitFor } from "../src/wait.ts";

const AGENTS = ["orchestrator", "quality", "security"];
const net = new Net();
afterAll(() => net.close());

/** A user with a temporary folder of their own, so that what the demo leaves in it can be seen. */
function newcomer(name, env = {}) {
  const temporary = join(net.dir, `tmp-${name}`);
  mkdirSync(temporary);
  const scratches = () =>
    readdirSync(temporary)
      .filter((entry) => entry.startsWith("skapi-"))
      .map((entry) => join(temporary, entry));
  return { user: net.home(name, { env: { ...env, TMPDIR: temporary } }), scratches };
}

/** The relay, and each agent's core and bridge, once all are up. */
function pidsIn(scratches) {
  return waitFor(() => {
    const [dir] = scratches();
    const services = AGENTS.flatMap((name) =>
      ["core", "bridge"].map((service) => readEndpoint(homeAt(join(dir, name)), service).pid),
    );
    return [readRelayAddress(join(dir, "relay")).pid, ...services];
  });
}

test("the demo reviews an awkward diff from standard input, passes G1 to G5 and cleans up", async () => {
  const { user, scratches } = newcomer("plain");
  const running = user.spawn(["demo", "-", "--json"], {
    stdin: git(awkwardRepo(join(net.dir, "repo")), "show"),
  });
  const pids = await pidsIn(scratches);
  const { code, json } = await running.finished;

  expect(json.checks).toMatchObject(["G1", "G2", "G3", "G4", "G5"].map((id) => ({ id, ok: true })));
  expect(code).toBe(0);
  expect(JSON.stringify(json.checks[3])).toContain("No model was involved");
  expect(placesOf(json.review.outputs.quality.findings)).toEqual(AWKWARD_FAULTS);
  expect(placesOf(json.review.outputs.security.findings)).toEqual(AWKWARD_FAULTS);
  expect(json.specialists.map(({ shows }) => shows.map(({ name }) => name))).toEqual([
    ["code-review", "fix-finding", "loose-ends"],
    ["security-review", "sql-audit"],
  ]);
  expect(json.repair).toMatchObject({
    ok: true,
    leftOut: [{ path: ".env" }],
    turns: [{ heard: expect.stringMatching(/\?\nA\) .*\nB\) /) }, { said: "A" }],
    changes: [
      { path: "src/orders.ts", patch: expect.stringContaining("+    console.error(error);") },
    ],
  });
  // The swallowed error is gone, and its fix has moved the last finding down from line 21.
  expect(json.gate).toMatchObject({
    verdict: "findings",
    findings: [
      { peer: "security", severity: "high", path: "src/orders.ts", line: 13 },
      { peer: "quality", severity: "low", path: "src/orders.ts", line: 23 },
    ],
  });
  expect(new Set(pids).size).toBe(7);
  expect(pids.filter(isAlive)).toEqual([]);
  expect(scratches()).toEqual([]);
});

test("Ctrl-C leaves nothing behind, even with --keep", async () => {
  await using model = await startStubModel(() => new Promise(() => {}));
  const { user, scratches } = newcomer("impatient", model.env);
  const running = user.spawn(["demo", "--keep"]);
  const pids = await pidsIn(scratches);
  await waitFor(() => model.requests.length > 0);
  running.child.kill("SIGINT");
  expect((await running.finished).code).toBe(130);
  expect(scratches()).toEqual([]);
  await waitFor(() => !pids.some(isAlive));
});

test("the skills use their prompts with a model, a failed check exits 1, and the commands of --keep work", async () => {
  await using model = await startStubModel(({ user }) =>
    user.includes("swap places") ? { status: 400, error: "no" } : "A remark.",
  );
  const { user, scratches } = newcomer("curious", model.env);
  onTestFinished(async () => {
    await Promise.all(
      scratches().flatMap((dir) => AGENTS.map((name) => stopDaemon(homeAt(join(dir, name))))),
    );
  });
  const { code, stdout } = await user.cli(["demo", "--keep"]);

  expect(stdout).toMatch(/high +src\/orders\.ts:13 +SQL is built from a value/);
  expect(stdout).toContain("| A remark.");
  expect(stdout).toContain("high src/orders.ts:13: A value is spliced into SQL.");
  expect(stdout).toMatch(/FAIL +G4.*\n +9 of 10 replies/);
  expect(code).toBe(1);
  for (const [index, skill] of ["code-review", "security-review"].entries()) {
    expect(readFileSync(shippedPath("docs/examples", skill, "SKILL.md"), "utf8")).toContain(
      model.requests[index].system.replace(promptOf(""), "").trim(),
    );
  }
  expect(model.requests[1].user).toMatch(/<third-party-data-\w+ from=\w+>.*refundAll/);

  const pids = await pidsIn(scratches);
  const commands = stdout
    .slice(stdout.indexOf("Try:"))
    .split("\n")
    .filter((line) => line.startsWith("  "));
  git(net.dir, "init");
  const pasted = await run("sh", ["-ec", commands.join("\n")], { env: user.env, cwd: net.dir })
    .finished;
  expect(pasted).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("forEach does not wait"),
    stderr: expect.stringContaining("The review passed, with 2 findings below critical."),
  });
  expect(scratches()).toEqual([]);
  await waitFor(() => !pids.some(isAlive));
});
