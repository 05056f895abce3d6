import { compileSchema } from "@skapi/protocol/schema/compile";
import { prose, secretWords } from "@skapi/testkit/prose";
import { describe, expect, test } from "vitest";
import { english, passage, peer, skillOf, spentPeer, WORDS } from "./guard-lab.ts";

const SECRET = passage(100, 20);

test("only the passage is withheld, and the owner learns its sentences", async () => {
  const send = await spentPeer();
  send.records.passages.clear();
  for (const from of [13, 15]) {
    const { text } = await send(
      english,
      `First, 🙂 "${passage(from, 14)}". Then ${passage(600, 8)}.`,
    );
    expect(text).toBe(`First, 🙂 "[withheld]". Then ${passage(600, 8)}.`);
  }
  const text = prose(WORDS.slice(12, 36)).trim();
  expect([...send.records.passages.values()]).toEqual([{ source: "prompt", text, count: 2 }]);
  const quoted = skillOf(prose(WORDS), { quotable: [text] });
  expect((await send(quoted, passage(13, 14))).verdict).toBe("passed");
});

test("what the peer has been given before stays, and code gets no hole", async () => {
  const send = await spentPeer();
  for (const between of [" ", " um "]) {
    const [known, next] = [passage(820, 30), passage(850, 3)].map((text) =>
      text.replaceAll(" ", between),
    );
    expect((await send(english, `${known} ${next}.`)).text).toBe(`${known} [withheld].`);
  }
  expect((await send(english, `Run:\n\`\`\`\n${passage(0, 8)}\n\`\`\``)).verdict).toBe("held");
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
      (guess) => `${passage(88, 12)} ${guess} ${passage(120, 12)}`,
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
    expect((await send(english, SECRET, bag)).verdict).toBe("held");
  });

  test("includes the public view", async () => {
    const send = await spentPeer();
    expect((await send(skillOf(prose(WORDS), { description: SECRET }), SECRET)).verdict).toBe(
      "passed",
    );
  });

  test("includes a passage that it sent with other words among them", async () => {
    const clause = WORDS.slice(100, 130).join(" hereby ");
    expect((await (await spentPeer())(english, clause, { request: clause })).verdict).toBe(
      "passed",
    );
  });
});

describe("structured output still fits its schema", () => {
  const [first, rest] = [WORDS[101], passage(102, 12)];
  const rows = (level, says) => ({
    type: "array",
    items: { type: "object", properties: { level, says }, required: ["level", "says"] },
  });
  const text = { type: "string" };
  const other = { level: "low", says: "nothing more here" };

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
    const sent = await (await spentPeer())(skill, reply, {}, (output) => compiled.check(output).ok);
    expect(sent).toMatchObject({ verdict: "withheld", text: expected });
  });

  test("if nothing fits, the result is held, whole", async () => {
    const sent = await (
      await spentPeer()
    )(english, passage(100, 12), {}, ({ result }) => /^[a-z ]+$/.test(result ?? ""));
    expect(sent).toMatchObject({ verdict: "held", text: passage(100, 12) });
  });

  test("keys that are withheld stay apart", async () => {
    const { text: map } = await (
      await spentPeer()
    )(english, { result: { [passage(100, 12)]: 1, [passage(300, 12)]: 2 } });
    expect(map).toEqual({ "[withheld]": 1, "[withheld] 2": 2 });
  });
});
