// What a model can read of a PDF, docx, xlsx or pptx.

import type { Result } from "@skapi/protocol/result";
import { readApart, readPageApart } from "./apart/pool.ts";
import type { DocumentFault } from "./fault.ts";
import type { DocumentView, PageSource, ViewWish } from "./view.ts";

export function viewOfDocument(
  bytes: Buffer,
  wish: ViewWish,
  signal: AbortSignal,
): Promise<Result<DocumentView, DocumentFault>> {
  return readApart("view", bytes, wish, signal);
}

/** HTML as Markdown, and other text as it is. Undefined for what is not text. */
export function textOfPage(
  bytes: Buffer,
  source: PageSource,
  signal: AbortSignal,
): Promise<Result<string | undefined, DocumentFault>> {
  return readPageApart(bytes, source, signal);
}

/**
 * The words of all its views, with no label among them. It lacks the properties and layouts that
 * `wholeTextOf` gives, which any file from the same program shares.
 */
export function readableTextOf(bytes: Buffer): Promise<Result<string, DocumentFault>> {
  return readApart("text", bytes, "content");
}
