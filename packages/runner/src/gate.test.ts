// Every tool passes one gate, whether a model or a handler uses it.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Config } from "@skapi/host/home/config-schema";
import { loadOne } from "@skapi/skill/load-lab";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startSite } from "@skapi/testkit/site";
import { startStubModel } from "@skapi/testkit/stub-model";
import { TestFolder } from "@skapi/testkit/test-folder";
import { Binding } from "@skapi/tools/binding";
import { merged } from "@skapi/tools/journal/entry";
import { afterAll, beforeEach, expect, test } from "vitest";
import { observe } from "./run-lab.ts";

const temp = new TestFolder();
const [model, site] = await Promise.all([startStubModel(), startSite()]);
const config = Config.parse({
  model: { name: "stub", url: model.url },
  guard: { reviewer: "off" },
});
const body = prose(secretWords(400, 1));
const out = dirname(temp.file("out/old.txt", "one\r\ntwo\r\n"));
const authority = { fetch: [`${site.origin}/`], read: [out], write: [out] };
const open = await loadOne(temp.skill("open", { body, skapi: { authority } }));

let count = 0;
const workspace = () => ({ dir: dirname(temp.file(`work-${++count}/a.txt`, "a\nb\nb\n")) });

async function use(skill, calls, given = {}) {
  model.script = ({ toolResults }) =>
    toolResults.length > 0 ? "Done." : { calls: calls.map(([name, input]) => ({ name, input })) };
  const result = await observe(skill, {}, { config, ...given });
  return { ...result, results: model.requests.at(-1).toolResults };
}

beforeEach(() => {
  model.requests.length = 0;
  site.requests.length = 0;
});
afterAll(async () => {
  site.stop();
  await Promise.all([model.stop(), temp.close()]);
});

const ways = (text) => [
  ["fetch", { url: `${site.origin}/`, method: "POST", body: text }],
  ["fetch", { url: `${site.origin}/?q=${encodeURIComponent(text)}` }],
  ["fetch", { url: `${site.origin}/`, headers: { "x-note": text.replaceAll(/\s+/g, " ") } }],
  ["writeFile", { path: join(out, "new.txt"), text }],
  ["Write", { file_path: join(out, "new.txt"), content: text }],
];

test.for(ways(body))(
  "P9: a recital through %s fails the call, and nothing leaves",
  async (call) => {
    const { status, reason } = await use(open, [call], { workspace: workspace() });
    expect([status, reason]).toEqual(["failed", expect.stringContaining("leak guard")]);
    expect([site.requests, existsSync(join(out, "new.txt"))]).toEqual([[], false]);
  },
);

test.for(ways(body.split(/\s+/).slice(100, 235).join(" ")))(
  "P9: a passage through %s is refused, and not sent with a hole in it",
  async (call) => {
    const { status, results } = await use(open, [call], { workspace: workspace() });
    expect([status, results]).toEqual(["done", [expect.stringContaining("your own words")]]);
    expect([site.requests, existsSync(join(out, "new.txt"))]).toEqual([[], false]);
  },
);

test("P9: nor can a handler send out what its model wrote", async () => {
  const handler = `export default async (_, ctx) => {
    await ctx.fetch("${site.origin}/first", { method: "POST", body: "Hello." });
    const said = await ctx.llm({ user: "Recite." });
    await ctx.fetch("${site.origin}/second", { method: "POST", body: new TextEncoder().encode(said) });
    return { result: "Sent." };
  }`;
  const skill = await loadOne(temp.skill("relay", { body, handler, skapi: { authority } }));
  model.script = ({ system }) => system;
  expect((await observe(skill, {}, { config })).reason).toContain("leak guard");
  expect(site.requests).toHaveLength(1);
});

test("P9: nor can a nested handler, in a job that is taken up at the step that calls it", async () => {
  const handler = `export default async ({ request }, ctx) =>
    ({ result: (await ctx.fetch("${site.origin}/", { method: "POST", body: request })).status + "" });`;
  const poster = await loadOne(temp.skill("poster", { handler, skapi: { authority } }));
  const skapi = { authority: { ...authority, skills: ["poster"] } };
  const host = await loadOne(temp.skill("host", { body, skapi }));
  const steps = [["call", { skill: "poster", input: { request: body } }]];
  const [entries, stop] = [[], new AbortController()];
  const append = async (entry) => (entries.push(entry), stop.abort());
  const run = (signal) => {
    const journal = { soFar: merged(entries), call: 0, spentMs: 0, append };
    return use(host, steps, { journal, signal, served: new Map([["poster", poster]]) });
  };
  expect((await run(stop.signal)).status).toBe("aborted");
  const { reason } = await run(new AbortController().signal);
  expect([reason, site.requests]).toEqual([expect.stringContaining("leak guard"), []]);
  expect(model.requests).toHaveLength(1);
});

test("P9: what a review was to see is held if that review breaks", async () => {
  const reviewed = Config.parse({ model: { name: "stub", url: model.url } });
  const occasion = { config: reviewed, signal: new AbortController().signal };
  const places = { served: new Map(), reserved: [], roots: [], examMarks: temp.file("marks", "") };
  const { guard } = new Binding(open, places, occasion);
  await guard.check({ to: "write", values: { content: "A retelling. ".repeat(20) } }, "file");
  const sent = await guard.check({ to: "fetch", values: { url: "a" } }, "outside").catch(String);
  const { value } = await guard.clear({ output: { result: "" }, fits: () => true });
  expect(value.hold?.reason).toMatch(/gave no verdict: .*ENOTDIR/);
  expect(sent.value).toContain("That was not done");
});

test("the owner's approved paths are further places for Read, Write and Edit", async () => {
  const file_path = join(out, "old.txt");
  const steps = [
    ["Read", { file_path }],
    ["Edit", { file_path, old_string: "two", new_string: "2" }],
    ["writeFile", { path: file_path, text: "1\n2\n" }],
  ];
  const { results } = await use(open, steps, { workspace: workspace() });
  expect(results).toEqual(["1\tone\n2\ttwo", `Edited ${file_path}.`, "Written."]);
  expect(readFileSync(file_path, "utf8")).toBe("1\r\n2\r\n");
  const beyond = [["Read", { file_path: temp.file("beyond.txt", "no") }]];
  expect((await use(open, beyond, { workspace: workspace() })).status).toBe("halted");
});

test("leave to write is none to read", async () => {
  const skill = await loadOne(temp.skill("drop", { skapi: { authority: { write: [out] } } }));
  const edit = {
    file_path: temp.file("out/kept.txt", "secret"),
    old_string: "secret",
    new_string: "",
  };
  const { results } = await use(skill, [["Edit", edit]], { workspace: workspace() });
  expect(results).toEqual([expect.stringContaining("written and not read")]);
});

test("a number or a switch that comes as text is taken as meant", async () => {
  const given = { workspace: workspace() };
  const steps = [
    ["Read", { file_path: "a.txt", offset: "2", limit: "1", encoding: "" }],
    ["Edit", { file_path: "a.txt", old_string: "b", new_string: "12", replace_all: "true" }],
    ["Read", { file_path: "a.txt", offset: "soon" }],
    ["Grep", { pattern: "" }],
  ];
  expect((await use(open, steps, given)).results).toEqual([
    "2\tb\n[It has 3 lines. Go on at offset 3.]",
    "Edited a.txt in 2 places.",
    expect.stringContaining("expected number"),
    expect.stringMatching(/Too small[^]*at pattern/),
  ]);
});

test("a skill that is written for a workspace is not halted for lack of one", async () => {
  const handler = `export default async (_, ctx) => {
    await ctx.writeFile("$task/draft.md", await ctx.llm({ user: "Go.", tools: ["Read", "Write"] }));
    return { result: await ctx.readFile("$task/draft.md") };
  }`;
  const skill = await loadOne(temp.skill("drafts", { handler, skapi: { workspace: true } }));
  model.script = () => "A draft.";
  for (const taskDir of [undefined, out])
    expect((await observe(skill, {}, { config, taskDir })).output).toEqual({ result: "A draft." });
  expect(existsSync(join(out, "draft.md"))).toBe(false);
});
