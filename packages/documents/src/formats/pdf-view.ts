// A PDF, page by page. A scanned page comes as a picture.

import { type DocumentView, marked, onOneLine, type ViewWish, wishedPages } from "../view.ts";
import { isScanned, pictureOfPage } from "./pdf-picture.ts";
import { OpenPdf } from "./pdfium.ts";

/** By PDFium's numbers for the kinds of annotation. */
const [LINK, POPUP, WIDGET] = [2, 16, 20];
const MARKINGS = new Map([
  [9, "highlighted"],
  [10, "underlined"],
  [11, "underlined"],
  [12, "struck out"],
]);

function textUnder(pdf: OpenPdf, layer: number, annotation: number): string {
  const { api } = pdf;
  const corners = pdf.allocate(32);
  const length = api.FPDFAnnot_CountAttachmentPoints(annotation);
  const lines = Array.from({ length }, (_, line) => {
    api.FPDFAnnot_GetAttachmentPoints(annotation, line, corners);
    const axis = (first: number): number[] =>
      [0, 8, 16, 24].map((at) => pdf.memory(corners, 32).readFloatLE(first + at));
    const [xs, middle] = [axis(0), axis(4).reduce((sum, y) => sum + y) / 4];
    // A thin strip, since a marking also touches the letters around it.
    const box = [Math.min(...xs) + 1, middle + 1, Math.max(...xs) - 1, middle - 2] as const;
    return pdf.string((to, size) => 2 * api.FPDFText_GetBoundedText(layer, ...box, to, size / 2));
  });
  return lines.join(" ").trim();
}

function annotationText(pdf: OpenPdf, layer: number, annotation: number): string {
  const kind = pdf.api.FPDFAnnot_GetSubtype(annotation);
  if (kind === POPUP) return "";
  if (kind === LINK) return pdf.linkOf(annotation) && marked("link", pdf.linkOf(annotation));
  if (kind === WIDGET) {
    const { name, value } = pdf.fieldOf(annotation);
    return marked(`field ${name}`, value || "empty");
  }
  const [comment, author] = [pdf.entryOf(annotation, "Contents"), pdf.entryOf(annotation, "T")];
  const marking = MARKINGS.get(kind);
  return [
    marking && marked(marking, textUnder(pdf, layer, annotation), author),
    comment && marked("comment", comment, author),
  ].join("");
}

function contentOfPage(pdf: OpenPdf, page: number): { text: string; notes: Set<string> } {
  return pdf.withText(page, (layer) => ({
    text: pdf.textOf(layer, "-\n").trim(),
    notes: new Set(pdf.mapAnnotations(page, (one) => onOneLine(annotationText(pdf, layer, one)))),
  }));
}

export async function viewOfPdf(bytes: Buffer, wish: ViewWish): Promise<DocumentView> {
  const pdf = await OpenPdf.from(bytes);
  const [lines, shown]: [string[], number[]] = [[], []];
  const pictures: DocumentView["pictures"] = [];
  for (const number of wishedPages(wish, pdf.pageCount)) {
    pdf.withPage(number - 1, (page) => {
      const { text, notes } = contentOfPage(pdf, page);
      if (!isScanned(pdf, page, text)) lines.push(`[Page ${number}]`);
      else if (wish.pictures === 0)
        lines.push(`[Page ${number} is a picture, which is not shown.]`);
      else {
        const line = lines.push(`[Page ${number} is a picture, and follows as an image.]`);
        pictures.push({ line, jpeg: pictureOfPage(pdf, page) });
      }
      lines.push(...[...text.split("\n"), ...notes].filter(Boolean));
    });
    shown.push(number);
    if (pictures.length > 0 && pictures.length === wish.pictures) break;
  }
  const attached = pdf.attachments().map((file) => marked("attached, not shown", pdf.nameOf(file)));
  const text = [...lines, ...attached].join("\n");
  return { text, pages: { count: pdf.pageCount, shown }, pictures };
}
