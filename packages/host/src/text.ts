// Bytes that may or may not be text.

import { isUtf8 } from "node:buffer";

const SNIFFED_BYTES = 8000;

/** Each encoding's byte order mark. UTF-32's come first, since one starts as UTF-16's does. */
export const BYTE_ORDER_MARKS: ReadonlyMap<string, Buffer> = new Map(
  Object.entries({
    "utf-32le": "fffe0000",
    "utf-32be": "0000feff",
    "utf-8": "efbbbf",
    "utf-16le": "fffe",
    "utf-16be": "feff",
  }).map(([encoding, hex]) => [encoding, Buffer.from(hex, "hex")]),
);

export function markedEncoding(bytes: Buffer): string | undefined {
  for (const [encoding, mark] of BYTE_ORDER_MARKS)
    if (mark.equals(bytes.subarray(0, mark.length))) return encoding;
  return undefined;
}

/** UTF-16 or UTF-32, by its mark or by the NULs between its first letters. */
export function isWide(bytes: Buffer): boolean {
  const start = bytes.toString("latin1", 0, 64);
  const isSpaced = /^\0{0,3}(?:(?:[\t\n\r -~\xa0-\xff]\0){4}|(?:[\t\n\r -~]\0{3}){4})/.test(start);
  return isSpaced || (markedEncoding(bytes) ?? "utf-8") !== "utf-8";
}

/** For bytes that are not wide. A few NULs do not stop UTF-8 from being text. */
export function isBinary(bytes: Buffer): boolean {
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (!start.includes(0)) return false;
  return start.filter((byte) => byte === 0).length > start.length / 8 || !isUtf8(bytes);
}

/** As UTF-8, but in a line that is not, each byte beyond ASCII is written as `\xFC`. */
export function spellOut(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll(/[^\n]+/g, (line) => {
    const raw = Buffer.from(line, "latin1");
    if (isUtf8(raw)) return raw.toString();
    const hex = (byte: string): string => byte.charCodeAt(0).toString(16).toUpperCase();
    return line.replaceAll(/[\x80-\xff]/g, (byte) => `\\x${hex(byte)}`);
  });
}
