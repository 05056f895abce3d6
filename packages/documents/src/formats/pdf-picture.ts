// A PDF's page as a picture.

import photon from "@silvia-odwyer/photon-node";
import { UnreadableDocument } from "../fault.ts";
import type { OpenPdf } from "./pdfium.ts";

/** Small print can be read at this size, and providers scale a larger picture down. */
const LONG_SIDE = 1568;
const JPEG_QUALITY = 80;
/** A scanner, a court or a signing service stamps a line or two on a scan. */
const STAMP_LENGTH = 300;
const IMAGE_OR_GROUP = [3, 5];
/** FPDF_ANNOT, and FPDF_REVERSE_BYTE_ORDER for red before blue. */
const RENDERING = 0x01 | 0x10;

/** Also true of a page whose letters are drawn as shapes. */
export function isScanned(pdf: OpenPdf, page: number, text: string): boolean {
  const { api } = pdf;
  const length = api.FPDFPage_CountObjects(page);
  if (text === "") return length > 0;
  if (text.length > STAMP_LENGTH) return false;
  const box = pdf.allocate(16);
  const areas = Array.from({ length }, (_, at) => {
    const object = api.FPDFPage_GetObject(page, at);
    if (!IMAGE_OR_GROUP.includes(api.FPDFPageObj_GetType(object))) return 0;
    api.FPDFPageObj_GetBounds(object, box, box + 4, box + 8, box + 12);
    const edge = (offset: number): number => pdf.memory(box, 16).readFloatLE(offset);
    return (edge(8) - edge(0)) * (edge(12) - edge(4));
  });
  const covered = areas.reduce((sum, area) => sum + area, 0);
  return covered > (api.FPDF_GetPageWidthF(page) * api.FPDF_GetPageHeightF(page)) / 2;
}

export function pictureOfPage(pdf: OpenPdf, page: number): Uint8Array {
  const { api } = pdf;
  const sides = [api.FPDF_GetPageWidthF(page), api.FPDF_GetPageHeightF(page)];
  const [width = 1, height = 1] = sides.map((side) =>
    Math.ceil((side / Math.max(...sides)) * LONG_SIDE),
  );
  const bitmap = api.FPDFBitmap_Create(width, height, 1);
  if (bitmap === 0) throw new UnreadableDocument("damaged");
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xff_ff_ff_ff);
  api.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, RENDERING);
  const pixels = pdf.memory(api.FPDFBitmap_GetBuffer(bitmap), 4 * width * height);
  const image = new photon.PhotonImage(pixels, width, height);
  const jpeg = image.get_bytes_jpeg(JPEG_QUALITY);
  image.free();
  api.FPDFBitmap_Destroy(bitmap);
  return jpeg;
}
