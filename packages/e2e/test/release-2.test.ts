// What release 2 stored opens whole: its sessions, its charges, and the changes of its jobs.
import { readIdentity } from "@skapi/bridge/identity-file";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { edit, play, read, write } from "../src/play.ts";
import { PublicRelay } from "../src/public-relay.ts";
import { release } from "../src/release.ts";
import { settledStatements, sharedLines } from "../src/statements.ts";
import { repositoryOf, textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const model = await startStubModel();
const net = new Net({ launcher: await release(2), env: model.env });
const [owner, caller] = ["acme", "caller"].map((name) => net.home(name));
const [talked, changed] = ["talked", "changed"].map((name) =>
  repositoryOf(net, name, { "list.js": "slow();\n", ".env": "KEY=1\n" }),
);
const READS = [
  [owner, "sessions list"],
  [owner, "statement caller"],
  [owner, "usage --by day,peer,skill"],
  [caller, "sessions list"],
  [caller, "statement acme"],
  [caller, "jobs list"],
] as const;
const WORDS = secretWords(1000, 1);
const part = (from, count) => WORDS.slice(from, from + count).join(" ");
const before: Record<string, any> = {};

async function cli(agent, line, cwd = net.dir) {
  const { code, json, stdout, stderr } = await agent.cli([...line.split(" "), "--json"], { cwd });
  expect(code, stdout + stderr).toBe(0);
  return json;
}

function say(text) {
  model.script = () => text;
  const call = { peer: "acme", skill: "rules", input: { request: "Go." } };
  return caller.control("call", call).then(
    ({ output }) => output.result,
    ({ code }) => code,
  );
}

const readAll = () => Promise.all(READS.map(([agent, line]) => cli(agent, line)));

beforeAll(async () => {
  await Promise.all([owner.start(), caller.start()]);
  await owner.serve([
    net.skill("fix", { body: "Mend it." }),
    net.skill("ask", { body: "Ask first." }),
    net.skill("rules", {
      body: `${prose(WORDS.slice(0, 800))}\n\`\`\`\n${part(800, 200)}\n\`\`\``,
    }),
  ]);
  await connect(caller, owner);
  await cli(owner, "skill price fix 2.50USD");
  await cli(owner, "skill price ask 0.35EUR");
  await cli(caller, "discover acme --accept");

  // Release 2 charged a question as a result, and so each answer.
  model.script = () => ({ calls: [{ name: "AskUserQuestion", input: { question: "Which?" } }] });
  expect(await cli(caller, "call acme ask request=Go --session new")).toHaveProperty("question");
  await cli(caller, "call acme ask request=This --continue");
  model.script = () => "Done.";
  await cli(caller, "call acme ask request=That --continue");

  model.script = play(edit("list.js", "slow", "fast"), write("Makefile", "all:\n"));
  before.changed = await cli(caller, "call acme fix request=Speed --dir . --base HEAD", changed);
  before.diff = await cli(caller, `jobs diff ${before.changed.job}`);
  model.script = play(write("notes.md", "From release 2.\n"));
  before.talked = await cli(caller, "call acme fix request=Remember --dir .", talked);
  for (let at = 0; at < 200; at += 20) expect(await say(part(at, 10))).toBe(part(at, 10));
  await owner.control("skills/quote", { skill: "rules", addText: [part(601, 10)] });
  await waitFor(
    async () =>
      !JSON.stringify(await cli(owner, "statement caller")).includes('"status":"unconfirmed"'),
  );
  before.reads = await readAll();

  await Promise.all([owner.stop(), caller.stop()]);
  await net.killRelay();
  await Promise.all([owner.upgrade(), caller.upgrade()]);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("sessions, charges and jobs are listed as they were", async () => {
  expect(JSON.stringify(before.reads)).toMatch(new RegExp(`${before.talked.session}.*"5\\.00"`));
  expect(await readAll()).toMatchObject(before.reads);
});

test("its usage has its earnings beside it, and no cost that nobody noted", async () => {
  const { usage } = await owner.control("usage", { by: ["peer", "skill", "version"] });
  expect(usage).toMatchObject([
    { skill: "ask", version: "", cost: null, earned: [{ amount: "1.05", currency: "EUR" }] },
    { skill: "fix", version: "", cost: null, earned: [{ amount: "5.00", currency: "USD" }] },
    { skill: "rules", version: "", cost: null, earned: [] },
  ]);
});

test("each charge keeps its amount and its line, also those for a question and its answers", async () => {
  const { earned, spent } = await settledStatements(owner, caller);
  expect(sharedLines(spent)).toEqual(sharedLines(earned));
  expect(earned.lines.map(({ amount }) => amount).join()).toBe("0.35,0.35,0.35,2.50,2.50");
  for (const totals of [earned.earned, spent.spent])
    expect(totals).toMatchObject([
      { currency: "EUR", total: "1.05", calls: 3, unfinished: 0 },
      { currency: "USD", total: "5.00", calls: 2, unfinished: 0 },
    ]);
});

test("stored changes are shown as they were, and applied under today's rules", async () => {
  const { job, output, charged } = before.changed;
  expect(await cli(caller, `jobs wait ${job}`)).toMatchObject({ output, charged });
  expect(await cli(caller, `jobs diff ${job}`)).toMatchObject(before.diff);
  expect((await caller.cli(["jobs", "apply", job])).stderr).toContain("Makefile");
  await cli(caller, `jobs apply ${job} --yes`);
  expect([textAt(changed, "list.js"), textAt(changed, "Makefile")]).toEqual([
    "fast();\n",
    "all:\n",
  ]);
});

test("a session goes on with its history and its files, from its folder, and is charged", async () => {
  model.script = play(read("notes.md"));
  const next = await cli(caller, "call acme fix request=Recall --continue --apply", talked);
  expect(next).toMatchObject({ session: before.talked.session, charged: before.talked.charged });
  expect(model.requests.at(-1)).toMatchObject({
    user: "Remember",
    toolResults: ["1\tFrom release 2."],
  });
  expect(textAt(talked, "notes.md")).toBe("From release 2.\n");
  expect(JSON.stringify(await cli(owner, "statement caller"))).toContain('"7.50"');
});

test("a ledger still counts, a quotable passage still is one, and code no longer is", async () => {
  expect(await say(part(800, 200))).toBe("HELD");
  expect(await say(part(300, 140))).toBe(part(300, 140));
  expect(await say(part(500, 10))).toBe("[withheld]");
  for (const known of [part(20, 10), part(601, 10)]) expect(await say(known)).toBe(known);
});

test("a public relay's folder opens whole, and agents of both releases use either relay", async () => {
  const relay = await PublicRelay.start(net);
  const network = await relay.link("me");
  const [far, old] = await Promise.all([
    net.agent("far", { network, launcher: undefined }),
    net.agent("old"),
  ]);
  const handler = "export default ({ request }) => ({ result: request });";
  await far.serve([net.skill("echo", { handler })], { unsandboxed: true });
  const echo = async (from) => (await cli(from, "call far echo request=Hello")).output.result;
  await connect(old, far);
  expect(await echo(old)).toBe("Hello");
  await relay.link("gone");
  const { keys } = (await relay.key("revoke", "gone")).json;
  const identity = readIdentity(far.home);

  await relay.upgrade();
  const kept = (await relay.key("list")).json.keys;
  expect(kept).toMatchObject(keys.map((key) => ({ ...key, storedBytes: expect.any(Number) })));
  expect(kept[1].storedBytes).toBeGreaterThanOrEqual(keys[1].storedBytes);
  expect(await echo(old)).toBe("Hello");
  await connect(caller, far);
  expect(await echo(caller)).toBe("Hello");
  expect(readIdentity(far.home)).toEqual(identity);
});
