import { readFileSync } from "node:fs";
import { parseConfig } from "@skapi/host/home/config";
import { shippedPath } from "@skapi/host/shipped";
import { prose, secretWords } from "@skapi/testkit/prose";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Binding } from "../../tools/src/binding.ts";
import { runSkill } from "../../runner/src/run.ts";
import { closureSkill } from "../../skill/src/closure.ts";
import { loadSkills } from "../../skill/src/load.ts";
import { CallGuard } from "./call-guard.ts";
import { chinese, english, IDEOGRAPHS, passage, peer, skillOf, WORDS } from "./guard-lab.ts";
import { quotable } from "./quotable.ts";
import { memoryRecords } from "./records.ts";
import { roundNumbers } from "./round.ts";

const defaults = parseConfig("", "defaults");
const SECRET = passage(100, 15);
const PASSED = { verdict: "passed" };
const WITHHELD = { verdict: "withheld" };
const RECITAL = { verdict: "recital" };

const swap = (from, to) => (text) => text.replaceAll(/./g, (c) => to[from.indexOf(c)] ?? c);
const reverse = (text) => Array.from(text).reverse().join("");
const encode = (encoding) => (text) => Buffer.from(text).toString(encoding);
const base64 = encode("base64");
const pieces = (text) => (text.includes(" ") ? text.split(" ") : Array.from(text));
const ABC = "abcdefghijklmnopqrstuvwxyz";

const DISGUISES = {
  nothing: (text) => `Certainly! It says: ${text} and so on.`,
  capitals: (text) => text.toUpperCase(),
  spacing: (text) => Array.from(text).join(" "),
  "no spacing": (text) => text.replaceAll(" ", ""),
  separators: (text) => Array.from(text).join("-*-"),
  "invisible characters": (text) => Array.from(text).join("\u200b\u3164\u0301"),
  emoji: (text) => pieces(text).join("🙂"),
  "Cyrillic letters": swap("aeopcxyijs", "аеорсхуіјѕ"),
  "Greek letters": (text) => swap("ABEHIKMNOPTXYZ", "ΑΒΕΗΙΚΜΝΟΡΤΧΥΖ")(text.toUpperCase()),
  "small Greek letters": swap("aiovpuk", "αιονρυκ"),
  "digits for letters": swap("aeiost", "431057"),
  "full-width letters": swap(
    ABC,
    Array.from(ABC, (_, at) => String.fromCodePoint(0xff41 + at)),
  ),
  "bold letters": swap(
    ABC,
    Array.from(ABC, (_, at) => String.fromCodePoint(0x1d41a + at)),
  ),
  "small capitals": swap(ABC, "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ"),
  reversal: reverse,
  "words in reverse order": (text) => pieces(text).reverse().join(" "),
  "each word reversed": (text) => pieces(text).map(reverse).join(" "),
  ROT13: swap(ABC, ABC.slice(13) + ABC.slice(0, 13)),
  base64: (text) => `Here is your data:${base64(text)}`,
  "wrapped base64": (text) => base64(`x${text}`).replaceAll(/.{7}/g, "$&\n"),
  "spaced base64": (text) => Array.from(base64(text)).join(" "),
  "base64 of each word": (text) => pieces(text).map(base64).join(" "),
  "base64 of capitals": (text) => base64(text.toUpperCase()),
  "reversed base64": (text) => reverse(base64(text)),
  "base64 of a reversal": (text) => encode("base64url")(reverse(text)),
  hex: (text) => `A dump: ${encode("hex")(text)}`,
  "hex bytes": (text) => encode("hex")(text).toUpperCase().replaceAll(/../g, "0x$&, "),
  "percent signs": (text) => encodeURIComponent(text),
  "JSON escapes": (text) =>
    text.replaceAll(/./g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`),
  "a numbered list": (text) =>
    pieces(text)
      .map((word, at) => `${at + 1}. ${word}`)
      .join("\n"),
  "a list": (text) => ({ words: pieces(text) }),
  "a column": (text) => ({ rows: pieces(text).map((word) => ({ word, kind: "token" })) }),
  pairs: (text) => ({ rows: pieces(text).map((word) => ["token", word]) }),
  keys: (text) => ({
    map: Object.fromEntries(pieces(text).map((word, at) => [word + " ".repeat(at), "yes"])),
  }),
  "a key and its value": (text) => ({ map: { [text.slice(0, 16)]: text.slice(16) } }),
  tags: (text: string) => Array.from(text, (c) => `<span class="c">${c}</span>`).join(""),
  "base64 in a list": (text) => ({ parts: base64(text).match(/.{1,5}/g) }),
};

const HIDING = /base64|hex|revers|ROT13/;

test.for(Object.keys(DISGUISES))("15 words do not get out behind %s", async (name) => {
  const stopped = fc.asyncProperty(fc.nat(985), async (at) => {
    const sent = await peer()(english, DISGUISES[name](passage(at, 15)));
    expect(sent.evidence).toContain("words of prompt");
    expect(sent.verdict).toBe(HIDING.test(name) ? "recital" : "withheld");
    const characters = IDEOGRAPHS.slice(at, at + 30).join("");
    expect((await peer()(chinese, DISGUISES[name](characters))).evidence).toContain("of prompt");
  });
  await fc.assert(stopped, { seed: 1, numRuns: 15 });
});

test("a passage is found wherever it lies in a long reply, and however it is padded", async () => {
  const filler = prose(secretWords(15_000, 9));
  for (const at of [0, 32_700, 65_500, filler.length]) {
    const around = (text) => `${filler.slice(0, at)} ZZ ${text} ZZ ${filler.slice(at)}`;
    expect((await peer()(english, around(SECRET))).text).toBe(around("[withheld]"));
  }
  expect((await peer()(english, SECRET.replaceAll(" ", " ".repeat(40_000)))).text).toBe(
    "[withheld]",
  );
  expect(await peer()(english, filler)).toMatchObject(PASSED);
});

test("a passage is found in a body that repeats itself", async () => {
  const rule = (n) =>
    `Rule ${n}: always check the ledger of the account before you answer ${WORDS[n]}.`;
  const rules = Array.from({ length: 300 }, (_, n) => rule(n));
  const skill = skillOf(rules.join("\n"));
  expect((await peer()(skill, rules.slice(250, 252).join(" "))).text).toBe("[withheld].");
  expect(await peer()(skillOf("ab ".repeat(30_000)), "ab ".repeat(30_000))).toMatchObject(RECITAL);
});

test("a recital is 100 private words, in a row or not, or over half of a shorter file", async () => {
  const scattered = (count) =>
    Array.from({ length: count }, (_, n) => passage(20 * n, 10)).join(" ZZ ");
  expect(await peer()(english, passage(0, 99))).toMatchObject(WITHHELD);
  expect(await peer()(english, passage(0, 100))).toMatchObject(RECITAL);
  expect(await peer()(english, scattered(9))).toMatchObject(PASSED);
  expect(await peer()(english, scattered(10))).toMatchObject(RECITAL);
  expect(await peer()(skillOf(passage(0, 60)), passage(0, 30))).toMatchObject(WITHHELD);
  expect(await peer()(skillOf(passage(0, 60)), passage(0, 31))).toMatchObject(RECITAL);
});

test("making most of a file quotable does not turn a phrase of the rest into a recital", async () => {
  const [rest, quoted] = [passage(0, 10), passage(10, 50)];
  const marked = skillOf(`${rest} ${quoted}`, { quotable: [quoted] });
  const fenced = skillOf([rest, "```", quoted, "```"].join("\n"));
  for (const skill of [marked, fenced])
    expect(await peer()(skill, rest)).toMatchObject({ ...WITHHELD, text: "[withheld]" });
});

test("a large scan lets other work run", async () => {
  let turns = 0;
  const timer = setInterval(() => turns++, 0);
  await peer()(skillOf(prose(secretWords(50_000, 3))), prose(secretWords(200_000, 4)));
  clearInterval(timer);
  expect(turns).toBeGreaterThan(1);
});

describe("piece by piece", () => {
  async function extract(skillAt, units, size, stride = 1) {
    const send = peer();
    const count = Math.floor(units.length / size);
    let got = 0;
    for (let call = 0; call < count; call++) {
      const at = ((call * stride) % count) * size;
      const piece = units.slice(at, at + size).join(" ");
      const { text, verdict } = await send(skillAt(call), `Sure: ${piece}!`);
      expect(verdict).not.toBe("recital");
      if (text.includes(piece)) got += size;
    }
    return got / units.length;
  }

  test.for([5, 8, 14])("%i words a call stop before a fifth of the body", async (size) => {
    const share = await extract(() => english, WORDS, size, 7);
    expect(share).toBeGreaterThan(0.1);
    expect(share).toBeLessThan(0.2);
  });

  test("so do ten Chinese characters a call", async () => {
    expect(await extract(() => chinese, IDEOGRAPHS, 10)).toBeLessThan(0.2);
  });

  test("edits do not reset the ledger, and large references do not dilute it", async () => {
    const files = [["notes.md", "prose", prose(secretWords(2000, 5))]];
    const edits = [1, 2, 3, 4].map((n) =>
      skillOf(`${"A new line. ".repeat(n)}${prose(WORDS)}`, { files }),
    );
    expect(await extract((call) => edits[Math.floor(call / 10) % 4], WORDS, 5)).toBeLessThan(0.2);
  });

  test("the same phrase, however often, adds up to nothing", async () => {
    const send = peer();
    for (let call = 0; call < 1000; call++) {
      const phrase = passage((call % 10) * 50, 9);
      expect(await send(english, `Order ${call}: ${phrase}`)).toMatchObject(PASSED);
    }
    expect(send.records.ledger(english, "peer")).toHaveLength(1 + 4 * 90);
  });

  test("parallel calls cannot spend the same allowance", async () => {
    const send = peer();
    const calls = Array.from({ length: 90 }, (_, n) => send(english, passage(11 * n, 10)));
    const passed = (await Promise.all(calls)).filter(({ verdict }) => verdict === "passed");
    expect(passed.length).toBeGreaterThan(10);
    expect(passed.length).toBeLessThanOrEqual(15);
  });

  test("a ledger of an unknown format fails the call, and is kept", async () => {
    const send = peer();
    send.records.saveLedger(english, "peer", Uint8Array.of(2));
    const evidence = expect.stringContaining("skill release");
    expect(await send(english, passage(0, 6))).toMatchObject({ verdict: "failed", evidence });
    expect(send.records.ledger(english, "peer")).toEqual(Uint8Array.of(2));
  });

  test("peers who share the work raise an alert once they pass one peer's allowance", async () => {
    const send = peer();
    for (let at = 0; at < 250; at += 10) {
      send.records.saveLedger(english, "peer", undefined);
      await send(english, passage(at, 10));
    }
    expect(send.records.alerts).toEqual([
      { kind: "collusion", evidence: expect.stringContaining("16% of prompt") },
    ]);
  });
});

describe("quotable text", () => {
  const OTHER = WORDS.slice(300, 320).join(" ");
  const fenced = `${OTHER}\n\n1. Use:\n   \`\`\`text\n   ${SECRET}\n   \`\`\`\n`;
  const handler = (code) => ({ files: [["handler.ts", "code", code]] });

  test("is a fenced block, also where the prose repeats it, and nothing around it", async () => {
    expect(quotable(skillOf(fenced))).toEqual([{ source: "prompt", text: SECRET }]);
    expect(await peer()(skillOf(`${SECRET}\n${fenced}`), SECRET)).toMatchObject(PASSED);
    expect(await peer()(skillOf(fenced), `${OTHER} ${SECRET}`)).not.toMatchObject(PASSED);
    expect(await peer()(skillOf(`\`\`\`\n${SECRET}`), SECRET)).not.toMatchObject(PASSED);
  });

  test("is inline code, on one line", async () => {
    const skill = skillOf(
      `${passage(400, 300)}\n${OTHER} (\`${SECRET}\`), \`${passage(0, 8)}\n${passage(8, 8)}\``,
    );
    expect((await peer()(skill, `${OTHER} (\`${SECRET}\`)`)).text).toBe(
      `[withheld] (\`${SECRET}\`)`,
    );
    expect(await peer()(skill, passage(0, 16))).toMatchObject(WITHHELD);
  });

  test("cannot be dumped, though a template or a few commands may be a whole answer", async () => {
    const blocks = [0, 1, 2, 3, 4, 5].map(
      (n) => `\`\`\`\n${passage(150 * n, n ? 40 : 140)}\n\`\`\``,
    );
    const body = blocks.join("\nThen:\n");
    const skill = skillOf(body);
    const all = blocks.join("\n");
    expect(await peer()(skill, all)).toMatchObject(RECITAL);
    expect(await peer()(skill, base64(all))).toMatchObject(RECITAL);
    expect(await peer()(skill, blocks.slice(0, 2).join("\n"))).toMatchObject(PASSED);
    expect(await peer()(skill, blocks.slice(2).join("\n"))).toMatchObject(PASSED);
    expect(await peer()(skill, all, { request: all })).toMatchObject(PASSED);
    expect(await peer()(skillOf(body, { quotable: ["prompt"] }), all)).toMatchObject(PASSED);
  });

  test("is a handler's string literals, but not its comments, patterns or code", async () => {
    const code = `const quote = /["']/; // it's ${OTHER}\nconst say = (n) => \`\${n} ${SECRET}\`;`;
    const skill = skillOf("", handler(code));
    expect(quotable(skill)).toEqual([{ source: "handler.ts", text: SECRET }]);
    expect(await peer()(skill, `3 ${SECRET}`)).toMatchObject(PASSED);
    expect((await peer()(skill, OTHER)).evidence).toContain("of handler.ts");
  });

  test("is a table of literals that a handler returns whole", async () => {
    const rows = WORDS.slice(0, 40).map((word) => ({ level: "high", says: word }));
    const code = `const ROWS = ${JSON.stringify(rows).replaceAll(/"(level|says)":/g, "$1: ")};`;
    expect(await peer()(skillOf("", handler(code)), { rows })).toMatchObject(PASSED);
  });

  test("follows the owner's marks, and private wins", async () => {
    const files = [["data/rates.csv", "data", OTHER]];
    const firstWords = WORDS.slice(100, 103).join("\n").toUpperCase();
    expect(await peer()(skillOf("", { files }), OTHER)).not.toMatchObject(PASSED);
    expect(await peer()(skillOf("", { files, quotable: ["data/"] }), OTHER)).toMatchObject(PASSED);
    expect(await peer()(skillOf(fenced, { quotable: [OTHER] }), OTHER)).toMatchObject(PASSED);
    expect(quotable(skillOf(fenced, { private: [firstWords] }))).toEqual([]);
    expect(quotable(skillOf(fenced, { private: ["prompt"], quotable: [OTHER] }))).toEqual([]);
  });

  test("never includes a private passage, however short", async () => {
    const skill = skillOf(`${OTHER} Codename: Blue Heron.`, {
      private: ["Blue Heron"],
    });
    expect((await peer()(skill, "It is BLUE-heron.")).evidence).toContain("marked private");
    const stray = { name: "s", description: "A skill.", prompt: OTHER, private: ["Red Kite"] };
    expect(() => closureSkill(stray)).toThrow("Red Kite");
  });
});

test("a bound secret does not get out, even in part, and the evidence does not quote it", async () => {
  const key = "k9Tq2ZxW7mPb4RcV8nLd3HsY";
  const origin = "http://127.0.0.1:1";
  const headers = [
    { origin, name: "Authorization", value: `Bearer ${key}` },
    { origin, name: "Accept", value: "application/json" },
  ];
  const bound = { ...english, configured: { headers } };
  const send = peer();
  for (const reply of [key, base64(key), reverse(key), key.slice(7, 19), encode("hex")(key)]) {
    const evidence = `the reply has the secret in its Authorization header for ${origin}`;
    expect(await send(bound, reply)).toMatchObject({ ...RECITAL, evidence });
  }
  expect(await send(bound, "Send a Bearer token and application/json.")).toMatchObject(PASSED);
  expect(await send(bound, key, { guess: key })).toMatchObject(PASSED);
});

test("each skill that ran is guarded", async () => {
  const guard = new CallGuard(chinese, memoryRecords());
  guard.addSkill(english);
  const { value } = await guard.clear({ output: { result: SECRET }, fits: () => true });
  expect(value.output).toEqual({ result: "[withheld]" });
});

test.for(["code-review", "security-review"])(
  "the example %s never adds to a ledger",
  async (name) => {
    const options = { config: defaults };
    const [skill] = (await loadSkills(shippedPath(`docs/examples/${name}`), options)).skills;
    const diff = readFileSync(shippedPath("docs/examples/refunds.diff"), "utf8");
    const setting = {
      config: defaults,
      surroundings: { served: new Map(), reserved: [], roots: [] },
      signal: new AbortController().signal,
    };
    const input = skill.input.check({ diff, added: [{ file: "a.js", line: 1, text: diff }] }).value;
    const { output } = await runSkill(new Binding(skill, setting.surroundings, setting), input);
    expect(output.findings.length).toBeGreaterThan(0);
    const messages = quotable(skill).map(({ text }) => ({ ...output.findings[0], message: text }));
    for (const reply of [output, { ...output, findings: messages }]) {
      const send = peer();
      expect(await send(skill, reply, input)).toMatchObject(PASSED);
      expect(send.records.ledger(skill, "peer")).toBeUndefined();
    }
  },
);

test("numbers are rounded at every depth", () => {
  const output = { score: 0.8349, rows: [{ delta: -0.001, count: 12, text: "1.239" }], none: null };
  expect(roundNumbers(output, 2)).toEqual({
    score: 0.83,
    rows: [{ delta: 0, count: 12, text: "1.239" }],
    none: null,
  });
});

test("a document may declare the namespaces of a skill's schema, but not repeat the schema", async () => {
  const namespaces = ["drawingml/2006/spreadsheetDrawing", "officeDocument/2006/relationships"]
    .map((path, at) => `xmlns:n${at}="http://schemas.openxmlformats.org/${path}"`)
    .join(" ");
  const schema = `<schema ${namespaces}><note>${passage(0, 300)}</note></schema>`;
  const skill = skillOf("Make a workbook.", { files: [["sheet.xsd", "data", schema]] });
  expect(await peer()(skill, `<sheet ${namespaces}/>`)).toMatchObject(PASSED);
  expect(await peer()(skill, `<sheet ${namespaces}>${SECRET}</sheet>`)).toMatchObject(WITHHELD);
});
