// The review's step of the manual's workflow for GitHub Actions, run as a runner would run it.

import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { launcherPath, shippedPath } from "@skapi/host/shipped";
import { startStubModel } from "@skapi/testkit/stub-model";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Net } from "../src/net.ts";
import { run } from "../src/processes.ts";
import { PublicRelay } from "../src/public-relay.ts";
import { commitFiles, git } from "../src/sample-repo.ts";
import { repositoryOf } from "../src/trees.ts";

const page = readFileSync(shippedPath("docs/reference/review.md"), "utf8");
const { steps } = parse(/```yaml\n(.*?)```/s.exec(page)[1]).jobs.review;
const step = steps.find(({ name }) => name === "Review");
const SARIF_ENDING = /`(--format sarif > .*?)`/.exec(page)[1];
const BUG = { path: "pay.js", line: 2, severity: "high", title: "It pays twice", detail: "Once." };

test("the manual's workflow reviews a pull request, and a second run is free though its base has moved", async () => {
  await using net = new Net();
  await using model = await startStubModel(({ system }) =>
    JSON.stringify({ findings: system.includes("security-review") ? [BUG] : [] }),
  );
  const relay = await PublicRelay.start(net);
  const origin = repositoryOf(net, "origin", { "pay.js": "pay();\n" });
  git(origin, "branch", "--move", "trunk");
  const base = git(origin, "rev-parse", "HEAD").trim();
  git(origin, "switch", "--create", "change");
  commitFiles(origin, { "pay.js": "pay();\npay();\n" }, "Pay");
  const head = git(origin, "rev-parse", "HEAD").trim();
  git(origin, "switch", "trunk");

  const context = {
    "github.event.pull_request.number": 7,
    "github.event.pull_request.head.sha": head,
  };
  async function firm(name, skill) {
    const agent = await net.agent(name, { network: await relay.link(name), env: model.env });
    await agent.serve([net.skill(skill, { body: `You do a ${skill}.` })]);
    await agent.control("prices/set", { skill, price: { amount: "2", currency: "USD" } });
    const { json } = await agent.succeed(["invite", "--for", "ci", "--team", "--json"]);
    context[`secrets.SKAPI_INVITE_${name.toUpperCase()}`] = json.invite;
    return agent;
  }
  const firms = [await firm("acme", "code-review"), await firm("globex", "security-review")];
  const filled = (text) => text.replaceAll(/\$\{\{ (.*?) \}\}/g, (_, key) => context[key] ?? "");

  const bin = join(net.dir, "bin");
  mkdirSync(bin);
  symlinkSync(launcherPath(), join(bin, "skapi"));
  symlinkSync(process.execPath, join(bin, "node"));

  function onRunner(name, script) {
    const runner = net.home(name);
    const cwd = join(net.dir, `checkout-${name}`);
    const checkout = steps.find(({ uses }) => uses?.startsWith("actions/checkout")).with;
    git(net.dir, "clone", origin, cwd);
    git(cwd, "checkout", filled(checkout.ref));
    const env = {
      ...runner.env,
      ...Object.fromEntries(Object.entries(step.env).map(([key, text]) => [key, filled(text)])),
      PATH: `${bin}:${process.env.PATH}`,
      GITHUB_BASE_REF: "trunk",
      GITHUB_REPOSITORY: "shop/pay",
      RUNNER_TEMP: net.dir,
    };
    return run("bash", ["-ec", script], { cwd, env }).finished;
  }

  expect(await onRunner("first", step.run)).toMatchObject({
    code: 4,
    stdout:
      "::error file=pay.js,line=2,title=high%3A It pays twice (globex/security-review)::Once.\n",
  });
  const asked = model.requests.length;
  commitFiles(origin, { "later.js": "later();\n" }, "Later");
  expect((await onRunner("second", step.run.replace("--format github", SARIF_ENDING))).code).toBe(
    4,
  );
  const { runs } = JSON.parse(readFileSync(join(net.dir, "review.sarif"), "utf8"));
  expect([runs.map(({ results }) => results.length), model.requests.length]).toEqual([
    [0, 1],
    asked,
  ]);
  for (const agent of firms) {
    const { lines } = await agent.control("statement", { since: "2000-01-01", lines: true });
    expect(lines).toMatchObject([{ key: `shop/pay#7@${base.slice(0, 12)}..${head.slice(0, 12)}` }]);
  }

  for (const key of Object.keys(context)) if (key.startsWith("secrets.")) delete context[key];
  expect((await onRunner("fork", step.run)).code).toBe(2);
});
