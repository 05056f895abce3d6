// Each front end says that a result is held, and gets it once it is released.
import { connectDaemon } from "@skapi/sdk/index";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { launchBrowser } from "../src/browser.ts";
import { openConsole } from "../src/console-page.ts";
import { findBrowser } from "../src/find-browser.ts";
import { answering, insisting, serveTemplate } from "../src/holding.ts";
import { filesClient } from "../src/mcp-client.ts";
import { connect, Net } from "../src/net.ts";
import { folderOf } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const model = await startStubModel();
const net = new Net();
const browserPath = findBrowser();
const INPUT = { request: "Draft." };
let owner, caller, skill;

beforeAll(async () => {
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  await connect(caller, owner);
});
beforeEach(async () => {
  for (const { id } of await listed()) await owner.control("held/discard", { job: id });
  skill = await serveTemplate(net, owner);
  await caller.control("discover", { peer: "acme" });
  model.script = answering(skill.clause);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const listed = async () => (await owner.control("held/list", {})).held;

async function releaseNext() {
  const [{ job }, ...others] = await waitFor(async () => (await listed()).length > 0 && listed());
  expect(others).toEqual([]);
  await owner.control("held/release", { job });
}

test("a wait for an --async call goes on through its hold", async () => {
  const { job } = (await caller.cli(["call", "acme", skill.name, "request=x", "--async", "--json"]))
    .json;
  const waiting = caller.spawn(["jobs", "wait", job]);
  await waitFor(() => waiting.stderr.includes("is held"));
  await releaseNext();
  expect(await waiting.finished).toMatchObject({ code: 0, stdout: `${skill.clause}\n` });
});

test("chat waits with /wait, and goes on in the held turn's session", async () => {
  const chat = caller.spawn(["chat", "acme", skill.name], { stdin: null });
  chat.child.stdin.write("Draft.\n");
  await waitFor(() => chat.stderr.includes("/wait waits"));
  await releaseNext();
  model.script = answering("Shortened.");
  chat.child.stdin.end("/wait\nShorter.\n");
  expect((await chat.finished).stdout).toContain(`${skill.clause}\nShortened.`);
  expect(JSON.stringify(model.requests.at(-1).body)).toContain(skill.telltale);
});

test("the library's error names the job, which jobs.wait then gets", async () => {
  await using agent = await connectDaemon({ home: caller.home.dir });
  const error = await agent.call("acme", skill.name, INPUT).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "SkapiError", code: "HELD" });
  const watched = agent.call("acme", skill.name, INPUT, { onStep() {} });
  await agent.jobs.cancel((await watched.catch((thrown) => thrown)).job);
  await waitFor(async () => (await listed()).length === 1);
  expect(await agent.jobs.get(error.job)).toMatchObject({ state: "held", finishedAt: null });
  const output = agent.jobs.wait(error.job);
  await releaseNext();
  expect(await output).toEqual({ result: skill.clause });
});

test("an MCP client is told how to wait, and does not run the skill again by asking again", async () => {
  await using client = await filesClient(caller, folderOf(net, "project", { "a.md": "a\n" }));
  const { text, job } = await client.use(`acme__${skill.name}`, INPUT);
  expect(text).toMatch(/^HELD: The call has not failed/);
  expect(text).toContain(`skapi_wait with ${JSON.stringify({ job })}`);
  const waits = [client.use("skapi_wait", { job }), client.use(`acme__${skill.name}`, INPUT)];
  await client.use("skapi_diff", { job });
  await releaseNext();
  for (const waited of await Promise.all(waits))
    expect(waited).toEqual({ job, text: expect.stringContaining(skill.telltale) });
});

test("a workflow does not pass a held step, and a resumed run gets it", async () => {
  const flow = net.file(
    "flow.yaml",
    `steps:
  draft: { peer: acme, skill: ${skill.name}, input: { request: Draft. } }
  check: { peer: acme, skill: ${skill.name}, needs: [draft], input: { request: Check. } }
outputs: { draft: "\${{ steps.draft.result }}", check: "\${{ steps.check.result }}" }
`,
  );
  const first = await caller.cli(["run", flow, "--json"]);
  const resume = ["run", "--resume", first.json.run, "--json"];
  expect(first.stderr).toContain(`Once it is released, continue with: skapi run --resume`);
  for (const stopped of [first, await caller.cli(resume)])
    expect(stopped).toMatchObject({
      code: 1,
      json: { ok: false, steps: [{ state: "held" }, { state: "skipped" }] },
    });

  await releaseNext();
  model.script = answering("Checked.");
  expect(await caller.cli(resume)).toMatchObject({
    code: 0,
    json: { ok: true, outputs: { draft: skill.clause, check: "Checked." } },
  });
});

test("a throwaway identity is not told to wait, and passes once its team's result is released", async () => {
  const { invite } = await owner.control("invites/create", { name: "ci", team: true });
  const run = () =>
    net.home("runner").cli(["call", skill.name, "request=x"], { env: { SKAPI_INVITE: invite } });
  const { code, stderr } = await run();
  expect([code, stderr]).toEqual([1, expect.stringContaining("cannot collect it")]);
  await releaseNext();
  expect((await run()).stdout).toContain(skill.telltale);
});

test.skipIf(browserPath === undefined)("the console shows, releases and discards", async () => {
  model.script = answering(
    "<img src=x onerror=alert(1)>",
    ...insisting("contract.md", skill.clause),
  );
  const request = { peer: "acme", skill: skill.name, input: INPUT, workspace: { root: net.dir } };
  const jobs = [];
  for (let n = 0; n < 3; n++)
    jobs.push((await caller.control("call", request).catch((error) => error)).job);
  await using browser = await launchBrowser(browserPath);
  const { dialog, button, card, says, press, mishaps } = await openConsole(browser, owner);
  const cards = card(`A result of ${skill.name} for caller is held`);

  for (const [at, choice] of ["Discard", /^Release$/, "Release and make quotable"].entries()) {
    await waitFor(async () => (await cards.count()) === jobs.length - at);
    await button("Review…", cards.first()).click();
    await says(jobs[at], dialog);
    const block = (name) => dialog.getByRole("region", { name }).innerText();
    expect(await block("Its output")).toBe("<img src=x onerror=alert(1)>");
    expect(await block("Its changes to files")).toContain(skill.telltale);
    await press(choice);
  }
  const outcomes = jobs.map((job) =>
    caller.control("jobs/wait", { job }).then(
      () => "OK",
      ({ code }) => code,
    ),
  );
  expect(await Promise.all(outcomes)).toEqual(["DISCARDED", "OK", "OK"]);
  expect((await owner.control("skills/withheld", { skill: skill.name })).quoted).not.toEqual([]);
  expect(mishaps).toEqual([]);
});
