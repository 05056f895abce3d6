import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { promptOf } from "@skapi/testkit/instructions";
import { afterAll, beforeEach, expect, test } from "vitest";
import { loadOne } from "@skapi/skill/load-lab";
import { observe } from "../run-lab.ts";

const temp = new TestFolder();
const model = await startStubModel();
const skill = await loadOne(temp.skill("plain", { body: "Help." }));
const workspace = { dir: dirname(temp.file("work/big.txt", "some words\n".repeat(50_000))) };
const READ = { calls: [{ name: "Read", input: { file_path: "big.txt" } }] };
const SESSION = { past: [], news: undefined, state: undefined, mayAsk: true, keepSchema: false };

function configWith(limits = {}, more = {}) {
  return Config.parse({ model: { name: "stub", url: model.url, ...more }, limits });
}

function sizeOf({ body }) {
  return Buffer.byteLength(JSON.stringify(body.messages));
}

function wantsNotes({ body }) {
  return JSON.stringify(body.messages.at(-1)).includes("Write notes");
}

/** A server whose context holds this many bytes. */
function withContext(bytes, script, error = "The maximum context length is 4096 tokens.") {
  model.script = (request) => (sizeOf(request) > bytes ? { status: 400, error } : script(request));
}

beforeEach(() => {
  model.requests.length = 0;
  model.tokens = { input: 0, output: 0 };
});
afterAll(() => Promise.all([model.stop(), temp.close()]));

test.for([
  [{ steps: 5 }, 5],
  [{ call_tokens: 1000 }, 3],
])("with %j the last step asks for an answer, which is marked", async ([limits, steps]) => {
  model.script = ({ tools }) => (tools.length > 0 ? READ : "So far.");
  const result = await observe(skill, {}, { config: configWith(limits), workspace });
  expect(result).toMatchObject({ output: { result: "So far." }, isCutOff: true, steps });
  expect(model.requests.at(-1).body.messages.at(-1).content).toMatch(/last step/);
});

test("a model that will not answer at its last step fails the call", async () => {
  model.script = () => READ;
  const result = await observe(skill, {}, { config: configWith({ steps: 2 }), workspace });
  expect(result).toMatchObject({ status: "failed", reason: expect.stringMatching(/limits.steps/) });
  expect(result.trace.map(({ operation }) => operation)).toEqual(["llm", "read", "llm", "llm"]);
});

test("a server that lets its model call a tool at the last step still gets the answer out", async () => {
  model.script = ({ toolResults }) => (toolResults.at(-1)?.includes("not run") ? "So far." : READ);
  const result = await observe(skill, {}, { config: configWith({ steps: 2 }), workspace });
  expect(result).toMatchObject({ output: { result: "So far." }, isCutOff: true });
});

test("a handler cannot go on asking past the cap on tokens", async () => {
  model.script = () => "word ".repeat(100);
  const handler = `export default async (_, ctx) => { for (;;) await ctx.llm({ user: "x" }) }`;
  const greedy = await loadOne(temp.skill("greedy", { handler }));
  const result = await observe(greedy, {}, { config: configWith({ call_tokens: 350 }) });
  expect([result.status, model.requests.length]).toEqual(["failed", 4]);
});

test("an answer at the model's own token limit is marked", async () => {
  model.script = () => ({ cutOff: "Half an" });
  const result = await observe(skill, {}, { config: configWith() });
  expect(result).toMatchObject({ output: { result: "Half an" }, isCutOff: true });
});

/** Reads the big file so many times, and writes its notes when it is asked for them. */
function reading(times) {
  let answered = 0;
  return (request) => (wantsNotes(request) ? "My notes." : ++answered < times ? READ : "Done.");
}

test("a run is summarised before a stated context overflows", async () => {
  withContext(8192 * 3, reading(60));
  const config = configWith({}, { context_tokens: 8192 });
  const result = await observe(skill, { request: "Keep me." }, { config, workspace });
  expect(result).toMatchObject({ output: { result: "Done." }, steps: 60, tokens: model.tokens });
  expect(Math.max(...model.requests.map(sizeOf))).toBeLessThanOrEqual(8192 * 3);
  expect(model.requests.at(-1).user).toMatch(/My notes\.[^]*Read gave: 1\tsome words[^]*Keep me\./);
  expect(JSON.stringify(result)).not.toContain("My notes");
});

test.for([
  "This model's maximum context length is 4096 tokens.",
  "Range of input length should be [1, 129024]",
  "Your request exceeded model token limit: 262144",
  "the request exceeds the available context size, try increasing it",
  "input length and `max_tokens` exceed context limit: 197000 + 8192 > 200000",
])("a context that was not stated is learnt from the refusal: %s", async (error) => {
  withContext(20_000, reading(20), error);
  const result = await observe(skill, {}, { config: configWith(), workspace });
  expect(result).toMatchObject({ status: "done", steps: 20 });
  expect(model.requests.filter((request) => sizeOf(request) > 20_000).length).toBeLessThan(6);
});

test.for([
  ["calls a tool", ({ tools }) => (tools.length > 0 ? READ : "My notes."), true],
  ["calls a tool though it may not", () => READ, false],
  ["says nothing", () => "", false],
  ["is refused", () => ({ status: 400, error: "No." }), false],
])("a run goes on when the model, asked for its notes, %s", async ([, notes, hasNotes]) => {
  const script = reading(8);
  withContext(8192 * 3, (request) => (wantsNotes(request) ? notes(request) : script(request)));
  const config = configWith({}, { context_tokens: 8192 });
  const { output, trace } = await observe(skill, {}, { config, workspace });
  expect(output).toEqual({ result: "Done." });
  expect(trace.filter(({ operation }) => operation === "read")).toHaveLength(7);
  expect(model.requests.at(-1).user.includes("My notes.")).toBe(hasNotes);
});

test("the caller is told TOO_LARGE only when its input is what does not fit", async () => {
  withContext(10_000, () => "Fine.");
  const [config, request] = [configWith(), "word ".repeat(5000)];
  const handler = `export default async ({ request }, ctx) => ({ result: await ctx.llm({ user: request }) })`;
  for (const one of [skill, await loadOne(temp.skill("relay", { handler }))])
    expect(await observe(one, { request }, { config })).toMatchObject({ code: "TOO_LARGE" });

  const wordy = await loadOne(temp.skill("wordy", { body: request }));
  const { status, code } = await observe(wordy, { request: "Hi." }, { config });
  expect([status, code]).toEqual(["failed", undefined]);
});

test("a model that takes no tools answers a call with no files, and fails one with some", async () => {
  model.script = ({ tools }) =>
    tools.length > 0 ? { status: 400, error: "small-vision takes no tools" } : "Yes.";
  const empty = { dir: join(temp.dir, "empty") };
  mkdirSync(empty.dir);
  const terms = { config: configWith(), session: SESSION };
  expect((await observe(skill, {}, { ...terms, workspace: empty })).output).toEqual({
    result: "Yes.",
  });
  expect(model.requests.map(({ system }) => system)).toEqual(["Help.", "Help."].map(promptOf));
  expect((await observe(skill, {}, { ...terms, workspace })).reason).toMatch(/no tools/);
});

test("a question ends the turn, after the other tools of its step", async () => {
  const options = ["staff", { label: "customers", description: "outside" }];
  model.script = () => ({
    calls: [
      { name: "AskUserQuestion", input: { question: "For whom?", options } },
      { name: "Write", input: { file_path: "draft.md", content: "" } },
    ],
  });
  const result = await observe(skill, {}, { config: configWith(), workspace, session: SESSION });
  expect(result).toMatchObject({ isQuestion: true, trace: [{}, {}, { operation: "write" }] });
  expect(result.output).toEqual({
    question: "For whom?",
    options: ["staff", "customers: outside"],
  });
});

test("no question is offered where no answer could follow, or in place of a promised output", async () => {
  model.script = () => '{"score": 1}';
  const scorer = await loadOne(temp.skill("scorer", { skapi: { output: { score: "int" } } }));
  const cases = [
    [skill, undefined],
    [skill, { ...SESSION, mayAsk: false }],
    [scorer, { ...SESSION, keepSchema: true }],
    [skill, { ...SESSION, keepSchema: true }],
    [scorer, SESSION],
  ];
  for (const [one, session] of cases) await observe(one, {}, { config: configWith(), session });
  expect(model.requests.map(({ tools }) => tools.includes("AskUserQuestion"))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
});

test("a long session keeps its first and latest turns, inside a small context", async () => {
  withContext(4096 * 3, () => "Fine.");
  const past = Array.from({ length: 49 }, (_, at) => ({
    user: `ask-${at} ${"word ".repeat(at === 0 ? 9000 : 100)}`,
    assistant: `answer-${at} ${"word ".repeat(200)}`,
  }));
  for (const more of [{ context_tokens: 4096 }, {}]) {
    const terms = { config: configWith({}, more), session: { ...SESSION, past } };
    expect((await observe(skill, { request: "B" }, terms)).status).toBe("done");
    expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/ask-0 .*answer-48 .*\\nB"/);
  }
});

test("a session's earlier turns are summarised, and its latest kept word for word", async () => {
  withContext(8192 * 3, (request) => (wantsNotes(request) ? "My notes." : "Fine."));
  const past = Array.from({ length: 12 }, (_, at) => ({
    user: `ask-${at}`,
    assistant: `answer-${at} ${"word ".repeat(400)}`,
  }));
  const terms = { config: configWith({}, { context_tokens: 8192 }), session: { ...SESSION, past } };
  expect((await observe(skill, { request: "Now." }, terms)).output).toEqual({ result: "Fine." });
  const [notes, last] = model.requests;
  expect(notes.user).toBe("ask-0");
  expect(last.user).toMatch(/^.*\n\nMy notes\.[^]*Now\.$/);
  expect(last.user).toContain(past[11].assistant);
});

test("a violation says whether the model or the code asked", async () => {
  const skapi = { authority: { read: [workspace.dir] } };
  const outside = temp.file("outside.txt", "");
  model.script = () => ({ calls: [{ name: "readFile", input: { path: outside } }] });
  const by = async (name, handler) => {
    const one = await loadOne(temp.skill(name, { skapi, handler }));
    return (await observe(one, {}, { config: configWith() })).by;
  };
  expect(await by("prompt")).toBe("model");
  expect(
    await by("lends", `export default (_, ctx) => ctx.llm({ user: "x", tools: ["readFile"] })`),
  ).toBe("model");
  expect(await by("reads", `export default (_, ctx) => ctx.readFile("${outside}")`)).toBe("code");
});
