// With a base, a skill's shell has the caller's commits in a repository of the owner's making.
import { SERVICE_TOKENS } from "@skapi/testkit/decoys";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { whyNoJail } from "../src/find-jail.ts";
import { connect, Net } from "../src/net.ts";
import { bash, direct, play } from "../src/play.ts";
import { release } from "../src/release.ts";
import { commitFiles, git } from "../src/sample-repo.ts";
import { repositoryOf } from "../src/trees.ts";

const TOKEN = SERVICE_TOKENS.github;
const WORDS = secretWords(400, 5);
const LOG = bash("git log --format=%s main..");
const SUBJECTS = "Pay twice\nPay less";

describe.skipIf(await whyNoJail())("a history", () => {
  const net = new Net();
  let model, owner, caller, dir;

  async function allow(agent, skill) {
    const { digest } = await agent.control("skills/approval", { skill });
    await agent.control("skills/allow", { skill, digest, switches: ["shell"] });
  }

  async function call(steps, more = {}, by = caller) {
    const part = direct(model)(steps);
    const request = { peer: "owner", skill: "review", workspace: { dir, base: "trunk" }, ...more };
    const outcome = await by.control("call", { ...request, input: { request: part.cue } });
    return { ...outcome, seen: part.seen, results: part.seen?.toolResults };
  }
  const lastSent = async () => (await caller.control("logs", { sent: true, limit: 1 })).entries[0];

  beforeAll(async () => {
    model = await startStubModel();
    [owner, caller] = await Promise.all([
      net.agent("owner", { env: model.env }),
      net.agent("caller"),
    ]);
    await owner.serve(["review", "plain"].map((name) => net.skill(name, { body: prose(WORDS) })));
    await allow(owner, "review");
    await connect(caller, owner);
    dir = repositoryOf(net, "shop", { "pay.js": "pay(10);\n", ".gitattributes": "* eol=crlf\n" });
    git(dir, "branch", "--move", "trunk");
    git(dir, "switch", "--create", "cheaper");
    commitFiles(dir, { "pay.js": "pay(9);\n", "key.js": TOKEN }, "Pay less");
    git(dir, "rm", "key.js");
    commitFiles(dir, { "pay.js": "pay(9);\npay(9);\n" }, "Pay twice");
    git(dir, "config", "alias.st", "status");
    net.file("shop/.git/hooks/post-index-change", "#!/bin/sh\n");
    net.file("shop/notes.md", "Not committed.\r\n");
  });
  afterAll(() => Promise.all([net.close(), model.stop()]));

  test("answers what review skills type, and is listed before and after", async () => {
    const { results, changes, leftOut, seen } = await call([
      bash("test -d .git && git status -sb && git diff-index --quiet HEAD"),
      LOG,
      bash("git diff main...HEAD --stat; git diff origin/main --name-only; git diff trunk -U0"),
      bash("git merge-base origin/HEAD HEAD | xargs git rev-list --count"),
      bash("git blame --line-porcelain pay.js | grep ^summary; git show HEAD~:pay.js"),
      bash("git clone -q . /tmp/copy && (cd /tmp/copy && git checkout -q HEAD~2 && cat pay.js)"),
      bash("git config alias.st; ls .git/hooks; git cat-file --batch --batch-all-objects"),
    ]);
    expect(results.slice(0, -1).map((text) => text.replaceAll("\r", ""))).toEqual([
      "## cheaper...origin/trunk [ahead 2]\n?? notes.md",
      SUBJECTS,
      expect.stringMatching(/1 file changed[^]*\npay\.js\n[^]*-pay\(10\);/),
      "1",
      "summary Pay less\nsummary Pay twice\npay(9);",
      "pay(10);",
    ]);
    expect(results.at(-1)).toMatch(/Pay twice[^]*hooks.*No such file/);
    expect(results.at(-1)).not.toMatch(new RegExp(`^status|${TOKEN}`));
    expect([changes, leftOut.map(({ path }) => path)]).toEqual([[], ["key.js"]]);
    expect(seen.system).not.toContain("cheaper");
    expect(seen.user).toContain('The branch is "cheaper"');

    const dry = await caller.succeed([
      "call",
      "owner",
      "review",
      "--dry-run",
      "--dir",
      dir,
      "--base",
      "trunk",
    ]);
    for (const { stdout } of [dry, await caller.succeed(["logs", "--sent"])])
      expect(stdout).toMatch(/commit \w{10} {2}Pay twice.*\n.*Pay less.*\n +version of pay\.js/);
  });

  test("a review says what its history lacks, and where its reviewer's report is", async () => {
    model.script = ({ toolResults }) =>
      toolResults.length > 0 ? '{"findings":[]}' : { calls: [bash("git log >REPORT.md")] };
    const { stderr } = await caller.succeed(["review", "owner/review", "--base", "trunk"], {
      cwd: dir,
    });
    expect(stderr).toMatch(/Left out key\.js: its version in commit \w{10} is likely a secret/);
    const [, job] = /skapi jobs diff (\w+)/.exec(stderr);
    expect((await caller.control("jobs/diff", { job })).changes[0].patch).toContain("Pay less");
  });

  test("cannot be changed, and carries nothing out", async () => {
    const { results, changes } = await call([
      bash("git checkout -q main"),
      bash("git -c user.name=a -c user.email=a@b commit --allow-empty -m x"),
      bash("echo x >.git/kept"),
      bash("rm .git"),
      LOG,
    ]);
    expect(results.slice(0, 3)).toEqual(Array(3).fill(expect.stringContaining("Read-only")));
    expect([results[4], changes]).toEqual([SUBJECTS, []]);

    const own = await call([bash("rm .git; git init -q; echo x >.git/kept; echo x >seen")]);
    expect(own.changes.map(({ path }) => path)).toEqual(["seen"]);
    const patch = (message) =>
      bash(`git clone -q . /tmp/c; cd /tmp/c
        git -c user.name=a -c user.email=a@b commit -q --allow-empty -m '${message}'
        git format-patch -1 --always --stdout >/workspace/out.patch`);
    expect((await call([patch("Fine")])).changes).toMatchObject([{ path: "out.patch" }]);
    await expect(call([patch(prose(WORDS))])).rejects.toMatchObject({ code: "SKILL_FAILED" });
    expect((await owner.succeed(["logs"])).stdout).toMatch(/leak guard/i);
  });

  test("goes only to a skill with a shell, from the first call after it gets one", async () => {
    const without = await call([], { skill: "plain" });
    expect(without.seen.system).toContain("There is no git repository.");
    expect([without.leftOut, (await lastSent()).history]).toEqual([[], undefined]);
    await allow(owner, "plain");
    expect((await call([LOG], { skill: "plain" })).results).toEqual([SUBJECTS]);
    const { seen } = await call([], { skill: "plain", workspace: { dir } });
    expect(seen.system).toMatch(/no git repository\. So a script or command[^]*with --base/);
  });

  test("is the same after a crash, in a resumption, and for a job that carries on", async () => {
    const ids = bash("git rev-parse HEAD main; git status --short");
    const script = play(bash("echo more >>pay.js"), ids, ids, ids);
    const faults = [
      () => owner.restart().then(() => "Lost."),
      () => ({ status: 401, error: "No." }),
    ];
    let results;
    model.script = (request) => {
      results = request.toolResults;
      return results.length === 4 - faults.length && faults.length > 0
        ? faults.shift()()
        : script(request);
    };
    const request = { peer: "owner", skill: "review", input: { request: "Go." } };
    const workspace = { dir, base: "trunk" };
    const cut = await caller.control("call", { ...request, workspace }).catch((error) => error);
    const { job } = await caller.control("jobs/resume", { job: cut.job });
    const { changes } = await caller.control("jobs/wait", { job });
    const [, first] = results;
    expect(first).toMatch(/^\w{40}\n\w{40}\n M pay\.js/);
    expect([faults, results.slice(2), changes]).toMatchObject([
      [],
      [first, first],
      [{ path: "pay.js" }],
    ]);
    expect((await call([ids], { workspace: { job } })).results).toEqual([first]);
  });

  test("counts for a key if both calls have one, and a caller of release 2 sends none", async () => {
    const old = await net.agent("old", { launcher: await release(2) });
    await connect(old, owner);
    expect((await call([LOG], {}, old)).results[0]).toContain("not a git repository");

    const first = await call([LOG], { key: "pr-1" });
    git(dir, "branch", "--move", "renamed");
    const again = await call([LOG], { key: "pr-1" });
    expect([first.results, again.results, again.output]).toEqual([
      [SUBJECTS],
      undefined,
      first.output,
    ]);
    git(dir, "commit", "--amend", "-m", "Pay again");
    await expect(call([LOG], { key: "pr-1" })).rejects.toMatchObject({ code: "CONFLICT" });
  });

  test("has a later turn's new commits", async () => {
    const { session } = await call([], { session: true });
    commitFiles(dir, { "refund.js": "refund();\n" }, "Refund");
    model.script = ({ toolResults: [result] }) =>
      result ?? { calls: [bash("git log -1 --format=%s")] };
    const turn = { peer: "owner", skill: "review", input: { request: "And now?" }, session };
    expect((await caller.control("call", turn)).output).toEqual({ result: "Refund" });
  });

  test("is not sent to an owner of release 2", async () => {
    const old = await net.agent("elder", { launcher: await release(2), env: model.env });
    await old.serve([net.skill("elder", { body: "Review." })]);
    await allow(old, "elder");
    await connect(caller, old);
    const { results } = await call([bash("cat /base/pay.js")], { peer: "elder", skill: "elder" });
    expect([results, (await lastSent()).history]).toEqual([["pay(10);"], undefined]);
  });
});
