// One conversation, from each front end.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { launcherPath } from "@skapi/host/shipped";
import { shellWord } from "@skapi/protocol/shell";
import { connectDaemon } from "@skapi/sdk/index";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Net } from "../src/net.ts";
import { edit, read, write } from "../src/play.ts";
import { run } from "../src/processes.ts";
import { repositoryOf, textAt } from "../src/trees.ts";
import { waitFor } from "../src/wait.ts";

const net = new Net();
const QUESTION = { question: "For whom?", options: ["staff", "customers"] };
const GLOB = { name: "Glob", input: { pattern: "*" } };
let model, owner, caller, connected;

const asked = ({ body }) =>
  body.messages.filter(({ role }) => role === "user").map(({ content }) => content.split("\n")[0]);

/** It asks, then writes a guide from the answer and the notes, and then amends it from the notes. */
function writer(request) {
  const [, answer, third] = asked(request);
  // The job that asked goes on with its steps, of which the question was the first.
  const [notes, done] = request.toolResults.slice(third ? 0 : 1);
  if (answer === undefined) return { calls: [{ name: "AskUserQuestion", input: QUESTION }] };
  if (notes === undefined) return { calls: [read("notes.md")] };
  if (done !== undefined) return third ? "Amended." : "Written.";
  const [price] = /\d+ euros/.exec(notes);
  const step = third
    ? edit("guide.md", "costs", `costs ${price}, not`)
    : write("guide.md", `For ${answer}: it costs ${price}.\n`);
  return { calls: [step] };
}

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  await owner.serve([
    net.skill("guide", { body: "Help." }),
    net.skill("score", { skapi: { input: { diff: "str" }, output: { score: "int" } } }),
    net.skill("plain", { handler: `export default () => ({ result: "plain" })` }),
  ]);
  const { invite } = await owner.control("invites/create", { name: "caller" });
  connected = await caller.cli(["connect", invite]);
});
beforeEach(() => {
  model.requests.length = 0;
  model.script = writer;
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const project = (name) => repositoryOf(net, name, { "notes.md": "1 euros\n", ".env": "KEY=1\n" });
const call = (cwd, ...words) => caller.cli(["call", "acme", ...words], { cwd });
const textOf = ({ content }) => content.map(({ text }) => text).join("\n");

/** The caller edits its notes before each later turn, and both sides restart before the last. */
async function converse(dir, { start, answer, amend, apply }) {
  await start("Write a guide.");
  writeFileSync(join(dir, "notes.md"), "20 euros\n");
  await answer("customers");
  writeFileSync(join(dir, "notes.md"), "300 euros\n");
  await Promise.all([owner.restart(), caller.restart()]);
  await amend("The price went up.");
  expect(() => textAt(dir, "guide.md")).toThrow("ENOENT");
  await apply();
  expect(textAt(dir, "guide.md")).toBe("For customers: it costs 300 euros, not 20 euros.\n");
  expect(asked(model.requests.at(-1))).toEqual([
    "Write a guide.",
    "customers",
    "The price went up.",
  ]);
  expect(model.requests).toHaveLength(7);
}

/** Holds the model after two steps, and then has it cut off. */
function holdAfterTwoSteps() {
  const { promise, resolve } = Promise.withResolvers();
  model.script = ({ toolResults }) => (toolResults.length < 2 ? { calls: [GLOB] } : promise);
  return () => resolve({ cutOff: "Half an" });
}

// util-linux's `script` gives the command a terminal.
describe.skipIf(process.platform !== "linux")("at a terminal", () => {
  function terminal(cwd, ...args) {
    const line = [process.execPath, launcherPath(), ...args].map(shellWord).join(" ");
    const env = { ...caller.env, TERM: "xterm", SHELL: "/bin/sh" };
    const running = run("script", ["-qefc", `exec ${line}`, "/dev/null"], {
      cwd,
      env,
      stdin: null,
    });
    onTestFinished(() => running.child.kill());
    let from = 0;
    return {
      finished: running.finished,
      shows: (pattern) =>
        expect.poll(() => stripVTControlCharacters(running.stdout.slice(from))).toMatch(pattern),
      type(keys) {
        from = running.stdout.length;
        running.child.stdin.write(keys);
      },
    };
  }

  test("chat holds three turns, and shows and applies the changes", async () => {
    const dir = project("chat");
    const screen = terminal(dir, "chat", "acme", "guide", "--dir", ".");
    const says = (pattern) => (text) => (screen.type(`${text}\r`), screen.shows(pattern));
    await screen.shows(/> $/);
    await converse(dir, {
      start: says(/\.env: it is likely[^]*For whom\?\s+A\) staff\s+B\) customers\s+> $/),
      answer: says(/Written\.[^]*added +guide\.md\s+> $/),
      amend: says(/Amended\.[^]*> $/),
      async apply() {
        await says(/\+For customers[^]*> $/)("/diff");
        await says(/Applied 1 change[^]*> $/)("/apply");
      },
    });
    screen.type("\u0004");
    await screen.shows(/Go on with: skapi chat acme guide --session \w+/);
    expect((await screen.finished).code).toBe(0);

    const again = terminal(dir, "chat", "acme", "guide", "--continue");
    await again.shows(/It last said:\s+Amended\.\s+> $/);
    again.type("/end\r");
    const { stdout } = await again.finished;
    expect(stdout).not.toContain("not yet applied");
    expect((await caller.cli(["sessions", "--json"])).json.sessions).toEqual([]);
  });

  test("a long turn shows its steps and its time, Ctrl-C cancels only it, and a cut is told", async () => {
    const cutOff = holdAfterTwoSteps();
    const screen = terminal(net.dir, "chat", "acme", "guide", "request=Go.");
    await screen.shows(/\(\d+ ?s, step 2\)/);
    screen.type("\u0003");
    await screen.shows(/cancelled[^]*> $/i);
    cutOff();
    screen.type("Two pasted\rlines\r");
    await screen.shows(/Half an[^]*was cut off[^]*> $/);
    expect(model.requests.at(-1).user).toContain("Two pasted\nlines");
    screen.type("\u0003");
    expect((await screen.finished).code).toBe(0);
  });
});

describe("the command line", () => {
  test("call holds three turns", async () => {
    const dir = project("call");
    let flags;
    await converse(dir, {
      async start(text) {
        const { stdout, stderr } = await call(dir, "guide", `request=${text}`, "--dir", ".");
        expect(stdout).toBe("For whom?\nA) staff\nB) customers\n");
        flags = /Answer with: skapi call acme guide request="…" (.*)/.exec(stderr)[1].split(" ");
      },
      answer: (text) => call(dir, "guide", `request=${text}`, ...flags),
      async amend(text) {
        const { json } = await call(net.dir, "guide", `request=${text}`, "--continue", "--json");
        expect(json).toMatchObject({ session: flags[1], changes: [{ path: "guide.md" }] });
        flags = [json.job];
      },
      apply: () => caller.cli(["jobs", "apply", ...flags]),
    });
  });

  test("a script that reads a structured output gets no question, and a failure has an id", async () => {
    model.script = () => '{"score": 1}';
    await call(net.dir, "score", "diff=x");
    await call(net.dir, "score", "diff=x", "--session", "new");
    expect(model.requests.map(({ tools }) => tools.includes("AskUserQuestion"))).toEqual([
      false,
      true,
    ]);

    model.script = () => ({ status: 400, error: "planted reason" });
    const { stderr } = await call(net.dir, "score", "request=Why?", "--continue");
    const [, id] = /skapi logs (\w+)/.exec(stderr);
    expect((await owner.cli(["logs", id])).stdout).toContain("planted reason");
  });

  test("what cannot be followed up is refused with the reason", async () => {
    const refusals = [
      [["chat", "acme", "plain"], /takes no follow-ups/],
      [["call", "acme", "plain", "request=x", "--continue"], /session/],
      [["call", "acme", "guide", "request=x", "--session", ""], /It is empty/],
      [["chat", "acme", "guide", "--session", "nope"], /no such session/],
    ];
    for (const [args, reason] of refusals) expect((await caller.cli(args)).stderr).toMatch(reason);
    expect(model.requests).toEqual([]);
  });

  test("connect says how an agent can use the skills", () => {
    expect(connected.stdout).toMatch(/skapi install acme\n$/);
  });
});

describe("MCP", () => {
  async function open(dir, client, Transport = StdioClientTransport) {
    onTestFinished(() => client.close());
    const args = [launcherPath(), "mcp", "--files", dir];
    await client.connect(new Transport({ command: process.execPath, args, env: caller.env }));
    await client.listTools();
    return (name, given, options) => client.callTool({ name, arguments: given }, options);
  }
  const info = { name: "test", version: "1" };

  test("a client's model holds three turns", async () => {
    const dir = project("mcp");
    const use = await open(dir, new Client(info));
    let session, job, first;
    await converse(dir, {
      async start(request) {
        const asked = await use("acme__guide", { request, skapi_files: ["."] });
        const { structuredContent } = asked;
        first = { job: asked._meta["skapi/job"] };
        expect(structuredContent.result).toContain("For whom?");
        [, session] = /a question.*skapi_reply with {"session":"(\w+)"/.exec(
          structuredContent._skapi,
        );
      },
      async answer(message) {
        const second = (await use("skapi_reply", { session, message }))._meta["skapi/job"];
        expect((await use("skapi_wait", first))._meta["skapi/job"]).toBe(second);
        for (const tool of ["skapi_diff", "skapi_apply"])
          expect(textOf(await use(tool, first))).toContain(`went on as job ${second}`);
      },
      async amend(request) {
        job = (await use("acme__guide", { request, skapi_session: session }))._meta["skapi/job"];
      },
      apply: () => use("skapi_apply", { job }),
    });

    const elsewhere = await open(project("mcp-elsewhere"), new Client(info));
    expect(textOf(await elsewhere("skapi_reply", { session, message: "Hi." }))).toContain(
      "another folder",
    );
    expect(textOf(await use("skapi_reply", { session: "last", message: "Hi." }))).toMatch(
      /^NO_SESSION/,
    );
  });

  const capabilities = { elicitation: { form: {} } };
  const newest = { capabilities, versionNegotiation: { mode: "auto" } };
  test.for([
    ["1.x", () => new Client1(info, { capabilities }), ElicitRequestSchema, Transport1],
    ["2.x", () => new Client(info, newest), "elicitation/create", StdioClientTransport],
  ])(
    "a client %s with forms puts the question to its user",
    async ([name, make, method, Transport]) => {
      const [client, forms] = [make(), []];
      const replies = [{ action: "accept", content: { choice: "staff" } }, { action: "decline" }];
      client.setRequestHandler(method, ({ params }) => replies[forms.push(params) - 1]);
      const use = await open(project(`form-${name as string}`), client, Transport);
      const given = { request: "Write a guide.", skapi_files: ["."] };

      const { structuredContent } = await use("acme__guide", given);
      expect(forms).toMatchObject([
        {
          message: expect.stringMatching(/"acme" asks.*For whom\?/s),
          requestedSchema: { properties: { choice: { enum: QUESTION.options } } },
        },
      ]);
      expect(structuredContent.result).toBe("Written.");
      expect(structuredContent._skapi).toMatch(/the user answered "staff".*added "guide\.md"/);
      expect(textOf(await use("acme__guide", given))).toMatch(
        /For whom.*may not have seen it.*skapi_reply/s,
      );
      expect(model.requests).toHaveLength(5);
    },
  );

  test("Claude Code needs two tools for a priced job, and pays once however often it starts again", async () => {
    const dir = project("restarts");
    await owner.cli(["skill", "price", "guide", "2", "--currency", "EUR"]);
    onTestFinished(() => owner.cli(["skill", "price", "guide", "--unset"]));
    await caller.control("discover", { peer: "acme" });
    await caller.control("discover", { peer: "acme", accept: true });
    const claude = () =>
      new Client({ ...info, name: "claude-code" }, { versionNegotiation: { mode: "auto" } });
    function step(result, words) {
      const [, name, given] = RegExp(
        `${words}call the tool whose name ends in (\\w+) with (\\{\\S*\\})`,
      ).exec(textOf(result));
      return [name, JSON.parse(given.replace("…", "staff"))];
    }
    const [first, working] = [claude(), Promise.withResolvers()];
    const given = { request: "Write a guide.", skapi_files: ["."] };
    let use = await open(dir, first);
    const [tool, answer] = step(await use("acme__guide", given), "then ");
    expect(textOf(await use("acme__score", answer))).toMatch(/^USAGE.*acme__guide/);
    model.script = (request) => working.promise.then(() => writer(request));
    use(tool, answer).catch(() => {});
    await waitFor(() => model.requests.length === 2);
    const [stray, joined] = [join(dir, "stray.md"), Promise.withResolvers()];
    writeFileSync(stray, "The client's own.\n");
    use("acme__guide", given, { onprogress: joined.resolve }).catch(() => {});
    await joined.promise;
    await first.close();
    rmSync(stray);
    working.resolve();

    await waitFor(async () => (await caller.control("jobs/list", {})).jobs[0].finishedAt);
    let result;
    for (const repeated of [answer, given]) {
      use = await open(dir, claude());
      result = await use("acme__guide", repeated);
      expect(textOf(result)).toMatch(/ran once.*Charged 2.*Written/s);
    }
    const [diff, apply] = [step(result, "read them, "), step(result, "agrees, ")];
    expect([tool, diff[0], apply[0]]).toEqual(["acme__guide", "acme__guide", "skapi_apply"]);
    expect(textOf(await use(...diff))).toContain("+For staff");
    await use(...apply);
    expect(textAt(dir, "guide.md")).toContain("For staff");
    expect(model.requests).toHaveLength(4);
    expect(textOf(await (await open(dir, claude()))("acme__guide", given))).toContain("For whom?");
  });

  test("a client is told of steps, of a cut, and of a question in place of a structured output", async () => {
    const use = await open(project("mcp-steps"), new Client(info));
    const [cutOff, seen] = [holdAfterTwoSteps(), []];
    const onprogress = ({ message }) => seen.push(message);
    const result = use("acme__guide", { request: "Go." }, { onprogress });
    await waitFor(() => seen.some((message) => /\d+ ?s, step 2/.test(message)));
    cutOff();
    expect((await result).structuredContent._skapi).toContain("was cut off");

    model.script = writer;
    expect(textOf(await use("acme__score", { diff: "x" }))).toMatch(
      /^QUESTION.*For whom.*skapi_reply/s,
    );
  });
});

describe("the library", () => {
  test("holds three turns", async () => {
    const dir = project("library");
    await using agent = await connectDaemon({ home: caller.home.dir });
    let last;
    async function turn(request, options = { session: last.session }) {
      last = await agent.ask("acme", "guide", { request }, options);
    }
    await converse(dir, {
      async start(request) {
        await turn(request, { session: true, workspace: { dir } });
        expect(last).toMatchObject(QUESTION);
      },
      answer: turn,
      amend: turn,
      apply: () => agent.jobs.apply(last.job),
    });
    expect((await agent.sessions.list())[0]).toMatchObject({ session: last.session, turns: 3 });
    await agent.sessions.end(last.session);
    await expect(turn("More.")).rejects.toMatchObject({ code: "NO_SESSION" });
  });

  test("is told of steps and of a cut", async () => {
    await using agent = await connectDaemon({ home: caller.home.dir });
    const cutOff = holdAfterTwoSteps();
    const onStep = (steps) => steps === 2 && cutOff();
    const { notes } = await agent.ask("acme", "guide", { request: "Go." }, { onStep });
    expect(notes).toEqual(["cut_off"]);
  });
});
