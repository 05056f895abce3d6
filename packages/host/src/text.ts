// Bytes that may or may not be text.

import { isUtf8 } from "node:buffer";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

const SNIFFED_BYTES = 8000;

/** For bytes with no byte order mark. A few NULs do not stop UTF-8 from being text. */
export function isBinary(bytes: Buffer): boolean {
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (!start.includes(0)) return false;
  return start.filter((byte) => byte === 0).length > start.length / 8 || !isUtf8(bytes);
}

/** Undefined for a binary file. Bytes that are not UTF-8 become U+FFFD, so it is not for writing back. */
export function searchableText(bytes: Buffer): string | undefined {
  return getBOMEncoding(bytes) === null && isBinary(bytes) ? undefined : legacyHookDecode(bytes);
}

/** As UTF-8, but in a line that is not, each byte beyond ASCII is written as `\xFC`. */
export function spellOut(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll(/[^\n]+/g, (line) => {
    const raw = Buffer.from(line, "latin1");
    if (isUtf8(raw)) return raw.toString();
    return line.replaceAll(
      /[\x80-\xff]/g,
      (byte) => `\\x${byte.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  });
}
