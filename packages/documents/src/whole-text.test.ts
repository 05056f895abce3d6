import {
  docxOf,
  lockedPdf,
  pdfLines,
  pdfOf,
  pdfStream,
  pptxOf,
  slideShape,
  wordParagraph,
  wordRun,
  xlsxOf,
  zipOf,
} from "@skapi/testkit/documents";
import { TestFolder } from "@skapi/testkit/test-folder";
import { expect, test } from "vitest";
import { wholeTextOf } from "./whole-text.ts";

async function linesOf(source) {
  const text = await wholeTextOf(source);
  if (!text.ok) throw new Error(text.error);
  return text.value.trim().split("\n");
}

test("a Word file gives whole sentences, in each of their versions, and then all the rest", async () => {
  const body = `<w:p>${wordRun("Pay with")}<w:r><w:instrText>REF term</w:instrText></w:r>${wordRun("in ")}
    <w:del><w:r><w:delText>thirty</w:delText></w:r></w:del><w:ins>${wordRun("sixty")}</w:ins>
    <w:r><w:drawing><docPr descr="A seal"/><w:txbxContent>${wordParagraph("In a box")}</w:txbxContent></w:drawing></w:r>
    ${wordRun(" da")}<w:r><w:rPr><w:vanish/></w:rPr><w:t>X</w:t></w:r>${wordRun("ys.")}</w:p>
    <w:tbl><w:tr><w:tc>${wordParagraph("契約書")}</w:tc></w:tr></w:tbl><!--An aside-->`;
  const file = docxOf(
    body,
    { comments: `<w:comment>${wordParagraph("Too long")}</w:comment>` },
    {
      "word/x.xml": '<x short="Times New Roman" long="five words in an attribute"/>',
      "word/y.xml": "<not well formed",
      "word/z.bin": zipOf({ "a.txt": "Packed", "b.pdf": pdfOf([pdfLines("Embedded")]) }),
    },
  );
  expect(await linesOf(file)).toEqual([
    "Pay within sixty daXys.",
    "Pay within thirty daXys.",
    "Pay within sixty days.",
    "In a box",
    "契約書",
    "An aside",
    "REF term",
    "A seal",
    "Too long",
    "five words in an attribute",
    "<not well formed",
    "Packed",
    "Embedded",
  ]);
});

test("a workbook gives its cells in their order, with formulas, hidden sheets and unused strings", async () => {
  const rows = `<row><c t="s"><v>1</v></c><c t="s"><v>0</v></c><c><f>SUM(A1:A2)</f><v>7</v></c></row>`;
  const hidden = `<row><c t="inlineStr"><is><t>Unseen</t></is></c></row>`;
  const strings = `<sst><si><t>second</t></si><si><r><t>fir</t></r><r><t>st</t></r></si><si><t>spare</t></si></sst>`;
  const sheets = [
    { name: "Open", rows },
    { name: "Shut", rows: hidden, isHidden: true },
  ];
  expect(await linesOf(xlsxOf(sheets, { "xl/sharedStrings.xml": strings }))).toEqual([
    "first\tsecond\t7",
    "SUM(A1:A2)",
    "Unseen",
    "Open",
    "Shut",
    "spare",
  ]);
});

test("a deck gives hidden slides and notes, also from a path with any name", async () => {
  await using folder = new TestFolder();
  const path = folder.file(
    "deck.txt",
    pptxOf([{ shapes: slideShape("Plan"), notes: "Smile", isHidden: true }]),
  );
  expect(await linesOf(path)).toEqual(["Plan", "Smile"]);
});

test("a PDF gives its pages, and then notes, fields, bookmarks, properties and attachments", async () => {
  const file = pdfOf([pdfLines("Keep it confi-\ndential (always).")], {
    objects: [
      "<< /Subtype /Text /Rect [0 0 9 9] /Contents (A note) >>",
      "<< /Subtype /Widget /Rect [0 0 9 9] /FT /Tx /T (name) /V (Ada) >>",
      "<< /Title (A bookmark) /Next 5 0 R >>",
      "<< /Custom (A property) >>",
      pdfStream("Attached words"),
    ],
    page: "/Annots [3 0 R 4 0 R]",
    catalog: `/AcroForm << /Fields [4 0 R] >> /Outlines << /First 5 0 R >>
      /Names << /EmbeddedFiles << /Names [(a) << /F (a.txt) /EF << /F 7 0 R >> >>] >> >>`,
    trailer: "/Info 6 0 R",
  });
  expect(await linesOf(Buffer.concat([Buffer.from("junk\n"), file]))).toEqual([
    "Keep it confidential (always).",
    "A note",
    "name",
    "Ada",
    "A bookmark",
    "A property",
    "a.txt",
    "Attached words",
  ]);
});

const container = Buffer.from("d0cf11e0a1b11ae1", "hex");
const nested = (depth) => (depth === 0 ? "end" : zipOf({ inner: nested(depth - 1) }));

test.for([
  ["no document", "an empty file", () => Buffer.alloc(0)],
  ["no document", "a text about PDF", () => Buffer.from('if (head === "%PDF-1.7") read();')],
  ["no document", "a plain zip", () => zipOf({ "a.docx": docxOf("") })],
  ["no document", "an old Word file", () => container],
  ["damaged", "half a Word file", () => docxOf(wordParagraph("Hello")).subarray(0, 500)],
  ["damaged", "a PDF's header", () => Buffer.from("%PDF-1.7\nand no more")],
  ["locked", "a PDF with a password", lockedPdf],
  [
    "locked",
    "an Office file with one",
    () => Buffer.concat([container, Buffer.from("EncryptedPackage\0", "utf16le")]),
  ],
  ["too large", "too much text", () => docxOf(wordParagraph("word ".repeat(3_400_000)))],
  ["too large", "too many archives in each other", () => docxOf("", {}, { a: nested(4) })],
])("%s: %s", async ([error, , make]) => {
  expect(await wholeTextOf(make())).toEqual({ ok: false, error });
});

test("reading ends with its call, and the next document is read", async () => {
  const file = docxOf(wordParagraph("Hello"));
  await expect(wholeTextOf(file, AbortSignal.abort(new Error("Over.")))).rejects.toThrow("Over.");
  expect(await linesOf(file)).toEqual(["Hello"]);
});
