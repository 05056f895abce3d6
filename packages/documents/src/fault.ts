export type DocumentFault = "no document" | "damaged" | "locked" | "too large";

/** Ends the reading of a document. Any other error means that it is damaged. */
export class UnreadableDocument extends Error {
  readonly fault: DocumentFault;

  constructor(fault: DocumentFault) {
    super(fault);
    this.fault = fault;
  }
}
