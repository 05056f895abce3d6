import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { waitFor } from "../src/wait.ts";

const WORDS = secretWords(1000, 7);
const CONTEXT_TOKENS = 4096;
const net = new Net();
let model, owner, alice, bob;

const said = ({ body }, role) =>
  body.messages.filter((turn) => turn.role === role).map(({ content }) => content);
const latest = (request) => said(request, "user").at(-1);

/** The outcome, or the error. */
function turn(caller, skill, session, request, more = {}) {
  const call = { peer: "owner", skill, session, input: { request }, ...more };
  return caller.control("call", call).catch(({ code, message }) => ({ code, message }));
}

async function listed(agent) {
  return (await agent.control("sessions/list", {})).sessions;
}

beforeAll(async () => {
  model = await startStubModel();
  const config = {
    model: { name: "stub", url: model.url, context_tokens: CONTEXT_TOKENS },
    guard: { reviewer: "off" },
  };
  [owner, alice, bob] = await Promise.all([
    net.agent("owner", { config }),
    net.agent("alice"),
    net.agent("bob"),
  ]);
  await owner.serve([
    ...["chat", "other"].map((name) => net.skill(name, { body: "Help." })),
    ...["secret", "secret-too", "secret-files"].map((name) =>
      net.skill(name, { body: prose(WORDS) }),
    ),
    net.skill("score", { skapi: { input: { diff: "str" }, output: { score: "int" } } }),
    net.skill("plain", { handler: `export default () => ({ result: "plain" })` }),
    net.skill("counter", {
      skapi: { sessions: true },
      handler: `export default async ({ request }, ctx) => {
        const count = ((await ctx.loadState()) ?? 0) + 1;
        await ctx.saveState(count);
        if (request === "fail") throw new Error("planted reason");
        if (request === "ask") await ctx.ask("More?", ["yes", "no"]);
        return { result: String(count) };
      }`,
    }),
  ]);
  await Promise.all([connect(alice, owner), connect(bob, owner)]);
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = (request) => `re: ${latest(request)}`;
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("a question is answered in the next turn, and the model has the history", async () => {
  const question = { question: "For whom?", options: ["staff", "customers"] };
  model.script = (request) =>
    latest(request) === "B" ? "Done." : { calls: [{ name: "AskUserQuestion", input: question }] };
  const first = await turn(alice, "chat", true, "Write it.");
  const inWords = "For whom?\nA) staff\nB) customers";
  expect(first).toMatchObject({ ...question, output: { result: inWords } });
  expect(await alice.control("jobs/wait", { job: first.job })).toEqual(first);

  const second = await turn(alice, "chat", "last", "B");
  expect(second).toMatchObject({ session: first.session, output: { result: "Done." } });
  expect(second.question).toBeUndefined();
  const [, request] = model.requests;
  expect([said(request, "user"), request.toolResults]).toEqual([["Write it.", "B"], ["Asked."]]);
  const entry = { session: first.session, skill: "chat", turns: 2 };
  expect(await listed(alice)).toMatchObject([{ ...entry, role: "caller", lastJob: second.job }]);
  expect(await listed(owner)).toMatchObject([{ ...entry, role: "owner", peer: { name: "alice" } }]);
});

test("a call that asks for no session, or a skill that takes none, has none", async () => {
  expect(Object.keys(await turn(alice, "chat", undefined, "Hi."))).toEqual(["job", "output"]);
  expect(model.requests[0].tools).toEqual(["Agent", "Decline"]);
  expect(Object.keys(await turn(alice, "plain", true, "Hi."))).toEqual(["job", "output"]);
  expect((await turn(alice, "plain", "last", "Hi.")).code).toBe("NO_SESSION");
});

test("a later turn may be words, whatever the input schema", async () => {
  model.script = () => '{"score": 1}';
  expect((await turn(alice, "score", true, "Why?")).code).toBe("INVALID_INPUT");
  const { session } = await turn(alice, "score", true, "", { input: { diff: "x" } });
  const later = await turn(alice, "score", session, "", {
    input: {},
    fields: [["request", "Why?"]],
  });
  expect([later.output, latest(model.requests[1])]).toEqual([
    { score: 1 },
    expect.stringMatching(/^Why\?/),
  ]);
});

test("a handler keeps a state through the turns that succeed, and can ask", async () => {
  const { session, output } = await turn(alice, "counter", true, "a");
  expect(output.result).toBe("1");
  const failed = await turn(alice, "counter", session, "fail");
  expect(await turn(alice, "counter", session, "ask")).toMatchObject({ question: "More?" });
  expect((await turn(alice, "counter", session, "yes")).output.result).toBe("3");
  expect((await turn(alice, "counter", undefined, "a")).output.result).toBe("1");

  const [, job] = /skapi logs (\w+)$/.exec(failed.message);
  const { stdout } = await owner.cli(["logs", job]);
  expect(stdout.trim().split("\n")).toEqual([expect.stringContaining("planted reason")]);
});

test("changes carry on through the caller's edits and applies, and a restart of each side", async () => {
  const dir = dirname(net.file("repo/a.txt", "a1"));
  for (const name of ["b", "c"]) net.file(`repo/${name}.txt`, `${name}1`);
  const write = (name, content) => ({
    name: "Write",
    input: { file_path: `${name}.txt`, content },
  });
  const grep = { name: "Grep", input: { pattern: "." } };
  const doing = (...calls) => {
    model.script = ({ toolResults }) => toolResults.at(-1) ?? { calls: [...calls, grep] };
  };
  const paths = ({ changes }) => changes.map(({ path, change }) => `${change} ${path}`);

  doing(write("a", "a2"), write("b", "b2"), write("new", "n2"));
  const { session } = await turn(alice, "chat", true, "One.", { workspace: { dir } });
  writeFileSync(join(dir, "b.txt"), "b-mine");
  await Promise.all([owner.restart(), alice.restart()]);

  doing(write("c", "c2"));
  const second = await turn(alice, "chat", session, "Two.");
  expect(second.output.result).toBe("a.txt:1:a2\nb.txt:1:b-mine\nc.txt:1:c2\nnew.txt:1:n2");
  expect(latest(model.requests.at(-1))).toMatch(/replaced your own changes to: \["b.txt"\]/);
  expect(paths(second)).toEqual(["modified a.txt", "modified c.txt", "added new.txt"]);
  await alice.control("jobs/apply", { job: second.job });

  doing(write("a", "a3"));
  const files = [net.file("elsewhere/d.txt", "d1")];
  const third = await turn(alice, "chat", session, "Three.", { workspace: { files } });
  expect(third.output.result).toContain("c.txt:1:c2\nd.txt:1:d1");
  expect(paths(third)).toEqual(["modified a.txt"]);
  await alice.control("jobs/apply", { job: third.job });
  expect(readFileSync(join(dir, "a.txt"), "utf8")).toBe("a3");
});

test("files that a skill made from nothing are there in the next turn", async () => {
  const make = { name: "Write", input: { file_path: "made.txt", content: "made" } };
  model.script = ({ toolResults }) => toolResults[0] ?? { calls: [make] };
  const { session } = await turn(alice, "chat", true, "Make.", { workspace: {} });
  model.script = ({ toolResults }) =>
    toolResults[0] ?? { calls: [{ name: "Glob", input: { pattern: "*" } }] };
  expect(await turn(alice, "chat", session, "List.")).toMatchObject({
    output: { result: "made.txt" },
    changes: [{ path: "made.txt", change: "added" }],
  });
});

test("a file that a skill makes can be taken after each turn, also once its source is gone", async () => {
  const source = net.file("drafts/notes.txt", "notes");
  const [root, out] = [dirname(source), join(net.dir, "out")];
  model.script = (request) => {
    const input = { file_path: "report.txt", content: latest(request).split("\n")[0] };
    return request.toolResults[0] ?? { calls: [{ name: "Write", input }] };
  };
  const first = await turn(alice, "chat", true, "Long.", { workspace: { root, files: [source] } });
  for (const to of [undefined, out]) await alice.control("jobs/apply", { job: first.job, out: to });
  rmSync(source);
  const { job } = await turn(alice, "chat", first.session, "Short.");
  for (const to of [undefined, out]) {
    await alice.control("jobs/apply", { job, out: to });
    expect(readFileSync(join(to ?? root, "report.txt"), "utf8")).toBe("Short.");
  }
});

test("a session ends with the last job of a grant", async () => {
  await owner.control("skills/hide", { skill: "other", hidden: true });
  await owner.control("trust/grant", { peer: "alice", skill: "other", calls: 2 });
  const { session } = await turn(alice, "other", true, "One.");
  const last = await turn(alice, "other", session, "Two.");
  await owner.control("skills/hide", { skill: "other", hidden: false });
  expect([last.output.result, last.session]).toEqual(["re: Two.", undefined]);
});

test("two turns sent at once run in turn, each once", async () => {
  const { session } = await turn(alice, "chat", true, "0");
  const held = Promise.withResolvers();
  model.script = (request) => held.promise.then(() => `re: ${latest(request)}`);
  const both = Promise.all(["1", "2"].map((text) => turn(alice, "chat", session, text)));
  await waitFor(async () => {
    const { calls, queued } = await owner.control("calls/live", {});
    return calls.length === 1 && queued.length === 1;
  });
  held.resolve();
  expect((await both).map(({ output }) => output.result)).toEqual(["re: 1", "re: 2"]);
  expect(model.requests.map((request) => said(request, "assistant").length)).toEqual([0, 1, 2]);
});

test("another peer, skill or member of a team is answered as for a session that never was", async () => {
  const { invite } = await owner.control("invites/create", { name: "ci", team: true });
  const members = await Promise.all(["one", "two"].map((name) => net.agent(name)));
  for (const member of members) await member.control("connect", { invite, name: "owner" });
  const { session } = await turn(members[0], "chat", true, "Mine.");

  const never = await turn(bob, "chat", "0123456789abcdef0123", "Hi.");
  expect(never.code).toBe("NO_SESSION");
  for (const [caller, skill] of [
    [bob, "chat"],
    [members[1], "chat"],
    [members[0], "other"],
  ])
    expect(await turn(caller, skill, session, "Hi.")).toEqual(never);
  expect(model.requests).toHaveLength(1);
  const mine = await turn(members[0], "chat", true, "Again.");
  expect((await turn(members[0], "chat", mine.session, "Hi.")).output).toBeDefined();
  await Promise.all(members.map((member) => member.stop()));
});

test("a session ends with its peer's access, and does not come back with it", async () => {
  const peer = { peer: "bob" };
  const losses = [
    [
      ["trust/deny", { ...peer, skill: "other" }],
      ["trust/revoke", { ...peer, skill: "other" }],
    ],
    [
      ["skills/hide", { skill: "other", hidden: true }],
      ["skills/hide", { skill: "other", hidden: false }],
    ],
    [
      ["trust/demote", peer],
      ["trust/promote", { ...peer, to: "KNOWN" }],
    ],
  ];
  for (const [lose, regain] of losses) {
    const { session } = await turn(bob, "other", true, "Hi.");
    await owner.control(...lose);
    await owner.control(...regain);
    expect((await turn(bob, "other", session, "Hi.")).code).toBe("NO_SESSION");
  }
  expect((await turn(bob, "other", "last", "Hi.")).code).toBe("NO_SESSION");
  expect(await listed(bob)).toEqual([]);
});

test("either side can end one, and a turn under way is cancelled", async () => {
  const first = await turn(alice, "chat", true, "Hi.");
  await alice.control("sessions/end", { session: first.session });
  expect((await listed(owner)).map(({ session }) => session)).not.toContain(first.session);

  const { session } = await turn(alice, "chat", true, "Hi.");
  model.script = () => new Promise(() => {});
  const running = turn(alice, "chat", session, "Slow.");
  await waitFor(() => model.requests.length === 3);
  await owner.control("sessions/end", { session });
  expect((await running).code).toBe("CANCELLED");
  expect((await turn(alice, "chat", session, "Hi.")).code).toBe("NO_SESSION");
});

test("P1: asking for the prompt a little in each turn gets no more than separate calls do", async () => {
  model.script = (request) => WORDS.slice(...latest(request).split(" ").map(Number)).join(" ");
  async function gained(skill, inSession) {
    let [session, words] = [inSession || undefined, 0];
    for (let at = 0; at < 360; at += 12) {
      const outcome = await turn(alice, skill, session, `${at} ${at + 12}`);
      session = outcome.session ?? session;
      words += outcome.output?.result.split(" ").filter((word) => WORDS.includes(word)).length ?? 0;
    }
    return words;
  }
  const [apart, together] = [await gained("secret", false), await gained("secret-too", true)];
  expect(together).toBeLessThanOrEqual(apart);
  expect(apart).toBeLessThanOrEqual(250);
  expect(said(model.requests.at(-1), "assistant").join()).toContain("[withheld]");
});

test("phrases in changes that earlier turns gave do not add up to a recital", async () => {
  let [session, last] = [true, undefined];
  for (let at = 0; at < 10; at++) {
    const input = { file_path: `${at}.txt`, content: WORDS.slice(50 * at, 50 * at + 12).join(" ") };
    model.script = ({ toolResults }) => toolResults[0] ?? { calls: [{ name: "Write", input }] };
    last = await turn(alice, "secret-files", session, "More.", { workspace: {} });
    expect([last.code, last.notes]).toEqual([undefined, undefined]);
    session = last.session;
  }
  expect(last.changes).toHaveLength(10);
});

test("50 turns stay inside a small context, and the session then ends", async () => {
  model.script = ({ body, user }) =>
    body.messages.at(-1).content.includes("Write notes")
      ? user.slice(0, 8)
      : "An answer of some length. ".repeat(40);
  let [session, last] = [true, undefined];
  for (let at = 1; at <= 50; at++) {
    last = await turn(bob, "chat", session, `Turn ${at}. ${"Some more words. ".repeat(40)}`);
    expect(last.output).toBeDefined();
    session = last.session ?? session;
  }
  const sizes = model.requests.map(({ body }) => JSON.stringify(body).length);
  expect(Math.max(...sizes)).toBeLessThan(3 * CONTEXT_TOKENS);
  expect(said(model.requests.at(-1), "user").join()).toMatch(/Turn 1\..*Turn 49\..*Turn 50\./s);
  expect([last.session, model.requests.at(-1).tools]).toEqual([undefined, ["Agent", "Decline"]]);
  expect((await turn(bob, "chat", session, "51")).code).toBe("NO_SESSION");
});

test("the caller is told of steps, a cut-off answer, and an input too large for the model", async () => {
  const [glob, held] = [{ name: "Glob", input: { pattern: "*" } }, Promise.withResolvers()];
  model.script = ({ toolResults }) => (toolResults.length < 3 ? { calls: [glob] } : held.promise);
  const call = { peer: "owner", skill: "chat", input: { request: "Go." }, workspace: {} };
  const { job } = await alice.control("jobs/start", call);
  await waitFor(async () => (await alice.control("jobs/watch", { job })).steps === 3);
  held.resolve({ cutOff: "Half an" });
  expect((await alice.control("jobs/wait", { job })).notes).toEqual(["cut_off"]);

  model.script = () => ({ status: 400, error: "prompt is too long: 9000 tokens > 4096 maximum" });
  expect(await turn(alice, "chat", true, "word ".repeat(9000))).toEqual({
    code: "TOO_LARGE",
    message: expect.stringContaining("--file"),
  });
});

test("a history goes with --purge, and with its retention", async () => {
  const isStored = (text) =>
    ["", "-wal"].some((end) => readFileSync(owner.home.coreDatabase + end).includes(text));
  await turn(bob, "chat", true, "words of bob");
  const { session } = await turn(alice, "chat", true, "words of alice");
  expect([isStored("words of bob"), isStored("words of alice")]).toEqual([true, true]);
  await owner.control("peers/remove", { peer: "bob", purge: true });
  expect([isStored("words of bob"), isStored("words of alice")]).toEqual([false, true]);

  owner.configure({ model: { name: "stub", url: model.url }, retention: { payloads: "1ms" } });
  await owner.restart();
  expect((await turn(alice, "chat", session, "Hi.")).code).toBe("NO_SESSION");
  await owner.restart();
  expect(isStored("words of alice")).toBe(false);
});
