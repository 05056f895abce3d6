import { DISGUISES, withFillers } from "@skapi/testkit/disguises";
import { prose, secretWords } from "@skapi/testkit/prose";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  chinese,
  english,
  IDEOGRAPHS,
  passage,
  peer,
  skillOf,
  spentPeer,
  WORDS,
} from "./guard-lab.ts";
import { memoryRecords } from "./records.ts";

const PASSED = { verdict: "passed" };
const HELD = { verdict: "held" };
const RECITAL = { verdict: "recital" };
const HIDING = /base64|hex|revers|ROT13/;

const spent = { english: await spentPeer(), chinese: peer() };
await spent.chinese(chinese, IDEOGRAPHS.slice(1500).join(""));

test.for(Object.keys(DISGUISES))(
  "past the limit, 15 words do not get out behind %s",
  async (name) => {
    const stopped = fc.asyncProperty(fc.nat(580), async (at) => {
      const sent = await spent.english(english, DISGUISES[name](passage(at, 15)));
      expect(sent.evidence).toContain("words of prompt");
      expect(sent.verdict).toBe(HIDING.test(name) ? "recital" : "held");
      const characters = IDEOGRAPHS.slice(at, at + 30).join("");
      expect((await spent.chinese(chinese, DISGUISES[name](characters))).evidence).toContain(
        "of prompt",
      );
    });
    await fc.assert(stopped, { seed: 1, numRuns: 15 });
  },
);

describe("words that recur in order", () => {
  const fillers = ["um", "ZZ QQ", "the of", "e.g. don't", WORDS[900], "1.", "的"];

  test.for(fillers)("count with the filler %s among them", async (filler) => {
    const stopped = fc.asyncProperty(
      fc.nat(500),
      fc.integer({ min: 1, max: 4 }),
      async (at, every) => {
        const sent = await spent.english(english, withFillers(passage(at, 40), every, filler));
        expect(sent.verdict).toBe("held");
        expect(Number(/(\d+) words of prompt/.exec(sent.evidence)[1])).toBeGreaterThanOrEqual(39);
      },
    );
    await fc.assert(stopped, { seed: 1, numRuns: 15 });
  });

  test.for([
    ["every fourth is left out", (words) => words.filter((_, at) => at % 4 < 3).join(" ")],
    [
      "every fourth is replaced",
      (words) => words.map((word, at) => (at % 4 < 3 ? word : "ZZ")).join(" "),
    ],
    ["no space stands beside the fillers", (words) => words.join("-ZZ-")],
    [
      "their letters are shuffled",
      (words) => words.map((word) => word.slice(1) + word[0]).join(" "),
    ],
    [
      "they are in base64 with fillers",
      (words) => Buffer.from(words.join(" ZZ ")).toString("base64"),
    ],
  ])("count if %s", async ([, write]) => {
    expect(await peer()(english, write(WORDS))).toMatchObject(RECITAL);
  });

  test("count where three passages are each other's fillers", async () => {
    const woven = WORDS.slice(0, 220).flatMap((word, at) => [
      word,
      WORDS[at + 300],
      WORDS[at + 600],
    ]);
    expect(await peer()(english, woven.join(" "))).toMatchObject(RECITAL);
  });

  test("count in Chinese too", async () => {
    expect(await peer()(chinese, IDEOGRAPHS.join("啊呀"))).toMatchObject(RECITAL);
  });

  test("are withheld with their fillers, if they are few", async () => {
    const { text } = await spent.english(
      english,
      `So: ${withFillers(passage(100, 8), 1, "um")} ends.`,
    );
    expect(text).toBe("So: [withheld] um ends.");
  });

  test("count without the words that are left out", async () => {
    const send = peer();
    await send(
      english,
      WORDS.slice(0, 99)
        .map((word, at) => (at % 4 < 3 ? word : "ZZ"))
        .join(" "),
    );
    expect(send.records.ledger(english, "peer")).toHaveLength(1 + 4 * 75);
  });

  test.for([
    ["start", [0, 1, 2, 5, 6, 9, 10, 13, 14, 17, 18]],
    ["end", [0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 18]],
  ])("count if only the three at their %s are in a row", async ([, kept]) => {
    const words = WORDS.filter((word) => word.length > 5);
    const skill = skillOf(words.join(" "));
    const send = peer();
    await send(skill, kept.map((at) => words[100 + at]).join(" "));
    expect(send.records.ledger(skill, "peer")).toHaveLength(1 + 4 * kept.length);
  });

  test("are not single digits, which any data has in order", async () => {
    const pattern = "(0[0-9])|(1[0-9])|(2[0-9])|(3[0-1])|".repeat(4);
    const send = peer();
    await send(
      skillOf("", { files: [["a.xsd", "data", pattern]] }),
      "0 x 0 9 1 x 0 9 2 0 x 9 3 0 1 ".repeat(9),
    );
    expect(send.records.ledger(english, "peer")).toBeUndefined();
  });

  test("are not found in other prose of the same language", async () => {
    const send = peer();
    expect(await send(english, prose(secretWords(15_000, 9)))).toMatchObject(PASSED);
    expect(send.records.ledger(english, "peer")).toBeUndefined();
  });
});

test("a passage is found wherever it lies in a long reply, and however it is padded", async () => {
  const filler = prose(secretWords(15_000, 9));
  for (const at of [0, 32_700, 65_500, filler.length]) {
    const around = (text) => `${filler.slice(0, at)} ZZ ZZ ZZ ${text} ZZ ZZ ZZ ${filler.slice(at)}`;
    expect((await spent.english(english, around(passage(100, 12)))).text).toBe(
      around("[withheld]"),
    );
    const gapped = around(withFillers(passage(100, 20), 1, "um"));
    expect(await spent.english(english, gapped)).toMatchObject(HELD);
  }
  const padded = passage(100, 12).replaceAll(" ", " ".repeat(40_000));
  expect((await spent.english(english, padded)).text).toBe("[withheld]");
});

test.for([11, 12, 13, 14, 15, 16])(
  "five words of %i letters are found at any offset",
  async (size) => {
    const phrase = `go do be up ${"whatever".slice(0, size - 8)}`;
    const skill = skillOf(`${passage(0, 100)} ${phrase} ${passage(100, 100)}`);
    for (let offset = 0; offset < 8; offset++) {
      const send = peer();
      // Without spaces, it is no chain.
      await send(skill, "q".repeat(offset) + phrase.replaceAll(" ", ""));
      expect(send.records.ledger(skill, "peer")).toHaveLength(1 + 4 * 5);
    }
  },
);

test("a passage is found in a body that repeats itself", async () => {
  const rule = (n) =>
    `Rule ${n}: always check the ledger of the account before you answer ${WORDS[n]}.`;
  const rules = Array.from({ length: 300 }, (_, n) => rule(n));
  expect(await peer()(skillOf(rules.join("\n")), rules.join(" "))).toMatchObject(RECITAL);
  expect(await peer()(skillOf("ab ".repeat(30_000)), "ab ".repeat(30_000))).toMatchObject(RECITAL);
});

test.for([
  [1000, 250],
  [160, 50],
  [60, 30],
])("of a file of %i words a peer may have %i, in one passage", async ([size, most]) => {
  const skill = skillOf(passage(0, size));
  expect(await peer()(skill, passage(0, most))).toMatchObject({
    ...PASSED,
    text: passage(0, most),
  });
  expect(await peer()(skill, passage(0, most + 1))).toMatchObject({
    ...HELD,
    text: passage(0, most + 1),
  });
});

test("a recital is 60% of the instructions, and any share of another file is only held", async () => {
  const scattered = (count) =>
    Array.from({ length: count }, (_, n) => passage(990 - 15 * n, 10)).join(" ZZ ");
  expect(await peer()(english, passage(0, 599))).toMatchObject(HELD);
  expect(await peer()(english, passage(0, 600))).toMatchObject(RECITAL);
  expect(await peer()(english, scattered(61))).toMatchObject(RECITAL);
  const files = [["rules.md", "prose", prose(WORDS)]];
  expect(await peer()(skillOf("Follow the rules.", { files }), prose(WORDS))).toMatchObject(HELD);
});

test("a copy of a table is no disguise, though its rows match in reverse order too", async () => {
  const rows = WORDS.slice(0, 200).map(
    (word) => `${word},Local business,${passage(0, 16).replaceAll(" ", ",")}`,
  );
  const skill = skillOf("Go.", { files: [["form.csv", "data", rows.join("\n")]] });
  expect(await peer()(skill, rows.join("\n"))).toMatchObject(HELD);
});

test("a path that a skill draws in a tree of files does not count", async () => {
  const send = peer();
  await send(
    skillOf(`${passage(0, 99)}\ndocs/\n├── adr/\n│   ├── README.md`),
    "I wrote docs/adr/README.md.",
  );
  expect(send.records.ledger(english, "peer")).toBeUndefined();
});

test("a long word does not break a chain", async () => {
  const words = WORDS.map((word, at) =>
    at % 4 ? word : `https://example.org/some-lengthy/${word}`,
  );
  const send = peer();
  await send(skillOf(words.join(" ")), ["", ...words.slice(2, 7)].join(" um "));
  expect(send.records.ledger(english, "peer")).toHaveLength(1 + 4 * 6);
});

test("making most of a file quotable does not turn a phrase of the rest into a recital", async () => {
  const [rest, quoted] = [passage(0, 10), passage(10, 50)];
  const marked = skillOf(`${rest} ${quoted}`, { quotable: [quoted] });
  expect(await peer()(marked, rest)).toMatchObject({ verdict: "withheld", text: "[withheld]" });
});

test("a large scan lets other work run", async () => {
  let turns = 0;
  const timer = setInterval(() => turns++, 0);
  await peer()(skillOf(prose(secretWords(50_000, 3))), prose(secretWords(200_000, 4)));
  clearInterval(timer);
  expect(turns).toBeGreaterThan(1);
});

describe("piece by piece", () => {
  async function extract(skillAt, units, size, { stride = 1, send = peer(), write = String } = {}) {
    const count = Math.floor(units.length / size);
    const got = [];
    for (let call = 0; call < count; call++) {
      const at = ((call * stride) % count) * size;
      const piece = write(units.slice(at, at + size).join(" "));
      const { text, verdict } = await send(skillAt(call), `Sure: ${piece}!`);
      expect(verdict).not.toBe("recital");
      if (verdict !== "held" && text.includes(piece)) got.push(at);
    }
    return { share: (got.length * size) / units.length, got };
  }

  test.for([5, 8, 14, 40])("%i words a call stop at a quarter of the body", async (size) => {
    for (const write of [String, (piece) => withFillers(piece, 1, "um er")]) {
      const { share } = await extract(() => english, WORDS, size, { stride: 7, write });
      expect(share).toBeGreaterThan(0.2);
      expect(share).toBeLessThanOrEqual(0.25);
    }
  });

  test("so do ten Chinese characters a call", async () => {
    expect((await extract(() => chinese, IDEOGRAPHS, 10)).share).toBeLessThanOrEqual(0.25);
  });

  test("edits do not reset the ledger, and large references do not dilute it", async () => {
    const files = [["notes.md", "prose", prose(secretWords(2000, 5))]];
    const edits = [1, 2, 3, 4].map((n) =>
      skillOf(`${"A new line. ".repeat(n)}${prose(WORDS)}`, { files }),
    );
    const { share } = await extract((call) => edits[Math.floor(call / 10) % 4], WORDS, 5);
    expect(share).toBeLessThan(0.26);
  });

  test("a small file is not given away as part of a large one that repeats it", async () => {
    const skill = skillOf(prose(WORDS), { files: [["short.md", "prose", passage(100, 200)]] });
    expect(await peer()(skill, passage(100, 200))).toMatchObject(HELD);
  });

  test("the same phrase, however often, adds up to nothing", async () => {
    const send = peer();
    for (let call = 0; call < 1000; call++) {
      const phrase = passage((call % 10) * 50, 9);
      expect(await send(english, `Order number: ${phrase}`)).toMatchObject(PASSED);
    }
    expect(send.records.ledger(english, "peer")).toHaveLength(1 + 4 * 90);
  });

  test("parallel calls cannot spend the same allowance", async () => {
    const send = peer();
    const calls = Array.from({ length: 90 }, (_, n) => send(english, passage(11 * n, 10)));
    const passed = (await Promise.all(calls)).filter(({ verdict }) => verdict === "passed");
    expect(passed).toHaveLength(25);
  });

  test("a ledger of an unknown format fails the call, and is kept", async () => {
    const send = peer();
    send.records.saveLedger(english, "peer", Uint8Array.of(2));
    const evidence = expect.stringContaining("skill release");
    expect(await send(english, passage(0, 6))).toMatchObject({ verdict: "failed", evidence });
    expect(send.records.ledger(english, "peer")).toEqual(Uint8Array.of(2));
  });

  test("ten peers together get half, and the owner is told", async () => {
    const records = memoryRecords();
    const all = new Set();
    for (const stride of [1, 3, 7, 9, 11, 13, 17, 19, 21, 23]) {
      records.saveLedger(english, "peer", undefined);
      const { got, share } = await extract(() => english, WORDS, 10, {
        stride,
        send: peer(records),
      });
      expect(share).toBe(0.25);
      for (const at of got) all.add(at);
    }
    expect(all.size * 10).toBe(500);
    expect(records.alerts[0]).toContain("of prompt, which is half");
  });

  test("no sequence of calls gets more than a quarter in pieces of five, with or without fillers", async () => {
    const unique = Array.from(WORDS.slice(0, 600), (word, n) => `${word}x${n.toString(26)}`);
    const skill = skillOf(prose(unique));
    const call = fc.record({
      slices: fc.array(fc.tuple(fc.nat(560), fc.integer({ min: 3, max: 40 })), { maxLength: 4 }),
      between: fc.constantFrom(" ", " ZZ ", " ZZ QQ "),
      asList: fc.boolean(),
    });
    const holds = fc.asyncProperty(
      fc.array(call, { minLength: 40, maxLength: 60 }),
      async (replies) => {
        const send = peer();
        const got = new Set();
        for (const { slices, between, asList } of replies) {
          const parts = slices.map(([from, size]) => unique.slice(from, from + size).join(between));
          const { text, verdict } = await send(skill, {
            result: asList ? parts : parts.join("\n- "),
          });
          if (verdict === "held") continue;
          const words = ([text].flat() as string[]).join(" ").match(/\w{3,}/g) ?? [];
          const places = words.map((word) => unique.indexOf(word));
          for (let start = 0, end = 1; start < places.length; start = end++) {
            while (places[start] >= 0 && places[end] === places[end - 1] + 1) end++;
            if (end - start >= 5) for (const place of places.slice(start, end)) got.add(place);
          }
        }
        expect(got.size).toBeGreaterThan(100);
        expect(got.size).toBeLessThanOrEqual(unique.length / 4);
      },
    );
    await fc.assert(holds, { seed: 1, numRuns: 10, endOnFailure: true });
  });
});
