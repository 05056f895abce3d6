// One PDF, opened in PDFium.

import { readFile } from "node:fs/promises";
import { init, type WrappedPdfiumModule } from "@embedpdf/pdfium";
import { UnreadableDocument } from "../fault.ts";

/** Node's types lack it. */
declare const WebAssembly: {
  compile(code: Uint8Array): Promise<object>;
  instantiate(compiled: object, imports: object): Promise<object>;
};

/** A function of PDFium's that fills a buffer, and says how many bytes it needs. */
type Filler = (buffer: number, size: number) => number;

/** FPDF_ERR_PASSWORD and FPDF_ERR_SECURITY. */
const LOCKED_ERRORS = [4, 5];

let compiled: Promise<object> | undefined;

/** Each document has a new instance, so none can find another's bytes, and nothing need be freed. */
async function newInstance(): Promise<WrappedPdfiumModule> {
  const file = new URL(import.meta.resolve("@embedpdf/pdfium/pdfium.wasm"));
  const code = await (compiled ??= readFile(file).then((bytes) => WebAssembly.compile(bytes)));
  const api = await init({
    instantiateWasm: (imports: object, done: (instance: object) => void) =>
      WebAssembly.instantiate(code, imports).then(done),
  });
  api.PDFiumExt_Init();
  return api;
}

export class OpenPdf {
  readonly api: WrappedPdfiumModule;
  readonly handle: number;
  readonly form: number;
  readonly pageCount: number;

  static async from(bytes: Buffer): Promise<OpenPdf> {
    return new OpenPdf(await newInstance(), bytes);
  }

  private constructor(api: WrappedPdfiumModule, bytes: Buffer) {
    this.api = api;
    const copy = this.allocate(bytes.length);
    bytes.copy(this.memory(copy, bytes.length));
    this.handle = api.FPDF_LoadMemDocument(copy, bytes.length, "");
    if (this.handle === 0)
      throw new UnreadableDocument(
        LOCKED_ERRORS.includes(api.FPDF_GetLastError()) ? "locked" : "damaged",
      );
    this.form = api.PDFiumExt_InitFormFillEnvironment(
      this.handle,
      api.PDFiumExt_OpenFormFillInfo(),
    );
    this.pageCount = api.FPDF_GetPageCount(this.handle);
  }

  allocate(size: number): number {
    const address = this.api.pdfium.wasmExports.malloc(size);
    if (address === 0) throw new UnreadableDocument("too large");
    return address;
  }

  /** It lasts only until PDFium's next call, which may move the memory. */
  memory(address: number, size: number): Buffer {
    const { HEAPU8 } = this.api.pdfium as unknown as { HEAPU8: Uint8Array };
    return Buffer.from(HEAPU8.buffer, address, size);
  }

  bytes(fill: Filler, size: number = fill(0, 0)): Buffer {
    if (size <= 0) return Buffer.alloc(0);
    const address = this.allocate(size);
    const length = fill(address, size);
    const bytes = Buffer.from(this.memory(address, Math.min(size, length)));
    this.api.pdfium.wasmExports.free(address);
    return bytes;
  }

  /** For a function that gives the size through a pointer. */
  stream(fill: (buffer: number, size: number, needed: number) => boolean): Buffer {
    const needed = this.allocate(4);
    return this.bytes((...to) => (fill(...to, needed) ? this.memory(needed, 4).readUInt32LE() : 0));
  }

  string(fill: Filler, encoding: "utf16le" | "utf8" = "utf16le"): string {
    return this.bytes(fill).toString(encoding).replace(/\0$/, "").replaceAll(/\r\n?/g, "\n");
  }

  withPage<Value>(index: number, use: (page: number) => Value): Value {
    const page = this.api.FPDF_LoadPage(this.handle, index);
    if (page === 0) throw new UnreadableDocument("damaged");
    const value = use(page);
    this.api.FPDF_ClosePage(page);
    return value;
  }

  withText<Value>(page: number, use: (layer: number) => Value): Value {
    const layer = this.api.FPDFText_LoadPage(page);
    const value = use(layer);
    this.api.FPDFText_ClosePage(layer);
    return value;
  }

  /** `hyphen` takes the place of one that ends a line, which may or may not belong to its word. */
  textOf(layer: number, hyphen: "" | "-\n"): string {
    const count = this.api.FPDFText_CountChars(layer);
    // A character may take two units.
    const fill: Filler = (buffer) => 2 * this.api.FPDFText_GetText(layer, 0, count, buffer);
    const text = this.bytes(fill, 4 * count + 2).toString("utf16le");
    return text.replaceAll("\0", "").replaceAll("\uFFFE", hyphen).replaceAll(/\r\n?/g, "\n");
  }

  mapAnnotations<Value>(page: number, use: (annotation: number) => Value): Value[] {
    return Array.from({ length: this.api.FPDFPage_GetAnnotCount(page) }, (_, index) => {
      const annotation = this.api.FPDFPage_GetAnnot(page, index);
      const value = use(annotation);
      this.api.FPDFPage_CloseAnnot(annotation);
      return value;
    });
  }

  entryOf(annotation: number, key: string): string {
    return this.string((...to) => this.api.FPDFAnnot_GetStringValue(annotation, key, ...to));
  }

  fieldOf(annotation: number): { name: string; value: string } {
    const { api, form } = this;
    return {
      name: this.string((...to) => api.FPDFAnnot_GetFormFieldName(form, annotation, ...to)),
      value: this.string((...to) => api.FPDFAnnot_GetFormFieldValue(form, annotation, ...to)),
    };
  }

  linkOf(annotation: number): string {
    const { api, handle } = this;
    const action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation));
    return this.string((...to) => api.FPDFAction_GetURIPath(handle, action, ...to), "utf8");
  }

  attachments(): number[] {
    const length = this.api.FPDFDoc_GetAttachmentCount(this.handle);
    return Array.from({ length }, (_, at) => this.api.FPDFDoc_GetAttachment(this.handle, at));
  }

  nameOf(attachment: number): string {
    return this.string((...to) => this.api.FPDFAttachment_GetName(attachment, ...to));
  }
}
