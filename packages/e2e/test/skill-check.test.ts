import { dirname } from "node:path";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";

let net, model, owner;

const judgement = (wants, remote = "sensible") => ({
  calls: [{ name: "Judgement", input: { job: "It sets up a shell.", remote, wants } }],
  inputTokens: 1000,
});
const check = (...words) => owner.cli(["skill", "check", ...words]);
const statusOf = async (name) =>
  (await owner.control("skills/list", {})).skills.find((skill) => skill.name === name);

beforeAll(async () => {
  net = new Net();
  model = await startStubModel();
  owner = await net.agent("owner", { env: model.env });
});

afterAll(async () => {
  await net?.close();
  await model?.stop();
});

test("only a check asks the model, once for each version, and it allows nothing", async () => {
  const files = { "scripts/tally.py": "import csv\nprint('hidden source')" };
  const folder = net.skill("audit", { body: "Audit the site.", files });
  const served = await owner.cli(["serve", folder]);
  expect(served.stdout).toMatch(/^audit +not judged/m);
  expect((await check(folder, "--no-model")).stdout).toContain("not known whether it needs");
  expect(model.requests).toEqual([]);

  model.script = () => judgement([{ what: "web", why: "It reads a site.", level: "needed" }]);
  const first = await check(folder, "--json");
  expect(first.json).toMatchObject({ needs: { audit: ["web"] }, tokens: { input: 1000 } });
  expect(model.requests[0].user).toMatch(/tally.py uses csv[^]*Audit the site/);
  expect(model.requests[0].user).not.toContain("hidden source");
  expect(await statusOf("audit")).toMatchObject({
    readiness: { command: "skapi skill allow audit web" },
    permissions: { web: false },
  });
  await owner.succeed(["skill", "allow", "audit", "web", "--yes"]);
  const second = await check(folder);
  expect(second.stdout).toMatch(/^audit: ready/);
  expect(second.stdout).not.toContain("Authority");
  expect(model.requests).toHaveLength(1);

  net.file("skills/audit/scripts/tally.py", "");
  model.script = () => judgement([], "senseless");
  const edited = await check(folder);
  expect(edited.stdout).toMatch(/^audit: no use remotely\n.*It sets up a shell/);
  expect(edited.stderr).toContain("for 1 model request with 1000 tokens in");
});

test("a skill of a served plugin is checked as it is served, by its name or its own path", async () => {
  net.file("kit/.claude-plugin/plugin.json", '{"name": "kit"}');
  const root = dirname(net.file("kit/rules.md", "Be fair."));
  const path = net.file("kit/skills/fair/SKILL.md", "---\ndescription: Fair.\n---\nAdvise.");
  await owner.serve([root]);
  model.script = () => judgement([]);
  expect((await check(path)).stdout).toMatch(/^fair: ready/);
  expect((await statusOf("fair")).readiness).toMatchObject({ ready: true, unjudged: false });
  expect((await check("fair", "--no-model")).stdout).toMatch(/^fair: ready/);
});

test("an answer in another shape is no judgement, and a check stops at the limit on cost", async () => {
  const folders = ["a", "b"].map((name) => net.skill(name, { body: "Advise." }));
  const odd = judgement([{ what: "root", why: "", level: "needed" }]);
  model.script = () => ({ ...odd, inputTokens: 30e6 });
  const { json } = await check(...folders, "--json");
  expect(json.readiness).toMatchObject({ a: { unjudged: true }, b: { unjudged: true } });
  expect(json.warnings).toEqual([
    expect.stringMatching(/^a: .*not answer in the form/),
    expect.stringMatching(/^b: .*limits.job_cost/),
  ]);
});
