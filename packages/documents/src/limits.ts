import { MIB, SECOND } from "@skapi/protocol/units";

/** What one document may take. */
export const DOCUMENT_LIMITS = {
  fileBytes: 128 * MIB,
  /** Of its parts and attachments together. */
  unpackedBytes: 256 * MIB,
  parts: 10_000,
  /** Of documents and archives inside each other. */
  depth: 3,
  textLength: 16 * MIB,
  timeMs: 30 * SECOND,
  memoryBytes: 1024 * MIB,
};
