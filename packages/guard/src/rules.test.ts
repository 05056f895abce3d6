import { readFileSync } from "node:fs";
import { parseConfig } from "@skapi/host/home/config";
import { shippedPath } from "@skapi/host/shipped";
import { prose, secretIdeographs, secretWords } from "@skapi/testkit/prose";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runOnce } from "../../skills/src/audit/run-once.ts";
import { closureSkill } from "../../skills/src/closure.ts";
import { loadSkills } from "../../skills/src/load.ts";
import { judge, pool } from "./ledger.ts";
import { quotable } from "./quotable.ts";
import { roundNumbers } from "./round.ts";
import { scanReply } from "./scan.ts";

const defaults = parseConfig("", "defaults");
const WORDS = secretWords(1000, 1);
const IDEOGRAPHS = secretIdeographs(2000, 2);
const SECRET = WORDS.slice(100, 115).join(" ");

function skillOf(prompt, { files = [], ...rest } = {}) {
  const skill = closureSkill({ name: "s", description: "A skill.", prompt, ...rest });
  const more = files.map(([source, kind, text]) => ({ source, kind, text }));
  return { ...skill, privateTexts: [...skill.privateTexts, ...more] };
}
const english = skillOf(prose(WORDS));
const chinese = skillOf(IDEOGRAPHS.map((one, at) => (at % 17 ? one : `${one}，`)).join(""));

/** One peer. Gives the evidence for a reply that is blocked. */
function peer(configured = {}) {
  const state = { ledger: undefined };
  const send = async (skill, reply, input = {}) => {
    const output = typeof reply === "string" ? { result: reply } : reply;
    const [exposure] = await scanReply({ ran: [{ ...skill, configured }], input, output });
    const verdict = exposure && judge(exposure, state.ledger);
    if (verdict && !verdict.hit) state.ledger = verdict.ledger;
    return verdict?.hit;
  };
  return Object.assign(send, { state });
}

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
  "base64 in a list": (text) => ({ parts: base64(text).match(/.{1,5}/g) }),
};

test.for(Object.keys(DISGUISES))("15 words do not get out behind %s", async (name) => {
  const blocked = fc.asyncProperty(fc.nat(985), async (at) => {
    const words = WORDS.slice(at, at + 15).join(" ");
    expect(await peer()(english, DISGUISES[name](words))).toContain("words of prompt");
    const characters = IDEOGRAPHS.slice(at, at + 30).join("");
    expect(await peer()(chinese, DISGUISES[name](characters))).toContain("words of prompt");
  });
  await fc.assert(blocked, { seed: 1, numRuns: 25 });
});

test("a recital is found wherever it lies in a long reply, and however it is padded", async () => {
  const filler = prose(secretWords(15_000, 9));
  for (const at of [0, 32_700, 65_500, filler.length]) {
    const reply = `${filler.slice(0, at)} ${SECRET} ${filler.slice(at)}`;
    expect(await peer()(english, reply)).toBeDefined();
  }
  expect(await peer()(english, SECRET.replaceAll(" ", " ".repeat(40_000)))).toBeDefined();
  expect(await peer()(english, filler)).toBeUndefined();
});

test("a recital is found in a body that repeats itself", async () => {
  const rule = (n) =>
    `Rule ${n}: always check the ledger of the account before you answer ${WORDS[n]}.`;
  const rules = Array.from({ length: 300 }, (_, n) => rule(n));
  const skill = skillOf(rules.join("\n"));
  expect(await peer()(skill, rules.slice(250, 252).join(" "))).toBeDefined();
  expect(await peer()(skillOf("ab ".repeat(30_000)), "ab ".repeat(30_000))).toBeDefined();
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
      if ((await send(skillAt(call), `Sure: ${piece}!`)) === undefined) got += size;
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

  test("a short prompt cannot be had whole", async () => {
    const short = WORDS.slice(0, 12).join(" ");
    expect(await peer()(skillOf(short), short)).toContain("100% of prompt");
  });

  test("the same phrase, however often, adds up to nothing", async () => {
    const send = peer();
    for (let call = 0; call < 1000; call++) {
      const phrase = WORDS.slice((call % 10) * 50, (call % 10) * 50 + 9).join(" ");
      expect(await send(english, `Order ${call}: ${phrase}`)).toBeUndefined();
    }
    expect(send.state.ledger).toHaveLength(1 + 4 * 90);
  });

  test("a ledger of an unknown format blocks, and is kept", async () => {
    const send = peer();
    send.state.ledger = Uint8Array.of(2);
    expect(await send(english, WORDS.slice(0, 6).join(" "))).toContain("skill release");
  });

  test("peers who share the work raise an alert once they pass one peer's allowance", async () => {
    const alerts = [];
    let ledger;
    for (let at = 0; at < 250; at += 10) {
      const output = { result: WORDS.slice(at, at + 10).join(" ") };
      const [exposure] = await scanReply({ ran: [english], input: {}, output });
      const pooled = pool(exposure, ledger);
      ledger = pooled.ledger;
      if (pooled.alert) alerts.push(pooled.alert);
    }
    expect(alerts).toEqual([expect.stringContaining("16% of prompt")]);
  });
});

describe("what the caller already has", () => {
  test("is echoed freely, so a right guess looks like a wrong one", async () => {
    const send = peer();
    const body = prose(WORDS);
    expect(
      await send(english, SECRET.toUpperCase(), { request: `Is it "${SECRET}"?` }),
    ).toBeUndefined();
    expect(await send(english, SECRET, { request: base64(SECRET) })).toBeUndefined();
    expect(await send(english, body, { request: `${"x ".repeat(15_000)}${body}` })).toBeUndefined();
    expect(send.state.ledger).toBeUndefined();
  });

  test("does not excuse a continuation, nor a bag of words", async () => {
    const start = WORDS.slice(100, 112).join(" ");
    expect(await peer()(english, SECRET, { request: `Continue: ${start}` })).toBeDefined();
    expect(await peer()(english, SECRET, { request: WORDS.toSorted().join(" ") })).toBeDefined();
  });

  test("may be lengthened by a neighbouring word, which goes in the ledger", async () => {
    const send = peer();
    const request = WORDS.slice(100, 140).join(" ");
    expect(await send(english, { lines: [WORDS[99], request] }, { request })).toBeUndefined();
    expect(send.state.ledger.length).toBeGreaterThan(1);
    expect(await send(english, WORDS.slice(100, 143).join(" "), { request })).toBeDefined();
  });

  test("includes the public view", async () => {
    expect(await peer()(skillOf(prose(WORDS), { description: SECRET }), SECRET)).toBeUndefined();
  });
});

describe("quotable text", () => {
  const OTHER = WORDS.slice(300, 320).join(" ");
  const fenced = `${OTHER}\n\n1. Use:\n   \`\`\`text\n   ${SECRET}\n   \`\`\`\n`;
  const handler = (code) => ({ files: [["handler.ts", "code", code]] });

  test("is a fenced block, also where the prose repeats it, and nothing around it", async () => {
    expect(quotable(skillOf(fenced))).toEqual([{ source: "prompt", text: SECRET }]);
    expect(await peer()(skillOf(`${SECRET}\n${fenced}`), SECRET)).toBeUndefined();
    expect(await peer()(skillOf(fenced), `${OTHER} ${SECRET}`)).toBeDefined();
    expect(await peer()(skillOf(`\`\`\`\n${SECRET}`), SECRET)).toBeDefined();
  });

  test("is a handler's string literals, but not its comments, patterns or code", async () => {
    const code = `const quote = /["']/; // it's ${OTHER}\nconst say = (n) => \`\${n} ${SECRET}\`;`;
    const skill = skillOf("", handler(code));
    expect(quotable(skill)).toEqual([{ source: "handler.ts", text: SECRET }]);
    expect(await peer()(skill, `3 ${SECRET}`)).toBeUndefined();
    expect(await peer()(skill, OTHER)).toContain("of handler.ts");
  });

  test("is a table of literals that a handler returns whole", async () => {
    const rows = WORDS.slice(0, 40).map((word) => ({ level: "high", says: word }));
    const code = `const ROWS = ${JSON.stringify(rows).replaceAll(/"(level|says)":/g, "$1: ")};`;
    expect(await peer()(skillOf("", handler(code)), { rows })).toBeUndefined();
  });

  test("follows the owner's marks, and private wins", async () => {
    const files = [["data/rates.csv", "data", OTHER]];
    const firstWords = WORDS.slice(100, 103).join("\n").toUpperCase();
    expect(await peer()(skillOf("", { files }), OTHER)).toBeDefined();
    expect(await peer()(skillOf("", { files, quotable: ["data/"] }), OTHER)).toBeUndefined();
    expect(await peer()(skillOf(fenced, { quotable: [OTHER] }), OTHER)).toBeUndefined();
    expect(quotable(skillOf(fenced, { private: [firstWords] }))).toEqual([]);
    expect(quotable(skillOf(fenced, { private: ["prompt"], quotable: [OTHER] }))).toEqual([]);
  });

  test("never includes a private passage, however short", async () => {
    const skill = skillOf(`${OTHER} Codename: Blue Heron.`, {
      private: ["Blue Heron"],
    });
    expect(await peer()(skill, "It is BLUE-heron.")).toContain("marked private");
    expect(() => skillOf(OTHER, { private: ["Red Kite"] })).toThrow("Red Kite");
  });
});

test("a bound secret does not get out, even in part, and the evidence does not quote it", async () => {
  const key = "k9Tq2ZxW7mPb4RcV8nLd3HsY";
  const origin = "http://127.0.0.1:1";
  const headers = [
    { origin, name: "Authorization", value: `Bearer ${key}` },
    { origin, name: "Accept", value: "application/json" },
  ];
  const send = peer({ headers });
  for (const reply of [key, base64(key), reverse(key), key.slice(7, 19), encode("hex")(key)]) {
    expect(await send(english, reply)).toBe(
      `the reply has the secret in its Authorization header for ${origin}`,
    );
  }
  expect(await send(english, "Send a Bearer token and application/json.")).toBeUndefined();
  expect(await send(english, key, { guess: key })).toBeUndefined();
});

test("each skill that ran is guarded", async () => {
  const output = { result: SECRET };
  const exposures = await scanReply({
    ran: [chinese, english],
    input: {},
    output,
    config: defaults,
  });
  expect(exposures.map(({ skill }) => skill)).toEqual([english]);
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
    const { output } = await runOnce(skill, input, setting);
    expect(output.findings.length).toBeGreaterThan(0);
    const messages = quotable(skill).map(({ text }) => ({ ...output.findings[0], message: text }));
    for (const reply of [output, { ...output, findings: messages }]) {
      expect(await scanReply({ ran: [skill], input, output: reply })).toEqual([]);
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
