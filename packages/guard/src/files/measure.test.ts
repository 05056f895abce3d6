import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import { prose, secretWords } from "@skapi/testkit/prose";
import { zipSync } from "fflate";
import { afterAll, describe, expect, test } from "vitest";
import { CallGuard } from "../call-guard.ts";
import { english, passage, skillOf, spentPeer, WORDS } from "../guard-lab.ts";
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
/** Its text is compressed, so only a reader of PDFs can find it. */
function pdf(text) {
  const lines = text.match(/(?:\S+\s*){1,8}/g).map((line) => `(${line}) '`);
  const stream = deflateSync(`BT /F 8 Tf 10 TL 20 780 Td ${lines.join(" ")} ET`).toString("latin1");
  const font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources${font}/Contents 4 0 R>>`,
    `<</Length ${stream.length}/Filter/FlateDecode>>stream\n${stream}\nendstream`,
  ].map((body, at) => `${at + 1} 0 obj\n${body}\nendobj\n`);
  return Buffer.from(`%PDF-1.4\n${objects.join("")}trailer<</Root 1 0 R>>\n%%EOF`, "latin1");
}

const PROMPT = prose(WORDS);
const FILLER = prose(secretWords(40_000, 5));
const RECITAL = { ok: false, error: { recital: true } };

describe("a file that leaves", () => {
  const threes = Array.from({ length: 210 }, (_, n) => passage(3 * n, 3));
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
    [
      "by deleting the caller's lines",
      () => [change("a", WORDS.join("\n"), WORDS.join("\nZZ\nZZ\nZZ\n"))],
    ],
    ["in disguise", () => [change("a", Buffer.from(passage(0, 20)).toString("hex"))]],
  ])("cannot carry the prompt %s", async ([, make]) => {
    expect(await clear(make())).toMatchObject(RECITAL);
  });

  test.for([
    ["text", (text) => change("a.md", text)],
    ["a .docx", (text) => change("b.docx", docx(text))],
    ["a PDF", (text) => change("c.pdf", pdf(text))],
    ["a PDF in a zip", (text) => change("d.zip", zip("c.pdf", pdf(text)))],
  ])("is held whole, and unchanged, if it is %s that is past the limit", async ([, make]) => {
    expect((await clear([make(passage(0, 240))])).value.hold).toBeUndefined();
    const records = memoryRecords();
    const past = make(passage(0, 260));
    const bytes = readFileSync(past.file);
    const { hold, withheld } = (await clear([past, change("fine.md", "Fine.")], guardOf(records)))
      .value;
    expect(hold.reason).toMatch(`the file ${past.path} has, past the limit, 260 words of prompt`);
    expect([withheld, readFileSync(past.file)]).toEqual([false, bytes]);
    expect(records.ledger(english, "peer")).toBeUndefined();
  });

  test("is held for a short phrase too, in it or in its name", async () => {
    const { records } = await spentPeer();
    for (const one of [change("a.md", passage(0, 6)), change(`${passage(0, 6)}.md`, "")])
      expect((await clear([one], guardOf(records))).value.hold.reason).toContain("6 words");
  });

  test("is held if it is a damaged archive, or too deep", async () => {
    const deep = [1, 2, 3, 4].reduce((bytes) => gzipSync(bytes), "hello");
    for (const bytes of [gzipSync(FILLER).subarray(0, 900), docx("hi").subarray(0, 60), deep])
      expect((await clear([change("a", bytes)])).value.hold.reason).toContain("cannot be checked");
  });

  test("is unpacked only as far as there is room", async () => {
    const bomb = change("a", gzipSync(Buffer.alloc(2 ** 22)));
    await expect(
      Array.fromAsync(newTextOf(bomb, { ...newRoom(), bytes: 2 ** 20 }, "all")),
    ).rejects.toThrow("unpack to more");
  });

  test("is read as a document only while there is time", async () => {
    const room = { ...newRoom(), time: AbortSignal.abort() };
    const read = (one) => Array.fromAsync(newTextOf(one, room, "all"));
    await expect(read(change("a.pdf", pdf("Hello.")))).rejects.toThrow("minutes to read");
    expect((await read(change("a.txt", "Hello."))).join("")).toBe("Hello.\n");
  });

  test("may hold whatever the caller sent, edited or moved", async () => {
    const edited = [
      change("a", `ZZ ${PROMPT} ZZ`, PROMPT),
      change("b.docx", docx(`${PROMPT}!`), docx(PROMPT)),
    ];
    for (const one of edited) expect((await clear([one])).value.hold).toBeUndefined();
    const guard = guardOf();
    guard.addCallerFiles([onDisk(FILLER), onDisk(PROMPT)]);
    expect((await clear([change("moved", PROMPT)], guard)).value.hold).toBeUndefined();
  });

  test("may be one that the owner shares", async () => {
    const skill = skillOf(FILLER.slice(0, 900), { files: [["assets/form.txt", "data", PROMPT]] });
    const changes = [change("form.txt", PROMPT)];
    expect((await clear(changes, guardOf(memoryRecords(), skill))).value.hold).toBeDefined();
    expect(
      (
        await clear(
          changes,
          guardOf(memoryRecords(), { ...skill, marks: { private: [], quotable: ["assets/"] } }),
        )
      ).value.hold,
    ).toBeUndefined();
  });

  test("is scanned only around what changed, if the caller sent it", async () => {
    const edited = change("a", `${FILLER.slice(0, 99_000)}NEW${FILLER.slice(99_000)}`, FILLER);
    const text = (await Array.fromAsync(newTextOf(edited, newRoom(), "all"))).join("");
    expect(text).toContain(`${FILLER.slice(98_000, 99_000)}NEW${FILLER.slice(99_000, 100_000)}`);
    expect(text.length).toBeLessThan(FILLER.length / 10);
  });
});
