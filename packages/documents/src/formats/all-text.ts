// All the text of a document, and of the files inside it.

import { isUtf8 } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { UnreadableDocument } from "../fault.ts";
import { documentKindOf } from "../kind.ts";
import { DOCUMENT_LIMITS } from "../limits.ts";
import { ZIP_START } from "../open-zip.ts";
import { PartText } from "./part-text.ts";
import { piecesOfPdf } from "./pdf-whole.ts";
import { partsOfZip, UnpackingRoom, type ZipPart } from "./zip.ts";

export type TextScope = "whole" | "content";

interface Walk {
  scope: TextScope;
  room: UnpackingRoom;
  depth: number;
}

const NO_CONTENT =
  /(^|\/)(docProps|customXml|glossary|theme|media|fonts|embeddings|printerSettings|slideLayouts|\w+Masters)\/|\/(styles\w*|settings|fontTable)\.xml$/;
const GZIP_START = "\x1F\x8B\x08";
/** Shared strings come before the sheets that name them, and the body before all else. */
const FIRST_PARTS = [
  /^xl\/sharedStrings/i,
  /^(word\/document|xl\/worksheets\/sheet|ppt\/slides\/slide)\d*\.xml$/i,
  /notes|comments|header|footer/i,
  /./s,
];
/** Five words in a row, which the bytes of a picture or a font hardly ever are. */
const WORDS_IN_BINARY = /(?<![!-~])(?:[!-~]{1,40}[ \t\r\n]{1,40}){4,}[!-~]+/g;
const byNumber = new Intl.Collator("en", { numeric: true });

function inReadingOrder(parts: ZipPart[]): ZipPart[] {
  const rank = ({ name }: ZipPart): number => FIRST_PARTS.findIndex((first) => first.test(name));
  return parts.toSorted((a, b) => rank(a) - rank(b) || byNumber.compare(a.name, b.name));
}

function plainText(bytes: Buffer): string {
  if (isUtf8(bytes) || /^(fffe|feff)/.test(bytes.toString("hex", 0, 2)))
    return legacyHookDecode(bytes);
  const found = bytes.toString("latin1").match(WORDS_IN_BINARY) ?? [];
  return found.filter((words) => /[a-z]{3} [a-z]{2}/i.test(words)).join("\n");
}

function xmlText(reader: PartText, bytes: Buffer): string | undefined {
  try {
    return reader.of(bytes);
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return undefined;
  }
}

async function* textsOfZip(bytes: Buffer, isOffice: boolean, walk: Walk): AsyncGenerator<string> {
  const reader = new PartText();
  for (const { name, read } of inReadingOrder(await partsOfZip(bytes, walk.room))) {
    if (walk.scope === "content" && NO_CONTENT.test(name)) continue;
    const part = await read();
    const text = isOffice && /\.(xml|rels|vml)$/i.test(name) ? xmlText(reader, part) : undefined;
    if (text === undefined) yield* textsOf(part, walk);
    else yield text;
  }
  yield reader.leftOver;
}

async function* textsOf(bytes: Buffer, outer: Walk): AsyncGenerator<string> {
  const kind = await documentKindOf(bytes);
  const head = bytes.toString("latin1", 0, ZIP_START.length);
  if (kind === "locked" || kind === "damaged") throw new UnreadableDocument(kind);
  if (kind === "no document" && head !== ZIP_START && !head.startsWith(GZIP_START))
    return yield plainText(bytes);
  if (outer.depth > DOCUMENT_LIMITS.depth) throw new UnreadableDocument("too large");
  const walk = { ...outer, depth: outer.depth + 1 };
  if (head === ZIP_START) return yield* textsOfZip(bytes, kind !== "no document", walk);
  const pieces =
    kind === "pdf"
      ? piecesOfPdf(bytes, walk.scope === "whole")
      : [gunzipSync(bytes, { maxOutputLength: DOCUMENT_LIMITS.unpackedBytes })];
  for await (const piece of pieces) {
    if (typeof piece === "string") yield piece;
    else {
      walk.room.take(piece.length);
      yield* textsOf(piece, walk);
    }
  }
}

export async function allTextIn(bytes: Buffer, scope: TextScope): Promise<string> {
  let whole = "";
  for await (const text of textsOf(bytes, { scope, room: new UnpackingRoom(), depth: 0 })) {
    if (text !== "") whole += `${text}\n`;
    if (whole.length > DOCUMENT_LIMITS.textLength) throw new UnreadableDocument("too large");
  }
  return whole;
}
