import type { Result } from "@skapi/protocol/result";
import { readApart } from "./apart/pool.ts";
import type { DocumentFault } from "./fault.ts";

/**
 * All the text that someone could get out of a PDF, docx, xlsx or pptx, given by its path or its
 * bytes. It adds no word of its own. A paragraph with tracked changes comes in each of its versions.
 */
export function wholeTextOf(
  source: string | Buffer,
  signal?: AbortSignal,
): Promise<Result<string, DocumentFault>> {
  return readApart("text", source, "whole", signal);
}
