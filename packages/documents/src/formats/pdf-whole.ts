// All that a PDF holds: its texts, and the bytes of the files inside it.

import { OpenPdf } from "./pdfium.ts";

type Piece = string | Buffer;

/** Its text, its rich text, its author, its subject and a field's tip. */
const ANNOTATION_KEYS = ["Contents", "RC", "T", "Subj", "TU"];

function attached(pdf: OpenPdf, file: number): Piece[] {
  if (file === 0) return [];
  return [
    pdf.nameOf(file),
    pdf.string((...to) => pdf.api.EPDFAttachment_GetDescription(file, ...to)),
    pdf.stream((...to) => pdf.api.FPDFAttachment_GetFile(file, ...to)),
  ];
}

function annotated(pdf: OpenPdf, annotation: number): Piece[] {
  const { api, form } = pdf;
  const length = api.FPDFAnnot_GetOptionCount(form, annotation);
  const options = Array.from({ length }, (_, at) =>
    pdf.string((...to) => api.FPDFAnnot_GetOptionLabel(form, annotation, at, ...to)),
  );
  return [
    ...ANNOTATION_KEYS.map((key) => pdf.entryOf(annotation, key)),
    pdf.fieldOf(annotation).value || pdf.entryOf(annotation, "V"),
    ...options,
    pdf.linkOf(annotation),
    ...attached(pdf, api.FPDFAnnot_GetFileAttachment(annotation)),
  ];
}

function* bookmarks(pdf: OpenPdf, parent: number, seen: Set<number>): Generator<string> {
  const { api, handle } = pdf;
  let mark = api.FPDFBookmark_GetFirstChild(handle, parent);
  for (; mark !== 0 && !seen.has(mark); mark = api.FPDFBookmark_GetNextSibling(handle, mark)) {
    seen.add(mark);
    yield pdf.string((...to) => api.FPDFBookmark_GetTitle(mark, ...to));
    yield* bookmarks(pdf, mark, seen);
  }
}

function* properties(pdf: OpenPdf): Generator<Piece> {
  const { api, handle } = pdf;
  for (let at = 0; at < api.EPDF_GetMetaKeyCount(handle, false); at++) {
    const key = pdf.string((...to) => api.EPDF_GetMetaKeyName(handle, at, false, ...to), "utf8");
    yield pdf.string((...to) => api.FPDF_GetMetaText(handle, key, ...to));
  }
  for (let at = 0; at < api.FPDFDoc_GetJavaScriptActionCount(handle); at++) {
    const action = api.FPDFDoc_GetJavaScriptAction(handle, at);
    yield pdf.string((...to) => api.FPDFJavaScriptAction_GetScript(action, ...to));
  }
  for (let at = 0; at < api.FPDF_GetXFAPacketCount(handle); at++)
    yield pdf.stream((...to) => api.FPDF_GetXFAPacketContent(handle, at, ...to));
}

/** PDFium has no call for this metadata, which is stored uncompressed so that any tool finds it. */
function xmpText(bytes: Buffer): string {
  const start = bytes.lastIndexOf("<x:xmpmeta");
  const end = start < 0 ? start : bytes.indexOf("</x:xmpmeta>", start);
  return end < 0 ? "" : bytes.toString("utf8", start, end).replaceAll(/(<[^<>]*>\s*)+/g, "\n");
}

export async function* piecesOfPdf(bytes: Buffer, isWhole: boolean): AsyncGenerator<Piece> {
  const pdf = await OpenPdf.from(bytes);
  // These wait, since a sentence may go on over the page.
  const notes: Piece[][] = [];
  for (let index = 0; index < pdf.pageCount; index++) {
    yield pdf.withPage(index, (page) => {
      notes.push(pdf.mapAnnotations(page, (annotation) => annotated(pdf, annotation)).flat());
      return pdf.withText(page, (layer) => pdf.textOf(layer, ""));
    });
  }
  yield* notes.flat();
  if (!isWhole) return;
  yield* bookmarks(pdf, 0, new Set());
  yield* properties(pdf);
  yield xmpText(bytes);
  for (const file of pdf.attachments()) yield* attached(pdf, file);
}
