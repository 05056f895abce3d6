// Between a file's bytes and its text. Nothing is guessed, and no byte changes on the way back.

import { isUtf8 } from "node:buffer";
import { isBinary, spellOut } from "@skapi/host/text";
import iconv from "iconv-lite";
import { clip } from "@skapi/agent/clip";

/** UTF-32's come first, since one of them starts as UTF-16's does. */
const MARKS = new Map(
  Object.entries({
    "utf-32le": "fffe0000",
    "utf-32be": "0000feff",
    "utf-8": "efbbbf",
    "utf-16le": "fffe",
    "utf-16be": "feff",
  }).map(([encoding, hex]) => [encoding, Buffer.from(hex, "hex")]),
);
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
  return { encoding, mark: (bits === "8" && !signed ? undefined : MARKS.get(encoding)) ?? NO_MARK };
}

function markedCodec(bytes: Buffer): Codec | undefined {
  for (const [encoding, mark] of MARKS)
    if (mark.equals(bytes.subarray(0, mark.length))) return { encoding, mark };
  return undefined;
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

function fileText(body: Buffer, { encoding, mark }: Codec): FileText {
  const text = decode(body, encoding);
  function encodeBody(next: string): Buffer {
    if (encode(text, encoding).equals(body)) return encodeExactly(next, encoding);
    const strays = straysIn(body, text, encoding);
    if (strays === undefined)
      throw new Error(`It cannot be written back in ${encoding} as it is. Is that its encoding?`);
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

/** Whether the file's own mark says that it has another encoding. */
export function isMarkedOtherwise(bytes: Buffer, named: string): boolean {
  const { encoding } = markedCodec(bytes) ?? {};
  return (
    encoding !== undefined &&
    ![encoding, encoding.slice(0, -2)].includes(named.toLowerCase()) &&
    encoding !== codecNamed(named).encoding
  );
}

/** Undefined for a binary file. `shown` names it in errors. */
export function openText(
  bytes: Buffer,
  shown: string,
  named: string | undefined,
): FileText | undefined {
  const marked = markedCodec(bytes);
  if (marked && named !== undefined && isMarkedOtherwise(bytes, named))
    throw new Error(
      `${shown} has the byte order mark of ${marked.encoding}. Leave "encoding" out.`,
    );
  if (marked) return fileText(bytes.subarray(marked.mark.length), marked);
  const { encoding } = codecNamed(named ?? "utf-8");
  if (!/^utf-(16|32)/.test(encoding) && isBinary(bytes)) return undefined;
  if (named === undefined && !isUtf8(bytes)) throw notUtf8(shown, bytes);
  return fileText(bytes, { encoding, mark: NO_MARK });
}
