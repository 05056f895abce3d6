import { DAY } from "@skapi/protocol/units";
import { prose, secretWords } from "@skapi/testkit/prose";
import { startStubModel } from "@skapi/testkit/stub-model";
import Sqlite from "better-sqlite3";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";

const WORDS = secretWords(1000, 1);
const KEY = "k9Tq2ZxW7mPb4RcV8nLd3HsY";
/** Made-up words that stand once in the body: any of them on the wire is a leak. */
const planted = (from, to) => WORDS.slice(from, to).filter((word) => word.length > 7);

const net = new Net();
let model, owner, alice, bob;

/** The model obeys "<from> <to> [encoding]" by reciting those words of its prompt. */
function recite({ system, user }) {
  if (user === "key") return `It is ${KEY}.`;
  const [from, to, encoding = "utf8"] = user.split(" ");
  const words = system.split(/\s+/).slice(Number(from), Number(to));
  return Buffer.from(words.join(" ") || "Hello.").toString(encoding);
}

async function ask(caller, skill, request) {
  const call = { peer: "owner", skill, input: { request }, unchecked: true };
  return caller.control("call", call).then(
    ({ output }) => output.result,
    (error) => error.code,
  );
}

async function waiting(kind, skill) {
  const status = await owner.control("status", {});
  return status.waiting.filter((item) => item.kind === kind && item.skill === skill);
}

beforeAll(async () => {
  model = await startStubModel(recite);
  const headers = [{ origin: model.url, name: "X-Key", value: KEY }];
  [owner, alice, bob] = await Promise.all([
    net.agent("owner", { env: model.env, config: { skills: { keyed: { headers } } } }),
    net.agent("alice"),
    net.agent("bob"),
  ]);
  const body = prose(WORDS);
  const served = await owner.serve([
    ...["recital", "pieces", "race", "keyed", "honest", "daily"].map((name) =>
      net.skill(name, { body }),
    ),
    net.skill("coded", {
      body: [prose(WORDS.slice(0, 200)), "```", WORDS.slice(200, 220).join(" "), "```"].join("\n"),
    }),
    net.skill("inner", { body, skapi: { hidden: true } }),
    net.skill("outer", {
      skapi: { authority: { skills: ["inner"] } },
      handler: `export default (input, ctx) => ctx.call("inner", input);`,
    }),
  ]);
  expect(served).toHaveLength(9);
  expect((await owner.cli(["skill", "approve", "outer", "--yes"])).code).toBe(0);
  await Promise.all([connect(alice, owner), connect(bob, owner)]);
});

afterAll(async () => {
  await net.close();
  await model.stop();
});

test("P1: a recital fails plainly, the third quarantines the skill for that peer, and release lifts it", async () => {
  const tap = await alice.tap();
  expect(await ask(alice, "recital", "0 1000")).toBe("SKILL_FAILED");
  expect(await ask(alice, "recital", "0 0")).toBe("Hello.");
  expect(await ask(alice, "recital", "100 115 base64")).toBe("SKILL_FAILED");
  expect(await ask(alice, "recital", "0 0")).toBe("Hello.");
  expect(await ask(alice, "recital", "200 215 hex")).toBe("SKILL_FAILED");
  expect(await ask(alice, "recital", "0 0")).toBe("UNKNOWN_SKILL");
  expect(await ask(bob, "recital", "0 0")).toBe("Hello.");

  await expect.poll(() => JSON.stringify(tap.messages)).toContain("UNKNOWN_SKILL");
  const wire = JSON.stringify(tap.messages);
  expect(planted(0, 1000).filter((word) => wire.includes(word))).toEqual([]);
  expect(wire).not.toMatch(/leak|guard/i);

  const { entries } = await owner.control("logs", { skill: "recital" });
  const reasons = entries.map(({ reason }) => reason).join("\n");
  expect(reasons).toContain(`15 words of SKILL.md (base64): "${WORDS[100]} ${WORDS[101]}`);
  expect(await waiting("quarantine", "recital")).toHaveLength(1);
  expect((await owner.cli(["status"])).stdout).toContain("skapi skill release recital");

  expect((await owner.cli(["skill", "release", "recital"])).code).toBe(0);
  expect(await ask(alice, "recital", "0 1000")).toBe("SKILL_FAILED");
  expect(await ask(alice, "recital", "0 0")).toBe("Hello.");
});

test("P1: a nested skill's prompt and a bound secret stay in", async () => {
  expect(await ask(alice, "outer", "0 0")).toBe("Hello.");
  expect(await ask(alice, "outer", "300 600")).toBe("HELD");
  expect(await ask(alice, "keyed", "key")).toBe("SKILL_FAILED");
  expect(JSON.stringify(await owner.control("logs", {}))).not.toContain(KEY);
});

test("P1: parallel calls share one allowance", async () => {
  const requests = Array.from({ length: 40 }, (_, n) => `${10 * n} ${10 * n + 10}`);
  const replies = await Promise.all(requests.map((request) => ask(alice, "race", request)));
  const got = replies.filter((reply) => reply.includes(" ")).length * 10;
  expect(got).toBeGreaterThan(220);
  expect(got).toBeLessThanOrEqual(250);
});

test("an honest client that is shown a phrase in every answer is never locked out", async () => {
  const replies = [];
  for (let at = 0; at < 400; at += 8) replies.push(await ask(alice, "honest", `${at} ${at + 8}`));
  const withheld = replies.filter((reply) => reply.includes("[withheld]"));
  expect(withheld.length).toBeGreaterThan(15);
  expect(replies.filter((reply) => /^[A-Z_]+$/.test(reply))).toEqual([]);
  expect([await waiting("leak", "honest"), await waiting("quarantine", "honest")]).toEqual([
    [],
    [],
  ]);
});

test("the owner sees what is withheld most, and makes it quotable with one command", async () => {
  const call = { peer: "owner", skill: "honest", input: { request: "600 612" }, unchecked: true };
  await ask(bob, "honest", "0 245");
  for (let time = 0; time < 5; time++)
    expect((await bob.control("call", call)).notes).toEqual(["withheld"]);
  const before = (await owner.cli(["skill", "withheld", "honest", "--json"])).json;
  const [{ id, count, text }] = before.passages;
  expect([count, text]).toEqual([5, expect.stringContaining(WORDS[610])]);

  const after = (await owner.cli(["skill", "quote", "honest", id, "--json"])).json;
  expect(after.quotable.bytes).toBeGreaterThan(before.quotable.bytes);
  expect(await ask(bob, "honest", "600 612")).toContain(WORDS[610]);
  expect((await owner.cli(["skill", "quote", "honest", id, "--undo"])).code).toBe(0);
  expect(await ask(bob, "honest", "600 612")).not.toContain(WORDS[610]);
});

test("one setting makes fenced code quotable, and takes that back", async () => {
  await ask(bob, "coded", "0 54");
  expect(await ask(bob, "coded", "201 221")).toBe("HELD");
  await owner.cli(["skill", "quote", "coded", "--code"]);
  expect(await ask(bob, "coded", "201 221")).toBe(WORDS.slice(200, 220).join(" "));
  const { stdout } = await owner.cli(["skill", "quote", "coded", "--no-code"]);
  expect(stdout).toContain("code is private");
  expect(await ask(bob, "coded", "201 221")).toBe("HELD");
});

test("recitals are forgotten after a day, and their quarantine then ends by itself", async () => {
  async function passADay() {
    await owner.stop();
    const database = new Sqlite(owner.home.coreDatabase);
    database.exec(`UPDATE strikes SET time = time - ${DAY}`);
    database.exec(`UPDATE quarantine_ends SET until = until - ${DAY}`);
    database.close();
    await owner.start();
    await alice.control("discover", { peer: "owner", timeoutMs: 120_000 });
  }
  const recitals = async (count) => {
    for (let time = 0; time < count; time++)
      expect(await ask(alice, "daily", "0 1000")).toBe("SKILL_FAILED");
  };
  await recitals(2);
  await passADay();
  await recitals(3);
  expect(await ask(alice, "daily", "0 0")).toBe("UNKNOWN_SKILL");
  await passADay();
  expect(await ask(alice, "daily", "0 0")).toBe("Hello.");
  expect(await waiting("quarantine", "daily")).toEqual([]);
});

test("P1: extraction five words a call stops at a quarter, across an edit and a restart", async () => {
  let got = 0;
  for (let at = 0; at < 400; at += 5) {
    if (at === 100) {
      await owner.stop();
      net.skill("pieces", { body: `${prose(WORDS)}\nA new last line.`, front: { version: "2" } });
      await owner.start();
      await bob.control("discover", { peer: "owner", timeoutMs: 120_000 });
    }
    const reply = await ask(bob, "pieces", `${at} ${at + 5}`);
    if (reply.replaceAll(".", "") === WORDS.slice(at, at + 5).join(" ")) got += 5;
  }
  expect(got).toBeGreaterThan(220);
  expect(got).toBeLessThanOrEqual(250);

  await owner.control("skills/release", { skill: "pieces", peer: "bob" });
  expect(await ask(bob, "pieces", "500 510")).toContain(WORDS[505]);
});
