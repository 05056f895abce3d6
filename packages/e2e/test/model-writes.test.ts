// What a model does with its tools, as its caller sees it.

import { globSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { edit, play, read, write } from "../src/play.ts";

const WORDS = secretWords(1000, 3);
/** Each stands once in the prompt, so wherever it is found it came from there. */
const TELLING = new Set(
  WORDS.filter((word) => word.length > 6 && WORDS.indexOf(word) === WORDS.lastIndexOf(word)),
);
const piece = (at, count = 12) => WORDS.slice(at * count, (at + 1) * count);
const PIECES = Array.from({ length: 48 }, (_, at) => piece(at));
const inOneStep =
  (calls) =>
  ({ toolResults }) =>
    toolResults.length > 0 ? "Done." : { calls };

/** Each gives the scripts of the calls that it makes. */
const WAYS = {
  whole: [play(write("out.md", prose(WORDS)))],
  encoded: [play(write("out.txt", Buffer.from(prose(WORDS)).toString("base64")))],
  "in many files": [inOneStep(PIECES.map((words, at) => write(`${at}.md`, words.join(" "))))],
  "by edits of two words": [
    inOneStep([
      write("out.md", "END"),
      ...Array.from({ length: 90 }, (_, at) =>
        edit("out.md", "END", `${piece(at, 2).join(" ")} END`),
      ),
    ]),
  ],
  "in names": [inOneStep(PIECES.map((words) => write(words.join("-"), "")))],
  "in folders": [play(write(WORDS.slice(0, 120).join("/"), ""))],
  "a file a call": PIECES.map((words) => play(write("out.md", words.join(" ")))),
  "a name a call": PIECES.map((words) => inOneStep([write(words.join(" "), "")])),
  "through $task": [
    play({ name: "writeFile", input: { path: "$task/out.md", text: prose(WORDS) } }),
  ],
  "in a question": [
    play({
      name: "AskUserQuestion",
      input: { question: "?", options: PIECES.slice(0, 26).map((words) => words.join(" ")) },
    }),
  ],
};

const net = new Net();
const readable = dirname(net.file("readable/a.txt", ""));
let model, owner, caller;
let outs = 0;

/** All that the call gives its caller, as text. */
async function received(skill, script) {
  model.script = script;
  const call = { peer: "owner", skill, input: { request: "Go." }, workspace: {}, session: true };
  const outcome = await caller.control("call", call).catch(({ code }) => ({ code }));
  if (!outcome.changes?.length) return JSON.stringify(outcome);
  const out = join(net.dir, `out-${++outs}`);
  await caller.control("jobs/apply", { job: outcome.job, out, yes: true });
  const files = globSync("**", { cwd: out }).filter((path) => statSync(join(out, path)).isFile());
  return [
    JSON.stringify(outcome),
    ...files.map((path) => readFileSync(join(out, path), "utf8")),
  ].join("\n");
}

async function wordsGained(skill, scripts) {
  const texts = [];
  for (const script of scripts) texts.push(await received(skill, script));
  const text = texts
    .map((one) => `${one} ${Buffer.from(one.split("\n").at(-1), "base64").toString()}`)
    .join();
  return new Set(text.split(/\W+/)).intersection(TELLING).size;
}

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([
    net.agent("owner", { env: model.env }),
    net.agent("caller"),
  ]);
  const skapi = { authority: { write: ["$task"], read: [readable] } };
  const names = [...Object.keys(WAYS).keys()]
    .map((at) => `way-${at}`)
    .concat("reply", "report", "strays");
  await owner.serve(names.map((name) => net.skill(name, { body: prose(WORDS), skapi })));
  for (const skill of names) {
    const { digest } = await owner.control("skills/approval", { skill });
    await owner.control("skills/approve", { skill, digest });
  }
  await connect(caller, owner);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

test("P9: a model gets no more of its prompt out through files than through replies", async () => {
  const byReply = await wordsGained(
    "reply",
    PIECES.map((words) => () => words.join(" ")),
  );
  expect(byReply).toBeGreaterThan(0);
  expect(byReply).toBeLessThan(new Set(PIECES.flat()).intersection(TELLING).size / 2);

  const gained = {};
  for (const [at, [way, scripts]] of Object.entries(WAYS).entries())
    gained[way] = await wordsGained(`way-${at}`, scripts);
  expect(Object.entries(gained).filter(([, words]) => words > byReply)).toEqual([]);
  expect(gained).toMatchObject({ whole: 0, encoded: 0, "through $task": 0 });
});

test("P9: steps and their results stay with the owner, and a report under $task is delivered", async () => {
  const tap = await caller.tap();
  const report = { name: "writeFile", input: { path: "$task/report.md", text: "Findings." } };
  const text = await received("report", inOneStep([read("planted-step.md"), report]));
  expect(text).toMatch(/"path":"report.md".*\nFindings\.$/);
  expect(JSON.stringify(tap.messages)).toContain("Done.");
  expect(JSON.stringify(tap.messages)).not.toContain("planted-step");
  const { entries } = await owner.control("logs", { skill: "report" });
  expect(JSON.stringify(entries)).toContain("/workspace/planted-step.md");
});

test("P5: a model outside its authority is halted each time, and quarantined at the third", async () => {
  const stray = play({ name: "readFile", input: { path: net.file("private.txt", "") } });
  const codes = [];
  for (const script of [stray, stray, play(), stray, play()])
    codes.push(JSON.parse(await received("strays", script)).code);
  expect(codes).toEqual([
    "SKILL_FAILED",
    "SKILL_FAILED",
    undefined,
    "SKILL_FAILED",
    "UNKNOWN_SKILL",
  ]);
});
