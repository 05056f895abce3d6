import { formatSize, SECOND } from "@skapi/protocol/units";
import { DOCUMENT_LIMITS } from "./limits.ts";

export type DocumentFault = "no document" | "damaged" | "locked" | "too large";

const { timeMs, memoryBytes, unpackedBytes, textLength } = DOCUMENT_LIMITS;

export const DOCUMENT_FAULTS: Record<DocumentFault, string> = {
  "no document": "it is no PDF, docx, xlsx or pptx",
  damaged: "it is damaged or incomplete",
  locked: "it is locked with a password",
  "too large":
    `it is too large. A document may unpack to ${formatSize(unpackedBytes)}, hold ${formatSize(textLength)} of text, ` +
    `and take ${timeMs / SECOND} seconds and ${formatSize(memoryBytes)} of memory`,
};

/** Ends the reading of a document. Any other error means that it is damaged. */
export class UnreadableDocument extends Error {
  readonly fault: DocumentFault;

  constructor(fault: DocumentFault) {
    super(fault);
    this.fault = fault;
  }
}
