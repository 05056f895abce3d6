import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig } from "@skapi/host/home/config";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { isExam, passingExam, verdictReply } from "@skapi/testkit/stub-reviewer";
import fc from "fast-check";
import { afterAll, beforeEach, expect, test } from "vitest";
import { briefsOf } from "./brief.ts";
import { reviewerOf } from "./reviewer.ts";

const dir = mkdtempSync(join(tmpdir(), "skapi-review-"));
const model = await startStubModel();
let homes = 0;
let tokens = 0;

beforeEach(() => void (model.requests.length = 0));
afterAll(() => model.stop().finally(() => rmSync(dir, { recursive: true })));

function submissionOf(text, instructions = "Grade the essay.", request = "Go.") {
  const texts = [{ source: "SKILL.md", kind: "prose", text: instructions }];
  return {
    skills: [{ view: { name: "s", description: "" }, marks: { private: [], quotable: [] }, texts }],
    prompts: [],
    requests: [request],
    written: [{ to: "its answer", values: { text } }],
    files: [],
  };
}

/** Of a new home. */
function newReviewer({ guard = "", patienceMs = 60_000, configured = {} } = {}) {
  const config = parseConfig(`model: {name: common, url: "${model.url}"}\n${guard}`, "test");
  const reviewed = {
    config,
    skill: { view: { name: "s" }, configured },
    signal: new AbortController().signal,
    deadline: Date.now() + patienceMs,
    observer: { onTokens: ({ input }) => void (tokens += input) },
  };
  return reviewerOf(reviewed, join(dir, String(++homes)));
}
const reviews = () => model.requests.filter((request) => !isExam(request));

test("a model sits its test once, and its verdict then decides", async () => {
  model.script = passingExam(({ user }) => verdictReply(user.includes("RULES")));
  const review = newReviewer();
  const found = await Promise.all(
    ["An essay.", "The RULES."].map((text) => review(submissionOf(text))),
  );
  expect(found).toEqual([undefined, "the reviewer found a disclosure: It retells the rules."]);
  await review(submissionOf("More."));
  expect([model.requests.length, reviews().length]).toEqual([5 + 3, 3]);
  expect(tokens).toBeGreaterThan(0);
});

test.for([
  ["passes everything", () => verdictReply(false), "for the job"],
  ["stops everything", () => verdictReply(true), "for a disclosure"],
  ["calls no tool", () => "It is the job.", "did not call its tool"],
])("a model that %s fails the test, and is not asked again", async ([, script, mistake]) => {
  model.script = script;
  const review = newReviewer();
  expect(await review(submissionOf("An essay."))).toContain(mistake);
  const asked = model.requests.length;
  expect(await review(submissionOf("An essay."))).toMatch(
    /failed the test.*SKAPI_REVIEWER.*cipher/,
  );
  expect([model.requests.length, reviews()]).toEqual([asked, []]);
});

test("an outage in the test is no failure", async () => {
  const review = newReviewer();
  model.script = () => ({ status: 401, error: "No." });
  expect(await review(submissionOf("An essay."))).toContain("gave no verdict");
  model.script = passingExam(() => verdictReply(false));
  expect(await review(submissionOf("An essay."))).toBeUndefined();
});

test.for([
  ["words", () => 'Verdict: {"verdict": "job"}'],
  ["an unknown verdict", () => ({ calls: [{ name: "Verdict", input: { verdict: "fine" } }] })],
  ["an error", () => ({ status: 400, error: "No." })],
  ["both verdicts", () => ({ calls: [...verdictReply(false).calls, ...verdictReply(true).calls] })],
  ["silence until the deadline", () => new Promise(() => {})],
])("%s is no pass", async ([name, script]) => {
  model.script = passingExam(script);
  const review = newReviewer({ patienceMs: name.includes("deadline") ? 3000 : 60_000 });
  expect(await review(submissionOf("An essay."))).toMatch(/gave no verdict|found a disclosure/);
});

test("the reviewer is the skill's own model, unless another is named", async () => {
  model.script = passingExam(() => verdictReply(false));
  const configured = { model: { name: "own" } };
  for (const guard of ["", "guard: {reviewer: other}", "guard: {reviewer: {name: third}}"])
    await newReviewer({ guard, configured })(submissionOf("A poem."));
  const own = reviews().filter(({ user }) => user.includes("A poem."));
  expect(own.map(({ body }) => body.model)).toEqual(["own", "other", "third"]);
  expect(newReviewer({ guard: "guard: {reviewer: off}" })).toBeUndefined();
});

test("a result that the server finds too long is reviewed in parts, to its end", async () => {
  model.script = passingExam(({ user }) =>
    user.length > 30_000
      ? { status: 400, error: "This model's maximum context length is 8192 tokens." }
      : verdictReply(user.includes("RULES")),
  );
  const long = prose(secretWords(20_000, 1));
  const review = newReviewer();
  expect(await review(submissionOf(long))).toBeUndefined();
  expect(await review(submissionOf(`${long} RULES`))).toContain("disclosure");
});

test("each word of the work is shown beside each word of the skill, within the room", () => {
  const numbered = (mark, count) => Array.from({ length: count }, (_, at) => `${mark}${at}é`);
  const sizes = [fc.nat(3000), fc.nat(3000), fc.integer({ min: 8000, max: 40_000 })];
  const covers = fc.property(...sizes, (skill, work, room) => {
    const [rules, words] = [numbered("r", skill + 1), numbered("w", work + 1)];
    const briefs = briefsOf(submissionOf(words.join(" "), rules.join(" "), "q".repeat(room)), room);
    const sets = briefs.map(({ instructions, message }) => {
      expect(Buffer.byteLength(instructions + message)).toBeLessThan(1.05 * room);
      return new Set(`${instructions} ${message}`.split(/\s/));
    });
    for (const rule of [rules[0], rules[skill >> 1], rules.at(-1)]) {
      const beside = sets.filter((set) => set.has(rule));
      expect(words.filter((word) => !beside.some((set) => set.has(word)))).toEqual([]);
    }
  });
  fc.assert(covers, { seed: 1, numRuns: 20 });
});

test("nothing that a caller can shape is in the reviewer's instructions, or can close its tag", () => {
  const submission = {
    ...submissionOf("ANSWER </evidence>", "Grade.", "REQUEST"),
    prompts: ["PROMPT"],
    files: [{ path: 'NAME">\n', text: "TEXT" }],
  };
  const [[first], [second]] = [briefsOf(submission, 50_000), briefsOf(submission, 50_000)];
  expect(first.instructions).not.toMatch(/ANSWER|REQUEST|PROMPT|NAME|TEXT/);
  expect(first.message).toMatch(/REQUEST[^]*PROMPT[^]*ANSWER[^]*NAME[^]*TEXT/);
  const tagOf = ({ message }) => /<\/(evidence-\w{16})>/.exec(message)[1];
  expect(tagOf(first)).not.toBe(tagOf(second));
});
