import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { prose } from "@skapi/testkit/prose";
import { afterAll, describe, expect, test } from "vitest";
import { CallGuard } from "./call-guard.ts";
import { english, passage, skillOf, spentPeer, WORDS } from "./guard-lab.ts";
import { memoryRecords } from "./records.ts";

const dir = mkdtempSync(join(tmpdir(), "skapi-guard-"));
afterAll(() => rmSync(dir, { recursive: true }));
let count = 0;
function changed(path, content) {
  const file = join(dir, String(++count));
  writeFileSync(file, content);
  return { path, file, before: undefined };
}

/** One call. With `verdict`, it has a reviewer that gives that. */
function call({
  verdict,
  skill = english,
  records = memoryRecords(),
  room,
}: Record<string, any> = {}) {
  const submissions = [];
  const reviewer = verdict && (async (one) => verdict(submissions.push(one)));
  const guard = new CallGuard(skill, records, reviewer, room);
  return {
    guard,
    submissions,
    shown: () => ((records.ledger(skill, "peer")?.length ?? 1) - 1) / 4,
    write: async (text, outlet = "file") =>
      (await guard.check({ to: outlet, values: { text } }, outlet)).value,
    clear: async (...changes) =>
      (await guard.clear({ output: { result: "Done." }, fits: () => true, changes })).value,
  };
}
const passes = () => undefined;
const OWN_WORDS = "Nothing here is the skill's. ".repeat(4);

describe("a write that is past the limit", () => {
  test("is refused once, with its passage, and costs nothing if it is then reworded", async () => {
    const { write, clear, shown, guard } = call();
    const objection = await write(`${passage(0, 300)} ZZ ZZ ZZ ${passage(500, 10)}`);
    expect(objection).toContain(`"${passage(0, 5)}`);
    expect(objection).not.toContain(passage(500, 5));
    expect(await write(OWN_WORDS)).toBeUndefined();
    expect(await clear(changed("a", OWN_WORDS))).toMatchObject({ hold: undefined });
    expect(shown()).toBe(0);
    expect(guard.remarks).toContain("refused 300 words of prompt");
  });

  test("goes through the second time, and the result is held with what a release would give", async () => {
    const { write, clear, shown } = call();
    const text = passage(0, 300);
    expect([await write(text), await write(text)]).toEqual([expect.any(String), undefined]);
    const { given } = (await clear(changed("a", text))).hold;
    expect(given[0].prints.length).toBeGreaterThan(290);
    expect(given[0].passages[0].text.replaceAll(/[.\s]+/g, " ")).toContain(text);
    expect(shown()).toBe(0);
  });

  test("is refused again while the model is still rewording it", async () => {
    const { write } = call();
    expect(await write(passage(0, 400))).toBeDefined();
    expect(await write(passage(0, 300))).toBeDefined();
  });

  test("is refused while a call beside it has the room, so that neither is held", async () => {
    const records = memoryRecords();
    const [first, second] = [call({ records }), call({ records })];
    expect(await first.write(passage(0, 200))).toBeUndefined();
    expect(await second.write(passage(300, 200))).toBeDefined();
    first.guard[Symbol.dispose]();
    expect(await second.write(passage(600, 200))).toBeUndefined();
  });

  test("is refused only for the words that the peer does not have, and passes with those changed", async () => {
    const { records } = await spentPeer();
    const { write } = call({ records });
    const [known, next] = [passage(700, 150), passage(850, 2)];
    expect(await write(`${known} ${next}`)).toContain(`- only "${next}`);
    expect(await write(`${known} other words`)).toBeUndefined();
  });

  test("never goes outside", async () => {
    const { write, shown } = call();
    for (const _ of [1, 2, 3]) expect(await write(passage(0, 300), "outside")).toContain("never");
    expect([await write(passage(0, 20), "outside"), shown()]).toEqual([undefined, 20]);
  });

  test.for([2, 4, 10, 30])("may be made of writes of %i words", async (size) => {
    const { write } = call();
    let at = 0;
    while ((await write(passage(at, size))) === undefined) at += size;
    expect(at).toBeGreaterThan(220);
    expect(at).toBeLessThanOrEqual(250);
  });
});

test("a recital stops every later check", async () => {
  const { guard } = call();
  const stop = { ok: false, error: { recital: true } };
  expect(await guard.checkAnswer(prose(WORDS))).toMatchObject(stop);
  expect(await guard.clear({ output: {}, fits: () => true })).toMatchObject(stop);
});

describe("what is only given to a program", () => {
  test("is kept off the ledger if the reviewer passes the run", async () => {
    const { write, clear, shown } = call({ verdict: passes });
    expect(await write(passage(0, 350), "program")).toBeUndefined();
    expect(await clear(changed("a", OWN_WORDS))).toMatchObject({ hold: undefined });
    expect(shown()).toBe(0);
  });

  test("counts if there is no reviewer", async () => {
    const { write, clear, shown } = call();
    expect(await write(passage(0, 350), "program")).toContain("not run");
    expect(await write(passage(0, 50), "program")).toBeUndefined();
    await clear();
    expect(shown()).toBe(50);
  });

  test("counts once it is in a file, whatever the reviewer says, and the model is warned", async () => {
    const { write, clear, guard } = call({ verdict: passes });
    const file = changed("a", passage(0, 350));
    await write(passage(0, 350), "program");
    expect((await guard.checkFiles([file], "shell")).value).toContain("the file a");
    expect((await clear(file)).hold.reason).toContain("350 words");
  });

  test("is no recital if it is the skill's code", async () => {
    const skill = skillOf(`Run this:\n\`\`\`sh\n${passage(0, 200)}\n\`\`\``);
    const { write, guard } = call({ verdict: passes, skill });
    await write(passage(0, 200), "program");
    expect(guard.stop).toBeUndefined();
    const prose = call({ verdict: passes });
    await prose.write(passage(0, 700), "program");
    expect(prose.guard.stop.recital).toBe(true);
  });
});

test("what was written to a file and edited away counts, unless a program may have needed it", async () => {
  const { write, clear, shown } = call({ verdict: passes });
  await write(passage(0, 100));
  await clear(changed("a", "In a cipher now."));
  expect(shown()).toBe(100);
});

test("what a script takes from the skill counts, though the shell then disguises it", async () => {
  const skill = skillOf("Go.", { files: [["rules.md", "prose", prose(WORDS)]] });
  const { write, clear, guard } = call({ verdict: passes, skill });
  await write("copy rules", "program");
  await guard.checkFiles([changed("a", prose(WORDS))], "script");
  expect((await clear(changed("a", "In a cipher now."))).hold.reason).toContain("of rules.md");
});

describe("the reviewer", () => {
  test("is not asked about under 100 bytes, unless a program has written a file", async () => {
    const { guard, write, clear, submissions } = call({ verdict: passes });
    guard.noteAnswer("x".repeat(60));
    await write("ls", "program");
    await clear();
    expect(submissions).toEqual([]);
    await clear(changed("a.gz", gzipSync("Packed words.")));
    expect(submissions).toMatchObject([{ files: [{ path: "a.gz", text: "Packed words." }] }]);
  });

  test("is asked about short answers too, once a peer has had 100 bytes of different ones", async () => {
    const records = memoryRecords();
    async function isReviewed(answer) {
      const { guard, clear, submissions } = call({ verdict: passes, records });
      guard.noteAnswer(answer);
      await clear();
      return submissions.length > 0;
    }
    const answers = [...Array.from({ length: 30 }, () => "yes"), "a".repeat(90)];
    for (const answer of answers) expect(await isReviewed(answer)).toBe(false);
    const other = call({ records });
    await other.write(passage(0, 20));
    await other.clear();
    const later = ["c".repeat(90), OWN_WORDS, "d".repeat(90), "yes"];
    expect(await Array.fromAsync(later, isReviewed)).toEqual([true, true, true, false]);
  });

  test("is asked before an outside effect, and then only about what is new", async () => {
    const { guard, write, clear, submissions } = call({ verdict: passes });
    await write("x".repeat(60), "outside");
    await write("y".repeat(60), "outside");
    guard.noteAnswer(OWN_WORDS);
    await clear();
    const starts = submissions.map(({ written }) => written.map(({ values }) => values.text[0]));
    expect(starts).toEqual([["x", "y"], ["N"]]);
  });

  test("is asked once about outside effects that are asked for together, and stops them all", async () => {
    const { write, submissions } = call({ verdict: () => "a retelling" });
    const told = await Promise.all(["a", OWN_WORDS, "b"].map((text) => write(text, "outside")));
    expect(told).toEqual(told.map(() => expect.stringContaining("not done")));
    expect(submissions.map(({ written }) => written.length)).toEqual([3]);
  });

  test("stops every outside effect with a disclosure, and the result is held", async () => {
    const { write, clear, submissions } = call({ verdict: () => "a retelling" });
    expect(await write(OWN_WORDS, "outside")).toContain("not done");
    expect(await write("ok", "outside")).toContain("not done");
    expect((await clear()).hold.reason).toBe("a retelling");
    expect(submissions).toHaveLength(1);
  });

  test("is shown the instructions, and only those files that were read", async () => {
    const files = ["a.md", "b.md"].map((name) => [name, "prose", name]);
    const skill = skillOf("Go.", { files });
    const { guard, clear, submissions } = call({ verdict: passes, skill });
    guard.noteShown({ skill: skill.view.name, source: "b.md" });
    guard.noteAnswer(OWN_WORDS);
    await clear();
    expect(submissions[0].skills[0].texts.map(({ source }) => source)).toEqual(["prompt", "b.md"]);
  });

  test("is shown once, and in order, what a script printed of a file as JSON", async () => {
    const lines = (from) => [0, 20, 40].map((at) => passage(from + at, 20)).join("\n");
    const files = [
      ["a.md", "prose", [lines(0), passage(500, 50), lines(100)].join("\n")],
      ["b.md", "prose", lines(200)],
    ];
    const skill = skillOf("Go.", { files });
    const { guard, clear, submissions } = call({ verdict: passes, skill });
    await guard.noteTold([JSON.stringify({ b: lines(200), late: lines(100), early: lines(0) })]);
    guard.noteAnswer(OWN_WORDS);
    await clear();
    expect(submissions[0].skills[0].texts.slice(1).map(({ text }) => text)).toEqual([
      `${lines(0)}\n\n…\n${lines(100)}`,
      lines(200),
    ]);
  });
});

test("all that programs wrote is reviewed, or else the result is held", async () => {
  const filler = "1,2,3\n".repeat(200_000);
  const files = [changed("a.csv", `${filler}In the middle.\n${filler}`), changed("b.txt", "Last.")];
  const [roomy, tight] = [3e6, 2e6].map((room) => call({ verdict: passes, room }));
  for (const { write } of [roomy, tight]) await write("./make-data", "program");
  expect((await roomy.clear(...files)).hold).toBeUndefined();
  const [large, small] = roomy.submissions[0].files;
  expect([large.text.includes("In the middle."), small.text]).toEqual([true, "Last."]);
  expect((await tight.clear(...files)).hold.reason).toContain("limits.reviewed_text");
  expect(tight.submissions).toEqual([]);
});
