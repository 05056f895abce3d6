// Between a file's bytes and its text. Nothing is guessed, and no byte changes on the way back.

import { isAscii, isUtf8 } from "node:buffer";
import { BYTE_ORDER_MARKS, isBinary, isWide, markedEncoding, spellOut } from "@skapi/host/text";
import iconv from "iconv-lite";
import { clip } from "@skapi/agent/clip";

const NO_MARK = Buffer.alloc(0);
/** What stands for bytes that are no character. */
const STRAYS = /\uFFFD+/;

interface Codec {
  encoding: string;
  mark: Buffer;
}

export interface FileText {
  /** With the file's own line endings. */
  text: string;
  /** The bytes of another text, in this file's encoding. Throws if one would be lost or changed. */
  encode(text: string): Buffer;
}

function decode(bytes: Buffer, encoding: string): string {
  return iconv.decode(bytes, encoding, { stripBOM: false });
}

function encode(text: string, encoding: string): Buffer {
  return iconv.encode(text, encoding, { addBOM: false });
}

/** A new file in UTF-16 or UTF-32 gets its mark, without which few programs can read it. */
function codecNamed(given: string): Codec {
  const [, bits, order = "le", signed] =
    /^utf-?(8|16|32)-?([bl]e)?(-sig|-bom)?$/.exec(given.toLowerCase().replaceAll(/[_ ]/g, "-")) ??
    [];
  const encoding = bits === undefined ? given : `utf-${bits}${bits === "8" ? "" : order}`;
  if (!iconv.encodingExists(encoding) || /^(base64|hex|binary)$/i.test(encoding))
    throw new Error(
      `There is no encoding ${given}. Name one such as utf-8, windows-1252 or shift_jis.`,
    );
  return {
    encoding,
    mark: (bits === "8" && !signed ? undefined : BYTE_ORDER_MARKS.get(encoding)) ?? NO_MARK,
  };
}

function markedCodec(bytes: Buffer): Codec | undefined {
  const encoding = markedEncoding(bytes);
  return encoding === undefined
    ? undefined
    : { encoding, mark: BYTE_ORDER_MARKS.get(encoding) ?? NO_MARK };
}

function encodeExactly(text: string, encoding: string): Buffer {
  const bytes = encode(text, encoding);
  const survives = (part: string, as = encode(part, encoding)): boolean =>
    part.isWellFormed() && decode(as, encoding) === part;
  if (survives(text, bytes)) return bytes;
  const lost = new Set(text).values().find((character) => !survives(character)) ?? "";
  const code = lost.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  throw new Error(
    `${encoding} has no way to write ${lost.toWellFormed()} (U+${code}). Write it in another way.`,
  );
}

/** The bytes behind each run of U+FFFD, or undefined if the rest is not what `encode` would give. */
function straysIn(body: Buffer, text: string, encoding: string): Buffer[] | undefined {
  const [first = NO_MARK, ...rest] = text.split(STRAYS).map((piece) => encode(piece, encoding));
  const strays: Buffer[] = [];
  let at = first.length;
  for (const [index, piece] of rest.entries()) {
    const start =
      index === rest.length - 1 ? body.length - piece.length : body.indexOf(piece, at + 1);
    strays.push(body.subarray(at, start));
    at = start + piece.length;
  }
  const rebuilt = Buffer.concat([
    first,
    ...rest.flatMap((piece, index) => [strays[index] ?? NO_MARK, piece]),
  ]);
  return rebuilt.equals(body) ? strays : undefined;
}

/** Some encodings have two codes for one character. A line that stays keeps the one that it has. */
function encodeByLines(body: Buffer, next: string, encoding: string): Buffer {
  const parts = body
    .toString("latin1")
    .split(/(?<=\n)/)
    .map((line) => Buffer.from(line, "latin1"));
  const old = new Map(parts.map((bytes) => [decode(bytes, encoding), bytes]));
  const lines = next.split(/(?<=\n)/);
  const kept = new Set(lines);
  const isAtRisk = (bytes: Buffer): boolean => {
    const text = decode(bytes, encoding);
    return !bytes.equals((kept.has(text) && old.get(text)) || encode(text, encoding));
  };
  const at = parts.findIndex(isAtRisk);
  if (at >= 0)
    throw new Error(
      `Line ${at + 1} cannot be written back in ${encoding} as it is, so leave it unchanged.`,
    );
  return Buffer.concat(lines.map((line) => old.get(line) ?? encodeExactly(line, encoding)));
}

function fileText(body: Buffer, { encoding, mark }: Codec): FileText {
  const text = decode(body, encoding);
  function encodeBody(next: string): Buffer {
    if (encode(text, encoding).equals(body)) return encodeExactly(next, encoding);
    const strays = straysIn(body, text, encoding);
    if (strays === undefined) return encodeByLines(body, next, encoding);
    const hasLetters = (all: string): boolean => /[^\0-\x7f\uFFFD]/.test(all);
    if (
      encoding === "utf-8" &&
      mark.length === 0 &&
      !hasLetters(text) &&
      hasLetters(next) &&
      STRAYS.test(next)
    )
      throw new Error(
        "Nothing in it is UTF-8 beyond ASCII, so this would mix two encodings. Name the one that it has.",
      );
    const pieces = next.split(STRAYS).map((piece) => encodeExactly(piece, encoding));
    const bytes = Buffer.concat(
      pieces.flatMap((piece, at) => (at > 0 ? [strays[at - 1] ?? NO_MARK, piece] : piece)),
    );
    const isWhole = pieces.length === 1 || pieces.length === strays.length + 1;
    if (isWhole && decode(bytes, encoding) === next) return bytes;
    throw new Error(
      `Each \uFFFD stands for bytes that are not ${encoding}. Keep them all, or replace them all.`,
    );
  }
  // A model may write the mark out, and the file must not get a second.
  const unmarked = (next: string): string =>
    mark.length > 0 && !text.startsWith("\uFEFF") ? next.replace(/^\uFEFF/, "") : next;
  return { text, encode: (next) => Buffer.concat([mark, encodeBody(unmarked(next))]) };
}

/** It shows the model enough to tell which encoding it is. */
function notUtf8(shown: string, bytes: Buffer): Error {
  const lines = bytes
    .toString("latin1")
    .split("\n")
    .map((line) => Buffer.from(line, "latin1"));
  const odd = lines
    .entries()
    .filter(([, line]) => !isUtf8(line))
    .take(3);
  const samples = odd.map(([at, line]) => {
    const start = Math.max(0, line.findIndex((byte) => byte > 0x7f) - 40);
    return `\n${at + 1}\t${clip(spellOut(line.subarray(start, start + 120)), 300).trimEnd()}`;
  });
  const isMixed = lines.some((line) => isUtf8(line) && line.some((byte) => byte > 0x7f));
  return new Error(
    `${shown} is not UTF-8, and has no byte order mark. Give its encoding in the argument "encoding", such as windows-1252 or shift_jis. ` +
      `${isMixed ? "Other lines are UTF-8: with utf-8, each stray byte is shown as \uFFFD and kept. " : ""}The first lines that are not:${[...samples].join("")}`,
  );
}

export function newFileText(named = "utf-8"): FileText {
  return fileText(NO_MARK, codecNamed(named));
}

/** The encoding that the bytes leave no doubt of, if it is another than the one that is named. */
export function otherEncoding(bytes: Buffer, named: string): string | undefined {
  const own =
    markedEncoding(bytes) ??
    (isUtf8(bytes) && !isAscii(bytes) && !isWide(bytes) ? "utf-8" : undefined);
  const isSame =
    [own, own?.slice(0, -2)].includes(named.toLowerCase()) || own === codecNamed(named).encoding;
  return isSame ? undefined : own;
}

/** Undefined for a binary file. `shown` names it in errors. */
export function openText(
  bytes: Buffer,
  shown: string,
  named: string | undefined,
): FileText | undefined {
  const other = named && otherEncoding(bytes, named);
  if (other) throw new Error(`${shown} is in ${other}. Leave "encoding" out.`);
  const marked = markedCodec(bytes);
  if (marked) return fileText(bytes.subarray(marked.mark.length), marked);
  const { encoding } = codecNamed(named ?? "utf-8");
  if (!/^utf-(16|32)/.test(encoding)) {
    if (isWide(bytes))
      throw new Error(
        `${shown} is not UTF-8, and has no byte order mark. It has NULs between its letters: give "encoding", such as utf-16le.`,
      );
    if (isBinary(bytes)) return undefined;
  }
  if (named === undefined && !isUtf8(bytes)) throw notUtf8(shown, bytes);
  return fileText(bytes, { encoding, mark: NO_MARK });
}

/** For a search, which writes nothing back. With no `named`, what is not UTF-8 is only partly `known`. */
export function searchable(
  bytes: Buffer,
  named: string | undefined,
): { text: string; known: boolean } | undefined {
  const marked = markedEncoding(bytes);
  if (marked) return { text: iconv.decode(bytes, marked), known: true };
  if (!isWide(bytes) && isBinary(bytes)) return undefined;
  const isPlain = isUtf8(bytes) && !isWide(bytes);
  if (isPlain || named === undefined) return { text: bytes.toString(), known: isPlain };
  return { text: decode(bytes, codecNamed(named).encoding), known: true };
}
