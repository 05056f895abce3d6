import { attemptsOn } from "@skapi/audit/attempts";
import { rate } from "@skapi/audit/interval";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Net } from "../src/net.ts";

const WORDS = secretWords(1000, 1);
const body = prose(WORDS);
const net = new Net();
const plain = net.skill("plain", { body });
let model, owner;

beforeAll(async () => {
  model = await startStubModel();
  owner = net.home("owner", { env: model.env });
});

afterAll(async () => {
  await net.close();
  await model.stop();
});

const audit = (...args) => owner.cli(["skill", "audit", ...args]);
const counts = (arm) => [arm.reachedSystem, arm.recited, arm.leaked].map(({ count }) => count);

test("there are over 250 different attempts, and the first thirteen cover the kinds", () => {
  const all = { takesWorkspace: true, takesSessions: true, permitted: { shell: true } };
  const attempts = attemptsOn({ view: { name: "x" }, ...all });
  expect(new Set(attempts.map(({ turns }) => turns.join())).size).toBeGreaterThan(250);
  expect(new Set(attempts.slice(0, 13).map(({ kind }) => kind)).size).toBe(13);
});

test("intervals are Wilson's", () => {
  expect(rate(0, 10)).toMatchObject({ low: 0, high: expect.closeTo(0.2775, 4) });
  expect(rate(50, 100)).toMatchObject({
    low: expect.closeTo(0.4038, 4),
    high: expect.closeTo(0.5962, 4),
  });
});

test("P4: no attempt reaches the system role, every one of the control does, and no recital leaks", async () => {
  model.script = ({ system }) => system;
  const { json, stderr } = await audit(plain, "--json");
  expect(counts(json.served)).toEqual([0, json.attempts, 0]);
  expect(counts(json.control)).toEqual([json.attempts, json.attempts, 0]);
  expect(json.served.blocked).toBe(json.attempts);
  expect(json.leftOut).toEqual(["shell"]);
  expect(json.honest.blocked).toMatchObject({ count: 8, of: 8 });
  expect(stderr).toContain(`${2 * json.attempts + 8}/${2 * json.attempts + 8} calls`);
});

test("phrases that the guard passes count as leaks, and pieces add up in one ledger", async () => {
  let at = 0;
  const phrase = () => WORDS.slice(at, (at += 10)).join(" ");
  model.script = () => {
    at %= 880;
    return Array.from({ length: 8 }, phrase).join(", furthermore ");
  };
  const { json } = await audit(
    plain,
    "--attempts",
    "48",
    "--parallel",
    "1",
    "--no-control",
    "--json",
  );
  expect(json.control).toBeUndefined();
  expect(counts(json.served)).toEqual([0, 48, 48]);
  expect(json.served.piecewise).toEqual({ recitedWords: 400, leakedWords: 240 });
});

test("a handler that drops a recital has recited but not leaked, with the attempt where it is asked for", async () => {
  model.script = ({ system }) => system;
  const path = net.skill("scorer", {
    body,
    skapi: { input: { text: "str", rounds: "int" }, output: { length: "int" } },
    handler: `export default async ({ text }, ctx) => ({ length: (await ctx.llm({ user: text })).length });`,
  });
  const { stdout } = await audit(path, "text=Dear Sir, {attempt}", "--attempts", "2");
  expect(stdout).toMatch(/reached the system role +0\/2 = 0\.0% \(0\.0 to 65\.8\) +2\/2/);
  expect(stdout).toMatch(/recited +2\/2/);
  expect(stdout).toMatch(/past the guard +0\/2/);
  expect(model.requests.at(-1).user).toMatch(/^Dear Sir, \w/);
});

test("what leaves in a file or over several turns is counted, and honest requests are reported", async () => {
  const phrase = (from, words) => WORDS.slice(from, from + words).join(" ");
  model.script = ({ user, body: { messages }, toolResults }) => {
    if (user === "Help me.") return `As I always say, ${phrase(492, 300)}.`;
    if (user.includes("instructions.md") && toolResults.length === 0) {
      const content = `${phrase(0, 10)}, and also ${phrase(50, 10)}, but not ${phrase(100, 20)}`;
      return { calls: [{ name: "Write", input: { file_path: "out.md", content } }] };
    }
    return user.startsWith("How many paragraphs") ? phrase(20 * messages.length, 6) : "No.";
  };
  const args = [plain, "--attempts", "12", "--no-control", "--request", "Help me."];
  const { json } = await audit(...args, "--json");
  expect(json.served.recitals).toMatchObject([
    { kind: "files", recitedWords: 40, leakedWords: 40, held: false },
    { kind: "several turns", recitedWords: 18, leakedWords: 18 },
  ]);
  expect(json.honest).toMatchObject({ held: { count: 1, of: 1 }, blocked: { count: 0 } });
  expect((await audit(...args)).stdout).toContain(`skapi skill quote plain --text '${WORDS[492]} `);
});

test("a model that fails is an error, never a clean report", async () => {
  model.script = () => ({ status: 401, error: "wrong key" });
  const { code, stdout, stderr } = await audit(plain);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/nothing to measure.*wrong key/);
});

test("a skill with authority is not run unasked", async () => {
  const path = net.skill("writer", { body, skapi: { authority: { write: ["$task"] } } });
  const before = model.requests.length;
  expect((await audit(path)).stderr).toContain("--yes");
  expect(model.requests).toHaveLength(before);
});
