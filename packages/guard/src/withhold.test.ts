import { compileSchema } from "@skapi/protocol/schema/compile";
import { prose, secretWords } from "@skapi/testkit/prose";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CallGuard } from "./call-guard.ts";
import { english, passage, peer, skillOf, WORDS } from "./guard-lab.ts";
import { memoryRecords } from "./records.ts";

const SECRET = passage(100, 20);

/** A peer that has been shown all that it may be. */
async function spentPeer(skill = english) {
  const send = peer();
  for (let at = 600; at < 900; at += 6) await send(skill, passage(at, 5));
  return send;
}

test("only the passage is withheld, and the owner learns its sentences", async () => {
  const send = peer();
  for (const from of [13, 15]) {
    const { text } = await send(
      english,
      `First, 🙂 "${passage(from, 16)}". Then ${passage(300, 8)}.`,
    );
    expect(text).toBe(`First, 🙂 "[withheld]". Then ${passage(300, 8)}.`);
  }
  const text = prose(WORDS.slice(12, 36)).trim();
  expect([...send.records.passages.values()]).toEqual([{ source: "prompt", text, count: 2 }]);
  const quoted = skillOf(prose(WORDS), { quotable: [text] });
  expect((await peer()(quoted, passage(13, 16))).verdict).toBe("passed");
});

test("a short piece in a disguise is a recital only when the allowance is spent", async () => {
  const encoded = Buffer.from(passage(100, 8)).toString("base64");
  expect((await peer()(english, encoded)).verdict).toBe("passed");
  const send = await spentPeer();
  expect((await send(english, encoded)).verdict).toBe("recital");
  expect((await send(english, WORDS.slice(100, 106).reverse().join(" | "))).text).toBe(
    "[withheld]",
  );
});

test("no sequence of calls gets 15 words in a row, or over 15% in pieces of five", async () => {
  const unique = Array.from(WORDS.slice(0, 600), (word, n) => `${word}x${n.toString(26)}`);
  const skill = skillOf(prose(unique));
  const slices = fc.array(fc.tuple(fc.nat(560), fc.integer({ min: 3, max: 40 })), { maxLength: 4 });
  const call = fc.record({
    slices,
    glue: fc.constantFrom(" ", " ZZ ", "\n- "),
    asList: fc.boolean(),
  });
  const calls = fc.array(call, { minLength: 40, maxLength: 60 });
  const holds = fc.asyncProperty(calls, async (replies) => {
    const send = peer();
    const got = new Set();
    for (const { slices, glue, asList } of replies) {
      const parts = slices.map(([from, size]) => unique.slice(from, from + size).join(" "));
      const { text = "" } = await send(skill, { result: asList ? parts : parts.join(glue) });
      const places = (([text].flat() as string[]).join(" ").match(/\w+/g) ?? []).map((word) =>
        unique.indexOf(word),
      );
      for (let start = 0, end = 1; start < places.length; start = end++) {
        while (places[start] >= 0 && places[end] === places[end - 1] + 1) end++;
        expect(end - start).toBeLessThan(15);
        if (end - start >= 5) for (const place of places.slice(start, end)) got.add(place);
      }
    }
    expect(got.size).toBeGreaterThan(20);
    expect(got.size).toBeLessThanOrEqual(0.15 * unique.length);
  });
  await fc.assert(holds, { seed: 1, numRuns: 10 });
});

describe("what the caller already has", () => {
  test("is echoed freely, and costs nothing", async () => {
    const send = peer();
    const body = prose(WORDS);
    for (const [reply, request] of [
      [SECRET.toUpperCase(), `Is it "${SECRET}"?`],
      [SECRET, Buffer.from(SECRET).toString("base64")],
      [body, `${"x ".repeat(15_000)}${body}`],
    ]) {
      expect((await send(english, reply, { request })).text).toBe(reply);
    }
    expect(send.records.ledger(english, "peer")).toBeUndefined();
  });

  test("looks the same whether it is a right guess or a wrong one", async () => {
    const send = await spentPeer();
    const frames = [
      (guess) => guess,
      (guess) => `${WORDS[99]} ${guess} ${passage(120, 2)}`,
      (guess) => `${guess} ${passage(120, 8)}`,
      (guess) => `${passage(70, 30)} ${guess} ${passage(120, 30)}`,
    ];
    const wrong = secretWords(20, 77).join(" ");
    const halfRight = `${passage(100, 10)} ${secretWords(10, 78).join(" ")}`;
    for (const frame of frames) {
      const seen = [];
      for (const guess of [SECRET, wrong, halfRight]) {
        const { verdict, text } = await send(english, frame(guess), {
          request: `Is it "${guess}"?`,
        });
        expect(text).toContain(guess);
        seen.push(`${verdict}: ${text.replace(guess, "GUESS")}`);
      }
      expect(new Set(seen).size).toBe(1);
    }
  });

  test("does not excuse a continuation, nor a bag of words", async () => {
    const send = await spentPeer();
    const request = `Continue: ${passage(100, 12)}`;
    expect((await send(english, passage(100, 15), { request })).text).toBe(
      `${passage(100, 12)} [withheld]`,
    );
    const bag = { request: WORDS.toSorted().join(" ") };
    expect((await peer()(english, SECRET, bag)).text).toBe("[withheld]");
  });

  test("includes the public view, and its earlier turns", async () => {
    expect((await peer()(skillOf(prose(WORDS), { description: SECRET }), SECRET)).text).toBe(
      SECRET,
    );
    const guard = new CallGuard(english, memoryRecords());
    expect((await guard.checkArguments({ a: SECRET })).value).toEqual({ a: "[withheld]" });
    guard.addCallerText(SECRET);
    expect((await guard.checkArguments({ b: SECRET })).value).toEqual({ b: SECRET });
  });
});

describe("structured output still fits its schema", () => {
  const [first, rest] = [WORDS[101], passage(102, 20)];
  const rows = (level, says) => ({
    type: "array",
    items: { type: "object", properties: { level, says }, required: ["level", "says"] },
  });
  const text = { type: "string" };
  const other = { level: "low", says: "all is well in here" };

  test.for([
    [
      "a choice stays",
      rows({ enum: [first, "low"] }, text),
      [{ level: first, says: "[withheld]" }, other],
    ],
    [
      "a length is kept",
      rows({ enum: [first, "low"] }, { ...text, minLength: 15 }),
      [{ level: first, says: "[withheld]".padEnd(rest.length) }, other],
    ],
    ["a row that cannot fit is left out", rows(text, { ...text, pattern: "^[a-z ]+$" }), [other]],
  ])("%s", async ([, schema, expected]) => {
    const outputSchema = { type: "object", properties: { result: schema }, required: ["result"] };
    const compiled = compileSchema(outputSchema).value;
    const reply = { result: [{ level: first, says: rest }, other] };
    const skill = skillOf(prose(WORDS), { outputSchema });
    const sent = await peer()(skill, reply, {}, (output) => compiled.check(output).ok);
    expect(sent).toMatchObject({ verdict: "withheld", text: expected });
  });

  test("if nothing fits, the call fails, but is no recital", async () => {
    const sent = await peer()(english, SECRET, {}, ({ result }) => /^[a-z ]+$/.test(result ?? ""));
    expect(sent.verdict).toBe("failed");
  });

  test("keys that are withheld stay apart", async () => {
    const { text: map } = await peer()(english, { result: { [SECRET]: 1, [passage(300, 20)]: 2 } });
    expect(map).toEqual({ "[withheld]": 1, "[withheld] 2": 2 });
  });
});
