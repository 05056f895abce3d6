// The thread that reads documents.

import { readFile } from "node:fs/promises";
import { parentPort } from "node:worker_threads";
import { UnreadableDocument } from "../fault.ts";
import { allTextIn } from "../formats/all-text.ts";
import type { DocumentKind } from "../kind.ts";
import { DOCUMENT_LIMITS } from "../limits.ts";
import type { DocumentView, ViewWish } from "../view.ts";
import type { ReaderAnswer, ReaderOrder } from "./orders.ts";

/** Each is loaded when it is first needed, so that a small document starts quickly. */
const VIEWERS: Record<
  DocumentKind,
  () => Promise<(bytes: Buffer, wish: ViewWish) => Promise<DocumentView>>
> = {
  pdf: async () => (await import("../formats/pdf-view.ts")).viewOfPdf,
  docx: async () => (await import("../formats/word-view.ts")).viewOfWordFile,
  xlsx: async () => (await import("../formats/workbook-view.ts")).viewOfWorkbook,
  pptx: async () => (await import("../formats/deck-view.ts")).viewOfDeck,
};

async function answer(order: ReaderOrder): Promise<ReaderAnswer["result"]> {
  const { source } = order;
  try {
    const bytes =
      typeof source === "string"
        ? await readFile(source)
        : Buffer.from(source.buffer, source.byteOffset, source.length);
    if (order.task === "text") return { ok: true, value: await allTextIn(bytes, order.asked) };
    if (order.task === "page") {
      const { textOfWebPage } = await import("../formats/web-page.ts");
      const value = textOfWebPage(bytes, order.asked);
      return { ok: true, value: value?.slice(0, DOCUMENT_LIMITS.textLength) };
    }
    const view = await VIEWERS[order.kind]();
    const value = await view(bytes, order.asked);
    if (value.text.length > DOCUMENT_LIMITS.textLength) throw new UnreadableDocument("too large");
    return { ok: true, value };
  } catch (error) {
    if (error instanceof UnreadableDocument) return { ok: false, error: error.fault };
    // A string, an array or the stack has reached its greatest size.
    return { ok: false, error: error instanceof RangeError ? "too large" : "damaged" };
  }
}

parentPort?.on("message", (order: ReaderOrder) => {
  void answer(order).then((result) => parentPort?.postMessage(result));
});
