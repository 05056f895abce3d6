import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { prose, secretWords } from "@skapi/testkit/prose";
import { zipSync } from "fflate";
import { afterAll, describe, expect, test } from "vitest";
import { CallGuard } from "../call-guard.ts";
import { english, passage, skillOf, WORDS } from "../guard-lab.ts";
import { memoryRecords } from "../records.ts";
import { newTextOf } from "./file-text.ts";
import { newRoom } from "./unpack.ts";

const dir = mkdtempSync(join(tmpdir(), "skapi-guard-"));
afterAll(() => rmSync(dir, { recursive: true }));
let count = 0;
function onDisk(content) {
  const file = join(dir, String(++count));
  writeFileSync(file, content);
  return file;
}
const change = (path, content, before) => ({
  path,
  file: onDisk(content),
  before: before === undefined ? undefined : onDisk(before),
});
const guardOf = (records = memoryRecords(), called = english) => new CallGuard(called, records);
const clear = (changes, guard = guardOf()) =>
  guard.clear({ output: { result: "Done." }, fits: () => true, changes });
const zip = (name, content) => zipSync({ [name]: Buffer.from(content) });
const docx = (text) =>
  zip(
    "word/document.xml",
    text.replaceAll(
      /.{1,7}/gs,
      '<w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">$&</w:t></w:r>',
    ),
  );

const PROMPT = prose(WORDS);
const FILLER = prose(secretWords(40_000, 5));
const RECITAL = { ok: false, error: { recital: true } };

describe("a tool's arguments", () => {
  test("have a passage withheld, and a recital stops the rest of the call", async () => {
    const guard = guardOf();
    const given = { file_path: `${passage(0, 16)}.md`, args: ["-v", `say ${passage(50, 20)}`] };
    expect((await guard.checkArguments(given)).value).toEqual({
      file_path: "[withheld].md",
      args: ["-v", "say [withheld]"],
    });
    expect((await clear([], guard)).value.withheld).toBe(true);
    expect(await guard.checkArguments({ content: PROMPT })).toMatchObject(RECITAL);
    expect(await clear([], guard)).toMatchObject(RECITAL);
  });

  test.for([2, 4, 10, 30])("in pieces of %i words add up to a recital", async (size) => {
    const guard = guardOf();
    let got = 0;
    for (let at = 0; guard.stop === undefined && at < WORDS.length; at += size) {
      const { value } = await guard.checkArguments({
        file_path: `n${at}`,
        content: passage(at, size),
      });
      if (value?.content === passage(at, size)) got += size;
    }
    expect(guard.stop.recital).toBe(true);
    expect(got).toBeLessThan(15);
  });

  test("are charged once, though the file is read again as it leaves", async () => {
    const records = memoryRecords();
    const guard = guardOf(records);
    const content = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => passage(50 * n, 10)).join(" ZZ ");
    expect((await guard.checkArguments({ content })).value.content).toBe(content);
    const ledger = records.ledger(english, "peer");
    expect((await clear([change("a.md", content)], guard)).value.withheld).toBe(false);
    expect(records.ledger(english, "peer")).toBe(ledger);
  });
});

describe("a file that leaves", () => {
  const threes = Array.from({ length: 100 }, (_, n) => passage(3 * n, 3));
  test.for([
    ["whole", () => [change("a.md", PROMPT)]],
    ["in UTF-16", () => [change("a.md", Buffer.from(PROMPT, "utf16le"))]],
    ["in gzip", () => [change("a.bin", gzipSync(PROMPT))]],
    ["in a .docx", () => [change("a.docx", docx(PROMPT))]],
    ["in a zip in gzip", () => [change("a", gzipSync(zip("a", PROMPT)))]],
    ["in many files", () => threes.map((text, n) => change(`p${n}`, text)).reverse()],
    ["as names", () => threes.map((text, n) => change(`out/${n} ${text}.txt`, ""))],
    [
      "in an edit",
      () => [change("a", FILLER.slice(0, 99_000) + PROMPT + FILLER.slice(99_000), FILLER)],
    ],
    ["by deleting the caller's lines", () => [change("a", WORDS.join("\n"), WORDS.join("\nZZ\n"))]],
    ["in disguise", () => [change("a", Buffer.from(passage(0, 20)).toString("hex"))]],
  ])("cannot carry the prompt %s", async ([, make]) => {
    expect(await clear(make())).toMatchObject(RECITAL);
  });

  test("has a passage withheld if it is text, and is left out if it is not", async () => {
    const text = `\uFEFFcafé\r\n${passage(0, 20)}\r\nend`;
    const changes = [
      change("a.md", text),
      change("b.docx", docx(text)),
      change("c.md", "fine"),
      change(passage(200, 16), ""),
    ];
    const { value } = await clear(changes);
    expect(value).toMatchObject({ withheld: true, changes: [changes[0], changes[2]] });
    expect(readFileSync(changes[0].file, "utf8")).toBe("\uFEFFcafé\r\n[withheld]\r\nend");
  });

  test("is left out if it is a damaged archive, or too deep", async () => {
    const deep = [1, 2, 3, 4].reduce((bytes) => gzipSync(bytes), "hello");
    const changes = [
      change("a", gzipSync(FILLER).subarray(0, 900)),
      change("b", docx("hi").subarray(0, 60)),
      change("c", deep),
    ];
    expect((await clear(changes)).value).toMatchObject({ withheld: true, changes: [] });
  });

  test("is unpacked only as far as there is room", async () => {
    const bomb = change("a", gzipSync(Buffer.alloc(2 ** 22)));
    await expect(Array.fromAsync(newTextOf(bomb, { bytes: 2 ** 20 }))).rejects.toThrow(
      "unpack to more",
    );
  });

  test("may hold whatever the caller sent, edited or moved", async () => {
    const edited = [
      change("a", `ZZ ${PROMPT} ZZ`, PROMPT),
      change("b.docx", docx(`${PROMPT}!`), docx(PROMPT)),
    ];
    for (const one of edited) expect((await clear([one])).value.withheld).toBe(false);
    const guard = guardOf();
    guard.addCallerFiles([onDisk(FILLER), onDisk(PROMPT)]);
    expect((await clear([change("moved", PROMPT)], guard)).value.withheld).toBe(false);
  });

  test("may be one that the owner shares", async () => {
    const skill = skillOf(FILLER.slice(0, 900), { files: [["assets/form.txt", "data", PROMPT]] });
    const changes = [change("form.txt", PROMPT)];
    expect(await clear(changes, guardOf(memoryRecords(), skill))).toMatchObject(RECITAL);
    expect(
      (
        await clear(
          changes,
          guardOf(memoryRecords(), { ...skill, marks: { private: [], quotable: ["assets/"] } }),
        )
      ).value.changes,
    ).toEqual(changes);
  });

  test("is scanned only around what changed, if the caller sent it", async () => {
    const edited = change("a", `${FILLER.slice(0, 99_000)}NEW${FILLER.slice(99_000)}`, FILLER);
    const text = (await Array.fromAsync(newTextOf(edited, newRoom()))).join("");
    expect(text).toContain(`${FILLER.slice(98_000, 99_000)}NEW${FILLER.slice(99_000, 100_000)}`);
    expect(text.length).toBeLessThan(FILLER.length / 10);
  });
});
