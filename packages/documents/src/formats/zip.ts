import { buffer } from "node:stream/consumers";
import { UnreadableDocument } from "../fault.ts";
import { DOCUMENT_LIMITS } from "../limits.ts";
import { openZip } from "../open-zip.ts";

/** Counts what one document unpacks to, with all that lies inside it. */
export class UnpackingRoom {
  #bytes = DOCUMENT_LIMITS.unpackedBytes;
  #parts = DOCUMENT_LIMITS.parts;

  take(bytes: number): void {
    this.#bytes -= bytes;
    this.#parts -= 1;
    if (this.#bytes < 0 || this.#parts < 0) throw new UnreadableDocument("too large");
  }
}

export interface ZipPart {
  name: string;
  read: () => Promise<Buffer>;
}

/** The sizes can be believed: yauzl stops at the first byte past the one that a part declares. */
export async function partsOfZip(bytes: Buffer, room: UnpackingRoom): Promise<ZipPart[]> {
  const zip = await openZip(bytes);
  const parts: ZipPart[] = [];
  for await (const entry of zip.eachEntry()) {
    if (entry.isEncrypted()) throw new UnreadableDocument("locked");
    room.take(entry.uncompressedSize);
    parts.push({
      name: entry.fileNameRaw.toString().replaceAll("\\", "/"),
      read: async () => buffer(await zip.openReadStreamPromise(entry)),
    });
  }
  return parts;
}
