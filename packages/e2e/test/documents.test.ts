// A model reads the caller's documents, with no script or shell.
import {
  docxOf,
  lockedPdf,
  pdfLines,
  pdfOf,
  pptxOf,
  SCANNED_PAGE,
  slideShape,
  wordParagraph,
  xlsxOf,
} from "@skapi/testkit/documents";
import { greyPng } from "@skapi/testkit/png";
import { startStubModel } from "@skapi/testkit/stub-model";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect, Net } from "../src/net.ts";
import { read } from "../src/play.ts";
import { folderOf } from "../src/trees.ts";

const net = new Net();
const WORD_FILE = docxOf(wordParagraph("Delaware law governs."));
let model, owner, caller;
let count = 0;

beforeAll(async () => {
  model = await startStubModel();
  [owner, caller] = await Promise.all([net.agent("acme", { env: model.env }), net.agent("caller")]);
  await owner.serve([net.skill("review", { body: "Review it." })]);
  await connect(caller, owner);
});
afterAll(() => Promise.all([net.close(), model.stop()]));

const atOnce =
  (...calls) =>
  ({ toolResults }) =>
    toolResults.length > 0 ? "Done." : { calls };

/** Gives what the model's tools gave it. */
async function review(files, script) {
  model.script = script;
  const cwd = folderOf(net, `work-${++count}`, files);
  const args = ["call", "acme", "review", "request=Go", "--dir", ".", "--json"];
  expect((await caller.cli(args, { cwd })).json.output).toEqual({ result: "Done." });
  return model.requests.at(-1).toolResults;
}

test("each kind is read as text, whatever its name", async () => {
  const files = {
    "nda.png": WORD_FILE,
    scan: pdfOf([pdfLines("Hello")]),
    "a.xlsx": xlsxOf([{ name: "S", rows: '<row r="1"><c r="B1"><f>1+1</f><v>2</v></c></row>' }]),
    "a.pptx": pptxOf([{ shapes: slideShape("Plan") }]),
    "text.pdf": "Only text",
  };
  expect(await review(files, atOnce(...Object.keys(files).map((name) => read(name))))).toEqual([
    "1\tDelaware law governs.",
    "1\t[Page 1]\n2\tHello",
    "1\t[Sheet 1: S]\n2\tB1: 2 {=1+1}",
    "1\t[Slide 1]\n2\tPlan",
    "1\tOnly text",
  ]);
});

test("a long PDF is read by its pages", async () => {
  const file = pdfOf(Array.from({ length: 23 }, (_, at) => pdfLines(`Text ${at + 1}`)));
  const asked = [{}, { pages: "2,22-30" }, { pages: "1-21" }, { pages: "24" }, { pages: "5-2" }];
  const script = atOnce(...asked.map((more) => read("a.pdf", more)));
  expect(await review({ "a.pdf": file }, script)).toEqual([
    expect.stringMatching(/\n40\tText 20\n.*of 23.*pages "21-23"/),
    "1\t[Page 2]\n2\tText 2\n3\t[Page 22]\n4\tText 22\n5\t[Page 23]\n6\tText 23",
    expect.stringContaining("at most 20 pages"),
    "a.pdf ends with page 23.",
    expect.stringContaining('as in "3"'),
  ]);
});

test("a scan goes as images, and a model that takes none is told what that means", async () => {
  const files = { "scan.pdf": pdfOf([SCANNED_PAGE, SCANNED_PAGE]) };
  const script = atOnce(read("scan.pdf"));
  const sent = () => JSON.stringify(model.requests.at(-1).body);
  await review(files, script);
  expect(sent().match(/image\/jpeg;base64/g)).toHaveLength(2);

  const [told] = await review(files, (request) =>
    sent().includes("base64") ? { status: 400, error: "no images" } : script(request),
  );
  expect(told).toContain("you cannot read it");
  expect(sent().match(/server refused it/g)).toHaveLength(2);
});

test("a long line is read to its end, and no character is split", async () => {
  const line = JSON.stringify(Array.from({ length: 6000 }, (_, row) => `😀😀😀😀😀😀${row}`));
  const results = await review({ "d.json": line }, ({ toolResults }) => {
    const [, column] = /column (\d+)\.]$/.exec(toolResults.at(-1) ?? "column 1.]") ?? [];
    return column ? { calls: [read("d.json", { column: Number(column) })] } : "Done.";
  });
  expect(results.length).toBeGreaterThan(2);
  expect(results.map((text) => text.replaceAll(/^1\t|… \[line cut]\n.*/g, "")).join("")).toBe(line);
});

test("what cannot be read or honoured is refused with its cause", async () => {
  const files = {
    "locked.pdf": lockedPdf(),
    "half.docx": WORD_FILE.subarray(0, 400),
    "huge.docx": docxOf(wordParagraph("word ".repeat(3_400_000))),
    "a.docx": WORD_FILE,
    "a.txt": "text",
    "a.png": greyPng(2, 2),
  };
  const refusals = [
    [read("locked.pdf"), "locked with a password"],
    [read("half.docx"), "damaged"],
    [read("huge.docx"), "too large"],
    [read("a.docx", { pages: "1" }), 'Leave "pages" out'],
    [read("a.docx", { encoding: "latin1" }), 'Leave "encoding" out'],
    [read("a.txt", { pages: "1" }), 'Leave "pages" out'],
    [read("a.png", { offset: 5 }), 'Leave "offset" out'],
    [read("a.txt", { sheet: "S" }), '"sheet"'],
  ];
  expect(await review(files, atOnce(...refusals.map(([call]) => call)))).toEqual(
    refusals.map(([, cause]) => expect.stringContaining(cause)),
  );
});
