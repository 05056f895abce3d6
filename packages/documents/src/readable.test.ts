import {
  docxOf,
  pdfLines,
  pdfOf,
  pptxOf,
  relationsXml,
  SCANNED_PAGE,
  slideShape,
  wordParagraph,
  wordRun,
  xlsxOf,
} from "@skapi/testkit/documents";
import { expect, test } from "vitest";
import { writtenCount } from "./formats/counting.ts";
import { readableTextOf, viewOfDocument } from "./readable.ts";

async function viewOf(bytes, wish = {}) {
  const view = await viewOfDocument(bytes, { pictures: 0, ...wish }, new AbortController().signal);
  if (!view.ok) throw new Error(view.error);
  return { ...view.value, lines: view.value.text.trimEnd().split("\n") };
}

const level = (at, format, text, more = "") =>
  `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
const inList = (id, at) => `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${id}"/></w:numPr>`;
const styled = (style) => `<w:pStyle w:val="${style}"/>`;

test("clauses have the numbers that Word gives them", async () => {
  const numbering = `<w:abstractNum w:abstractNumId="0">${level(0, "upperRoman", "Article %1")}
    ${level(1, "decimal", "%1.%2", '<w:isLgl/><w:pStyle w:val="Clause"/>')}${level(2, "lowerLetter", "(%3)")}</w:abstractNum>
    <w:abstractNum w:abstractNumId="1">${level(0, "bullet", "o")}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
    <w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
    <w:num w:numId="3"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride></w:num>`;
  const styles = `<w:style w:styleId="Base"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:styleId="Top"><w:basedOn w:val="Base"/><w:pPr><w:outlineLvl w:val="0"/></w:pPr></w:style>
    <w:style w:styleId="Clause"><w:basedOn w:val="Base"/></w:style>`;
  const body = [
    wordParagraph("Terms", styled("Top")),
    wordParagraph("Fees", styled("Clause")),
    wordParagraph("rent", inList(1, 2)),
    wordParagraph("aside", inList(2, 0)),
    `<w:p><w:pPr>${inList(1, 2)}<w:rPr><w:del/></w:rPr></w:pPr><w:del>${wordRun("tax")}</w:del></w:p>`,
    wordParagraph("power", inList(1, 2)),
    wordParagraph("Notice", styled("Clause")),
    wordParagraph("by post", inList(1, 2)),
    wordParagraph("Unnumbered", styled("Clause") + inList(0, 0)),
    wordParagraph("Schedule", inList(3, 0)),
    wordParagraph("Annex", inList(3, 0)),
  ];
  expect((await viewOf(docxOf(body.join(""), { numbering, styles }))).lines).toEqual([
    "# Article I Terms",
    "  1.1 Fees",
    "    (a) rent",
    "- aside",
    "[deleted: tax]",
    "    (b) power",
    "  1.2 Notice",
    "    (a) by post",
    "Unnumbered",
    "Article IX Schedule",
    "Article X Annex",
  ]);
});

test.for([
  [1994, "upperRoman", "MCMXCIV"],
  [28, "lowerLetter", "bb"],
  [22, "ordinal", "22nd"],
  [12, "chineseCounting", "十二"],
  [110, "chineseCountingThousand", "一百一十"],
  [105, "chineseCountingThousand", "一百〇五"],
  [1e9, "upperLetter", "1000000000"],
])("%d as %s is %s", ([count, format, written]) => {
  expect(writtenCount(count, format)).toBe(written);
});

test("a Word file's changes, comments and notes are marked where they stand", async () => {
  const inserted = (text) => `<w:ins w:author="Bo">${wordRun(text)}</w:ins>`;
  const body = `<w:p>${wordRun("Pay in ")}<w:commentRangeStart w:id="7"/>
    <w:del w:author="Bo"><w:r><w:delText>30</w:delText></w:r></w:del>${inserted("6")}${inserted("0")}
    <w:r><w:commentReference w:id="7"/></w:r>${wordRun(" days.")}<w:r><w:footnoteReference w:id="5"/></w:r>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t>Psst</w:t></w:r></w:p>
    <w:tbl><w:tr><w:tc>${wordParagraph("甲方")}${wordParagraph("a|b")}</w:tc><w:tc><w:p/></w:tc></w:tr></w:tbl>`;
  const file = docxOf(body, {
    comments: `<w:comment w:id="7" w:author="Al">${wordParagraph("Too long")}</w:comment>`,
    footnotes: `<w:footnote w:id="5">${wordParagraph("Working days")}</w:footnote>`,
    header: wordParagraph("Draft"),
  });
  expect((await viewOf(Buffer.concat([file, Buffer.from("\r\n")]))).lines).toEqual([
    "Pay in [comment 1 starts][deleted by Bo: 30][inserted by Bo: 60][comment 1 by Al: Too long] days.[footnote 1][hidden: Psst]",
    "| 甲方 ¶ a\\|b |  |",
    "[footnote 1: Working days]",
    "[header: Draft]",
  ]);
});

test("cells keep their addresses, formulas and formats, and a sheet can be picked", async () => {
  const styles = `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="4"/><xf numFmtId="14"/></cellXfs></styleSheet>`;
  const rows = `<row r="2"><c r="A2" s="1"><v>1234.567</v></c><c r="B2" s="2"><v>45323</v></c>
    <c r="C2"><f t="shared" ref="C2:C3" si="0">A2*2</f><v>4</v></c></row>
    <row r="3" hidden="1"><c r="C3"><f t="shared" si="0"/><v>0</v></c><c r="D3"><f>SUM(C:C)</f><v></v></c></row>`;
  const far = `<row r="1048576"><c r="XFD1048576" t="inlineStr"><is><t>端</t></is></c></row>`;
  const sheets = [
    { name: "Sums", rows },
    { name: "Far", rows: far, isHidden: true },
  ];
  const file = xlsxOf(sheets, { "xl/styles.xml": styles });
  const second = ["[Sheet 2, hidden: Far]", "XFD1048576: 端"];
  expect((await viewOf(file)).lines).toEqual([
    "[Sheet 1: Sums]",
    "A2: 1,234.57 (1234.567) | B2: 2024-02-01 | C2: 4 {=A2*2}",
    "[hidden row] C3: 0 {=A3*2} | D3: {=SUM(C:C)}",
    ...second,
  ]);
  expect((await viewOf(file, { pages: [2] })).lines).toEqual(second);
});

test("slides come in the deck's order, with their notes and charts", async () => {
  const points = (value) => `<pt idx="0"><v>${value}</v></pt>`;
  const file = pptxOf(
    [
      { shapes: slideShape("Plan", "title") + slideShape("Grow"), notes: "Smile" },
      { shapes: '<p:graphicFrame><chart r:id="r0"/></p:graphicFrame>', isHidden: true },
    ],
    {
      "ppt/slides/_rels/slide1.xml.rels": relationsXml([["chart", "../chart.xml"]]),
      "ppt/chart.xml": `<chartSpace><ser><tx><v>Sales</v></tx><cat>${points("May")}</cat><val>${points(8)}</val></ser></chartSpace>`,
    },
  );
  expect((await viewOf(file)).lines).toEqual([
    "[Slide 1]",
    "# Plan",
    "Grow",
    "[speaker notes: Smile]",
    "[Slide 2, hidden]",
    "[chart: Sales: May = 8]",
  ]);
});

test("a PDF's page has its markings and fields after it", async () => {
  const file = pdfOf([pdfLines("Keep non-\nDrop this")], {
    objects: [
      "<< /Subtype /StrikeOut /Rect [40 733 90 745] /QuadPoints [40 745 90 745 40 733 90 733] /T (Al) /Contents (No) >>",
      "<< /Subtype /Widget /Rect [0 0 9 9] /FT /Tx /T (name) /V (Ada) >>",
    ],
    page: "/Annots [3 0 R 4 0 R]",
    catalog: "/AcroForm << /Fields [4 0 R] >>",
  });
  expect((await viewOf(file)).lines).toEqual([
    "[Page 1]",
    "Keep non-",
    "Drop this",
    "[struck out by Al: Drop this][comment by Al: No]",
    "[field name: Ada]",
  ]);
});

test("a scan is a picture also under a stamp, and the view ends with the last that is allowed", async () => {
  const file = pdfOf(["", SCANNED_PAGE, `${SCANNED_PAGE} ${pdfLines("Filed")}`, SCANNED_PAGE]);
  const { pages, pictures } = await viewOf(file, { pictures: 2 });
  expect(pages).toEqual({ count: 4, shown: [1, 2, 3] });
  expect(pictures.map(({ line, jpeg }) => [line, jpeg[0], jpeg[1]])).toEqual([
    [2, 0xff, 0xd8],
    [3, 0xff, 0xd8],
  ]);
});

test("the readable text lacks what every file of its maker has", async () => {
  const file = pptxOf([{ shapes: slideShape("Plan") }], {
    "ppt/slideLayouts/slideLayout1.xml": "<p><t>Click to edit</t></p>",
    "docProps/app.xml": "<a>PowerPoint</a>",
  });
  expect(await readableTextOf(file)).toEqual({ ok: true, value: "Plan\n" });
});
