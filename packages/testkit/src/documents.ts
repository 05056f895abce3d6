// Small PDF and Office files, written by hand.

import { deflateSync } from "node:zlib";
import { zipSync } from "fflate";

type Parts = Record<string, string | Uint8Array>;

const SCHEMAS = "http://schemas.openxmlformats.org";
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const WORD = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main" xmlns:r="${RELATIONS}"`;
const SHEET = `xmlns="${SCHEMAS}/spreadsheetml/2006/main" xmlns:r="${RELATIONS}"`;
const SLIDE = `xmlns:p="${SCHEMAS}/presentationml/2006/main" xmlns:a="${SCHEMAS}/drawingml/2006/main" xmlns:r="${RELATIONS}"`;

export function zipOf(parts: Parts): Buffer {
  const entries = Object.entries(parts).map(([name, content]) => [name, Buffer.from(content)]);
  return Buffer.from(zipSync(Object.fromEntries(entries), { level: 1 }));
}

/** Each has the id `r0`, `r1` and so on. */
export function relationsXml(relations: [type: string, target: string][]): string {
  const each = relations.map(
    ([type, target], at) =>
      `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"${target.includes(":") ? ' TargetMode="External"' : ""}/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

function officeFile(main: string, type: string, parts: Parts): Buffer {
  const override = `<Override PartName="/${main}" ContentType="application/vnd.openxmlformats-officedocument.${type}.main+xml"/>`;
  return zipOf({
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">${override}</Types>`,
    "_rels/.rels": relationsXml([["officeDocument", main]]),
    ...parts,
  });
}

export function wordRun(text: string): string {
  return `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
}

export function wordParagraph(text: string, properties = ""): string {
  return `<w:p><w:pPr>${properties}</w:pPr>${wordRun(text)}</w:p>`;
}

/** `related` has the inside of such parts as `comments`, `numbering` and `header`. */
export function docxOf(
  body: string,
  related: Record<string, string> = {},
  more: Parts = {},
): Buffer {
  const parts = Object.entries(related).map(([name, inside]) => [
    `word/${name}.xml`,
    `<w:${name} ${WORD}>${inside}</w:${name}>`,
  ]);
  return officeFile("word/document.xml", "wordprocessingml.document", {
    "word/document.xml": `<w:document ${WORD}><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relationsXml(
      Object.keys(related).map((name) => [name, `${name}.xml`]),
    ),
    ...Object.fromEntries(parts),
    ...more,
  });
}

export function xlsxOf(
  sheets: { name: string; rows: string; isHidden?: boolean; after?: string }[],
  more: Parts = {},
): Buffer {
  const listed = sheets.map(
    ({ name, isHidden }, at) =>
      `<sheet name="${name}" sheetId="${at + 1}" ${isHidden ? 'state="hidden" ' : ""}r:id="r${at}"/>`,
  );
  const parts = sheets.map(({ rows, after = "" }, at) => [
    `xl/worksheets/sheet${at + 1}.xml`,
    `<worksheet ${SHEET}><sheetData>${rows}</sheetData>${after}</worksheet>`,
  ]);
  const overrides = [
    ["workbook", "sheet.main"],
    ...["sharedStrings", "styles"].flatMap((name) =>
      more[`xl/${name}.xml`] ? [[name, name]] : [],
    ),
  ].map(
    ([name, type]) =>
      `<Override PartName="/xl/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`,
  );
  return officeFile("xl/workbook.xml", "spreadsheetml.sheet", {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">${overrides.join("")}</Types>`,
    "xl/workbook.xml": `<workbook ${SHEET}><sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationsXml(
      sheets.map((_, at) => ["worksheet", `worksheets/sheet${at + 1}.xml`]),
    ),
    ...Object.fromEntries(parts),
    ...more,
  });
}

export function slideShape(text: string, placeholder = "body"): string {
  return `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${placeholder}"/></p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`;
}

/** The parts are numbered backwards, as in a deck whose slides have been moved. */
export function pptxOf(
  slides: { shapes: string; notes?: string; isHidden?: boolean }[],
  more: Parts = {},
): Buffer {
  const tree = (shapes: string): string => `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`;
  const parts: Parts = {};
  for (const [at, { shapes, notes, isHidden }] of slides.entries()) {
    const name = `slide${slides.length - at}.xml`;
    parts[`ppt/slides/${name}`] =
      `<p:sld ${SLIDE}${isHidden ? ' show="0"' : ""}>${tree(shapes)}</p:sld>`;
    if (notes === undefined) continue;
    parts[`ppt/slides/_rels/${name}.rels`] = relationsXml([["notesSlide", `../notes/${name}`]]);
    parts[`ppt/notes/${name}`] = `<p:notes ${SLIDE}>${tree(slideShape(notes))}</p:notes>`;
  }
  const listed = slides.map((_, at) => `<p:sldId id="${256 + at}" r:id="r${at}"/>`);
  return officeFile("ppt/presentation.xml", "presentationml.presentation", {
    "ppt/presentation.xml": `<p:presentation ${SLIDE}><p:sldIdLst>${listed.join("")}</p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relationsXml(
      slides.map((_, at) => ["slide", `slides/slide${slides.length - at}.xml`]),
    ),
    ...parts,
    ...more,
  });
}

/** The drawing of a page that has only a picture, as a scanner makes it. */
export const SCANNED_PAGE = "q 612 0 0 792 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G /F /AHx ID 00FF> EI Q";

/** The drawing of a page with these lines. */
export function pdfLines(text: string): string {
  const lines = text.split("\n").map((line) => `(${line.replaceAll(/[()\\]/g, "\\$&")}) '`);
  return `BT /F 10 Tf 12 TL 40 760 Td ${lines.join(" ")} ET`;
}

export function pdfStream(content: string | Buffer): string {
  const packed = deflateSync(content, { level: 1 }).toString("latin1");
  return `<< /Length ${packed.length} /Filter /FlateDecode >>\nstream\n${packed}\nendstream`;
}

/** `objects` are numbered from 3. `page` is added to each page's dictionary. */
export function pdfOf(
  drawings: (string | Buffer)[],
  { objects = [] as string[], catalog = "", page = "", trailer = "" } = {},
): Buffer {
  const first = 3 + objects.length;
  const font =
    "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>";
  const kids = drawings.map((_, at) => `${first + 2 * at} 0 R`);
  const all = [
    `<< /Type /Catalog /Pages 2 0 R ${catalog} >>`,
    `<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(" ")}] >>`,
    ...objects,
    ...drawings.flatMap((drawing, at) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] ${font} /Contents ${first + 2 * at + 1} 0 R ${page} >>`,
      pdfStream(drawing),
    ]),
  ];
  let [file, table] = ["%PDF-1.7\n", `xref\n0 ${all.length + 1}\n0000000000 65535 f \n`];
  for (const [at, object] of all.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${all.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, "latin1");
}

export function lockedPdf(): Buffer {
  const key = `<${"ab".repeat(32)}>`;
  return pdfOf([pdfLines("Locked")], {
    objects: [`<< /Filter /Standard /V 1 /R 2 /P -1 /O ${key} /U ${key} >>`],
    trailer: `/Encrypt 3 0 R /ID [${key} ${key}]`,
  });
}
