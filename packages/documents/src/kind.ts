// Tells a document by its content. This runs in the daemon, so it unpacks nothing.

import { open } from "node:fs/promises";
import { KIB, MIB } from "@skapi/protocol/units";
import { DOCUMENT_LIMITS } from "./limits.ts";
import { openZip, ZIP_START } from "./open-zip.ts";

export type DocumentKind = "pdf" | "docx" | "xlsx" | "pptx";

const MAIN_PARTS: [DocumentKind, RegExp][] = [
  ["docx", /^word[/\\]document\d*\.xml$/i],
  ["xlsx", /^xl[/\\]workbook\.xml$/i],
  ["pptx", /^ppt[/\\]presentation\.xml$/i],
];
/** Office puts an encrypted document in its older container, as a stream of this name. */
const CONTAINER_START = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const ENCRYPTED = Buffer.from("EncryptedPackage\0", "utf16le");

/** A negative `start` counts from the end. */
async function slice(source: string | Buffer, start: number, length: number): Promise<Buffer> {
  if (typeof source !== "string") return source.subarray(start).subarray(0, length);
  await using file = await open(source);
  const position = start < 0 ? Math.max(0, (await file.stat()).size + start) : start;
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

async function officeKind(source: string | Buffer): Promise<DocumentKind | undefined> {
  const zip = await openZip(source);
  try {
    if (zip.entryCount > DOCUMENT_LIMITS.parts) return undefined;
    for await (const { fileNameRaw } of zip.eachEntry()) {
      const [kind] = MAIN_PARTS.find(([, name]) => name.test(fileNameRaw.toString())) ?? [];
      if (kind !== undefined) return kind;
    }
    return undefined;
  } finally {
    zip.close();
  }
}

async function isEncrypted(source: string | Buffer): Promise<boolean> {
  // The container's names start at multiples of 128 bytes, so none lies across two slices.
  for (let at = 0; at < DOCUMENT_LIMITS.fileBytes; at += MIB) {
    const bytes = await slice(source, at, MIB);
    if (bytes.includes(ENCRYPTED)) return true;
    if (bytes.length < MIB) break;
  }
  return false;
}

export async function documentKindOf(
  source: string | Buffer,
): Promise<DocumentKind | "locked" | "damaged" | "no document"> {
  const head = (await slice(source, 0, KIB)).toString("latin1");
  if (head.startsWith(ZIP_START)) {
    const isOffice = /^.{30}(\[Content_Types\]|(_rels|docProps|word|xl|ppt)\/)/s.test(head);
    const kind = await officeKind(source).catch(() => (isOffice ? "damaged" : undefined));
    return kind ?? "no document";
  }
  if (head.startsWith(CONTAINER_START))
    return (await isEncrypted(source)) ? "locked" : "no document";
  const pdfAt = head.search(/%PDF-\d/);
  if (pdfAt <= 0) return pdfAt === 0 ? "pdf" : "no document";
  // Viewers skip what stands before the header, but a text may also just speak of it.
  const tail = (await slice(source, -KIB, KIB)).toString("latin1");
  return /startxref\s+\d+\s+%%EOF[\s\0]*$/.test(tail) ? "pdf" : "no document";
}
