import { isUtf8 } from "node:buffer";

/** A file's text, and the encoding that turns it back into the very same bytes. */
export interface FileText {
  text: string;
  encoding: "utf8" | "utf16le" | "latin1";
}

const SNIFFED_BYTES = 8000;

/** Undefined for a binary file. An edit must leave every other byte alone, so no byte is replaced. */
export function textOf(bytes: Buffer): FileText | undefined {
  const isUtf16 = bytes.length % 2 === 0 && bytes[0] === 0xff && bytes[1] === 0xfe;
  if (!isUtf16 && bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  const encoding = isUtf16 ? "utf16le" : isUtf8(bytes) ? "utf8" : "latin1";
  return { text: bytes.toString(encoding), encoding };
}

export function linesOf(text: string): string[] {
  const lines = text.replace(/^\uFEFF/, "").split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Never ends on half a character, which some model servers refuse. */
export function clip(text: string, length: number): string {
  return text.slice(0, length).toWellFormed();
}

export interface Replacement {
  from: string;
  to: string;
  everywhere: boolean;
}

/** A model writes plain line feeds, whatever the file has. */
function withCrlf(text: string): string {
  return text.replaceAll(/\r?\n/g, "\r\n");
}

/** The bytes after an edit, in the file's own encoding and line endings. */
export function edited(
  { text, encoding }: FileText,
  replacement: Replacement,
  maxLength: number,
): { bytes: Buffer; count: number } {
  const isCrlf =
    text.includes("\r\n") && !(/(?<!\r)\n/.test(text) && text.includes(replacement.from));
  const from = isCrlf ? withCrlf(replacement.from) : replacement.from;
  const to = isCrlf ? withCrlf(replacement.to) : replacement.to;
  const pieces = text.split(from);
  const count = pieces.length - 1;
  if (count === 0) throw new Error("old_string is not in the file. Read the file, and copy it.");
  if (count > 1 && !replacement.everywhere) {
    throw new Error(`old_string is in the file ${count} times. Give more of it, or replace_all.`);
  }
  if (encoding === "latin1" && /[^\0-\xff]/.test(to)) {
    throw new Error("The file is not UTF-8, so new_string may have only Latin-1 characters.");
  }
  if (text.length + count * (to.length - from.length) > maxLength)
    throw new Error("The file would be too large.");
  return { bytes: Buffer.from(pieces.join(to), encoding), count };
}
